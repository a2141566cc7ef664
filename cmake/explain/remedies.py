"""Says why a kernel is scalar, with a remedy only where one is likely to gain."""

import ctypes
import re
from dataclasses import dataclass

from assembly import Code, readable
from records import Attempt
from source import Kernel, Loop

VECTOR_MATH = re.compile(
    r"(a?(sin|cos|tan)h?|atan2|exp|exp2|expm1|log|log2|log10|log1p|cbrt|erf|pow|hypot"
    r"|fmin|fmax|round|floor|ceil|trunc)f?"
)
REPORTS = re.compile(
    r"printf|^(f?puts|f?putc|putchar|fwrite|fflush|abort|exit|__assert_fail|MPI_Abort)$|ostream|^_ZNSo"
)
FLAT_INDEX = "it splits its index with / and %. Launch over a weft::Range of rank 2 or 3, which gives it the parts"
STRIDE = "Make the range's fastest index the one that is contiguous in the arrays, as weft::indices(a) does"
IRREGULAR = (
    "not profitable|NotBeneficial|CantIdentifyArrayBounds|UnsafeDep|strided|gather|scatter|access pattern|affine"
)

# The compilers' words for a cause, and weft's.
REASONS = [
    (
        "masked load|masked store|NoCFGForSelect",
        "it reads under a condition an element that is the same for a whole row. Read it before the condition",
    ),
    ("LoopContainsSwitch", "it holds a switch, or a chain of tests for equality. Look the values up in an array"),
    (IRREGULAR, "it uses elements at a stride, or by an index that it chooses"),
    ("control flow in loop", "it has branches that could not become choices. Write them as ?: or weft::select"),
]


@dataclass(frozen=True)
class Build:
    is_gcc: bool
    without_fma: bool


@dataclass
class Case:
    """All that is known of one kernel's main loop."""

    build: Build
    kernel: Kernel
    code: Code
    attempts: list[Attempt]
    rank: int  # 0 unless its loop is over items
    in_teams: bool

    def splits_index(self) -> bool:
        return self.rank == 1 and not self.in_teams and self.kernel.splits_index()

    def could_be_turned(self) -> bool:
        return self.rank > 1 and not self.kernel.reads().gathered and self.kernel.has_one_order()

    def stays_indirect(self) -> bool:
        """Whether loaded indices would keep it scalar, were nothing else in the way."""
        return not self.build.is_gcc and self.kernel.reads().gathered > 0


def call_cause(case: Case, symbol: str) -> str:
    name = readable(symbol)
    if "record_host_fault" in symbol:
        cause = "it holds a WEFT_ASSERT or a slice, which may have to record a fault"
        remedy = "Check the data in an earlier kernel"
    elif REPORTS.search(symbol):
        cause = f"it calls {name}, which takes one item at a time"
        remedy = "If that reports an error, count the errors with weft::reduce, and report them after the launch"
    elif symbol.startswith("*") or name.startswith(("std::", "operator ")) or hasattr(ctypes.CDLL(None), symbol):
        return f"it calls {name}, which takes one item at a time"
    else:
        cause = f"it calls {name}, which is not inlined"
        is_visible = name.rpartition("::")[2] in case.kernel.visible
        remedy = "Mark it WEFT_INLINE" if is_visible else "Define the function in a header, as a WEFT_FUNCTION"
    return cause if case.stays_indirect() else f"{cause}. {remedy}"


def math_cause(case: Case, name: str) -> str:
    cause = f"it calls std::{name}, which takes one value at a time. Call weft::{name}, which vectorises"
    if case.build.without_fma:
        cause += " in a build for a processor with fused multiply-add, such as by -march=native"
    return cause


def loop_cause(case: Case, loops: list[Loop]) -> str:
    loop = max(loops, key=lambda each: (each.count is None, each.is_sum))
    cause = f"it holds an inner {'sum' if loop.is_sum else 'loop'}, at line {loop.line}"
    if not case.rank or case.in_teams:
        return cause
    if loop.count is not None and loop.count <= 64 and not case.kernel.reads().gathered:
        return f"{cause}. Its count is a small constant, so put WEFT_UNROLL before it"
    suits_packs = loop.reads.suit_packs and (loop.reads.adjacent > 0 or case.kernel.reads().suit_packs)
    is_short = loop.count is not None and loop.count < 16
    if loop.is_sum and not loop.ends_early and not is_short and not (suits_packs and loop.reads.adjacent):
        return f"{cause}. If that has 16 steps or more, take a weft::Team and call its reduce"
    if not suits_packs:
        return f"{cause}. Leave it so: packs would have to gather most of what it reads"
    lanes = "; or with weft::for_lanes, if items take very different numbers of steps" if loop.ends_early else ""
    return f"{cause}. Write it in packs, with weft::for_packs{lanes}"


def named_cause(case: Case) -> str:
    # The loop over a row is the innermost, and so the last to be tried.
    for attempt in reversed(case.attempts):
        for words, cause in REASONS:
            if re.search(words, attempt.reasons):
                return f"{cause}. {STRIDE}" if words == IRREGULAR and case.could_be_turned() else cause
    return "the compiler names no cause that weft knows"


def scalar_cause(case: Case) -> str:
    """The obstacle that is hardest to remove comes first, as removing another alone would gain nothing."""
    code, kernel = case.code, case.kernel
    calls = [symbol for symbol, _ in code.calls.most_common()]
    math = [found[1] for symbol in calls if (found := VECTOR_MATH.fullmatch(symbol))]
    others = [symbol for symbol in calls if not VECTOR_MATH.fullmatch(symbol)]
    places = [attempt.place for attempt in case.attempts if attempt.place and attempt.place.is_users]
    if code.has_atomic:
        remedy = "" if kernel.reads().gathered else ". Use weft::reduce, if all items update one element"
        return f"it holds an atomic{remedy}"
    if case.splits_index():
        return FLAT_INDEX
    if loops := [loop for place in places if (loop := kernel.loop_at(place))]:
        return loop_cause(case, loops)
    if others:
        return call_cause(case, others[0])
    if code.divides_integers:
        wraps = re.search(r"[-+][^;()]*\)\s*%", kernel.text)
        remedy = ". Write (j + 1) % n as j + 1 == n ? 0 : j + 1" if wraps else ""
        return f"it divides integers, which vectors cannot{remedy}"
    # In a kernel that stays scalar, weft's math is slower than the standard's.
    if math and not kernel.reads().gathered:
        return math_cause(case, math[0])
    if kernel.reads().gathered:
        return "it reads or writes through indices that it loads. Leave it so: vectors would move those one by one"
    return named_cause(case)
