"""Puts the figures of two `./run bench --json` reports into the README and the manual, and draws their chart.

The tables themselves say what to fill in; docs/maintainers/benchmarks.md describes their columns.
"""

import argparse
import json
import re
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from chart import drawing

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", ROOT / "docs/performance.md"]
CHART = ROOT / "docs/everyday.svg"
MACHINE = "Measured on: "
LOSS = 0.8  # lower ratios are pointed out if no table has their row

Row = dict[str, Any]


@dataclass
class Run:
    machine: dict[str, str]
    rows: dict[str, Row]

    @staticmethod
    def read(path: Path) -> "Run":
        report = json.loads(path.read_text())
        return Run(report["machine"], {row["name"]: row for row in report["rows"] if not row["failed"]})

    def figure(self, name: str, measure: str) -> float | None:
        if not name.endswith("/"):
            return figure_of(self.rows[name], measure) if name in self.rows else None
        found = [figure_of(row, measure) for key, row in self.rows.items() if key.startswith(name) and row["group"]]
        return statistics.geometric_mean(filter(None, found)) if any(found) else None

    def seconds(self, name: str) -> float | None:
        contenders = self.rows[name]["contenders"] if name in self.rows else []
        return contenders[0]["median_seconds"] if contenders else None


def figure_of(row: Row, measure: str) -> float | None:
    """A peer's ratio, the share of a hardware limit, or a goal's value. Of a peer's variants the fastest counts."""
    peers = [peer for peer in row["contenders"][1:] if f"{peer['name']},".startswith(f"{measure},")]
    found: list[float] = [peer["ratio"] for peer in peers if peer["ratio"]]
    found += [goal["value"] for goal in row["goals"] if goal["name"] == measure and goal["value"] is not None]
    if row["limit_name"] == measure and row["limit"]:
        found.append(row["contenders"][0]["rate"] / row["limit"])
    return min(found, default=None)


def number_text(value: float | None) -> str:
    if value is None:
        return ""
    if value < 1.5:
        return f"{value:.2f}"
    return f"{value:.1f}" if value < 9.95 else f"{float(f'{value:.2g}'):.0f}"


def time_text(seconds: float | None) -> str:
    if seconds is None:
        return ""
    units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")]
    scale, unit = next((pair for pair in units if seconds >= pair[0]), (1e-9, "ns"))
    return f"{number_text(seconds / scale)} {unit}"


def machine_text(runs: dict[str, Run]) -> str:
    facts = runs["g++"].machine
    compilers = " and ".join(run.machine["compiler"] for run in runs.values())
    return f"{MACHINE}{facts['CPU']}; {facts['threads']} threads; {compilers}; Kokkos {facts['Kokkos']}."


def refresh(page: Path, runs: dict[str, Run]) -> set[str]:
    """Rewrites the page, and gives the rows that its tables name."""
    lines, named = [], set()
    header: list[str] = []
    name = measure = ""
    for line in page.read_text().splitlines():
        cells = [cell.strip() for cell in line.split("|")[1:-1]] if line.startswith("|") else []
        if line.startswith(MACHINE):
            line = machine_text(runs)
        if not cells or cells[-len(runs) :] == list(runs):
            header = cells
        elif header and cells[0] != "---":
            own_name = cells[header.index("Row")].strip("`")
            name = own_name or name
            named.add(name)
            if (cell := cells[-len(runs) - 1]) != "The same":
                measure = re.sub(r" \(.*\)$", "", cell)
            if "Time" in header and own_name:
                cells[header.index("Time")] = time_text(runs["g++"].seconds(name))
            for compiler, run in runs.items():
                figure = run.figure(name, measure)
                if figure is None:
                    print(f"{page.name}: {compiler} has no figure for {name}, {measure}", file=sys.stderr)
                cells[header.index(compiler)] = number_text(figure)
            line = "|" + "".join(f" {cell} |" if cell else " |" for cell in cells)
        lines.append(line)
    page.write_text("\n".join(lines) + "\n")
    return named


def point_out(compiler: str, run: Run, named: set[str]) -> None:
    for name, row in run.rows.items():
        if any(note.startswith("these times mean little") for note in row["notes"]):
            print(f"{compiler}: {name} was timed on busy cores", file=sys.stderr)
        for peer in row["contenders"][1:] if name not in named else []:
            if peer["verdict"] == "missed" and peer["ratio"] < LOSS:
                print(f"{compiler}: no table has {name}, at {peer['ratio']:.2f} of {peer['name']}", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gcc", type=Path, help="the report of the preset bench")
    parser.add_argument("clang", type=Path, help="the report of the preset bench-clang")
    arguments = parser.parse_args()
    runs = {"g++": Run.read(arguments.gcc), "clang": Run.read(arguments.clang)}
    prefix = "everyday/int/"
    ratios = {
        compiler: {
            name.removeprefix(prefix): ratio
            for name in run.rows
            if name.startswith(prefix) and (ratio := run.figure(name, "Kokkos"))
        }
        for compiler, run in runs.items()
    }
    if not all(ratios.values()):
        parser.error("a report has no everyday kernel that Kokkos ran; set Kokkos_ROOT and run the benchmarks again")
    CHART.write_text(drawing(ratios))
    named = set().union(*(refresh(page, runs) for page in PAGES))
    for compiler, run in runs.items():
        point_out(compiler, run, named)


if __name__ == "__main__":
    main()
