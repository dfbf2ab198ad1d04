"""Write each simulated machine into a directory: machine.py DIRECTORY.

A machine's directory holds `sys/` for SYSFS_PATH, `cpuid` for PERF_CPUID, and `counts`, `rules` and
`proc/` for kernel.c. The machines are those of oracle/ and of variants.py.
"""
import shutil
import struct
import sys
from pathlib import Path

import variants

PATTERN = 8  # CPUs that have counts; a larger machine repeats them
MOST_PMUS = 64
OTHER, UNCORE, AMD_CORE, INTEL_CORE, ARM_CORE, APPLE_CORE = range(6)


def parse_cpus(text):
    ranges = [[int(end) for end in part.split("-")] for part in text.split(",") if part]
    return [cpu for ends in ranges for cpu in range(ends[0], ends[-1] + 1)]


def join(cpus):
    return ",".join(map(str, cpus))


def topology_of(machine):
    pattern = machine["topology"]
    return [{**pattern[cpu % PATTERN], "cpu": cpu,
             "core": pattern[cpu % PATTERN]["core"] + cpu // PATTERN * PATTERN}
            for cpu in range(machine.get("cpus", PATTERN))]


def cpu_files(machine):
    cpus = topology_of(machine)
    files = {f"cpu/{name}": f"0-{len(cpus) - 1}" for name in ("online", "present", "possible")}
    files["cpu/smt/active"] = machine["smt_active"]
    for cpu in cpus:
        def sharing(*keys):
            return join(other["cpu"] for other in cpus if all(other[k] == cpu[k] for k in keys))
        own = {"topology/physical_package_id": cpu["socket"], "topology/die_id": cpu["die"],
               "topology/core_id": cpu["core"],
               "topology/core_cpus_list": sharing("socket", "core"),
               "topology/package_cpus_list": sharing("socket"),
               "cache/index0/level": 3, "cache/index0/shared_cpu_list": sharing("socket")}
        if machine["cpuid"].startswith("0x"):
            own["regs/identification/midr_el1"] = machine["cpuid"]
        files.update({f"cpu/cpu{cpu['cpu']}/{name}": text for name, text in own.items()})
        files[f"node/node{cpu['node']}/cpulist"] = sharing("node")
    return {f"sys/devices/system/{name}": text for name, text in files.items()}


def pmu_files(machine):
    return {f"sys/bus/event_source/devices/{pmu}/{name}": text
            for pmu, files in machine["sysfs_pmus"].items() for name, text in files.items()}


def pack_pmu(machine, name, files):
    kind = UNCORE if "cpumask" in files else OTHER
    if name == "cpu" or "cpus" in files:
        kind = INTEL_CORE if "Intel" in machine["cpuid"] else AMD_CORE
    if name.startswith(("armv", "apple_")):
        kind = ARM_CORE if name.startswith("armv") else APPLE_CORE
    counters = 6 if name == "cpu_atom" else machine["general_counters"]
    cpus = sum(1 << cpu for cpu in parse_cpus(files.get("cpus", "0-7")))
    return struct.pack("4Q", int(files["type"]), kind, counters, cpus)


def pack_counts(machine):
    times = [machine["times_ns"][name] for name in ("enabled", "elapsed", "user", "sys")]
    pmus = b"".join(pack_pmu(machine, *pmu) for pmu in machine["sysfs_pmus"].items())
    events = [struct.pack("14Q", event["type"], int(event["config"], 16), int(event["config1"], 16),
                          event["running_permille"]["task"], event["running_permille"]["cpu"],
                          event["task"] or 0, *(count or 0 for count in event["cpu"]))
              for event in machine["counts"]]
    return struct.pack("4Q", *times) + pmus.ljust(MOST_PMUS * 32, b"\0") + b"".join(events)


def write(machine, directory):
    files = {"cpuid": machine["cpuid"], "proc/sys/kernel/nmi_watchdog": machine["nmi_watchdog"],
             "proc/sys/kernel/perf_event_paranoid": -1,
             "rules": "\n".join(machine.get("rules", [])),
             **cpu_files(machine), **pmu_files(machine)}
    shutil.rmtree(directory, ignore_errors=True)
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(f"{text}\n")
    (directory / "counts").write_bytes(pack_counts(machine))


if __name__ == "__main__":
    for machine_name, description in variants.all_machines().items():
        write(description, Path(sys.argv[1], machine_name))
