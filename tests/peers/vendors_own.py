"""Check cstat's readers on the vendors' own files: vendors_own.py CHECK TABLES [MACHINE...]

    trees     every node of every model's tree is planned, under the right parent
    metrics   every metric of every model parses, and lacks no event but an uncore PMU's
    formulas  each Intel node equals the vendor's formula, evaluated here over the same counts
    oracle    the nodes equal what perf made of the kernel's tables
    events    the core events have the encodings that perf opened
    kernel    the core and uncore events have the fields of the kernel's tables in $CORPUS

TABLES holds the unpacked archives. Prints each difference and a sum; fails on a difference.
"""
import csv
import json
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SIM = Path(__file__).parent.parent / "sim"
sys.path.insert(0, str(SIM))
from variants import oracle  # noqa: E402

CSTAT = os.environ.get("CSTAT", "cstat")
MACHINES = Path(os.environ["CSTAT_BUILD"]) / "tests/sim"
TABLES = Path(sys.argv[2])
INTEL = TABLES / "intel-perfmon"
ARM = TABLES / "arm-telemetry/tools/topdown_tool/topdown_tool/cpu_probe/metrics"
ROOTS = {"Frontend_Bound", "Bad_Speculation", "Backend_Bound", "Retiring"}
# The vendors' masks for these differ from those of the kernel's tables.
REVISED = (r"cpu_atom/ocr.demand_(data_rd|rfo).l3_hit/|"
           r"(ls_any_fills_from_sys|l2_pf_\w+|bp_l1_tlb_miss_l2_tlb_miss).all")
SCRATCH = tempfile.TemporaryDirectory()


def machine_as(base, cpuid):
    """A simulated machine with another model's id, and the fields that later models have."""
    copy = Path(SCRATCH.name, cpuid)
    if not copy.exists():
        shutil.copytree(MACHINES / base, copy)
        (copy / "cpuid").write_text(f"{cpuid}\n")
        for formats in copy.glob("sys/bus/event_source/devices/cpu*/format"):
            if "Intel" in cpuid:
                (formats / "umask").write_text("config:8-15,40-47\n")
                (formats / "eq").write_text("config:36\n")
    return copy


def run(machine, *args, tables=TABLES, any_event="1", command=("true",)):
    env = {**os.environ, "SIM_FIXED_TIMES": "1", "CSTAT_PMU_EVENTS": str(tables)}
    done = subprocess.run([SIM / "on-machine", machine, CSTAT, *args, *command], text=True,
                          capture_output=True,
                          env={**env, "SIM_ANY_EVENT": any_event} if any_event else env)
    assert done.returncode == 0, f"{machine} {args}: {done.stderr}"
    return done.stderr + done.stdout


def objects(text):
    return [json.loads(line) for line in text.splitlines() if line.startswith("{")]


def tma_name(metric):
    name = re.sub("[^a-z0-9]+", "_", metric["MetricName"].lower())
    return f"tma_{name}" if metric["Category"] == "TMA" else name


def intel_models():
    seen = set()
    for row in csv.DictReader((INTEL / "mapfile.csv").open()):
        if row["EventType"] != "metrics" or row["Filename"] in seen:
            continue
        seen.add(row["Filename"])
        text = (INTEL / row["Filename"][1:]).read_text()
        base = "sapphirerapids" if "PERF_METRICS" in text else "skylakex"
        cpuid = re.sub(r"\[(.).*", r"\1", row["Family-model"])
        machine = machine_as("alderlake" if row["Core Role Name"] else base,
                             cpuid if cpuid.count("-") == 3 else f"{cpuid}-0")
        yield Path(row["Filename"]).stem, machine, json.loads(text)["Metrics"]


def intel_tree(metrics):
    """The files list it depth first. A few of their ParentCategory fields are stale."""
    tree, path = {}, [None]
    for metric in metrics:
        if metric["Level"] > 1 or metric["MetricName"] in ROOTS:
            path[metric["Level"]:] = [tma_name(metric)]
            tree[path[-1]] = path[-2]
    return tree


def arm_models():
    for key, value in json.loads((ARM / "mapping.json").read_text()).items():
        part = int(key, 16)
        midr = part if part >> 20 else (part >> 12) << 24 | 0xf0000 | (part & 0xfff) << 4
        if part >> 20 or f"{midr:#x}" not in (ARM / "mapping.json").read_text():
            yield (value["name"], machine_as("neoverse-v2", f"{midr:#018x}"),
                   json.loads((ARM / f"{value['name']}.json").read_text()))


def arm_tree(specification):
    tree = specification["methodologies"]["topdown_methodology"]["decision_tree"]
    following = {node["name"]: node["next_items"] for node in tree["metrics"]}
    parents = {}

    def place(name, parent):
        if name in specification["metrics"] and name not in parents:
            parents[name] = parent
            for child in following.get(name, []):
                place(child, name)
    for root in tree["root_nodes"]:
        place(root, None)
    return parents


def amd_models():
    for name, cpuid in (("genoa", "25-11-1"), ("bergamo", "25-A0-2"), ("turin", "26-2-1")):
        path = next(TABLES.glob(f"perfspect/**/metrics/x86_64/AuthenticAMD/{name}.json"))
        yield name, machine_as("amdzen4", f"AuthenticAMD-{cpuid}"), json.loads(path.read_text())


def amd_tree(metrics):
    paths = [metric["name"].removesuffix(" (%)").lower().split(" - ")[1:] for metric in metrics
             if metric["name"].startswith("Pipeline Utilization")]
    return {" ".join(path).replace(" ", "_"): path[0].replace(" ", "_") if path[1:] else None
            for path in paths}


def depth_of(tree):
    def level(name):
        return 1 + level(tree[name]) if name else 0
    return max(map(level, tree), default=0)


def measure_tree(machine, depth, *args, **options):
    text = run(machine, "-j", "-v", "--td-tree", "--td-level", str(depth), *args, **options)
    rows = [row for row in objects(text) if row.get("pmu") != "cpu_atom"]
    return {row["node"]: row for row in rows if "node" in row}, rows


def trees():
    for models, tree_of in ((intel_models, intel_tree), (arm_models, arm_tree),
                            (amd_models, amd_tree)):
        for name, machine, content in models():
            tree = tree_of(content)
            nodes = measure_tree(machine, depth_of(tree))[0] if tree else {}
            for node, parent in tree.items():
                found = nodes[node].get("parent") if node in nodes else "absent"
                yield f"{name} {node}", found == parent, found, parent


def metrics():
    for models in (intel_models, arm_models, amd_models):
        for name, machine, _ in models():
            listed = json.loads(run(machine, "list", "-j", "metric", command=()))
            names = {item["MetricName"] for item in listed
                     if not re.search(r"UNC_|_beats_|l3_|power@", item["MetricExpr"])}
            run(machine, "-a", "-j", "-M", ",".join(names))
            yield name, len(names) > 15, len(names), "more"


def spelled(event):
    """cstat's name for an event of a formula."""
    pseudo = {"RETIRING": "retiring", "BAD_SPECULATION": "bad-spec", "FRONTEND_BOUND": "fe-bound",
              "BACKEND_BOUND": "be-bound", "HEAVY_OPERATIONS": "heavy-ops",
              "BRANCH_MISPREDICTS": "br-mispredict", "FETCH_LATENCY": "fetch-lat",
              "MEMORY_BOUND": "mem-bound"}
    if event.startswith("PERF_METRICS."):
        return "topdown-" + pseudo[event.split(".")[1]]
    event = re.sub(r"^TOPDOWN.SLOTS(:perf_metrics)?$", "slots", event).lower()
    return event.replace(":", "+").replace("=", "_").replace("+sup", ":k").replace("+user", ":u")


def evaluate(metric, counts, latencies):
    """Intel's formulas are Python's, but for one operator. None where a count is lacking."""
    constants = {"HYPERTHREADING_ON": 1, "THREADS_PER_CORE": 2, "20": 20, "SYSTEM_TSC_FREQ": None,
                 "DURATIONTIMEINMILLISECONDS": counts.get("duration_time", 0) / 1e6}
    values = {constant["Alias"]: constants[constant["Name"]] for constant in metric["Constants"]}
    for event in metric["Events"]:
        name, _, suffix = event["Name"].partition(":")
        values[event["Alias"]] = (latencies.get(name, {}).get("MEAN") if suffix == "retire_latency"
                                  else counts.get(spelled(event["Name"])))
    try:
        return eval(metric["Formula"].replace("> =", ">=").replace("#NA", "None"), values)
    except (TypeError, ZeroDivisionError):
        return None


def formulas():
    """Copies of an event have the same count in the simulator, whatever their groups."""
    granite = json.loads((INTEL / "GNR/metrics/graniterapids_retire_latency.json").read_text())
    for name, machine, content in intel_models():
        tree = intel_tree(content)
        if not tree:
            continue
        nodes, rows = measure_tree(machine, depth_of(tree), "-a", "--no-metric-only",
                                   *(["--cputype", "core"] if "cove" in name else []))
        counts = {re.sub(r"^cpu_core/(.*)/(\w?)$", r"\1:\2", row["event"]).rstrip(":").lower():
                  float(row["counter-value"])
                  for row in rows if "event" in row and row["counter-value"][0] != "<"}
        checked = 0
        for metric in content:
            if tma_name(metric) not in tree:
                continue
            value = evaluate(metric, counts, granite["Data"] if "granite" in name else {})
            found = nodes[tma_name(metric)].get("share")
            if value is not None:
                checked += 1
                yield f"{name} {tma_name(metric)}", close(found, value), found, value
        yield f"{name}: nodes checked", checked > 0.7 * len(tree), checked, len(tree)


def close(found, value):
    return found is not None and math.isclose(found, value, rel_tol=1e-4, abs_tol=1e-3)


def same_formula(machine):
    """The names of the nodes over the same events in Intel's files and in the kernel's."""
    def events_by_metric(tables):
        listed = json.loads(run(machine, "list", "-j", "metric", tables=tables, command=()))
        texts = {item["MetricName"]: item["MetricExpr"] for item in listed
                 if item.get("Unit", "") != "cpu_atom"}

        def events(name):
            named = set(re.findall(r"\btma_\w+", texts[name]))
            own = re.findall(r"\b[A-Z][A-Z0-9_]+\.[A-Z0-9_.]+|\bTSC\b|msr@tsc", texts[name])
            return set(own).union(*map(events, named & texts.keys())) - {"TOPDOWN.SLOTS"}
        return {name: events(name) for name in texts}
    ours, kernels = (events_by_metric(tables) for tables in (TABLES, kernel_tables()))
    return {name for name in ours if ours[name] == kernels.get(name)}


def kernel_tables():
    return os.environ["CORPUS"] + "/pmu-events"


def oracle_nodes(machine):
    """A node has no share if its formula now has an event for which the oracle has no count."""
    same = same_formula(machine)
    for target, args in (("task", []), ("system", ["-a"])):
        if machine == "alderlake" and target == "task":
            continue  # the oracle has its metrics for the whole machine only
        nodes = measure_tree(machine, 6, *args, any_event=None)[0]
        shares = {name: nodes[name].get("share") for name in same & nodes.keys()}
        checked = 0
        for key, values in oracle(machine)["all_metrics"].items():
            pmu, _, name = key.rpartition(":")
            if pmu != "cpu_atom" and shares.get(name) is not None and target in values:
                checked += 1
                yield f"{machine} {key}", close(shares[name], values[target]), shares[name], values
        yield f"{machine}: nodes checked", checked > 0.5 * len(nodes), checked, len(nodes)


def events(machine):
    listed = set(run(machine, "list", "--raw-dump", "--deprecated", "pmu", command=()).split())
    wanted = {name: encoding for name, encoding in oracle(machine)["event_encodings"].items()
              if re.sub(r"^cpu_\w+/|/$", "", name) in listed and not re.fullmatch(REVISED, name)}
    text = run(machine, "-vv", "-e", ",".join(wanted))
    attempts = re.findall(r"perf_event_open (\S+): type (\d+) config (\S+) config1 (\S+)", text)
    opened = {name: tuple(int(number, 0) for number in numbers) for name, *numbers in attempts}
    for name, encoding in wanted.items():
        perfs = tuple(int(part, 0) for part in (encoding + ":0").split(":")[:3])
        yield f"{machine} {name}", opened.get(name) == perfs, opened.get(name), perfs


def kernel(cpuid):
    """On a machine that has a PMU of every name."""
    machine = machine_as("sapphirerapids", cpuid)
    devices = machine / "sys/bus/event_source/devices"
    units = ("cha_0 iio_0 irp_0 upi_0 m2m_0 m3upi_0 m2pcie_0 pcu ubox iio_free_running_0 "
             "imc_free_running_0 b2cmi_0 mdf_0 mdf_sbo_0")
    for number, unit in enumerate(units.split()):
        if not (devices / f"uncore_{unit}").exists():
            shutil.copytree(devices / "uncore_imc_0", devices / f"uncore_{unit}")
            (devices / f"uncore_{unit}/type").write_text(f"{100 + number}\n")

    def encodings(tables):
        listed = json.loads(run(machine, "list", "-j", "pmu", tables=tables, command=()))
        return {item["EventName"]: item["Encoding"] for item in listed if "Encoding" in item}
    ours, kernels = encodings(TABLES), encodings(kernel_tables())
    for name in ours.keys() & kernels.keys():
        # The kernel's tables lose UMaskExt where UMask is 0, and keep it beside some port masks.
        # They also lack the port masks of one event.
        if (re.search("umask=0x[0-9a-f]+00/", ours[name]) or "comp_buf_occupancy" in name or
                re.search("umask=0x[0-9a-f]{7},.*fc_mask", kernels[name])):
            continue
        yield f"{cpuid} {name}", ours[name] == kernels[name], ours[name], kernels[name]


def main(check, _, *machines):
    checks = {"trees": trees, "metrics": metrics, "formulas": formulas, "oracle": oracle_nodes,
              "events": events, "kernel": kernel}
    results = [result for args in [[machine] for machine in machines] or [[]]
               for result in checks[check](*args)]
    wrong = [result for result in results if not result[1]]
    for what, _, ours, expected in wrong:
        print(f"{what}: {ours}, expected {expected}")
    print(f"{len(results) - len(wrong)} of {len(results)} agree")
    sys.exit(bool(wrong or not results))


if __name__ == "__main__":
    main(*sys.argv[1:])
