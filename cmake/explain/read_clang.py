"""Reads the remarks of clang's -fsave-optimization-record, which are YAML of one fixed shape."""

import re
from functools import cache
from pathlib import Path

from records import LOOP, Attempt, Callee, Place, Records

# The reasons against a loop that was asked to vectorise belong to a pass without a name. A loop that is copied for a
# stride of 1 would count as vectorised.
FLAGS = [
    "-fsave-optimization-record",
    "-foptimization-record-passes=inline|loop-vectorize|loop-idiom|^$",
    "-mllvm",
    "-enable-mem-access-versioning=false",
]

LOCATION = r"DebugLoc: +\{ File: +(?P<file>'(?:[^']|'')*'|[^,]*),\s+Line: (?P<line>\d+)"


def plain(scalar: str) -> str:
    return scalar[1:-1].replace("''", "'") if scalar.startswith("'") else scalar


def value_of(key: str, remark: str) -> str:
    found = re.search(rf"\b{key}: +(.*)", remark)
    return plain(found[1]) if found else ""


@cache
def whole_path(file: str) -> str:
    """Clang leaves out the folders that a path shares with the working directory."""
    paths = (folder / file for folder in (Path.cwd(), *Path.cwd().parents))
    return next((str(path) for path in paths if path.exists()), file)


def place_after(start: str, remark: str) -> Place | None:
    found = re.search(start + LOCATION, remark)
    return Place(whole_path(plain(found["file"])), int(found["line"])) if found else None


def read(folder: Path) -> Records:
    result = Records()
    reasons = ""
    remarks = next(folder.glob("*.opt.yaml")).read_text(errors="replace").split("\n...\n")
    # A function has lost its place by the time that its last call is inlined, but had it as a caller.
    places = {value_of("Caller", remark): place_after(r"Caller: .*\s+", remark) for remark in remarks}
    for remark in remarks:
        function, name = value_of("Function", remark), value_of("Name", remark)
        if callee := value_of("Callee", remark):
            declared = place_after(r"Callee: .*\s+", remark) or places.get(callee)
            result.inlined[function].append(Callee(callee, declared))
        if not LOOP.match(function) or callee:
            continue
        place = place_after(r"\n", remark)
        if name == "Vectorized":
            width = value_of("VectorizationFactor", remark)
            result.attempts[function].append(Attempt(place, f"with {width} items to a vector"))
        elif name.startswith("ProcessLoop"):
            result.attempts[function].append(Attempt(place, "as a copy or a fill", "idiom"))
        elif name in ("MissedDetails", "VectorizationNotBeneficial"):
            result.attempts[function].append(Attempt(place, "", f"{reasons} {name}"))
            reasons = ""
        else:
            reasons += " " + name
    return result
