"""The CPU time of one interval of `-a -A --topdown --metric-only -I` on 256 simulated CPUs.

Each program runs for few intervals and for many; the difference of the median CPU times, over the
difference in intervals, leaves out the cost of starting. The simulated kernel answers in user
space, so the figures are the programs' own work without a real kernel's.
"""
import os
import subprocess

from harness import CSTAT, medians, report

ON_MACHINE = os.path.join(os.path.dirname(os.path.abspath(__file__)), "../sim/on-machine")
GOAL_MS = 3
GOAL_RATIO = 20


def command(program, intervals):
    return [ON_MACHINE, "sapphirerapids-256", *program, "-a", "-A", "--topdown", "--metric-only",
            "-I", "5", "--interval-count", str(intervals)]


def interval_ms(program, many):
    few = 2
    short, long = medians([command(program, few), command(program, many)], 5, "cpu")
    return (long - short) / (many - few) * 1e3


def runs_there(program):
    """Whether it prints a share for the last CPU."""
    done = subprocess.run(command(program, 1), capture_output=True, text=True, timeout=60)
    rows = [line.split("CPU255")[1] for line in done.stderr.splitlines() if "CPU255" in line]
    return done.returncode == 0 and any("." in row for row in rows)


def main():
    what = "topdown on 256 CPUs, CPU time for each interval"
    assert runs_there([CSTAT])
    ours = interval_ms([CSTAT], 202)
    report(what, f"{ours:.2f} ms", f"{GOAL_MS} ms", ours <= GOAL_MS)
    version = subprocess.run(["perf", "--version"], capture_output=True, text=True).stdout.strip()
    if not runs_there(["perf", "stat"]):
        print(f"     {version} does not run on the simulated machine: no ratio")
        return
    perfs = interval_ms(["perf", "stat"], 32)
    report(what, f"{perfs / ours:.1f} times less than perf stat", GOAL_RATIO,
           perfs / ours >= GOAL_RATIO, f"{version} takes {perfs:.1f} ms")
