"""Finds the kernel of each loop, and says whether it was vectorised."""

import os
from collections.abc import Iterator
from dataclasses import replace

import source
from assembly import Code, readable
from records import LOOP, Callee, Place, Records
from remedies import FLAT_INDEX, STRIDE, Build, Case, scalar_cause


def callees(records: Records, function: str, seen: set[str]) -> Iterator[Callee]:
    """All that a function calls, the outermost first."""
    for callee in records.inlined.get(function, []):
        if callee.symbol not in seen:
            seen.add(callee.symbol)
            yield callee
            yield from callees(records, callee.symbol, seen)


def verdict(case: Case) -> str:
    """Judges by the loop over items, or by a loop of the kernel's own if that is where the vectors are."""
    done = [attempt for attempt in case.attempts if attempt.result]
    loops = [attempt for attempt in case.attempts if attempt.reasons != "idiom"]
    if loops or case.code.calls:
        # clang also copies the kernel itself, and may fill a result ahead of the loop that computes it.
        done = [attempt for attempt in done if attempt.reasons != "idiom"]
    if not case.build.is_gcc and case.rank and not case.in_teams and any(one.is_users for one in loops):
        # It vectorises no loop around another, except in a copy for when the inner one has no steps.
        done = [attempt for attempt in done if attempt.is_users]
    # Asked to vectorise, clang makes one call for each item of a vector.
    calls_by_item = any(count > 2 for count in case.code.calls.values())
    if not done or calls_by_item:
        return f"scalar: {scalar_cause(replace(case, attempts=loops))}."
    main = next((one for one in done if one.reasons == "idiom" or not one.is_users), None)
    if main is None:
        return f"vectorised {done[0].result}, in its own loop at line {done[0].place.line if done[0].place else 0}"
    if case.splits_index():
        return f"vectorised {main.result}, but {FLAT_INDEX}."
    if case.code.moves_one_by_one:
        remedy = f" {STRIDE}." if case.could_be_turned() else ""
        return f"vectorised {main.result}, but it moves some elements one by one.{remedy}"
    return f"vectorised {main.result}"


def report(records: Records, loops: dict[str, Code], build: Build) -> list[str]:
    """One line for each kernel. Of a template's instances, a scalar one speaks for all."""
    found: dict[Place, tuple[str, str]] = {}
    for function, code in loops.items():
        users = [(one.place, one) for one in callees(records, function, set()) if one.place and one.place.is_users]
        places = [place for place, callee in users if callee.is_call_operator]
        loop = LOOP.match(function)
        if not places or not loop:
            continue
        # A for_lanes kernel has three parts, and stands where the first does.
        place = min(places) if "9LaneBlock" in function else places[0]
        if place in found and (loop["lanes"] or found[place][1].startswith("scalar")):
            continue
        calls = {readable(symbol).rpartition("::")[2] for symbol in code.calls}
        kernel = source.kernel_at(place, sorted({other for other, _ in users} - {place}), calls)
        case = Case(build, kernel, code, records.attempts[function], int(loop["rank"] or 0), "7InTeams" in function)
        text = f"vectorised in packs of {loop['lanes']} items" if loop["lanes"] else verdict(case)
        found[place] = (f"{kernel.label}: " if kernel.label else "", text)
    return [f"{os.path.basename(at.file)}:{at.line}: {label}{text}" for at, (label, text) in sorted(found.items())]
