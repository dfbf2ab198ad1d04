"""Known values must give known shapes in the HTML report."""
import os
import re

from readers import load, paths, report
from script import CPU, INTERVAL, NOT_COUNTED, TOTAL, Cell, Place, Script

TOP, BOTTOM, LEFT, RIGHT = 8, 128, 52, 348


def draw(rounds, metrics=("rate",), kind=INTERVAL):
    """Each round is a list, by CPU, of cells."""
    script = Script()
    script.open("made up", CPU, interval_ms=10 * (kind == INTERVAL))
    for number, metric in enumerate(metrics):
        script.series(f"event{number}", "", metric, "%")
    for number, cpus in enumerate(rounds, 1):
        script.round(kind, 1, number * 10 ** 7, 10 ** 7,
                     [(Place(b"CPU%d" % cpu, number=cpu), cells) for cpu, cells in enumerate(cpus)])
    script.play("html")
    return report(load("html"))


def corners(path):
    return [(float(x), float(y)) for x, y in re.findall(r"[ML]([\d.]+) ([\d.]+)", path)]


def line_follows_values_and_breaks_at_gaps():
    cells = [Cell(0, 0), Cell(0, 40), Cell(0, 0, status=NOT_COUNTED), Cell(0, 10)]
    line, = paths(draw([[[cell]] for cell in cells]), "line")
    assert corners(line) == [(126, BOTTOM), (200, TOP), (RIGHT, 98)] and line.count("M") == 2, line


def one_spike_in_ten_thousand_shows():
    page = draw([[[Cell(0, 400 if number == 5000 else 0)]] for number in range(10000)])
    assert re.fullmatch(rf"M20\d\.\d {BOTTOM}.0V{TOP}.0", paths(page, "range")[0])
    assert len(page.table("times")) == 10000 and os.path.getsize("html") < 10 ** 6


def heat_marks_the_busy_cpu():
    page = draw([[[Cell(0, 800 * (cpu == 3))] for cpu in range(8)]] * 4)
    shades = [found["class"] for tag, found in page.elements
              if tag == "td" and found.get("class", "n")[0] == "h"]
    assert shades == ["h0"] * 3 + ["h8"] + ["h0"] * 4, shades
    assert page.table("cpu")[3]["event0"] == "3,200"
    assert paths(page, "h8") == [f"M{LEFT} {TOP + 3 * 15}H{RIGHT}v15H{LEFT}"]


def topdown_stacks_to_its_shares():
    shares = {"retiring": 10, "bad_speculation": 20, "frontend_bound": 30, "backend_bound": 40}
    cells = [Cell(column, 1, share) for column, share in enumerate(shares.values())]
    for prefix in ("tma_", ""):
        page = draw([[cells]], [prefix + name for name in shares], TOTAL)
        assert page.having("style") == [f"width:{share}.0%" for share in shares.values()]
    page = draw([[cells]] * 2, list(shares))
    assert [corners(path)[0][1] for path in paths(page, "fill")[:4]] == [BOTTOM, 116, 92, 56]


def a_limit_is_stated():
    page = draw([[[Cell(0, 1)]] * 513], kind=TOTAL)
    assert "Only the first 512 of 513 places are shown" in page.text


if __name__ == "__main__":
    line_follows_values_and_breaks_at_gaps()
    one_spike_in_ten_thousand_shows()
    heat_marks_the_busy_cpu()
    topdown_stacks_to_its_shares()
    a_limit_is_stated()
