"""How the report of a job grows with its ranks and with its intervals.

cstat itself records each rank, with the default events and the variables that srun would set. The
reports run with a limit of 1,024 descriptors, interleaved, five times each.
"""
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

from harness import CSTAT, medians, peak_megabytes, report

RANKS = int(os.environ.get("BENCH_RANKS", 4096))


def record(directory, size, arguments):
    def one(rank):
        variables = {"SLURM_JOB_ID": "1", "SLURM_STEP_ID": "0", "SLURM_PROCID": str(rank),
                     "SLURM_STEP_NUM_TASKS": str(size)}
        subprocess.run([CSTAT, "record", "--output-dir", directory, *arguments], check=True,
                       env={**os.environ, **variables})
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(one, range(size)))
    return ["prlimit", "--nofile=1024", CSTAT, "report", "-i", directory]


def main():
    few, many = RANKS * 400 // 4096, RANKS * 4000 // 4096
    whole, small, large = (record(f"job-{size}", size, ["true"]) for size in (RANKS, few, many))
    for what, command in ("", whole), (" --per-rank", whole + ["--per-rank"]):
        seconds, megabytes = medians([command], 5)[0], peak_megabytes(command)
        report(f"report{what} of {RANKS:,} ranks with 1,024 descriptors",
               f"{seconds:.2f} s and {megabytes:.0f} MB", "under 2 s and 100 MB",
               seconds < 2 and megabytes < 100)
    short, long = medians([small, large], 5)
    report(f"report's time for {many:,} ranks against {few:,}", f"{long / short:.1f} times",
           "at most 12", long / short <= 12, f"{short:.3f} s and {long:.3f} s")
    short, long = (peak_megabytes(record(f"intervals-{time}", 40, ["-I", "2", "sleep", time]))
                   for time in ("0.1", "1"))
    report("a job report's peak memory with ten times the intervals", f"{long / short:.2f} times",
           "at most 1.1", long / short <= 1.1, f"{short:.1f} MB and {long:.1f} MB")
