"""Gather the guest's files, each program with its shared libraries, into an initramfs."""
import os
import re
import shutil
import subprocess

LIBRARY_FOLDERS = ["lib/aarch64-linux-gnu", "usr/lib/aarch64-linux-gnu"]
LOADER = "ld-linux-aarch64.so.1"


def needed_libraries(path):
    with open(path, "rb") as file:
        if file.read(4) != b"\x7fELF":
            return []
    dynamic = subprocess.run(["readelf", "-d", path], check=True, capture_output=True, text=True)
    return re.findall(r"\(NEEDED\).*\[(.*)\]", dynamic.stdout)


class Initramfs:
    """Programs go to /bin and libraries to /lib, to which /usr/bin leads too."""

    def __init__(self, tree, root):
        self.tree, self.root = tree, root
        (root / "bin").mkdir(parents=True)
        (root / "usr").mkdir()
        (root / "usr/bin").symlink_to("../bin")
        self.add_library(LOADER)

    def add(self, source, path):
        target = self.root / path.lstrip("/")
        if target.exists():
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
        target.chmod(0o755)
        for library in needed_libraries(source):
            self.add_library(library)

    def add_library(self, name):
        places = [self.tree / folder / name for folder in LIBRARY_FOLDERS]
        self.add(next((place for place in places if place.exists()), places[0]), f"/lib/{name}")

    def add_from_tree(self, pattern):
        """Add the files that match, and all that lies in the directories that do."""
        relative = pattern.lstrip("/")
        # Newer releases keep under /usr what older ones have in /bin.
        for base in self.tree, self.tree / "usr":
            matches = sorted(base.glob(relative))
            for match in matches:
                for source in match.rglob("*") if match.is_dir() else [match]:
                    if source.is_file():
                        self.add(source, str(source.relative_to(base)))
            if matches:
                return
        raise FileNotFoundError(f"none of the guest's packages has {pattern}")

    def write(self, archive):
        for folder in self.root, *(path for path in self.root.rglob("*") if path.is_dir()):
            folder.chmod(0o755)
        # The kernel stirs the files' times into its random numbers.
        for path in self.root, *self.root.rglob("*"):
            os.utime(path, (0, 0), follow_symlinks=False)
        names = "".join(f"{path.relative_to(self.root)}\n" for path in sorted(self.root.rglob("*")))
        with open(archive, "wb") as file:
            subprocess.run(["cpio", "--quiet", "--reproducible", "-o", "-H", "newc", "-R", "0:0"],
                           cwd=self.root, input=f".\n{names}".encode(), stdout=file, check=True)
        return archive
