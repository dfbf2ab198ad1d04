"""Run main() of each bench_NAME.py, or of those named, in a scratch directory."""
import importlib
import os
import sys
import tempfile
from pathlib import Path

os.environ["LC_ALL"] = "C"
names = sys.argv[1:] or sorted(path.stem[6:] for path in Path(__file__).parent.glob("bench_*.py"))
for name in names:
    print(f"== {name}", flush=True)
    module = importlib.import_module(f"bench_{name}")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        module.main()
        os.chdir("/")
