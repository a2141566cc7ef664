"""Finds the kernel of each loop, and says whether it was vectorised, and if not, why and what to do."""

import os
import re
from collections.abc import Iterator

from assembly import Code, readable
from records import LOOP, Attempt, Place, Records

VECTOR_MATH = re.compile(
    r"(a?(sin|cos|tan)h?|atan2|exp|exp2|expm1|log|log2|log10|log1p|cbrt|erf|pow|hypot"
    r"|fmin|fmax|round|floor|ceil|trunc)f?"
)
STRIDE = "Make the range's fastest index the one that is contiguous in the arrays, as weft::indices(a) does"

# The compilers' words for a cause, and weft's.
REASONS = [
    (
        "masked load|masked store|NoCFGForSelect",
        "it reads under a condition an element that is the same for a whole row. Read it before the condition",
    ),
    ("LoopContainsSwitch", "it holds a switch, or a chain of tests for equality. Look the values up in an array"),
    (
        "not profitable|NotBeneficial|CantIdentifyArrayBounds|UnsafeDep|strided|gather|scatter|access pattern|affine",
        f"it uses elements at a stride, or by an index that it reads or chooses. {STRIDE}",
    ),
    ("control flow in loop", "it has branches that could not become choices. Write them as ?: or weft::select"),
]


def is_users(place: Place | None) -> bool:
    library = r"/include/(weft|c\+\+)/|/(cpu/(loops|reductions|scheduler|teams)|weft/backends)/[\w/]+\.hpp$"
    return place is not None and place.line > 0 and not re.search(library, os.path.normpath(place.file))


def kernel_places(records: Records, function: str, seen: set[str]) -> Iterator[Place]:
    """The user's callables that a function holds, the outermost first."""
    for callee in records.inlined.get(function, []):
        if callee.place and callee.is_call_operator and is_users(callee.place):
            yield callee.place
        if callee.key not in seen:
            seen.add(callee.key)
            yield from kernel_places(records, callee.key, seen)


def call_cause(symbol: str, without_fma: bool) -> str:
    if math := VECTOR_MATH.fullmatch(symbol):
        name = math[1]
        remedy = f"Call weft::{name}, which vectorises"
        if without_fma:
            remedy += " in a build for a processor with fused multiply-add, such as by -march=native"
        return f"it calls std::{name}, which takes one value at a time. {remedy}"
    if "record_host_fault" in symbol:
        return (
            "it holds a WEFT_ASSERT or a slice, which may have to record a fault. Check the data in an earlier kernel"
        )
    return (
        f"it calls {readable(symbol)}, which is not inlined. "
        "Define the function in a header, as a WEFT_FUNCTION, or move the call to a kernel of its own"
    )


def scalar_cause(attempts: list[Attempt], code: Code, without_fma: bool) -> str:
    if code.has_atomic:
        return "it holds an atomic. Use weft::reduce or weft::histogram, or give the atomics a kernel of their own"
    if code.calls:
        return call_cause(code.calls.most_common(1)[0][0], without_fma)
    if inner := [attempt.place for attempt in attempts if attempt.place and is_users(attempt.place)]:
        return (
            f"it holds an inner loop, at line {inner[0].line}. Write it in packs, with weft::for_packs; "
            "or if the loop's count is a small constant, put WEFT_UNROLL before it"
        )
    if code.divides_integers:
        return "it divides integers, which vectors cannot. Write (j + 1) % n as j + 1 == n ? 0 : j + 1"
    # The loop over a row is the innermost, and so the last to be tried.
    for attempt in reversed(attempts):
        for words, cause in REASONS:
            if re.search(words, attempt.reasons):
                return cause
    return "the compiler names no cause that weft knows. Split the kernel to find the statement that is in the way"


def verdict(attempts: list[Attempt], code: Code, without_fma: bool) -> str:
    """Judges by the loop over items, or by a loop of the kernel's own if that is where the vectors are."""
    done = [attempt for attempt in attempts if attempt.result]
    if any(attempt.reasons != "idiom" for attempt in attempts) or code.calls:
        # clang also copies the kernel itself, and may fill a result ahead of the loop that computes it.
        done = [attempt for attempt in done if attempt.reasons != "idiom"]
    # Asked to vectorise, clang makes one call for each item of a vector.
    calls_by_item = any(count > 2 for count in code.calls.values())
    if not done or calls_by_item:
        return f"scalar: {scalar_cause([a for a in attempts if a.reasons != 'idiom'], code, without_fma)}."
    main = next((attempt for attempt in done if attempt.reasons == "idiom" or not is_users(attempt.place)), None)
    if main is None:
        return f"vectorised {done[0].result}, in its own loop at line {done[0].place.line if done[0].place else 0}"
    if code.moves_one_by_one:
        return f"vectorised {main.result}, but it moves some elements one by one. If that is by a stride: {STRIDE}."
    return f"vectorised {main.result}"


def report(records: Records, loops: dict[str, Code], without_fma: bool) -> list[str]:
    """One line for each kernel. Of a template's instances, a scalar one speaks for all."""
    found: dict[Place, str] = {}
    for function, code in loops.items():
        places = list(kernel_places(records, function, set()))
        # A for_lanes kernel has three parts, and stands where the first does.
        place = min(places, default=None) if "9LaneBlock" in function else next(iter(places), None)
        if place and (loop := LOOP.match(function)) and loop["lanes"]:
            found.setdefault(place, f"vectorised in packs of {loop['lanes']} items")
        elif place and not found.get(place, "").startswith("scalar"):
            found[place] = verdict(records.attempts[function], code, without_fma)
    return [f"{os.path.basename(place.file)}:{place.line}: {text}" for place, text in sorted(found.items())]
