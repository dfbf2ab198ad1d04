"""The oracle's machines, and others of the same families that are derived from them.

A derived machine has round counts, the same on each CPU, so that tests can state the answers.
"""
import json
from pathlib import Path

ORACLES = ["alderlake", "amdzen1", "amdzen4", "sapphirerapids", "skylakex"]
LEVEL_2_EVENTS = ["heavy-ops", "br-mispredict", "fetch-lat", "mem-bound"]
ARM_EVENTS = {0x08: "inst_retired", 0x10: "br_mis_pred", 0x11: "cpu_cycles", 0x21: "br_retired",
              0x23: "stall_frontend", 0x24: "stall_backend", 0x3a: "op_retired", 0x3b: "op_spec",
              0x3d: "stall_slot_backend", 0x3e: "stall_slot_frontend", 0x3f: "stall_slot"}
STRICT = ["strict 1"]
INTEL_GUEST = [*STRICT, "intel_version 2"]


def oracle(name):
    return json.loads((Path(__file__).parent / "oracle" / f"{name}.json").read_text())


def counts(pmu_type, millions, task_permille=1000):
    return [{"type": pmu_type, "config": hex(config), "config1": "0x0",
             "running_permille": {"task": task_permille, "cpu": 1000},
             "task": count * 10**6, "cpu": [count * 10**6] * 8}
            for config, count in millions.items()]


def derive(base, cpuid, millions=None, pmu_type=4, **changes):
    """`millions` replaces the counts of one PMU, by config."""
    machine = {**oracle(base), "cpuid": cpuid, **changes}
    if millions:
        machine["counts"] = [event for event in machine["counts"] if event["type"] != pmu_type] + (
            counts(pmu_type, millions))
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


def arm_pmu(pmu_type, cpus, codes, slots=0):
    """sysfs lists the common events among `codes`."""
    return {"type": str(pmu_type), "cpus": cpus, "format/event": "config:0-15",
            "caps/slots": f"{slots:#010x}",
            **{f"events/{name}": f"event={code:#06x}"
               for code, name in ARM_EVENTS.items() if code in {0x08, 0x11, *codes}}}


def neoverse(midr, pmu, slots, millions, **changes):
    pmus = {"software": {"type": "1"}, pmu: arm_pmu(8, "0-7", millions, slots)}
    return derive("amdzen1", f"{midr:#018x}", millions, pmu_type=8, smt_active=0, sysfs_pmus=pmus,
                  **changes)


def slot_events(cycles, excess=0):
    """Of 1000 slots. N2 before r0p3 counts one stalled slot too many in each cycle."""
    return {0x11: cycles, 0x10: 1, 0x3a: 400, 0x3b: 500, 0x3d: 300, 0x3e: 200 + excess,
            0x3f: 500 + excess}


def intel_guest(base, cpuid, millions, lists_topdown=False):
    """Before Linux 6.11, sysfs lists the topdown events though they do not open."""
    machine = derive(base, cpuid, millions, rules=[*INTEL_GUEST, "constraint 0x8a4 0x1"])
    core = {name: text for name, text in machine["sysfs_pmus"]["cpu"].items()
            if lists_topdown or not name.startswith(("events/topdown", "events/slots"))}
    machine["sysfs_pmus"] = {"software": {"type": "1"}, "cpu": core}
    return machine


def intel_guests():
    skylake = {0x3c: 400, 0x13c: 100, 0x23c: 25, 0x10e: 460, 0x2c2: 400, 0x19c: 200, 0x10d: 10}
    slots = {0x1a4: 1000, 0x2c2: 400, 0x19c: 210, 0x2a4: 300}
    icelake_slots = {**slots, 0x100d: 10, 0x104010d: 2}
    golden = {**slots, 0x10ad: 10, 0x1c2: 50, 0x8a4: 80, 0x600019c: 25, 0x10a4: 220}
    return {
        "skylakex-guest": intel_guest("skylakex", "GenuineIntel-6-55-7", skylake, True),
        "icelake-guest": intel_guest("sapphirerapids", "GenuineIntel-6-6A-6", icelake_slots),
        "sapphirerapids-guest": intel_guest("sapphirerapids", "GenuineIntel-6-8F-8", golden),
        "sapphirerapids-guest-6.1":
            intel_guest("sapphirerapids", "GenuineIntel-6-8F-8", golden, True),
    }


def neoverse_guests():
    """The hypervisor hides the width, and on small instances some events and counters."""
    stalls = {0x11: 1000, 0x23: 200, 0x24: 300}
    return {
        "neoverse-v2-guest": neoverse(0x410fd4f0, "armv8_pmuv3_0", 0, slot_events(125),
                                      rules=STRICT),
        "neoverse-v3-guest": neoverse(0x410fd841, "armv8_pmuv3_0", 0,
                                      {**slot_events(100), 0x8162: 2}, rules=STRICT),
        "neoverse-v2-small": neoverse(0x410fd4f0, "armv8_pmuv3_0", 0, stalls,
                                      rules=[*STRICT, "general 2"]),
        "neoverse-n1-filtered": neoverse(0x413fd0c1, "armv8_pmuv3_0", 0, {0x11: 1000},
                                         rules=STRICT),
    }


def two_kinds(midr, pmus, events, **changes):
    """A task spends a quarter of its time on the PMU of type 8, and the rest on that of type 9."""
    machine = derive("amdzen1", f"{midr:#018x}", smt_active=0,
                     sysfs_pmus={"software": {"type": "1"}, **pmus}, **changes)
    machine["counts"] = [event for event in machine["counts"] if event["type"] == 1] + [
        *events(8, 1, 250), *events(9, 3, 750)]
    return machine


def big_little():
    """On Linux 6.1, which has no generic events for one kind of core."""
    millions = {0x11: 500, 0x08: 1000, 0x21: 100, 0x10: 2}
    return two_kinds(
        0x412fd050, {"armv8_cortex_a55": arm_pmu(8, "0-3", millions),
                     "armv8_cortex_a76": arm_pmu(9, "4-7", millions)},
        lambda pmu, factor, permille: counts(
            pmu, {code: count * factor for code, count in millions.items()}, permille),
        rules=[*STRICT, "extended_type 0"])


def apple_m1():
    return two_kinds(
        0x611f0221, {f"apple_{name}_pmu": {"type": pmu, "cpus": cpus, "format/event": "config:0-7"}
                     for name, pmu, cpus in (("icestorm", "8", "0-3"), ("firestorm", "9", "4-7"))},
        lambda pmu, factor, permille: counts(
            0, {pmu << 32: 500 * factor, pmu << 32 | 1: 1000 * factor}, permille),
        rules=STRICT)


def alderlake_without_small_cores():
    machine = derive("alderlake", "GenuineIntel-6-97-5", rules=STRICT)
    machine["sysfs_pmus"]["cpu_core"]["cpus"] = "0-7"
    machine["sysfs_pmus"]["cpu_atom"]["cpus"] = ""
    for event in list(machine["counts"]):
        event["running_permille"] = {"task": 1000, "cpu": 1000}
        event["cpu"] = event["cpu"][:4] * 2
        config = int(event["config"], 16)
        if event["type"] in (0, 3) and config >> 32 == 4:
            machine["counts"].append({**event, "config": hex(config & 0xffffffff)})
    return machine


def graniterapids():
    machine = derive("sapphirerapids", "GenuineIntel-6-AD-1", rules=STRICT)
    machine["counts"] = [event for event in machine["counts"] if event["type"] not in (13, 14)]
    for pmu in ("uncore_imc_0", "uncore_imc_1"):
        files = {name: text for name, text in machine["sysfs_pmus"][pmu].items()
                 if not name.startswith("events/")}
        for channel in (0, 1):
            files[f"events/cas_count_read_sch{channel}"] = f"event={5 + channel},umask=0xcf"
            files[f"events/cas_count_write_sch{channel}"] = f"event={5 + channel},umask=0xf0"
        machine["sysfs_pmus"][pmu] = files
        machine["counts"] += counts(int(files["type"]),
                                    {0xcf05: 3, 0xcf06: 5, 0xf005: 1, 0xf006: 2})
    return machine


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
        **intel_guests(),
        **neoverse_guests(),
        "big-little": big_little(),
        "apple-m1": apple_m1(),
        "alderlake-no-atom": alderlake_without_small_cores(),
        "graniterapids": graniterapids(),
        "no-pmu": derive("amdzen4", "AuthenticAMD-25-11-1", sysfs_pmus={"software": {"type": "1"}}),
    }
