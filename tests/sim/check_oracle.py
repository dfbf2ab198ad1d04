"""Compare cstat's metrics on a simulated machine with perf's: check_oracle.py CHECK MACHINE...

    commands     the oracle's --topdown, -M, -T and --smi-cost command lines
    levels       the topdown shares among its `all_metrics`, for a task and with -a
    colours      its thresholds, on a terminal
    all-metrics  every entry of `all_metrics` (needs $CSTAT_PMU_EVENTS)
    as-vendor    the built-in shares equal those of the tables in $CORPUS, in every kind of row

Prints each difference, then how many values agreed; fails on a difference or on no value at all.
"""
import json
import math
import os
import re
import subprocess
import sys
from pathlib import Path

from variants import oracle

CSTAT = os.environ.get("CSTAT", "cstat")
ON_MACHINE = Path(__file__).parent / "on-machine"
PLACE_KEYS = ("socket", "core", "cpu")
TITLE = re.compile(r"(?:.*  )?(.+?)(?: \[(\w+)\])?")
METRICS_A_RUN = 6
ROWS = [[], ["-a"], ["-a", "--per-socket"], ["-a", "--per-core"], ["-a", "-A"]]


def run(machine, args):
    done = subprocess.run([ON_MACHINE, machine, CSTAT, *args, "true"], text=True,
                          capture_output=True, env={**os.environ, "SIM_FIXED_TIMES": "1"})
    assert done.returncode == 0, f"{machine} {args}: {done.stderr}"
    return done.stderr


def measure(machine, args):
    """The values of -j, with or without --metric-only, by place, metric and PMU."""
    values = {}
    for row in map(json.loads, run(machine, ["-j", *args]).splitlines()):
        place = next((row[key] for key in PLACE_KEYS if key in row), "")
        cells = {row["metric-unit"]: row["metric-value"]} if "metric-unit" in row else row
        for title, value in cells.items():
            if title and value and title not in (*PLACE_KEYS, "aggregate-number"):
                match = TITLE.fullmatch(title)
                if match:
                    values[place.removeprefix("CPU"), *match.groups()] = float(value)
    return values


def grouped(pairs):
    """perf names no PMU, so on a hybrid CPU a metric has several values in a place."""
    groups = {}
    for key, value in pairs:
        groups.setdefault(key, []).append(value)
    return {key: sorted(values) for key, values in groups.items()}


def close(ours, perfs, tolerance=1e-6):
    return ours is not None and math.isclose(ours, perfs, rel_tol=2e-6, abs_tol=tolerance)


def compare_command(machine, args, recorded):
    expected = grouped(((value.get("scope", "").removeprefix("CPU"), value["metric"]),
                        value["value"]) for value in recorded if "metric" in value)
    ours = grouped((key[:2], value) for key, value in measure(machine, args).items())
    rounded = {"--topdown", "--metric-only", "--smi-cost"} & set(args)
    # perf's table for Sapphire Rapids leaves this one out, though its sysfs has the event.
    extra = ours.keys() - expected.keys() - {("", "tsx_cycles_per_elision")}
    yield f"{args}: further metrics", not extra, extra, "none"
    for key, values in expected.items():
        found = ours.get(key, [])
        agree = len(found) == len(values) and all(
            close(a, b, 0.051 if rounded else 2e-6) for a, b in zip(found, values))
        yield f"{args} {key}", agree, found, values


def as_topdown(args):
    """The same command line with --topdown in place of the group of -M."""
    at = args.index("-M")
    return ["--topdown", "--td-level", args[at + 1][-1], *args[:at], *args[at + 2:]]


def commands(machine):
    for command in oracle(machine)["commands"]:
        args = [arg for arg in command["args"] if arg != "-x,"]
        if command["exit"] == 0 and {"-M", "--topdown", "-T", "--smi-cost"} & set(args):
            yield from compare_command(machine, args, command["values"])
        if "-M" in args:
            yield from compare_command(machine, as_topdown(args), command["values"])


def recorded_metrics(machine):
    for key, targets in oracle(machine)["all_metrics"].items():
        pmu, _, name = key.rpartition(":")
        for target, value in targets.items():
            yield name, pmu or None, ["-a"] if target == "system" else [], value


def levels(machine):
    both = ["-M", "TopdownL1,TopdownL2"]
    ours = {tuple(target): measure(machine, both + target) for target in ([], ["-a"])}
    for name, pmu, target, value in recorded_metrics(machine):
        found = ours[tuple(target)].get(("", name, pmu))
        if found is not None:
            yield f"{name} {pmu} {target}", close(found, value, 2e-6), found, value


def all_metrics(machine):
    """A few at a time, which is quicker and also has them share their events."""
    runs = grouped(((pmu or "", *target), (name, value))
                   for name, pmu, target, value in recorded_metrics(machine))
    for (pmu, *target), metrics in runs.items():
        options = ["--metric-no-threshold", *target, *(["--cputype", pmu[4:]] if pmu else [])]
        for start in range(0, len(metrics), METRICS_A_RUN):
            batch = dict(metrics[start:start + METRICS_A_RUN])
            values = measure(machine, ["-M", ",".join(batch), *options])
            for name, value in batch.items():
                found = values.get(("", name, pmu or None))
                yield f"{name} {pmu} {target}", close(found, value), found, value


def colours(machine):
    recorded = oracle(machine)["thresholds"]
    command = " ".join([str(ON_MACHINE), machine, CSTAT, *recorded["args"], "true"])
    text = subprocess.run(["script", "-qefc", command, "/dev/null"], text=True, check=True,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          env={**os.environ, "TERM": "xterm", "NO_COLOR": ""}).stdout
    names = {"31": "red", "32": "green"}
    ours = {(place, metric): names[code] for place, code, metric in re.findall(
        r"^(\S+) .*\x1b\[(\d+)m.*%  (\w+)", text, re.MULTILINE)}
    for value in recorded["values"]:
        found = ours.get((value["scope"], value["metric"]))
        yield str(value), found == value["colour"], found, value["colour"]


def as_vendor(machine):
    machine, _, groups = machine.partition(":")
    tables = ["--pmu-events", os.environ["CORPUS"] + "/pmu-events"]
    for rows in ROWS:
        ours, vendors = (measure(machine, ["-M", groups, *rows, *more]) for more in ([], tables))
        for key in {*ours, *vendors}:
            found, value = ours.get(key), vendors.get(key, math.nan)
            yield f"{rows} {key}", close(found, value, 0.001), found, value


def main(check, *machines):
    checks = {"commands": commands, "levels": levels, "colours": colours,
              "all-metrics": all_metrics, "as-vendor": as_vendor}
    for machine in machines:
        results = list(checks[check](machine))
        wrong = [result for result in results if not result[1]]
        for what, _, ours, expected in wrong:
            print(f"{machine} {what}: {ours}, expected {expected}")
        print(f"{machine}: {len(results) - len(wrong)} of {len(results)} agree")
        if wrong or not results:
            sys.exit(1)


if __name__ == "__main__":
    main(*sys.argv[1:])
