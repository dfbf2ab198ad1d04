"""Very many short processes: none is lost, and rows by program take no memory for each."""
import subprocess
import tempfile

from bench_tasks import NOBODY, SCALE, copy_for_nobody
from harness import peak_megabytes, report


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
        storm(directory, int(20000 * SCALE))
        memory(directory, int(10000 * SCALE), int(100000 * SCALE))
