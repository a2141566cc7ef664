"""Reads the JSON of g++'s -fsave-optimization-record."""

import gzip
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from records import LOOP, Attempt, Callee, Place, Records

Json = dict[str, Any]

# Equal kernels would share one record, and a loop that is copied for a stride of 1 would count as vectorised.
FLAGS = ["-fsave-optimization-record", "-fno-ipa-icf", "-fno-version-loops-for-strides"]


def with_children(nodes: list[Json]) -> Iterator[Json]:
    for node in nodes:
        yield node
        yield from with_children(node.get("children", []))


def place_of(node: Json) -> Place | None:
    location = node.get("location")
    return Place(location["file"], location["line"]) if location else None


def text_of(record: Json) -> str:
    return "".join(part for part in record["message"] if isinstance(part, str))


def read_inlining(records: list[Json], into: Records) -> None:
    """Inlining records name functions by their text and a number, and only the caller by its symbol."""
    symbols: dict[str, str] = {}
    edges: list[tuple[str, Json]] = []
    for record in records:
        nodes = [part for part in record["message"] if isinstance(part, dict) and "symtab_node" in part]
        if len(nodes) != 2 or record["kind"] == "note":
            continue
        callee, caller = nodes if record["kind"] == "success" else reversed(nodes)
        if "function" in record:
            symbols.setdefault(record["function"], caller["symtab_node"])
        edges.append((record.get("function", caller["symtab_node"]), callee))
    keys = {text: symbol for symbol, text in symbols.items()}
    for owner, node in edges:
        text = node["symtab_node"]
        name = re.sub(r"( \[with .*\])?/\d+$", "", text)
        is_call = bool(re.search(r"<lambda\(.*\)>( mutable)?$|::operator\(\)\([^{}]*\)[ a-z&]*$", name))
        into.inlined[keys.get(owner, owner)].append(Callee(keys.get(text, text), place_of(node), is_call))


def read_loop(record: Json, reasons: str) -> Attempt | None:
    text = text_of(record)
    if "couldn't vectorize loop" in text:
        return Attempt(place_of(record), "", reasons)
    if re.search(r"split to 0 loops", text):
        return Attempt(place_of(record), "as a copy or a fill")
    if width := re.search(r"loop vectorized using (.*) vectors", text):
        # A sum that keeps its order is no faster for it.
        result = "" if "fold-left" in reasons else f"with {width[1].replace(' byte', '-byte')} vectors"
        return Attempt(place_of(record), result, reasons)
    return None


def read(folder: Path) -> Records:
    with gzip.open(next(folder.glob("*.opt-record.json.gz")), "rt", errors="replace") as file:
        _, passes, records = json.load(file)
    names = {entry["id"]: entry["name"] for entry in with_children(passes)}
    result = Records()
    read_inlining([record for record in records if names.get(record.get("pass")) in ("einline", "inline")], result)

    reasons: dict[str, str] = {}
    for record in records:
        function = record.get("function", "")
        if names.get(record.get("pass")) not in ("vect", "ldist") or not LOOP.match(function):
            continue
        for part in with_children([record]):
            reasons[function] = reasons.get(function, "") + text_of(part)
            if attempt := read_loop(part, reasons[function]):
                result.attempts[function].append(attempt)
                if not attempt.result and "fold-left" not in attempt.reasons:
                    reasons[function] = ""
    return result
