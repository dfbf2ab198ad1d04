"""How quickly a long recording is reported, and in how much memory.

cstat records one interval of 25 events on a simulated machine with 8 CPUs. Its STAT records are
then repeated with growing totals, and the private ones dropped, which gives a file like those of
perf stat record with 100,000 rows under -A, and another with ten times as many. Both programs
report the first as CSV (perf takes -x only before `report`), five times each, interleaved.
"""
import os
import struct
import subprocess

from harness import CSTAT, medians, peak_megabytes, report

ON_MACHINE = os.path.join(os.path.dirname(os.path.abspath(__file__)), "../sim/on-machine")
EVENTS = ",".join(["cpu-clock", "cycles", "instructions", "branches", "branch-misses"] * 5)
ROWS = 100_000
STAT, STAT_ROUND, EVENT_UPDATE, PRIVATE = 76, 77, 78, 0x4353
ATTR_MARK = b"cstat\0\0\0"  # with it, a file must have checksums


def records_of(data):
    offset, size = struct.unpack_from("QQ", data, 40)
    end = offset + size
    while offset < end:
        kind, _, length = struct.unpack_from("IHH", data, offset)
        yield kind, data[offset:offset + length]
        offset += length


def lengthen(data, rows, path):
    """Keep the head and the features, and put `rows` rows in place of the rounds."""
    records = list(records_of(data))
    head = b"".join(record for kind, record in records if kind not in (STAT, STAT_ROUND) and
                    (kind != EVENT_UPDATE or struct.unpack_from("Q", record, 8)[0] != PRIVATE))
    first_round = [kind for kind, _ in records].index(STAT_ROUND)
    stats = [struct.unpack("24sQQQ", record) for kind, record in records[:first_round]
             if kind == STAT]
    body = head + b"".join(
        b"".join(struct.pack("24sQQQ", start, *(n * word for word in words))
                 for start, *words in stats) +
        struct.pack("IHHQQ", STAT_ROUND, 0, 24, 0, n * 10**9)
        for n in range(1, rows // len(stats) + 1))
    offset, size = struct.unpack_from("QQ", data, 40)
    trailer = bytearray(data[offset + size:])
    for at in range(0, 16 * bin(struct.unpack_from("Q", data, 72)[0]).count("1"), 16):
        moved = struct.unpack_from("Q", trailer, at)[0] + len(body) - size
        struct.pack_into("Q", trailer, at, moved)
    with open(path, "wb") as file:
        file.write(data[:48] + struct.pack("Q", len(body)) + data[56:offset] + body + trailer)


def count_rows(command):
    return subprocess.run(command, check=True, capture_output=True).stderr.count(b"\n")


def main():
    subprocess.run([ON_MACHINE, "skylakex", CSTAT, "--quiet", "record", "-o", "one.data", "-a",
                    "-I", "1000", "-e", EVENTS, "true"], check=True)
    with open("one.data", "rb") as file:
        data = file.read().replace(ATTR_MARK, bytes(8), len(EVENTS.split(",")))
    lengthen(data, ROWS, "long.data")
    lengthen(data, 10 * ROWS, "longer.data")
    ours = [CSTAT, "report", "-A", "-x,", "-i", "long.data"]
    perfs = ["perf", "stat", "-x,", "report", "-A", "-i", "long.data"]
    if count_rows(ours) != ROWS or count_rows(perfs) < ROWS:
        raise RuntimeError("the reports do not have all the rows")
    our_time, perf_time = medians([ours, perfs], 5)
    report(f"report -A -x, on {ROWS:,} rows",
           f"{perf_time / our_time:.1f} times quicker than perf stat report", 10,
           perf_time / our_time >= 10, f"{our_time:.3f} s and {perf_time:.3f} s")
    short, long = peak_megabytes(ours), peak_megabytes(ours[:-1] + ["longer.data"])
    report("report's peak memory with ten times the intervals", f"{long / short:.2f} times",
           "at most 1.1", long / short <= 1.1, f"{short:.1f} MB and {long:.1f} MB")
