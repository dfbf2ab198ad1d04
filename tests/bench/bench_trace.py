"""Tracing 200,000 calls to a file, against perf trace and strace -f. Needs root.

The calls are dd's reads and writes of one byte, so each has a descriptor whose path cstat shows.
The times are wall times of the whole command, as medians of interleaved runs, each into a new file.
All three run in a private mount namespace, since perf mounts tracefs. cstat's file is checked for
every call after each run.
"""
import os
import statistics

from harness import CSTAT, report, run_once

CALLS = 200_000
TURNS = 3
CSTAT_RUNS_PER_TURN = 3
GOAL = 10
WORKLOAD = ["dd", "if=/dev/zero", "of=/dev/null", "bs=1", f"count={CALLS // 2}", "status=none"]


def seconds(*tracer):
    if os.path.exists("trace.txt"):
        os.unlink("trace.txt")
    return run_once(["unshare", "-m", *tracer, "-o", "trace.txt", *WORKLOAD])["wall"]


def missing_calls():
    with open("trace.txt") as file:
        return CALLS - sum(line.endswith("count: 1) = 1\n") for line in file)


def main():
    if os.geteuid():
        print("skipped: needs root")
        return
    ours, missing, peers = [], 0, {"perf trace": [], "strace -f": []}
    for _ in range(TURNS):
        for _ in range(CSTAT_RUNS_PER_TURN):
            ours.append(seconds(CSTAT, "trace"))
            missing += missing_calls()
        for name, times in peers.items():
            times.append(seconds(*name.split()))
    own = statistics.median(ours)
    for name, times in peers.items():
        theirs = statistics.median(times)
        report(f"cstat trace, {CALLS:,} calls", f"{theirs / own:.1f} times quicker than {name}",
               GOAL, theirs / own >= GOAL, f"{own:.3f} s and {theirs:.2f} s")
    report("cstat trace, calls lost", missing, 0, missing == 0, f"in {len(ours)} runs")
