"""What a compiler's optimisation records say, in one form for g++ and clang."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

# The main loop of each launch form, as its name is mangled.
LOOP = re.compile(
    r"_ZN4weft6detail("
    r"3cpu8ItemLoopI.*E(7by_rows|12by_wide_rows)E|3cpu9GroupLoopILi\dENS0_9GroupBodyI.*E3runE|9LaneBlockI.*E3runE"
    r"|3cpu8PackLoopILi\dENS0_10PackKernelILi(?P<lanes>\d+)E.*E10over_packsILb1E)"
)


@dataclass(frozen=True, order=True)
class Place:
    file: str
    line: int


@dataclass(frozen=True)
class Callee:
    key: str
    place: Place | None
    is_call_operator: bool


@dataclass
class Attempt:
    """One loop of the source that the compiler tried to vectorise."""

    place: Place | None
    result: str  # how it was vectorised, or empty
    reasons: str = ""


@dataclass
class Records:
    # Both are by a function's mangled name, and in the order of the records.
    attempts: dict[str, list[Attempt]] = field(default_factory=lambda: defaultdict(list))
    inlined: dict[str, list[Callee]] = field(default_factory=lambda: defaultdict(list))
