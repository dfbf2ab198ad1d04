"""Serve a directory on loopback as a mirror of the vendors' tables: tables_mirror.py DIRECTORY.

Writes its address to ./mirror.url and each request to ./mirror.log. The first part of a path says
how it behaves: good, or else cut, altered, absent or stalled for the files that match ./mirror.bad.
"""
import http.server
import os
import sys
import time
from pathlib import Path


class Mirror(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        _, mode, name = self.path.split("/", 2)
        path, bad = Path(sys.argv[1], name), Path("mirror.bad")
        if bad.exists() and bad.read_text().strip() not in name:
            mode = "good"
        with open("mirror.log", "a") as log:
            print(name, file=log)
        if mode == "absent" or not path.is_file():
            return self.send_error(404)
        body = path.read_bytes()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if mode == "stalled":
            time.sleep(300)
        spoilt = {"cut": body[:len(body) // 2], "altered": body[:-1] + b"?"}
        self.wfile.write(spoilt.get(mode, body))

    def log_message(self, *args):
        pass


server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Mirror)
Path("mirror.tmp").write_text(f"http://127.0.0.1:{server.server_port}")
os.rename("mirror.tmp", "mirror.url")
server.serve_forever()
