"""What a pair of marks costs, against PAPI's high-level API; and what buckets add to -s.

Each cost is the median of interleaved turns of a loop that times itself. PAPI and cstat read the
same four software events. The syscalls are getppid in a loop, and need root.
"""
import json
import os
import statistics
import subprocess
from pathlib import Path

from harness import BUILD, CSTAT, report

ROOT = Path(__file__).resolve().parents[2]
EVENTS = "task-clock,page-faults,context-switches,cpu-migrations"
PAPI_EVENTS = "perf::TASK-CLOCK,perf::PAGE-FAULTS,perf::CONTEXT-SWITCHES,perf::CPU-MIGRATIONS"
TURNS = 9
CALLS = 500_000
LOOP = """
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#ifdef PAPI
#include <papi.h>
#define PAIR() (PAPI_hl_region_begin("empty") || PAPI_hl_region_end("empty"))
#else
#include <cstat/region.h>
#define PAIR() (cstat_begin("empty"), cstat_end("empty"), 0)
#endif
int main(int argc, char **argv)
{
    const long pairs = atol(argv[1]);
    struct timespec start, end;
    int failed = PAIR();
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    for (long i = 0; i < pairs; i++)
        failed |= PAIR();
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
    printf("%f\\n", ((end.tv_sec - start.tv_sec) * 1e9 + (end.tv_nsec - start.tv_nsec)) / pairs);
    return failed;
}
"""


def pair_ns(command: list[str]) -> float:
    environment = dict(os.environ, PAPI_EVENTS=PAPI_EVENTS)
    return float(subprocess.run(command, check=True, capture_output=True, text=True,
                                env=environment).stdout.split()[0])


def papi_counts() -> bool:
    """PAPI counts no event at all on a CPU that its libpfm4 does not know."""
    try:
        pair_ns(["./papi", "1"])
    except subprocess.CalledProcessError:
        return False
    written = next(Path().glob("papi_hl_output/*.json")).read_text()
    if not all(event in written for event in PAPI_EVENTS.split(",")):
        raise RuntimeError("PAPI did not count all four events")
    return True


def marks() -> None:
    Path("loop.c").write_text(LOOP)
    subprocess.run(["cc", "-O2", f"-I{ROOT}/include", "-o", "ours", "loop.c"], check=True)
    subprocess.run(["cc", "-O2", "-DPAPI", "-o", "papi", "loop.c", "-lpapi"], check=True)
    commands = [["./ours", "100000000"],
                [CSTAT, "--per-region", "-n", "./ours", "1000000"],
                [CSTAT, "--per-region", "--require", "-e", EVENTS, "./ours", "20000"]]
    peers = [["./papi", "20000"]] if papi_counts() else []
    turns = [[pair_ns(command) for command in commands + peers] for _ in range(TURNS)]
    outside, timed, counted, *peer = (statistics.median(column) for column in zip(*turns))
    report("a pair of marks outside cstat", f"{outside:.2f} ns", "under 2", outside < 2)
    report("a pair of marks for elapsed time", f"{timed:.0f} ns", "under 100", timed < 100)
    if not peer:
        print(f"     a pair of marks with four counters: {counted:.0f} ns; "
              "not compared, as PAPI cannot count them on this CPU")
        return
    papi = peer[0]
    report("a pair of marks with four counters", f"{counted / papi:.2f} of PAPI's", "at most 0.6",
           counted <= 0.6 * papi, f"{counted:.0f} ns and {papi:.0f} ns")


def call_ns(options: list[str]) -> float:
    text = subprocess.run([CSTAT, "-j", "-e", "task-clock", *options, f"{BUILD}/tests/syscalls",
                           "mark", str(CALLS)], check=True, capture_output=True, text=True).stderr
    return float(json.loads(text.splitlines()[0])["counter-value"]) * 1e6 / CALLS


def buckets() -> None:
    summary = ["--syscall-collector", "bpf", "-s"]
    turns = [[call_ns(options) for options in ([], summary, [*summary, "--histogram"])]
             for _ in range(TURNS)]
    plain = statistics.median(turn[1] - turn[0] for turn in turns)
    added = statistics.median(turn[2] - turn[1] for turn in turns)
    report("--histogram on what -s costs a call", f"{100 * added / plain:+.0f}%", "at most 15%",
           added <= 0.15 * plain, f"{added:.0f} ns on {plain:.0f} ns")


def main() -> None:
    if os.geteuid():
        print("     skipped: needs root")
        return
    marks()
    buckets()
