"""Build perf.data files and streams from scratch, as each version of perf would lay them out."""
import struct

ATTR, SAMPLE, AUXTRACE, AUXTRACE_ERROR = 64, 9, 71, 72
THREAD_MAP, CPU_MAP, STAT_CONFIG, STAT, STAT_ROUND, EVENT_UPDATE = range(73, 79)
ID = 700


class PerfData:
    """One event, page-faults:u, on CPUs 0 to 3 of two sockets unless told otherwise."""

    def __init__(self, order="<", attr_size=128, period=0):
        self.order, self.attr_size, self.period = order, attr_size, period
        self.records, self.features = b"", {}

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def frame(self, kind, body):
        body += bytes(-len(body) % 8)
        return self.pack("IHH", kind, 0, 8 + len(body)) + body

    def add(self, kind, body, payload=b""):
        self.records += self.frame(kind, body) + payload
        return self

    def attr(self):
        excludes_kernel_and_hv = 0x60 if self.order == "<" else 0x06
        start = self.pack("IIQQQQB", 1, self.attr_size, 2, self.period, 0, 3,
                          excludes_kernel_and_hv)
        return start.ljust(self.attr_size, b"\0")

    def cpu_map(self, encoding):
        return {"list": self.pack("6H", 0, 4, 0, 1, 2, 3),
                "mask32": self.pack("HHHI", 1, 1, 4, 0xf),
                "mask64": self.pack("HHH4xQ", 1, 1, 8, 0xf),
                "range": self.pack("HBBHH", 2, 0, 0, 0, 3),
                "task": self.pack("3H", 0, 1, 0xffff)}[encoding]

    def head(self, encoding="range", mode=1, interval=0, level=None, threads=((-1, b""),)):
        terms = [0, mode, 1, interval, 2, 1] + ([] if level is None else [3, level])
        self.add(THREAD_MAP, self.pack("Q", len(threads)) +
                 b"".join(self.pack("q16s", *thread) for thread in threads))
        self.add(CPU_MAP, self.cpu_map(encoding))
        return self.add(STAT_CONFIG, self.pack(f"{len(terms) + 1}Q", len(terms) // 2, *terms))

    def stat(self, cpu, value, thread=0, time=1000):
        return self.add(STAT, self.pack("QiIQQQ", ID, cpu, thread, value, time, time))

    def round(self, final=True, time=10**9):
        return self.add(STAT_ROUND, self.pack("QQ", final, time))

    def counts(self):
        """CPU n counts 10 to the power of n."""
        for cpu in range(4):
            self.stat(cpu, 10**cpu)
        return self.round()

    def string(self, text):
        return self.pack("I64s", 64, text.encode())

    def strings(self, *texts):
        return self.pack("I", len(texts)) + b"".join(map(self.string, texts))

    def topology(self):
        """Cores are CPUs 0-1 and 2-3; nodes are 0,2 and 1,3; L2 caches are 0-2 and 3."""
        halves = self.strings("0-1", "2-3")
        self.features[7] = self.pack("II", 4, 4)
        self.features[13] = halves + halves + self.pack("8I", 0, 0, 0, 0, 5, 1, 5, 1)
        self.features[14] = self.pack("I", 2) + b"".join(
            self.pack("IQQ", node, 0, 0) + self.string(cpus)
            for node, cpus in enumerate(["0,2", "1,3"]))
        self.features[20] = self.pack("II", 1, 5) + b"".join(
            self.pack("4I", level, 64, 1, 1) + self.string("Data") + self.string("1K") +
            self.string(cpus)
            for level, cpus in [(1, "0-1"), (1, "2"), (1, "3"), (2, "0-2"), (2, "3")])
        return self

    def command_line(self, line):
        self.features[11] = self.strings(*line.split())
        return self

    def auxtrace(self, queue, payload):
        return self.add(AUXTRACE, self.pack("QQQIiiI", len(payload), 0, 0, queue, -1, 0, 0),
                        payload)

    def trace_error(self, layout, text):
        body = self.pack("IIiiiIQ", 1, 5, 2, 10, 11, layout, 0xabc)
        body += self.pack("Q", 12 * 10**9 + 34) if layout else b""
        return self.add(AUXTRACE_ERROR, body + (
            self.pack("64sII", text, 77, 3) if layout == 2 else text + b"\0"))

    def message(self, items, version=1):
        """One of cstat's own."""
        return self.add(EVENT_UPDATE, self.pack("QQ4sBBH", 0x4353, ID, b"CSTA", version, 0,
                                                len(items)) + items)

    def stream(self):
        return (self.pack("QQ", 0x32454c4946524550, 16) +
                self.frame(ATTR, self.attr() + self.pack("Q", ID)) + self.records)

    def file(self):
        entry = self.attr() + self.pack("QQ", 104, 8)
        data = 112 + len(entry)
        offset = data + len(self.records) + 16 * len(self.features)
        table = bodies = b""
        for _, body in sorted(self.features.items()):
            table += self.pack("QQ", offset + len(bodies), len(body))
            bodies += body
        header = self.pack("13Q", 0x32454c4946524550, 104, len(entry), 112, len(entry), data,
                           len(self.records), 0, 0, sum(1 << bit for bit in self.features), 0, 0, 0)
        return header + self.pack("Q", ID) + entry + self.records + table + bodies
