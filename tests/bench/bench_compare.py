"""How often a 3% gate fails a command against itself, and how often it catches 10% more work.

The command is a fixed computation of about 5 ms. Each trial gives cstat compare and hyperfine the
same time budget: cstat as --max-time, hyperfine as the number of runs that fit. cstat's verdicts
are those of --fail-if; hyperfine's gate fails if B's mean is over 3% above A's. Both are judged on
CPU time and on elapsed time. All is done twice: quiet, and with a process spinning beside it.

COMPARE_SAME_TRIALS (40), COMPARE_SLOWER_TRIALS (20), COMPARE_SECONDS (0.5, a trial's budget) and
COMPARE_RUN_MS (5) change the sizes.
"""
import collections
import json
import os
import subprocess

from harness import BUILD, CSTAT, WORK, medians, report

COMPUTE = f"{BUILD}/tests/compute"
SAME_TRIALS = int(os.environ.get("COMPARE_SAME_TRIALS", 40))
SLOWER_TRIALS = int(os.environ.get("COMPARE_SLOWER_TRIALS", 20))
SECONDS = float(os.environ.get("COMPARE_SECONDS", 0.5))
RUN_SECONDS = float(os.environ.get("COMPARE_RUN_MS", 5)) / 1000
CLOCKS = ("task-clock", "duration_time")


def calibrate():
    """The steps that take RUN_SECONDS."""
    trial = 10000
    return int(trial * RUN_SECONDS / medians([[COMPUTE, str(trial)]], 9, "cpu")[0])


def cstat_verdicts(commands):
    gates = [f"--fail-if={clock}>3%" for clock in CLOCKS]
    done = subprocess.run([CSTAT, "compare", "-j", f"--max-time={SECONDS}", *gates, *commands],
                          stdout=subprocess.PIPE, text=True)
    if done.returncode not in (0, 1):
        raise RuntimeError(f"cstat compare ended with status {done.returncode}")
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    return {row["counter"]: row["verdict"] for row in rows if "verdict" in row}


def hyperfine_verdicts(commands, runs):
    subprocess.run(["hyperfine", "-N", f"--runs={runs}", "--export-json=times", *commands],
                   check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    with open("times") as file:
        a, b = ({"task-clock": side["user"] + side["system"], "duration_time": side["mean"]}
                for side in json.load(file)["results"])
    return {clock: "fail" if b[clock] > 1.03 * a[clock] else "pass" for clock in CLOCKS}


def run_trials(steps, factor, trials):
    """How often each tool gave each verdict for each clock."""
    commands = [f"{COMPUTE} {steps}", f"{COMPUTE} {int(steps * factor)}"]
    runs = max(2, round(SECONDS / sum(medians([command.split() for command in commands], 5))))
    counts = collections.Counter()
    for _ in range(trials):
        ours, theirs = cstat_verdicts(commands), hyperfine_verdicts(commands, runs)
        counts.update(("cstat", clock, ours[clock]) for clock in CLOCKS)
        counts.update(("hyperfine", clock, theirs[clock]) for clock in CLOCKS)
    return counts


def judge(what, counts, trials, goal, is_met):
    for clock in CLOCKS:
        failed = counts["cstat", clock, "fail"]
        report(f"{what}, gate on {clock}", f"failed {failed} of {trials}", goal,
               is_met(failed / trials),
               f"{counts['cstat', clock, 'undecided']} undecided; "
               f"hyperfine failed {counts['hyperfine', clock, 'fail']}")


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
