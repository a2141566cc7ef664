"""What is left in a loop's instructions that the records do not name."""

import re
import subprocess
from collections import Counter
from dataclasses import dataclass, field
from functools import cache

from records import LOOP

# What weft and the compiler call around a loop, and the math functions that take a whole vector.
HARMLESS = re.compile(
    r"^_ZN4weft6detail(5share|7release|3cpu(9Workspace|14keep_exc|20throw_kept))"
    r"|^(_ZGV|_Unwind|__cxa|__clang|__stack|__tls)"
    r"|^mem(cpy|set|move)$|[CD][012]E(v|[RO]K?S\w*_)$"
)
CALL = re.compile(r"^\s+(?:callq?|bl)\s+([^\s@]+)", re.MULTILINE)
ATOMIC = re.compile(r"^\s+(lock\b|ld[a]?xr|cas[al]*\s|ldadd|bl\s+__aarch64_)", re.MULTILINE)
DIVISION = re.compile(r"^\s+(i?div[lq]|[su]div)\s", re.MULTILINE)
ONE_BY_ONE = re.compile(r"^\s+v?(p?gather|p?scatter)|^\s+v?(movhp[sd]|insertps)\s+\S*\(", re.MULTILINE)


@dataclass
class Code:
    calls: Counter[str] = field(default_factory=Counter)
    has_atomic: bool = False
    divides_integers: bool = False
    moves_one_by_one: bool = False


@cache
def readable(symbol: str) -> str:
    if symbol.startswith("*"):
        return "a function through a pointer"
    return subprocess.run(["c++filt", "-p", symbol], capture_output=True, text=True, check=True).stdout.strip()


def read(text: str) -> dict[str, Code]:
    """Gives the code of each main loop, by its mangled name."""
    loops = {}
    for found in re.finditer(r"^(_ZN4weft[\w$]+):.*?^\s+\.size\s", text, re.MULTILINE | re.DOTALL):
        if LOOP.match(found[1]):
            body = found[0]
            calls = Counter(name for name in CALL.findall(body) if not HARMLESS.search(name))
            loops[found[1]] = Code(
                calls, bool(ATOMIC.search(body)), bool(DIVISION.search(body)), bool(ONE_BY_ONE.search(body))
            )
    return loops
