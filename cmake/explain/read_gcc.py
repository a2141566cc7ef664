"""Reads g++'s dumps. Its -fsave-optimization-record would keep every note too: hundreds of MB for one long kernel."""

import re
from collections.abc import Iterator
from pathlib import Path

from records import LOOP, Attempt, Callee, Place, Records

FLAGS = [
    "-fdump-tree-einline-optimized-missed",
    "-fdump-ipa-clones",
    "-fdump-tree-ldist-optimized",
    "-fdump-tree-vect-optimized-missed",
    # Equal kernels would share one loop, and a loop that is copied for a stride of 1 would count as vectorised.
    "-fno-ipa-icf",
    "-fno-version-loops-for-strides",
    # Only the first width that suits a loop is tried, as each attempt is slow to record.
    "--param=vect-epilogues-nomask=0",
    "-DWEFT_DETAIL_WITHOUT_EPILOGUES",
    # The code is never run, so the last passes may take less care.
    "--param=max-combine-insns=2",
    "--param=max-cselib-memory-locations=20",
    "-fira-algorithm=priority",
    *(f"-fno-{name}" for name in ("schedule-insns2", "gcse", "dse", "cprop-registers", "rerun-cse-after-loop")),
    "-g0",
]

HEADING = re.compile(r"^;; Function .* \(([^\s,]+), funcdef_no=.*symbol_order=(\d+)\)", re.MULTILINE)
MESSAGE = re.compile(r"^(.+?):(\d+):\d+: (?:optimized|missed): +(.*)", re.MULTILINE)
CALLEE = re.compile(r"^Inlining .*?/(\d+) into |^(?:not inlinable|will not early inline): .*-> ?.*/(\d+), ")
DECLARED = re.compile(r";([^;\s]+);\d+;([^;\n]+);(\d+);\d+")
# A lane that is taken out of a vector of floats, and added to the sum of those before.
SUM_IN_ORDER = re.compile(r"^  (?:float|double) (stmp_\S+);$(?=.*^  \1_\d+ = \S+ [-+*] )", re.MULTILINE | re.DOTALL)


def dump(folder: Path, name: str) -> str:
    return "".join(path.read_text(errors="replace") for path in folder.glob(f"*.{name}"))


def functions_in(text: str) -> Iterator[tuple[str, str, str]]:
    """The symbol, the number and the part of a dump for each function."""
    parts = HEADING.split(text)
    return zip(parts[1::3], parts[2::3], parts[3::3], strict=True)


def read_inlining(folder: Path, into: Records) -> None:
    places = {symbol: Place(file, int(line)) for symbol, file, line in DECLARED.findall(dump(folder, "ipa-clones"))}
    functions = list(functions_in(dump(folder, "einline")))
    symbols = {number: symbol for symbol, number, _ in functions}
    for caller, _, text in functions:
        for _, _, message in MESSAGE.findall(text):
            if (found := CALLEE.match(message)) and (symbol := symbols.get(found[1] or found[2])):
                into.inlined[caller].append(Callee(symbol, places.get(symbol)))


def read_loops(text: str) -> Iterator[Attempt]:
    """The reasons against a loop come both before its verdict and, in sum, straight after."""
    reasons: dict[str, None] = {}
    failed = None
    in_order = bool(SUM_IN_ORDER.search(text))
    for file, line, message in MESSAGE.findall(text):
        place = Place(file, int(line))
        if failed:
            failed.reasons += message
            failed = None
        elif "couldn't vectorize loop" in message:
            yield (failed := Attempt(place, "", " ".join(reasons)))
            reasons = {}
        elif "split to 0 loops" in message:
            yield Attempt(place, "as a copy or a fill")
        elif width := re.search(r"loop vectorized using (.*) vectors", message):
            # A sum that keeps its order is no faster for it.
            gains = not (in_order and place.is_users)
            yield Attempt(place, f"with {width[1].replace(' byte', '-byte')} vectors" if gains else "")
            reasons = {}
        else:
            reasons[message] = None


def read(folder: Path) -> Records:
    result = Records()
    read_inlining(folder, result)
    for name in ("ldist", "vect"):
        for function, _, text in functions_in(dump(folder, name)):
            if LOOP.match(function):
                result.attempts[function].extend(read_loops(text))
    return result
