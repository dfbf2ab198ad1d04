"""Time commands against each other, interleaved in one run, and print ratios of medians."""
import os
import shutil
import statistics
import subprocess
import time

BUILD = os.environ["CSTAT_BUILD"]
CSTAT = f"{BUILD}/cstat"
WORK = f"{BUILD}/tests/work"
SILENCE = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_WRONLY, 0) for fd in (1, 2)]


def run_once(command, environment=None):
    """The wall and CPU seconds of one run, whose output is discarded."""
    path = shutil.which(command[0])
    environment = dict(os.environb) if environment is None else environment
    start = time.perf_counter()
    pid = os.posix_spawn(path, command, environment, file_actions=SILENCE)
    _, status, usage = os.wait4(pid, 0)
    wall = time.perf_counter() - start
    if status:
        raise RuntimeError(f"{' '.join(command)} ended with wait status {status}")
    return {"wall": wall, "cpu": usage.ru_utime + usage.ru_stime}


def medians(commands, pairs, measure="wall", environment=None):
    """Each command's median over `pairs` turns, taken in alternating order."""
    samples = [[] for _ in commands]
    for turn in range(pairs):
        order = list(enumerate(commands))
        for index, command in order if turn % 2 else reversed(order):
            samples[index].append(run_once(command, environment)[measure])
    return [statistics.median(values) for values in samples]


def peak_megabytes(command, environment=None):
    """Through GNU time, since a child of Python starts at Python's size."""
    subprocess.run(["/usr/bin/time", "-o", "peak", "-f", "%M", *command], check=True,
                   stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=environment)
    with open("peak") as file:
        return int(file.read()) * 1024 / 1e6


def report(what, figure, goal, met, detail=""):
    print(f"{'ok  ' if met else 'MISS'} {what}: {figure} (goal: {goal}){detail and '; '}{detail}",
          flush=True)
