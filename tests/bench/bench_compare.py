"""How often a 3% gate fails a command against itself, and how often it catches 10% more work.

The command is a fixed computation of about 4 ms, so that some 40 runs of each side fit a trial. Its
start-up does not grow with the work, so 10% more work takes a little under 10% longer. Each trial
gives cstat compare and hyperfine the same time budget: cstat as --max-time, hyperfine as the number
of runs that fitted its last trials. The runs and time that each really took are shown. cstat's
verdicts are those of two --fail-if gates, checked against its exit status; only "fail" counts as
caught. hyperfine's gate fails if B's mean is over 3% above A's. Both are judged on CPU time and on
elapsed time. All is done twice: quiet, and with a process spinning beside it. That makes 2 x 60
trials of 2 x 0.4 s, or about 100 s.

COMPARE_SAME_TRIALS (40), COMPARE_SLOWER_TRIALS (20), COMPARE_SECONDS (0.4, a trial's budget) and
COMPARE_RUN_MS (4) change the sizes.
"""
import collections
import json
import os
import subprocess
import time

from harness import BUILD, CSTAT, WORK, medians, report

COMPUTE = f"{BUILD}/tests/compute"
SAME_TRIALS = int(os.environ.get("COMPARE_SAME_TRIALS", 40))
SLOWER_TRIALS = int(os.environ.get("COMPARE_SLOWER_TRIALS", 20))
SECONDS = float(os.environ.get("COMPARE_SECONDS", 0.4))
RUN_SECONDS = float(os.environ.get("COMPARE_RUN_MS", 4)) / 1000
CLOCKS = ("task-clock", "duration_time")


def calibrate():
    """The steps that take RUN_SECONDS."""
    trial = 10000
    return int(trial * RUN_SECONDS / medians([[COMPUTE, str(trial)]], 9, "cpu")[0])


def cstat_verdicts(commands):
    gates = [f"--fail-if={clock}>3%" for clock in CLOCKS]
    done = subprocess.run([CSTAT, "compare", "-j", f"--max-time={SECONDS}", *gates, *commands],
                          stdout=subprocess.PIPE, text=True)
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    verdicts = {row["counter"]: row["verdict"] for row in rows if "verdict" in row}
    if done.returncode != int("fail" in verdicts.values()):
        raise RuntimeError(f"cstat compare ended with status {done.returncode} after {verdicts}")
    return verdicts, next(row["runs"] for row in rows if row["table"] == "compare_sides")


def hyperfine_verdicts(commands, runs):
    subprocess.run(["hyperfine", "-N", f"--runs={runs}", "--export-json=times", *commands],
                   check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    with open("times") as file:
        a, b = ({"task-clock": side["user"] + side["system"], "duration_time": side["mean"]}
                for side in json.load(file)["results"])
    return {clock: "fail" if b[clock] > 1.03 * a[clock] else "pass" for clock in CLOCKS}, runs


def tally(counts, tool, trial, *arguments):
    start = time.perf_counter()
    verdicts, runs = trial(*arguments)
    counts.update({(tool, "seconds"): time.perf_counter() - start, (tool, "runs"): runs})
    counts.update((tool, clock, verdicts[clock]) for clock in CLOCKS)


def run_trials(steps, factor, trials):
    """How often each tool gave each verdict for each clock, and its runs and seconds in all."""
    commands = [f"{COMPUTE} {steps}", f"{COMPUTE} {int(steps * factor)}"]
    runs = max(2, round(SECONDS / sum(medians([command.split() for command in commands], 5))))
    counts = collections.Counter()
    for _ in range(trials):
        tally(counts, "cstat", cstat_verdicts, commands)
        tally(counts, "hyperfine", hyperfine_verdicts, commands, runs)
        runs = max(2, round(SECONDS * counts["hyperfine", "runs"] / counts["hyperfine", "seconds"]))
    return counts


def judge(what, counts, trials, goal, is_met):
    for clock in CLOCKS:
        failed = counts["cstat", clock, "fail"]
        report(f"{what}, gate on {clock}", f"failed {failed} of {trials}", goal,
               is_met(failed / trials),
               f"{counts['cstat', clock, 'pass']} passed, "
               f"{counts['cstat', clock, 'undecided']} undecided; "
               f"hyperfine failed {counts['hyperfine', clock, 'fail']}")
    print("     a trial took " + ", ".join(
        f"{tool} {counts[tool, 'seconds'] / trials:.2f} s for {counts[tool, 'runs'] / trials:.0f} "
        "runs of each" for tool in ("cstat", "hyperfine")), flush=True)


def measure(machine, steps):
    judge(f"{machine}, a command against itself", run_trials(steps, 1, SAME_TRIALS), SAME_TRIALS,
          "at most 1 in 40", lambda share: share <= 1 / 40)
    judge(f"{machine}, 10% more work", run_trials(steps, 1.1, SLOWER_TRIALS), SLOWER_TRIALS,
          "at least 9 in 10", lambda share: share >= 9 / 10)


def main():
    steps = calibrate()
    print(f"{RUN_SECONDS * 1000:g} ms a run, {SECONDS:g} s a trial", flush=True)
    measure("quiet", steps)
    with subprocess.Popen([WORK, "spin", str(10**9)]) as spinner:
        try:
            measure("busy", steps)
        finally:
            spinner.kill()
