#!/usr/bin/env python3
"""Check that each folder includes only what docs/architecture.md allows it, and in no cycle."""
import graphlib
import re
import sys
from pathlib import Path

WRITER_INTERFACE = "cstat"
MARKS = "cstat/region.h"
MAY_INCLUDE: dict[str, list[str]] = {
    "util": [],
    "pmu-events": ["util"],
    "stat": ["pmu-events"],
    "aggr": ["stat"],
    "metrics": ["stat"],
    "shadow": ["aggr", "metrics"],
    "display": ["shadow", WRITER_INTERFACE],
    "outputs": ["util", WRITER_INTERFACE],
    "synth": ["aggr", "metrics"],
    "sources": ["stat", MARKS],
    "measure": ["display", "outputs", "synth", "sources"],
    "compare": ["measure"],
    "trace": ["sources", WRITER_INTERFACE],
    "cli": ["compare", "trace"],
    WRITER_INTERFACE: [],
    MARKS: [],
}
# Below these, a folder's parts may share a private header that includes its public one.
ACYCLIC = ["measure", "compare", "cli"]


def allowed(folder: str) -> set[str]:
    return {folder}.union(*(allowed(other) for other in MAY_INCLUDE[folder]))


def faults(folder: str) -> list[str]:
    found = []
    for path in sorted(Path(folder).rglob("*.[ch]")):
        for number, line in enumerate(path.read_text().splitlines(), 1):
            match = re.match(r'\s*#\s*include\s*["<]([^/">]+)/', line)
            top = match.group(1) if match else ""
            top = MARKS if top and f"<{MARKS}>" in line else top
            if top == ".." or (top in MAY_INCLUDE and top not in allowed(folder)):
                found.append(f"{path}:{number}: {folder}/ may not include {top}/")
    return found


def cycles(folders: list[str]) -> list[str]:
    """A module is a C file together with the header of the same name."""
    uses: dict[str, set[str]] = {}
    for path in (path for folder in folders for path in Path(folder).rglob("*.[ch]")):
        module = str(path.with_suffix(""))
        included = re.findall(r'#include "(.+)\.h"', path.read_text())
        uses.setdefault(module, set()).update(set(included) - {module})
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        return ["a cycle of includes: " + " <- ".join(error.args[1])]
    return []


def main() -> int:
    found = [fault for folder in sys.argv[1:] for fault in faults(folder)] + cycles(ACYCLIC)
    for fault in found:
        print(fault, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
