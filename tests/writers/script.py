"""Make up a measurement, and play it to the writers through feed.c."""
import os
import subprocess
from dataclasses import dataclass, field

TOTAL, INTERVAL, RUN = range(3)
COUNTED, NOT_COUNTED, NOT_SUPPORTED = range(3)
THREAD, CPU = 7, 8
TEXT, COUNT, INTEGER, REAL, FLAG = range(5)


@dataclass
class Place:
    label: bytes
    comm: bytes = b""
    number: int = -1
    cgroup: bytes = b""


@dataclass
class Cell:
    """A counter in one round and place, with the metric of the same column."""
    column: int
    count: int
    metric: float | None = None
    status: int = COUNTED
    reason: bytes = b""
    scale: float = 1


@dataclass
class Script:
    words: list = field(default_factory=list)

    def add(self, *words):
        self.words += [w if isinstance(w, bytes) else str(+w if w in (False, True) else w).encode()
                       for w in words]

    def open(self, title, aggregation, repeat=1, interval_ms=0, has_cgroups=False, may_grow=False,
             separator="", decimal_comma=False):
        self.add("open", title, aggregation, repeat, interval_ms, has_cgroups, may_grow, separator,
                 decimal_comma)

    def series(self, counter, unit, metric, metric_unit):
        self.add("series", 0, counter, unit, "series", 1, metric, metric_unit)

    def round(self, kind, run, time_ns, elapsed_ns, rows):
        self.add("round", kind, run, time_ns, elapsed_ns)
        for place, cells in rows:
            self.add("place", place.label, place.comm, place.number, place.cgroup)
            for cell in cells:
                self.add("counter", cell.column, cell.status, cell.reason, cell.count, cell.scale,
                         "metric", cell.column, cell.metric is not None, cell.metric or 0,
                         "end_counter")
            self.add("end_place")
        self.add("end_round")

    def table(self, name, title, columns, rows):
        self.add("table", name, title, len(columns), len(rows))
        for column, kind in columns.items():
            self.add(kind, column)
        for value in (value for row in rows for value in row):
            self.add(value is not None, 0 if value is None else value)

    def play(self, *writer):
        """Each writer's output lands in a file of its name."""
        with open("script", "wb") as file:
            file.write(b"\0".join(self.words) + b"\0")
        build = os.path.dirname(os.environ["CSTAT"])
        subprocess.run([f"{build}/feed-writers", *writer], check=True)
