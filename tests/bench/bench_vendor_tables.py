"""What an event's name costs with the vendors' own files.

On simulated machines, count `true` with one event by its name and by a raw code, interleaved, and
compare the medians of CPU time. Cascade Lake has the largest file of core events, and Ice Lake's
experimental uncore events are the last to be searched, in the largest file of all.
"""
import os
import shutil
import subprocess

from harness import BUILD, CSTAT, medians, report

ROOT = os.path.join(os.path.dirname(os.path.abspath(__file__)), "../..")
CASES = [
    ("Sapphire Rapids", "sapphirerapids", None, "uops_issued.any", "r1ae"),
    ("Cascade Lake", "skylakex", "GenuineIntel-6-55-7", "uops_issued.any", "r10e"),
    ("Ice Lake's uncore", "sapphirerapids", "GenuineIntel-6-6A-6", "unc_m_cas_count.rd",
     "uncore_imc/event=2/"),
    ("Ice Lake's experimental uncore", "sapphirerapids", "GenuineIntel-6-6A-6",
     "unc_m_act_count.byp", "uncore_imc/event=2/"),
    ("Neoverse V3", "neoverse-v2", "0x00000000410fd840", "stall_backend_rename", "r816d"),
    ("Zen 4", "amdzen4", None, "ex_ret_ops", "rc1"),
]


def main():
    archives = os.path.join(os.environ["CORPUS"], "vendor")
    if not os.path.isdir(archives):
        print("skipped: the vendors' files need the corpus")
        return
    subprocess.run([f"{ROOT}/scripts/install-vendor-tables", archives, "tables"], check=True)
    environment = {**os.environ, "CSTAT_PMU_EVENTS": "tables", "SIM_ANY_EVENT": "1"}
    for number, (title, base, cpuid, *events) in enumerate(CASES):
        machine = shutil.copytree(f"{BUILD}/tests/sim/{base}", f"./machine-{number}")
        if cpuid:
            with open(f"{machine}/cpuid", "w") as file:
                print(cpuid, file=file)
        named, raw = medians([[f"{ROOT}/tests/sim/on-machine", machine, CSTAT, "-e", event, "true"]
                              for event in events], 60, "cpu", environment)
        added = (named - raw) * 1000
        report(f"an event of {title} by name", f"{added:.2f} ms more CPU than its raw code",
               "at most 5 ms", added <= 5)
