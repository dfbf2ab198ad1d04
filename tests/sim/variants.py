"""The oracle's machines, and others of the same families that are derived from them.

A derived machine has round counts, the same on each CPU, so that tests can state the answers.
"""
import json
from pathlib import Path

ORACLES = ["alderlake", "amdzen1", "amdzen4", "sapphirerapids", "skylakex"]
LEVEL_2_EVENTS = ["heavy-ops", "br-mispredict", "fetch-lat", "mem-bound"]


def oracle(name):
    return json.loads((Path(__file__).parent / "oracle" / f"{name}.json").read_text())


def derive(base, cpuid, millions=None, pmu_type=4, **changes):
    """`millions` replaces the counts of one PMU, by config."""
    machine = {**oracle(base), "cpuid": cpuid, **changes}
    if millions:
        machine["counts"] = [event for event in machine["counts"] if event["type"] != pmu_type] + [
            {"type": pmu_type, "config": hex(config), "config1": "0x0",
             "running_permille": {"task": 1000, "cpu": 1000},
             "task": count * 10**6, "cpu": [count * 10**6] * 8}
            for config, count in millions.items()]
    return machine


def icelake():
    machine = derive("sapphirerapids", "GenuineIntel-6-6A-6", {
        0x400: 1000, 0x8000: 400, 0x8100: 100, 0x8200: 200, 0x8300: 300, 0x100d: 10, 0x104010d: 2})
    for event in LEVEL_2_EVENTS:
        del machine["sysfs_pmus"]["cpu"][f"events/topdown-{event}"]
    return machine


def haswell():
    """With SMT off."""
    machine = derive("skylakex", "GenuineIntel-6-3C-3", smt_active=0, millions={
        0x3c: 250, 0x10e: 460, 0x2c2: 400, 0x19c: 200, 0x100030d: 10})
    machine["sysfs_pmus"]["cpu"].update({
        "events/topdown-total-slots": "event=0x3c,umask=0x0",
        "events/topdown-total-slots.scale": "4",
        "events/topdown-recovery-bubbles": "event=0xd,umask=0x3,cmask=1",
        "events/topdown-recovery-bubbles.scale": "4"})
    return machine


def meteorlake():
    machine = derive("alderlake", "GenuineIntel-6-AA-4", pmu_type=10, millions={
        0x3c: 250, 0x72: 600, 0x73: 150, 0x71: 300, 0x74: 450})
    machine["sysfs_pmus"]["cpu_atom"]["events/topdown-retiring"] = "event=0x72,umask=0x0"
    return machine


def lunarlake():
    """Its small cores have other encodings and another width than Alder Lake's."""
    machine = derive("alderlake", "GenuineIntel-6-BD-1", pmu_type=10, millions={
        0x3c: 125, 0x2c2: 400, 0x73: 100, 0x19c: 200, 0x2a4: 300})
    machine["sysfs_pmus"]["cpu_atom"].update({
        "events/topdown-retiring": "event=0xc2,umask=0x2",
        "events/topdown-fe-bound": "event=0x9c,umask=0x1",
        "events/topdown-be-bound": "event=0xa4,umask=0x2"})
    return machine


def zen5():
    return derive("amdzen4", "AuthenticAMD-26-2-1", {
        0x76: 125, 0x1000001a0: 200, 0x100001ea0: 250, 0x1000060a0: 50, 0xc1: 400, 0x7aa: 500,
        0x1080001a0: 15, 0xc3: 3, 0x19f: 1, 0xa2d6: 60, 0x2d6: 100, 0x1000000c2: 40})


def neoverse(midr, pmu, slots, millions):
    core = {"type": "8", "cpus": "0-7", "format/event": "config:0-15",
            "caps/slots": f"{slots:#010x}",
            "events/cpu_cycles": "event=0x0011", "events/inst_retired": "event=0x0008"}
    return derive("amdzen1", f"{midr:#018x}", millions, pmu_type=8, smt_active=0,
                  sysfs_pmus={"software": {"type": "1"}, pmu: core})


def slot_events(cycles, excess=0):
    """Of 1000 slots. N2 before r0p3 counts one stalled slot too many in each cycle."""
    return {0x11: cycles, 0x10: 1, 0x3a: 400, 0x3b: 500, 0x3d: 300, 0x3e: 200 + excess,
            0x3f: 500 + excess}


def all_machines():
    return {
        **{name: oracle(name) for name in ORACLES},
        "sapphirerapids-256": derive("sapphirerapids", "GenuineIntel-6-8F-8", cpus=256),
        "future-intel": derive("sapphirerapids", "GenuineIntel-19-1-0"),
        "icelake": icelake(),
        "haswell": haswell(),
        "meteorlake": meteorlake(),
        "lunarlake": lunarlake(),
        "amdzen3": derive("amdzen1", "AuthenticAMD-25-1-1", {0x76: 1000, 0xa9: 150}),
        "amdzen5": zen5(),
        "neoverse-n1": neoverse(0x413fd0c1, "armv8_neoverse_n1", 0,
                                {0x11: 1000, 0x23: 200, 0x24: 300}),
        "neoverse-n2-r0p0": neoverse(0x410fd490, "armv9_neoverse_n2", 5, slot_events(200, 200)),
        "neoverse-n2": neoverse(0x410fd493, "armv9_neoverse_n2", 5, slot_events(200)),
        "neoverse-v1": neoverse(0x411fd401, "armv8_neoverse_v1", 8, slot_events(125)),
        "neoverse-v2": neoverse(0x410fd4f0, "armv9_neoverse_v2", 8, slot_events(125)),
        "no-pmu": derive("amdzen4", "AuthenticAMD-25-11-1", sysfs_pmus={"software": {"type": "1"}}),
    }
