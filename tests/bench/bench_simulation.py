"""Simulated counts, against callgrind run by hand with the same simulation, and the gate's record.

CPU times are medians of interleaved runs. What --per-function adds on a compiler run is the CPU
time and the peak memory of cstat's own process, which are read from /proc.
"""
import os
import random
import subprocess
import time

from harness import BUILD, CSTAT, SILENCE, medians, report

PAIRS = 5
TRIALS = 20
INSTRUCTIONS = 10_000_000
SOURCE = """#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static int order(const void *a, const void *b) { return strcmp(*(char **)a, *(char **)b); }
int main(int count, char **words) {
    qsort(words, count, sizeof(*words), order);
    for (int i = 0; i < count; i++) puts(words[i]);
}
"""


def on_gzip():
    chooser = random.Random(1)
    with open("words", "w") as file:
        file.writelines(f"{chooser.randrange(10 ** 6)}\n" for _ in range(100_000))
    gzip = ["gzip", "-c", "words"]
    by_hand = ["valgrind", "--tool=callgrind", "--branch-sim=yes", "--callgrind-out-file=out"]
    ours, theirs = medians([[CSTAT, "--simulate", *gzip], [*by_hand, *gzip]], PAIRS, "cpu")
    report("--simulate on gzip, CPU time against callgrind's", f"{ours / theirs:.2f}",
           "at most 1.1", ours <= 1.1 * theirs, f"{ours:.2f} s against {theirs:.2f} s")


def own_cost(command):
    """The CPU seconds and peak megabytes of a process, without its children."""
    pid = os.posix_spawn(command[0], command, os.environ, file_actions=SILENCE)
    peak = 0
    while not os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT | os.WNOHANG):
        with open(f"/proc/{pid}/status") as file:
            peak = max([peak] + [int(line.split()[1]) for line in file if "VmHWM" in line])
        time.sleep(0.02)
    with open(f"/proc/{pid}/schedstat") as file:
        seconds = int(file.read().split()[0]) / 1e9
    if os.waitpid(pid, 0)[1]:
        raise RuntimeError(f"{' '.join(command)} failed")
    return seconds, peak * 1024 / 1e6


def on_compiler():
    cc1 = subprocess.check_output(["gcc", "-print-prog-name=cc1"], text=True).strip()
    subprocess.run(["gcc", "-E", "-xc", "-", "-o", "sort.i"], input=SOURCE, text=True, check=True)
    seconds, megabytes = own_cost([CSTAT, "--per-function", cc1, "-quiet", "-O2", "sort.i"])
    report("--per-function on cc1, CPU time beyond valgrind's", f"{seconds:.2f} s", "under 1 s",
           seconds < 1)
    report("--per-function on cc1, memory beyond valgrind's", f"{megabytes:.0f} MB", "under 100 MB",
           megabytes < 100)


def gate_failures(instructions):
    sides = [f"{BUILD}/tests/counted {count}" for count in (INSTRUCTIONS, instructions)]
    command = [CSTAT, "compare", "--simulate", "--fail-if", "sim.instructions>0.5%", *sides]
    statuses = [subprocess.run(command, stdout=subprocess.DEVNULL).returncode
                for _ in range(TRIALS)]
    if set(statuses) - {0, 1}:
        raise RuntimeError(f"the gate exited with {statuses}")
    return sum(statuses)


def of_gate():
    unchanged, longer = gate_failures(INSTRUCTIONS), gate_failures(INSTRUCTIONS * 101 // 100)
    report("a gate at 0.5% on an unchanged program", f"fails {unchanged} of {TRIALS}", "none",
           unchanged == 0)
    report("a gate at 0.5% on 1% more instructions", f"fails {longer} of {TRIALS}", "all",
           longer == TRIALS)


def main():
    on_gzip()
    on_compiler()
    of_gate()
