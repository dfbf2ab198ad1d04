"""What a short run costs, and how true its reported time is."""
import json
import re
import statistics
import subprocess

from harness import BUILD, CSTAT, medians, peak_megabytes, report


def reported_by(command):
    text = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    return float(re.search(r"([\d.]+) \+- [\d.]+ seconds time elapsed", text).group(1))


def reported_by_hyperfine():
    subprocess.run(["hyperfine", "-N", "-r", "500", "--export-json", "times.json", "true"],
                   check=True, capture_output=True)
    with open("times.json") as file:
        return json.load(file)["results"][0]["mean"]


def against_perf(arguments, pairs, goal):
    ours, perfs = medians([[CSTAT, *arguments], ["perf", "stat", *arguments]], pairs)
    report(f"cstat {' '.join(arguments)}", f"{perfs / ours:.2f} times quicker than perf stat",
           goal, perfs / ours >= goal, f"{ours * 1e3:.2f} ms and {perfs * 1e3:.2f} ms")


def main():
    against_perf(["true"], 300, 6)
    bare, perfs = medians([[f"{BUILD}/tests/bare_count", "true"], ["perf", "stat", "true"]], 300)
    print(f"     a bare program with the same counters: {perfs / bare:.2f} times quicker; "
          f"{bare * 1e3:.2f} ms and {perfs * 1e3:.2f} ms")
    size = peak_megabytes([CSTAT, "true"])
    report("cstat true, peak memory", f"{size:.1f} MB", "3 MB", size <= 3)
    against_perf(["-r", "500", "true"], 9, 1.8)
    turns = [(reported_by([CSTAT, "-r", "500", "true"]), reported_by_hyperfine(),
              reported_by(["perf", "stat", "-r", "500", "true"])) for _ in range(9)]
    ours, perfs = (statistics.median(turn[i] / turn[1] for turn in turns) for i in (0, 2))
    report("elapsed time reported for true", f"{ours:.2f} of hyperfine -N's", "0.9 to 1.1",
           0.9 <= ours <= 1.1, f"perf's is {perfs:.2f}")
