"""What following each thread costs, as root with BPF and as an ordinary user with ptrace."""
import os
import shutil
import tempfile

from harness import BUILD, CSTAT, medians, report

SOURCES = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
SCALE = float(os.environ.get("BENCH_SCALE", "1"))


def copy_for_nobody(directory):
    """The checkout may be closed to other users."""
    os.chmod(directory, 0o777)
    for program in (CSTAT, f"{BUILD}/tests/waits"):
        shutil.copy(program, directory)
    for folder in ("util", "pmu-events", "stat"):
        shutil.copytree(f"{SOURCES}/{folder}", f"{directory}/{folder}")


def cost(what, directory, command, pairs, goal):
    counted = [f"{directory}/cstat", "--per-comm", "--waits", *command]
    bare, by_root, by_user = medians([NOBODY + command, counted, NOBODY + counted], pairs)
    for who, seconds in (("root", by_root), ("a user", by_user)):
        report(f"--per-comm --waits on {what}, as {who}", f"{seconds / bare:.3f} times", goal,
               seconds / bare <= goal, f"{seconds:.2f} s and {bare:.2f} s")


def main():
    with tempfile.TemporaryDirectory(dir="/tmp") as directory:
        copy_for_nobody(directory)
        compile_all = (f"cd {directory}; for file in util/*.c pmu-events/*.c stat/*.c; do "
                       "gcc -O2 -g -w -D_GNU_SOURCE -I. -c -o /dev/null $file; done; exit 0")
        cost("a compile", directory, ["sh", "-c", compile_all], max(1, int(5 * SCALE)), 1.03)
        cost("fork and exec of true", directory,
             [f"{directory}/waits", "execs", str(int(2000 * SCALE))], 3, 1.5)
