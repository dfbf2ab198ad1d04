"""Measure with a random mix of options into every format at once. Each must parse, and carry the
numbers that ndjson has.

usage: agreement.py FIRST_SEED COUNT"""
import math
import random
import re
import subprocess
import sys

import readers
from readers import load

FORMATS = ["ndjson", "csv", "json", "sheet", "openmetrics", "markdown", "html", "std"]
EVENTS = ["page-faults", "task-clock", "duration_time", "syscall.getppid"]
# The command switches the counters for a part of its run.
SWITCHING = "echo enable >ctl; head -c5 ack; work faults 50; echo disable >ctl; head -c5 ack"


def choose_options(seed):
    rng = random.Random(seed)
    repeat, interval = rng.choice([1, 2, 3]), rng.choice([0, 15])
    events = rng.sample(EVENTS[:3], rng.randint(1, 3)) + EVENTS[3:] * (rng.random() < 0.2)
    options = ["-e", ",".join(events), "-r", str(repeat)]
    for fits, option in [(repeat > 1, ["--table"]), (interval, ["--summary"]),
                         (interval, ["--interval-count", "2"]), (True, ["--warmup", "1"])]:
        options += option * bool(fits and rng.random() < 0.5)
    options += ["-I", str(interval)] * bool(interval)
    ending = rng.choice(["plain", "plain", "fails", "timeout", "control"])
    script = {"fails": "work faults 50; exit 3", "timeout": "exec sleep 60",
              "control": SWITCHING}.get(ending, "work faults 50")
    options += {"timeout": ["--timeout", "40"],
                "control": ["-D", "-1", "--control", "fifo:ctl,ack"]}.get(ending, [])
    return options, ["sh", "-c", f"sleep 0.02; {script}"], 3 * (ending == "fails")


def assert_close(text, counter, decimals):
    """A format shows the value to its decimals, or a mean cut to an integer."""
    if counter["value"] is None:
        assert text in ("", "–", "<not counted>", "<not supported>"), (text, counter)
    else:
        slack = counter["scale"] + 0.51 * 10 ** -decimals * (decimals > 0)
        assert abs(float(text.replace(",", "")) - counter["value"]) <= slack, (text, counter)


def decimals_of(text):
    return len(text.partition(".")[2])


def check_perf_formats(counters):
    shown = [c for c in counters if c["round"] != "run"]
    rows = [row for row in readers.csv_rows(load("csv")) if row and not row[0].startswith("#")]
    assert len({len(row) for row in rows}) == 1, rows
    for row, item, counter in zip(rows, readers.json_lines(load("json")), shown, strict=True):
        value = row[row.index(counter["name"]) - 2]
        assert item["event"] == counter["name"]
        assert ("interval" in item) == (counter["round"] == "interval")
        if counter["status"] != "distorted":
            assert_close(value, counter, decimals_of(value))
            assert_close(item["counter-value"], counter, 6)


def check_std(counters):
    names = "|".join(map(re.escape, EVENTS))
    found = re.findall(rf"(<not \w+>|[\d.]+) +(?:msec|ns)? +({names})", load("std"))
    for (value, name), counter in zip(found, [c for c in counters if c["round"] != "run"],
                                      strict=True):
        assert counter["name"].startswith(name)
        assert_close(value, counter, decimals_of(value))


def check_sheet(counters, rounds, options):
    kinds = {"interval"} if "-I" in options else {"run"} if len(rounds) > 1 else {"total"}
    kinds |= {"total"} if "--summary" in options else set()
    # A warning that comes after the last interval is written gets a row of its own.
    rows = [row for row in readers.sheet(load("sheet")) if row["elapsed (s)"]]
    for row, ours in zip(rows, [r for r in rounds if r["round"] in kinds], strict=True):
        assert round(float(row["elapsed (s)"]) * 1e9) == ours["elapsed_ns"]
        assert round(float(row.get("counted (s)", row["elapsed (s)"])) * 1e9) == ours["counted_ns"]
        if ours["round"] != "total" and options[3] != "1":
            timed_out = bool(ours["exit"] and ours["exit"]["timed_out"])
            assert ("this run: timed out" in row["notes"]) == timed_out, row
        for counter in counters:
            if all(counter[key] == ours[key] for key in ("round", "run", "time_ns")):
                unit = f" ({counter['unit']})" * bool(counter["unit"])
                assert_close(row[counter["name"] + unit], counter, 2)


def check_openmetrics(counters, options):
    """Counters are the sums of all intervals, and never less; without intervals, the total."""
    found = readers.samples(load("openmetrics"))
    for name in {c["name"] for c in counters}:
        own = [c for c in counters if c["name"] == name and c["value"] is not None]
        sums = [s[2] for s in found if s[0].endswith("_total") and s[1]["event"] == name]
        total = [c["value"] for c in own if c["round"] == "total"]
        expected = sum(c["value"] for c in own if c["round"] == "interval")
        if total:
            expected = max(expected, total[0] * (int(options[3]) if "-I" in options else 1))
        expected *= {"msec": 1e-3, "ns": 1e-9}.get(own[0]["unit"], 1) if own else 0
        assert math.isclose(sum(sums), expected, rel_tol=1e-6), (name, sums, expected)


def check_pages(counters, options):
    pages = readers.markdown(load("markdown")), readers.report(load("html"))
    for page in pages * ("-I" not in options):
        table = {row["counter"].strip(): row for row in page.table("counter")}
        for counter in (c for c in counters if c["round"] == "total"):
            value = next(text for title, text in table[counter["name"]].items()
                         if title in ("value", "mean")).strip()
            assert_close(value, counter, decimals_of(value))


def main(first, count):
    subprocess.run(["mkfifo", "ctl", "ack"], check=True)
    for seed in range(first, first + count):
        options, command, status = choose_options(seed)
        print("seed", seed, *options, *command)
        exports = [word for name in FORMATS for word in ("--export", f"{name}:{name}")]
        ran = subprocess.run(["cstat", "--quiet", *exports, *options, *command],
                             stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False)
        assert ran.returncode == status, ran.stderr
        objects = readers.ndjson(load("ndjson"))
        counters, rounds = ([o for o in objects if o["type"] == t] for t in ("counter", "round"))
        assert counters
        check_perf_formats(counters)
        check_std(counters)
        check_sheet(counters, rounds, options)
        check_openmetrics(counters, options)
        check_pages(counters, options)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
