"""What an interval costs in each writer, against perf's CSV.

The whole machine is counted at -I 1 into /dev/null, and the figure is the CPU time of the counting
process. The size of the HTML report stands for how quickly it opens."""
import os
import subprocess

from harness import CSTAT, report, run_once

INTERVALS = 2000
COUNTING = ["-a", "-A", "-e", "cpu-clock,cs,faults,migrations", "-I", "1", "--interval-count"]


def microseconds(command):
    arguments = [*COUNTING, str(INTERVALS), "-o", os.devnull]
    return run_once([*command, *arguments])["cpu"] / INTERVALS * 1e6


def main():
    perfs = microseconds(["perf", "stat", "-x,"])
    for name in ("csv", "sheet", "ndjson", "markdown", "openmetrics", "html"):
        ours = microseconds([CSTAT, "--format", name])
        report(f"{name}, CPU time of an interval", f"{ours / perfs:.2f} of perf stat -x,'s",
               "at most 1", ours <= perfs, f"{ours:.0f} µs and {perfs:.0f} µs")
    subprocess.run([CSTAT, *COUNTING, "10000", "--format", "html", "-o", "report.html"], check=True)
    size = os.path.getsize("report.html") / 1e6
    report("html, 10,000 intervals by CPU", f"{size:.1f} MB", "4 MB", size <= 4)
