"""What counting syscalls costs, with BPF, against perf trace -s.

The workload is dd with blocks of one byte: two million calls that do almost nothing, which is the
worst case. cstat and the bare run are medians of interleaved turns. perf trace runs once, as it
takes most of a minute. The costs per call come from getppid in a loop, timed without cstat's start;
a bystander is a process that runs while cstat counts another. Needs root. perf runs in a mount
namespace, since it mounts tracefs.
"""
import json
import os
import statistics
import subprocess

from harness import BUILD, CSTAT, medians, report, run_once

BLOCKS = 1_000_000
MARKS = 2_000_000
MARKER = [f"{BUILD}/tests/syscalls", "mark", str(MARKS)]
IN_NAMESPACE = ["unshare", "-m"]
SUMMARY = [CSTAT, "--syscall-collector", "bpf", "-s"]


def dd(blocks):
    return ["dd", "if=/dev/zero", "of=/dev/null", "bs=1", f"count={blocks}"]


def marker_ns(options=()):
    """The time of one of the marker's calls."""
    text = subprocess.run([CSTAT, "-j", "-e", "duration_time", *options, *MARKER], check=True,
                          capture_output=True, text=True).stderr
    return float(json.loads(text.splitlines()[0])["counter-value"]) / MARKS


def bystander_ns():
    with subprocess.Popen([*SUMMARY, "sh", "-c", "echo; read _; :"], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as counting:
        counting.stdout.readline()
        return marker_ns()


def cost_per_call():
    cases = {
        "the target, with -s": lambda: marker_ns(["-s"]),
        "the target, without times": lambda: marker_ns(["-e", "syscall.all"]),
        "a bystander": bystander_ns,
    }
    turns = [(marker_ns(), [measure() for measure in cases.values()]) for _ in range(3)]
    bare = statistics.median(turn[0] for turn in turns)
    for index, name in enumerate(cases):
        added = statistics.median(turn[1][index] - turn[0] for turn in turns)
        print(f"     added to each call of {name}: {added:.0f} ns; getppid takes {bare:.0f} ns")


def main():
    if os.geteuid():
        print("     skipped: needs root")
        return
    bare, ours = medians([dd(BLOCKS), SUMMARY + dd(BLOCKS)], 5)
    report("cstat -s on dd", f"{ours / bare:.2f} times the bare run", "at most 2", ours <= 2 * bare,
           f"{ours:.2f} s and {bare:.2f} s")
    perfs = run_once([*IN_NAMESPACE, "perf", "trace", "-s", *dd(BLOCKS)])["wall"]
    report("cstat -s on dd", f"{perfs / ours:.1f} times quicker than perf trace -s", 25,
           perfs >= 25 * ours, f"perf takes {perfs:.1f} s")
    ours, perfs = medians([[*IN_NAMESPACE, *SUMMARY, "true"],
                           [*IN_NAMESPACE, "perf", "trace", "-s", "true"]], 11)
    report("cstat -s true", f"{perfs / ours:.1f} times quicker than perf trace -s", 3,
           perfs >= 3 * ours, f"{ours * 1e3:.0f} ms and {perfs * 1e3:.0f} ms")
    cost_per_call()
