"""Random names and values go through every writer, and must come back from a parser.

usage: properties.py FIRST_SEED COUNT"""
import codecs
import math
import random
import re
import sys

import readers
from readers import load
from script import (COUNT, COUNTED, FLAG, INTEGER, INTERVAL, NOT_COUNTED, NOT_SUPPORTED, REAL,
                    TEXT, THREAD, TOTAL, Cell, Place, Script)

PIECES = [bytes([byte]) for byte in b"=+-@,;\"'|`\\*_[]()<>&#{}~$%: \t\r\n\x1b\x7f\xff\xc3"] + [
    piece.encode() for piece in ["a", "Z9", "é", "日本", "😀", "\x85", "``", "\\|", "\\n", "&lt;",
                                 "%s", "</table>", "<script>", "<!--", "[a](b)", "=1+1",
                                 "http://a"]]
COLUMNS = {"words": TEXT, "many": COUNT, "signed": INTEGER, "real": REAL, "flag": FLAG}
codecs.register_error("each", lambda error: ("\ufffd", error.start + 1))


def printable(raw):
    return re.sub("[\0-\x1f\x7f-\x9f]", lambda m: "".join(f"\\x{b:02x}" for b in m[0].encode()),
                  raw.decode(errors="backslashreplace"))


def in_json(raw):
    return raw.decode(errors="each")


def in_sheet(text):
    return "'" + text if re.match(" *[-=+@]", text) else text


class Case:
    def __init__(self, seed):
        self.random = random.Random(seed)
        pick = self.random.choice
        self.title, self.note = self.name(), self.name()
        self.separator, self.decimal_comma = pick(["", ";", "\t", "|"]), pick([False, True])
        self.names = [self.name(f"c{i}") for i in range(pick([1, 3]))]
        self.metrics = [self.name(f"m{i}") for i in range(len(self.names))]
        self.unit = self.name("u")
        self.scales = [pick([1, 1, 1e-6, 2 ** -32]) for _ in self.names]
        self.places = [self.place(tid) for tid in range(1, pick([2, 3, 9]))]
        # Each interval has one more counter than the last.
        widths = range(1, len(self.names) + 1) if pick([False, True]) else [len(self.names)]
        self.rounds = [[(place, [self.cell(i) for i in range(width)]) for place in self.places]
                       for width in widths]
        self.rows = [row for rows in self.rounds for row in rows]
        self.cells = [(place, cell) for place, cells in self.rows for cell in cells]
        self.table = [[self.maybe(value) for value in (
            self.name(), self.count(), self.count() - 2 ** 63, self.real(), pick([False, True]))]
            for _ in range(4)]

    def name(self, ending="."):
        return b"".join(self.random.choices(PIECES, k=self.random.randint(1, 6))) + ending.encode()

    def count(self):
        return self.random.choice([0, 2 ** 53 + 1, 2 ** 64 - 1, self.random.getrandbits(64),
                                   self.random.getrandbits(20)])

    def real(self):
        return self.random.choice([0.0, 1e300, -1e-300, self.random.uniform(-1e6, 1e6),
                                   self.random.random() / 1e7])

    def maybe(self, value):
        return self.random.choice([value, value, value, None])

    def place(self, tid):
        comm = self.name()
        return Place(comm + f"-{tid}".encode(), comm, tid, self.name())

    def cell(self, column):
        status = self.random.choice([COUNTED] * 4 + [NOT_COUNTED, NOT_SUPPORTED])
        return Cell(column, self.count() >> (len(self.names) > 1) * 2, self.maybe(self.real()),
                    status, b"" if status == COUNTED else self.name(), self.scales[column])

    def start(self, interval_ms=0):
        script = Script()
        script.open(self.title, THREAD, 1, interval_ms, True, True, self.separator,
                    self.decimal_comma)
        return script

    def play_rounds(self):
        has_intervals = len(self.rounds) > 1
        script, known = self.start(100 * has_intervals), 0
        for number, rows in enumerate(self.rounds, 1):
            for i in range(known, known := len(rows[0][1])):
                script.series(self.names[i], self.unit, self.metrics[i], self.unit)
            script.round(INTERVAL if has_intervals else TOTAL, 1, number * 10 ** 8, 10 ** 8, rows)
        script.add("note", self.note)
        script.play()

    def play_table(self):
        script = self.start()
        script.table("things", self.title, COLUMNS, self.table)
        script.play()


def value_of(cell):
    if cell.status != COUNTED:
        return None
    return cell.count if cell.scale == 1 else cell.count * cell.scale


def assert_value(found, expected, decimals=None, digits=15):
    """Integers are exact. Reals have `digits` digits, or else the decimals that a format shows."""
    if isinstance(found, str):
        found = None if found in ("", "–") or found[0] == "<" else (
            int(found.split(".")[0]) if isinstance(expected, int) else float(found))
    if isinstance(expected, float):
        slack = 0 if decimals is None else 0.51 * 10 ** -decimals
        assert math.isclose(found, expected, rel_tol=10 ** (1 - digits), abs_tol=slack), (
            found, expected)
    else:
        assert found == expected, (found, expected)


def check_sheet(case):
    def number(text):
        assert ("." if case.decimal_comma else ",") not in text, text
        return text.replace(",", ".")

    def title(name):
        return in_sheet(f"{printable(name)} ({printable(case.unit)})")
    rows = readers.sheet(load("sheet"), case.separator or ",;"[case.decimal_comma])
    for row, (place, cells) in zip(rows, case.rows, strict=True):
        assert row["thread"] == in_sheet(printable(place.comm)) and int(row["tid"]) == place.number
        assert row["cgroup"] == in_sheet(printable(place.cgroup))
        assert not re.match(" *[-=+@]", row["notes"])
        for cell in cells:
            assert_value(number(row[title(case.names[cell.column])]), value_of(cell))
            assert_value(number(row[title(case.metrics[cell.column])]), cell.metric, digits=6)
        assert all(row[title(name)] == "" for name in case.names[len(cells):])
    assert rows[-1]["notes"].endswith(printable(case.note))


def check_ndjson(case):
    first, *objects, note, _ = readers.ndjson(load("ndjson"))
    assert (first["command"], note["text"]) == (in_json(case.title), in_json(case.note))
    counters, metrics = ([o for o in objects if o["type"] == t] for t in ("counter", "metric"))
    for counter, metric, (place, cell) in zip(counters, metrics, case.cells, strict=True):
        assert (counter["name"], counter["unit"], counter["place"]["comm"], counter["cgroup"],
                metric["name"], counter["reason"] or "") == tuple(map(in_json, (
                    case.names[cell.column], case.unit, place.comm, place.cgroup,
                    case.metrics[cell.column], cell.reason)))
        assert counter["count"] == (cell.count if cell.status == COUNTED else None)
        assert_value(counter["value"], value_of(cell))
        assert_value(metric["value"], cell.metric)


def check_listing(case, rows):
    for row, (place, cell) in zip(rows, case.cells, strict=True):
        assert [row[key].strip() for key in ("thread", "cgroup", "counter", "unit")] == [
            printable(text).strip()
            for text in (place.label, place.cgroup, case.names[cell.column], case.unit)], row
        assert_value(row["value"].replace(",", ""), value_of(cell), 2)


def check_markdown(case):
    page = readers.markdown(load("markdown"))
    check_listing(case, page.table("counter"))
    assert printable(case.title) in page.text and printable(case.note).strip() in page.text


def check_html(case):
    page = readers.report(load("html"))
    assert printable(case.title) in page.text and printable(case.note) in page.text
    if len(case.rounds) == 1:
        return check_listing(case, page.table("counter"))
    for row, (place, cells) in zip(page.table("times"), case.rows, strict=True):
        assert row["place"] == printable(place.label + b" " + place.cgroup)
        for cell in cells:
            shown = row[printable(case.names[cell.column] + case.unit).strip()].replace(",", "")
            assert_value(shown, value_of(cell) and float(value_of(cell)), 2)


def check_openmetrics(case):
    """The exposition has the sums of all rounds, and the metrics of the last."""
    found = readers.samples(load("openmetrics"))
    assert readers.sample(found, "cstat_notes", text=printable(case.note)) == 1
    for place, cells in case.rounds[-1]:
        labels = {"thread": printable(place.comm), "tid": str(place.number),
                  "cgroup": printable(place.cgroup), "unit": printable(case.unit)}
        for cell in cells:
            values = [value_of(c) for p, c in case.cells
                      if p is place and c.column == cell.column and c.status == COUNTED]
            wanted = {**labels, "event": printable(case.names[cell.column])}
            sums = [s[2] for s in found if s[:2] == ("cstat_events_total", wanted)]
            assert_value(sums[0] if sums else None, sum(values) if values else None)
            wanted = {**labels, "metric": printable(case.metrics[cell.column])}
            metrics = [s[2] for s in found if s[:2] == ("cstat_metric", wanted)]
            assert_value(metrics[0] if metrics else None, cell.metric)


def check_perf_formats(case):
    rows = readers.csv_rows(load("csv"), case.separator or ",")
    objects = readers.json_lines(load("json"))
    for row, item, (place, cell) in zip(rows, objects, case.cells, strict=True):
        texts = (place.label, case.unit, case.names[cell.column], place.cgroup)
        assert (row[-9], *row[-7:-4]) == tuple(map(printable, texts))
        assert [item[key] for key in ("thread", "unit", "event", "cgroup")] == [
            in_json(text) for text in texts]
        assert_value(row[-8], value_of(cell), 2)
        assert_value(item["counter-value"], value_of(cell), 6)
        assert_value(row[-2], cell.metric, 3)


def check_metric_only(case):
    rows = readers.csv_rows(load("metric-only-csv"), case.separator or ",")
    rows = [row for row in rows if row[0] not in ("time", "comm-pid")]
    objects = readers.json_lines(load("metric-only-json"))
    for row, item, (_, cells) in zip(rows, objects, case.rows, strict=True):
        for text, cell in zip(row[-len(cells) - 1:], cells):
            assert_value(text, cell.metric, 3)
            assert_value(item[in_json(case.metrics[cell.column])], cell.metric, 3)


def check_text(case):
    for text, names in ((load("std"), case.names), (load("metric-only"), case.metrics)):
        assert not re.search("[\0-\t\v-\x1f\x7f-\x9f]", text)
        assert all(printable(name) in text for name in names + [p.comm for p in case.places])


def check_table(case):
    def check(rows, text_of, decimals=None, digits=15):
        for row, (words, *numbers, flag) in zip(rows, case.table, strict=True):
            assert (row["words"] or "").strip() == text_of(words or b"").strip(), row
            for key, expected in zip(("many", "signed", "real"), numbers):
                found = row[key].replace(",", "") if decimals else row[key]
                assert_value(found.replace(",", ".") if isinstance(found, str) else found,
                             expected, decimals, digits)
            assert row["flag"] in {True: (True, "true", "yes"), False: (False, "false", "no"),
                                   None: (None, "")}[flag]
    check(readers.sheet(load("sheet"), case.separator or ",;"[case.decimal_comma]),
          lambda raw: in_sheet(printable(raw)), digits=6)
    check([row["values"] for row in readers.ndjson(load("ndjson"), "row")], in_json)
    check(readers.markdown(load("markdown")).table("words"), printable, 3)
    check(readers.report(load("html")).table("words"), printable, 3)
    for name in ("", "metric-only-"):
        check(readers.sheet(load(f"{name}csv"), case.separator or ","), printable)
        check(readers.json_lines(load(f"{name}json")), in_json)
    reals = [s[2] for s in readers.samples(load("openmetrics")) if s[1].get("column") == "real"]
    for found, expected in zip(reals, [r[3] for r in case.table if r[3] is not None], strict=True):
        assert_value(found, expected)


def main(first, count):
    for seed in range(first, first + count):
        print("seed", seed)
        case = Case(seed)
        case.play_rounds()
        for check in (check_sheet, check_ndjson, check_markdown, check_html, check_openmetrics,
                      check_perf_formats, check_metric_only, check_text):
            check(case)
        case.play_table()
        check_table(case)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
