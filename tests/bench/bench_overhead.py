"""The time that a benchmarking tool spends outside the commands, for each run.

cstat compare scans 2 and 200 points of /bin/true with its default events, and hyperfine -N does the
same. The number of runs in all is the same each time, and the tools take turns. There are two ways
to say what is outside:

- "not running the command": the tool's whole time less the command's CPU time. The lower of the two
  tools' readings of that is taken for both, so neither gains by charging its work to the command.
- "between the timed runs": the whole time less the times that the tool itself reports. This leaves
  out what each does to start and await a command while its clock runs.

OVERHEAD_RUNS (2000, in all) and OVERHEAD_TURNS (7) change the sizes.
"""
import json
import os
import statistics

from harness import CSTAT, report, run_once

RUNS = int(os.environ.get("OVERHEAD_RUNS", 2000))
TURNS = int(os.environ.get("OVERHEAD_TURNS", 7))
TOOLS = {"cstat": [CSTAT, "compare"], "hyperfine": ["hyperfine"]}


def microseconds_for_each_run(tool, sides):
    """The whole time, that between the timed runs, and the command's CPU time."""
    runs = max(RUNS // sides, 2)
    wall = run_once([*TOOLS[tool], "-N", f"--runs={runs}", "--export-json=times",
                     "-P", "n", "1", str(sides), "/bin/true {n}"])["wall"]
    with open("times") as file:
        results = json.load(file)["results"]
    whole = wall / (runs * sides)
    timed = statistics.mean(side["mean"] for side in results)
    cpu = statistics.mean(side["user"] + side["system"] for side in results)
    return 1e6 * whole, 1e6 * (whole - timed), 1e6 * cpu


def measure(sides):
    """The medians of the above, each as a pair: cstat's and hyperfine's."""
    samples = {tool: [] for tool in TOOLS}
    for turn in range(TURNS):
        for tool in sorted(TOOLS, reverse=bool(turn % 2)):
            samples[tool].append(microseconds_for_each_run(tool, sides))
    return zip(*(map(statistics.median, zip(*rows)) for rows in samples.values()))


def judge(what, ours, theirs, detail=""):
    report(what, f"{ours / theirs:.2f} times hyperfine -N", "at most 1.1", ours <= 1.1 * theirs,
           f"{ours:.0f} against {theirs:.0f} us a run{detail}")


def main():
    outside = {}
    for sides in 2, 200:
        whole, between, cpu = measure(sides)
        outside[sides] = whole[0] - min(cpu)
        judge(f"{sides} sides, not running the command", outside[sides], whole[1] - min(cpu),
              f"; in all, {whole[0]:.0f} against {whole[1]:.0f}")
        judge(f"{sides} sides, between the timed runs", *between)
    growth = outside[200] / outside[2]
    report("not running the command, 200 sides against 2", f"{growth:.2f} times", "at most 1.1",
           growth <= 1.1)
