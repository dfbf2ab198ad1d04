"""What many intervals and many threads cost.

An interval's CPU time is the difference between a long and a short run over the difference in
their intervals, so start-up is left out. Attaching is timed from start to exit, with `true` as the
command, and its memory is taken above that for one thread. All of it needs the privilege for -a.
"""
import resource
import subprocess
from contextlib import contextmanager

from harness import CSTAT, WORK, medians, peak_megabytes, report

FEW_THREADS, MANY_THREADS = 2000, 20000
SPARE_DESCRIPTORS = 64


def cost_of_an_interval():
    short, long = 10, 210
    commands = [[*program, "-a", "-A", "-I", "10", "--interval-count", str(count)]
                for program in ([CSTAT], ["perf", "stat"]) for count in (short, long)]
    seconds = medians(commands, 3, "cpu")
    ours, perfs = ((seconds[i + 1] - seconds[i]) / (long - short) for i in (0, 2))
    report("CPU time of an interval at -a -A -I 10", f"{ours / perfs:.2f} of perf's", "at most 0.5",
           ours <= perfs / 2, f"{ours * 1e6:.0f} us and {perfs * 1e6:.0f} us")


def intervals_in_ten_seconds(program):
    command = [*program, "-x,", "-a", "-e", "cs", "-I", "10", "sleep", "10"]
    rows = subprocess.run(command, check=True, capture_output=True, text=True).stderr.splitlines()
    return len(rows) - 1  # the last is the remainder


def drift():
    ours = intervals_in_ten_seconds([CSTAT])
    report("whole intervals of 10 ms in 10 s", ours, "999 to 1001", 999 <= ours <= 1001)


@contextmanager
def idle_threads(count):
    with subprocess.Popen([WORK, "threads", str(count - 1)], stdout=subprocess.PIPE) as process:
        try:
            if not process.stdout.readline():
                raise RuntimeError(f"this machine does not allow {count} threads")
            yield str(process.pid)
        finally:
            process.kill()


def cost_of_attaching(threads):
    with idle_threads(threads) as pid:
        command = [CSTAT, "--per-thread", "-e", "task-clock", "-p", pid, "true"]
        return medians([command], 5)[0], peak_megabytes(command)


def most_threads():
    """Each takes a descriptor, so a hard limit that cannot be raised may allow slightly fewer."""
    needed = MANY_THREADS + SPARE_DESCRIPTORS
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    try:
        resource.setrlimit(resource.RLIMIT_NOFILE, (soft, max(hard, needed)))
    except (ValueError, OSError):
        return hard - SPARE_DESCRIPTORS
    return MANY_THREADS


def attaching():
    many = most_threads()
    one, few, most = (cost_of_attaching(threads) for threads in (1, FEW_THREADS, many))
    for index, (what, scale, unit) in enumerate([("time", 1e3, "ms"), ("memory", 1, "MB")]):
        ratio = ((most[index] - one[index]) / many) / ((few[index] - one[index]) / FEW_THREADS)
        report(f"{what} per thread, attaching to {many} threads",
               f"{ratio:.2f} of that for {FEW_THREADS}", "at most 1.5", ratio <= 1.5,
               f"{most[index] * scale:.1f} {unit} and {few[index] * scale:.1f} {unit} in all")


def resident_kilobytes(pid):
    with open(f"/proc/{pid}/smaps_rollup") as file:
        return next(int(line.split()[1]) for line in file if line.startswith("Rss:"))


def memory_over_intervals():
    """Each `enable` ends an interval as a deadline does, which spares 100 s of waiting."""
    command = [CSTAT, "-a", "-A", "-I", "1", "--summary", "--control", "fd:0,1"]
    sizes = []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL) as process:
        for hundreds in 10, 990:
            for _ in range(hundreds):
                process.stdin.write(b"enable\n" * 100)
                process.stdin.flush()
                if process.stdout.read(500) != b"ack\n\0" * 100:
                    raise RuntimeError("cstat stopped answering")
            sizes.append(resident_kilobytes(process.pid))
        process.terminate()
    growth = sizes[1] - sizes[0]
    report("memory growth from interval 1,000 to 100,000", f"{growth} kB", "at most 64 kB",
           growth <= 64, f"{sizes[1]} kB at the end")


def main():
    cost_of_an_interval()
    drift()
    attaching()
    memory_over_intervals()
