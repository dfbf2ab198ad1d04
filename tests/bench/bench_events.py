"""What a vendor's event name costs.

On the simulated Sapphire Rapids with the kernel's 1.4 MB of tables, count `true` with one event by
its name and by its raw code, interleaved, and compare the medians of CPU time.
"""
import os

from harness import CSTAT, medians, report

ON_MACHINE = os.path.join(os.path.dirname(os.path.abspath(__file__)), "../sim/on-machine")


def main():
    tables = os.path.join(os.environ["CORPUS"], "pmu-events")
    if not os.path.isdir(tables):
        print("skipped: the vendor's tables need the corpus")
        return
    named, raw = medians([[ON_MACHINE, "sapphirerapids", CSTAT, "--pmu-events", tables, "-e", event,
                           "true"] for event in ("uops_issued.any", "r1ae")], 100, "cpu")
    added = (named - raw) * 1000
    report("an event from the vendor's tables", f"{added:.2f} ms more CPU than its raw code",
           "at most 3 ms", added <= 3)
