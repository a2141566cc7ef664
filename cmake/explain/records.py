"""What a compiler's optimisation records say, in one form for g++ and clang."""

import os
import re
from collections import defaultdict
from dataclasses import dataclass, field

# The main loop of each launch form, as its name is mangled.
LOOP = re.compile(
    r"_ZN4weft6detail("
    r"3cpu8ItemLoopILi(?P<rank>\d)E.*E(7by_rows|12by_wide_rows)E"
    r"|3cpu9GroupLoopILi\dENS0_9GroupBodyI.*E3runE|9LaneBlockI.*E3runE"
    r"|3cpu8PackLoopILi\dENS0_10PackKernelILi(?P<lanes>\d+)E.*E10over_packsILb1E)"
)
LIBRARY = re.compile(r"/include/(weft|c\+\+)/|/(cpu/(loops|reductions|scheduler|teams)|weft/backends)/[\w/]+\.hpp$")


@dataclass(frozen=True, order=True)
class Place:
    file: str
    line: int

    @property
    def is_users(self) -> bool:
        return self.line > 0 and not LIBRARY.search(os.path.normpath(self.file))


@dataclass(frozen=True)
class Callee:
    symbol: str
    place: Place | None

    @property
    def is_call_operator(self) -> bool:
        return bool(re.search(r"cl[EI]", self.symbol)) and not re.search(r"[CD][012]E(v|[RO]K?S\w*_)$", self.symbol)


@dataclass
class Attempt:
    """One loop of the source that the compiler tried to vectorise."""

    place: Place | None
    result: str  # how it was vectorised, or empty
    reasons: str = ""

    @property
    def is_users(self) -> bool:
        return self.place is not None and self.place.is_users


@dataclass
class Records:
    # Both are by a function's mangled name, and in the order of the records.
    attempts: dict[str, list[Attempt]] = field(default_factory=lambda: defaultdict(list))
    inlined: dict[str, list[Callee]] = field(default_factory=lambda: defaultdict(list))
