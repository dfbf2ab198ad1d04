"""The time that a benchmarking tool spends outside the commands, for each run.

That is the tool's whole time less the sum of the times that it reports for the runs, which both
tools write in the same JSON. cstat compare scans 2 and 200 points of `true`, with its default
events, and hyperfine -N does the same. The number of runs in all is the same each time, and the
tools take turns. The whole time for each run is shown too, since a tool could look better here by
counting its own work as the command's.

OVERHEAD_RUNS (2000, in all) and OVERHEAD_TURNS (5) change the sizes.
"""
import json
import os
import statistics

from harness import CSTAT, report, run_once

RUNS = int(os.environ.get("OVERHEAD_RUNS", 2000))
TURNS = int(os.environ.get("OVERHEAD_TURNS", 5))
TOOLS = {"cstat": [CSTAT, "compare"], "hyperfine": ["hyperfine"]}


def microseconds_for_each_run(tool, sides):
    """Outside the commands, and in all."""
    wall = run_once([*TOOLS[tool], "-N", f"--runs={max(RUNS // sides, 2)}", "--export-json=times",
                     "-P", "n", "1", str(sides), "/bin/true {n}"])["wall"]
    with open("times") as file:
        times = [time for side in json.load(file)["results"] for time in side["times"]]
    return 1e6 * (wall - sum(times)) / len(times), 1e6 * wall / len(times)


def measure(sides):
    """Each tool's medians."""
    samples = {tool: [] for tool in TOOLS}
    for turn in range(TURNS):
        for tool in sorted(TOOLS, reverse=bool(turn % 2)):
            samples[tool].append(microseconds_for_each_run(tool, sides))
    return {tool: [statistics.median(column) for column in zip(*rows)]
            for tool, rows in samples.items()}


def main():
    outside = {}
    for sides in 2, 200:
        found = measure(sides)
        (ours, our_whole), (theirs, their_whole) = found["cstat"], found["hyperfine"]
        outside[sides] = ours
        report(f"outside the commands, {sides} sides", f"{ours / theirs:.2f} times hyperfine -N",
               "at most 1.1", ours <= 1.1 * theirs,
               f"{ours:.0f} against {theirs:.0f} us a run; with the command, {our_whole:.0f} "
               f"against {their_whole:.0f} us")
    growth = outside[200] / outside[2]
    report("outside the commands, 200 sides against 2", f"{growth:.2f} times", "at most 1.2",
           growth <= 1.2)
