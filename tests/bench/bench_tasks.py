"""What following each thread costs, as root with BPF and as an ordinary user with ptrace."""
import os
import shutil
import subprocess
import tempfile

from harness import BUILD, CSTAT, medians, peak_megabytes, report

SOURCES = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
SCALE = float(os.environ.get("BENCH_SCALE", "1"))


def copy_for_nobody(directory):
    """The checkout may be closed to other users."""
    os.chmod(directory, 0o777)
    for program in (CSTAT, f"{BUILD}/tests/waits"):
        shutil.copy(program, directory)
    for folder in ("util", "pmu-events"):
        shutil.copytree(f"{SOURCES}/{folder}", f"{directory}/{folder}")


def cost(what, directory, command, pairs, goal):
    counted = [f"{directory}/cstat", "--per-comm", "--waits", *command]
    bare, by_root, by_user = medians([NOBODY + command, counted, NOBODY + counted], pairs)
    for who, seconds in (("root", by_root), ("a user", by_user)):
        report(f"--per-comm --waits on {what}, as {who}", f"{seconds / bare:.3f} times", goal,
               seconds / bare <= goal, f"{seconds:.2f} s and {bare:.2f} s")


def storm(directory, count):
    for who, user in (("root", []), ("a user", NOBODY)):
        text = subprocess.run([*user, f"{directory}/cstat", "-x,", "--per-comm", "--waits",
                               f"{directory}/waits", "storm", str(count)],
                              check=True, capture_output=True, text=True).stderr
        seen = next(int(line.split(",")[1]) for line in text.splitlines()
                    if line.startswith("drop,") and ",processes," in line)
        report(f"{count} processes that exit in parallel, as {who}", f"{seen} counted", count,
               seen == count and "# cstat" not in text)


def memory(directory, few, many):
    sizes = [peak_megabytes([f"{directory}/cstat", "--per-comm", "--waits", f"{directory}/waits",
                             "storm", str(count)]) for count in (few, many)]
    report(f"--per-comm, peak memory for {many} processes",
           f"{sizes[1] / sizes[0]:.2f} times that for {few}", 1.1, sizes[1] <= 1.1 * sizes[0],
           f"{sizes[1]:.1f} MB and {sizes[0]:.1f} MB")


def main():
    with tempfile.TemporaryDirectory(dir="/tmp") as directory:
        copy_for_nobody(directory)
        compile_all = (f"cd {directory}; for file in util/*.c pmu-events/[a-p]*.c; do "
                       "gcc -O2 -w -D_GNU_SOURCE -I. -c -o /dev/null $file; done; exit 0")
        cost("a compile", directory, ["sh", "-c", compile_all], max(1, int(3 * SCALE)), 1.03)
        cost("fork and exec of true", directory,
             [f"{directory}/waits", "execs", str(int(1500 * SCALE))], 3, 1.5)
        storm(directory, int(20000 * SCALE))
        memory(directory, int(10000 * SCALE), int(100000 * SCALE))
