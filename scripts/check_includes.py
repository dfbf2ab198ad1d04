#!/usr/bin/env python3
"""Check that each folder includes only what docs/architecture.md allows it."""
import re
import sys
from pathlib import Path

WRITER_INTERFACE = "cstat"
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
    "trace": ["stat", WRITER_INTERFACE],
    "cli": ["display", "outputs", "synth", "trace"],
    WRITER_INTERFACE: [],
}


def allowed(folder: str) -> set[str]:
    return {folder}.union(*(allowed(other) for other in MAY_INCLUDE[folder]))


def faults(folder: str) -> list[str]:
    found = []
    for path in sorted(Path(folder).rglob("*.[ch]")):
        for number, line in enumerate(path.read_text().splitlines(), 1):
            match = re.match(r'\s*#\s*include\s*["<]([^/">]+)/', line)
            top = match.group(1) if match else ""
            if top == ".." or (top in MAY_INCLUDE and top not in allowed(folder)):
                found.append(f"{path}:{number}: {folder}/ may not include {top}/")
    return found


def main() -> int:
    found = [fault for folder in sys.argv[1:] for fault in faults(folder)]
    for fault in found:
        print(fault, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
