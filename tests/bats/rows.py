"""Check one aggregation mode with each of perf's six writers, alone, with -I and with -r.

    rows.py lay-out MACHINE       give a copy of a simulated machine the topology below
    rows.py MODE [PID]            run cstat, which must be on that machine, and check every row

The expected rows are worked out here, from the topology and the machine's counts.
"""
import csv
import functools
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

CPUS = range(32)
EVENTS = {"cycles": "0x0", "instructions": "0x1"}
ORACLE = Path(__file__).parents[1] / "sim/oracle/sapphirerapids.json"


def ids(cpu):
    """Sockets interleave, CPU n + 16 is the sibling of n, and core ids repeat in each cluster."""
    return {"socket": cpu % 2, "die": cpu // 2 % 2, "cluster": cpu // 4 % 2, "core": cpu // 8 % 2,
            "node": cpu % 4 * 2, "cpu": cpu, "l2": cpu % 8, "l3": cpu % 4}


# For each mode: its key in JSON, the ids that its CPUs share, and its label.
MODES = {
    "-a": (None, "", ""),
    "-A": ("cpu", "cpu", "CPU{cpu}"),
    "--per-socket": ("socket", "socket", "S{socket}"),
    "--per-die": ("die", "socket die", "S{socket}-D{die}"),
    "--per-cluster": ("cluster", "socket die cluster", "S{socket}-D{die}-CLS{cluster}"),
    "--per-core": ("core", "socket die cluster core", "S{socket}-D{die}-C{core}"),
    "--per-cache": ("cache", "socket die l3", "S{socket}-D{die}-L3-ID{l3}"),
    "--per-cache=L2": ("cache", "socket die l2", "S{socket}-D{die}-L2-ID{l2}"),
    "--per-node": ("node", "node", "N{node}"),
    "--per-thread": ("thread", "", ""),
}


def lay_out(machine):
    def sharing(cpu, name):
        return ",".join(str(other) for other in CPUS if ids(other)[name] == ids(cpu)[name])

    files = {"cpu/online": f"0-{CPUS[-1]}"}
    for cpu in CPUS:
        own = {f"topology/{name}_id": ids(cpu)[name] for name in ("die", "cluster", "core")}
        own["topology/physical_package_id"] = ids(cpu)["socket"]
        for index, level in enumerate((2, 3)):
            own[f"cache/index{index}/level"] = level
            own[f"cache/index{index}/shared_cpu_list"] = sharing(cpu, f"l{level}")
        files.update({f"cpu/cpu{cpu}/{name}": text for name, text in own.items()})
        files[f"node/node{ids(cpu)['node']}/cpulist"] = sharing(cpu, "node")
    system = Path(machine, "sys/devices/system")
    shutil.rmtree(system)
    for name, text in files.items():
        (system / name).parent.mkdir(parents=True, exist_ok=True)
        (system / name).write_text(f"{text}\n")


@functools.cache
def expected_places(mode, pid):
    """For each row in order: the fields that name it, and its count of each event."""
    counts = {name: next(event for event in json.loads(ORACLE.read_text())["counts"]
                         if event["type"] == 0 and event["config"] == config)
              for name, config in EVENTS.items()}

    def scaled(name, value, where):
        return value * 1000 // counts[name]["running_permille"][where]

    if mode == "--per-thread":
        each = {name: scaled(name, counts[name]["task"], "task") for name in EVENTS}
        tids = sorted(map(int, os.listdir(f"/proc/{pid}/task")))
        return [([f"work-{tid}"], each) for tid in tids]
    key, shared, label = MODES[mode]
    members = {}
    for cpu in CPUS:
        members.setdefault(tuple(ids(cpu)[name] for name in shared.split()), []).append(cpu)
    return [([label.format(**ids(cpus[0])), str(len(cpus))][:{None: 0, "cpu": 1}.get(key, 2)],
             {name: sum(scaled(name, counts[name]["cpu"][cpu % 8], "cpu") for cpu in cpus)
              for name in EVENTS})
            for _, cpus in sorted(members.items())]


def ipc(counts):
    return f"{counts['instructions'] / counts['cycles']:.2f}"


def expected_rows(mode, places, metric_only):
    if metric_only:
        return [[*names, ipc(counts)] for names, counts in places]
    pairs = [(place, event) for place in places for event in EVENTS]
    if mode in ("-A", "--per-thread"):
        pairs = [(place, event) for event in EVENTS for place in places]
    return [[*names, str(counts[event]), event, *[ipc(counts)][:event == "instructions"]]
            for (names, counts), event in pairs]


def parse_std(text, metric_only, **_):
    body = re.sub(r"^#.*|^ (Performance|Note).*|.*seconds.*|^ +insn per cycle *$", "", text,
                  flags=re.M)
    body = re.sub(r"#|insn per cycle|\(.*\)", "", body)
    return [line.split() for line in body.splitlines() if line.strip()]


def parse_csv(text, metric_only, repeats, **_):
    rows = list(csv.reader(text.splitlines(), strict=True))
    assert len({len(row) for row in rows}) == 1, "rows differ in width"
    if metric_only:
        assert rows[0][-2:] == ["insn per cycle", ""]
        return [row[:-1] for row in rows[1:]]
    if repeats:
        assert {row.pop(-5) for row in rows} == {"0.00%"}
    return [[*row[:-6], row[-5], *[row[-2]][:row[-1] != ""]] for row in rows]


def parse_json(text, metric_only, repeats, key):
    rows = []
    for row in map(json.loads, text.splitlines()):
        names = [row[name] for name in ("interval", key, "aggregate-number") if name in row]
        if key == "cpu":
            names[-1] = "CPU" + names[-1]
        if metric_only:
            values = [row["insn per cycle"]]
        else:
            assert ("variance" in row) == repeats
            values = [row["counter-value"].removesuffix(".000000"), row["event"],
                      *[f"{float(row['metric-value']):.2f}"][:row["metric-unit"] != ""]]
        rows.append([*map(str, names), *values])
    return rows


def check(mode, pid, options, parse):
    command = ["cstat", *(["-p", pid] if pid else ["-a"]), mode, "-e", ",".join(EVENTS), *options]
    text = subprocess.run(command, check=True, stderr=subprocess.PIPE, text=True).stderr
    metric_only = "--metric-only" in options
    rows = parse(text, metric_only, repeats="-r" in options, key=MODES[mode][0])
    expected = expected_rows(mode, expected_places(mode, pid), metric_only)
    if "-I" in options:
        times = [float(row.pop(0)) for row in rows]
        assert times == [times[0]] * len(expected) + [times[-1]] * len(expected), times
        expected *= 2
    assert rows == expected, f"{' '.join(command)}\n{text}\nexpected {expected}"


def main(mode, argument=None):
    if mode == "lay-out":
        return lay_out(argument)
    for writer, parse in ([], parse_std), (["-x,"], parse_csv), (["-j"], parse_json):
        for shape in [], ["--metric-only"]:
            for runs in ["true"], ["-I", "1", "--interval-count", "2"], ["-r", "2", "true"]:
                check(mode, argument, writer + shape + runs, parse)


if __name__ == "__main__":
    main(*sys.argv[1:])
