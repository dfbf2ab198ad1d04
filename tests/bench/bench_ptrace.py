"""What counting syscalls without privilege costs: ptrace against strace -c -f, and seccomp.

All are medians of interleaved turns, in CPU time of the collector and the workload together, which
share one CPU. Root's default counters are perf's, which each stop has to switch; a user's are not.
"""
import os
import shutil
import tempfile

from bench_tasks import NOBODY
from harness import BUILD, CSTAT, medians, report

WORKLOAD = f"{BUILD}/tests/syscalls"
PTRACE = [CSTAT, "--syscall-collector", "ptrace"]


def main():
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(allowed)})
    try:
        measure()
    finally:
        os.sched_setaffinity(0, allowed)


def against_strace(directory):
    os.chmod(directory, 0o755)
    ptrace = [shutil.copy(CSTAT, directory), *PTRACE[1:]]
    calls = [shutil.copy(WORKLOAD, directory), "mark", "30000"]
    cases = {"-n -s as a user": [*NOBODY, *ptrace, "-n", "-s"],
             "-s as a user": [*NOBODY, *ptrace, "-s"], "-s as root": [*ptrace, "-s"]}
    strace, *times = medians(
        [command + calls for command in ([*NOBODY, "strace", "-c", "-f"], *cases.values())],
        15, "cpu")
    for case, ours in zip(cases, times):
        report(f"cstat {case} under ptrace", f"{ours / strace:.2f} times strace -c -f",
               "at most 0.9", ours <= 0.9 * strace, f"{ours:.2f} s and {strace:.2f} s")


def measure():
    with tempfile.TemporaryDirectory(dir="/tmp") as directory:
        against_strace(directory)
    few, many = medians([[*PTRACE, "-n", "-s", WORKLOAD, "crowd", str(threads)]
                         for threads in (1000, 4000)], 3, "cpu")
    report("4,000 threads under ptrace", f"{many / few:.1f} times 1,000", "at most 5",
           many <= 5 * few, f"{many:.2f} s and {few:.2f} s")
    sparse = ["-e", "syscall.getppid", WORKLOAD, "sparse", "1000"]
    ptrace, seccomp = medians([PTRACE + sparse, [CSTAT, "--syscall-collector", "seccomp", *sparse]],
                              3, "cpu")
    report("seccomp, with 1% of the calls chosen",
           f"{ptrace / seccomp:.0f} times quicker than ptrace",
           20, ptrace >= 20 * seccomp, f"{seccomp:.3f} s and {ptrace:.2f} s")
