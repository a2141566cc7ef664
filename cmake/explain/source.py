"""What a kernel's text shows and the compilers do not say: its label, its loops and how it indexes its arrays.

This reads words and brackets, and knows no types. So it only chooses among remedies, and never gives a verdict.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from records import Place

NOT_CODE = re.compile(r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|(?<!\w)'(?:\\.|[^'\\\n])*'""", re.DOTALL)
PARAMETERS = re.compile(r"(?:WEFT_\w*KERNEL|\][\s\w]*(?:<[^()]*>)?|\boperator\s*\(\s*\))\s*\(")
LAUNCH = re.compile(r"\b(?:for_|reduce|scan)\w*\s*(?:<[^;()]*>)?\s*$")
ACCESS = re.compile(r"(?<![\w:])(\.|->)?([A-Za-z_]\w*)\s*[(\[]")
NO_ARRAY = re.compile(
    r"if|for|while|switch|return|sizeof|constexpr|int|long|unsigned|float|double|[A-Z]\w*|\w+_t|extent|size|begin|end"
    r"|f?(abs|min|max|sqrt|cbrt|exp|log|pow|a?(sin|cos|tan)h?|erf|floor|ceil|dot|norm|printf)f?"
)
ASSIGNMENT = re.compile(r"(?:\b(\w+)[\s&*]+)?\b(\w+)\s*=(?!=)([^;]*)")


@cache
def read(file: str) -> tuple[str, str]:
    """A file's text, and the same with blanks for its comments and literals."""
    try:
        text = Path(file).read_text(errors="replace")
    except OSError:  # a #line may name anything
        text = ""
    return text, NOT_CODE.sub(lambda found: re.sub(r"[^\n]", " ", found[0]), text)


def start_of(place: Place) -> int:
    return sum(len(line) + 1 for line in read(place.file)[1].split("\n")[: place.line - 1])


def inside(code: str, opening: int) -> str:
    """What lies between a bracket and its partner."""
    depth = 0
    for bracket in re.compile(r"[][(){}]").finditer(code, opening):
        depth += 1 if bracket[0] in "([{" else -1
        if depth == 0:
            return code[opening + 1 : bracket.start()]
    return ""


def between_commas(code: str) -> list[str]:
    parts, depth = [""], 0
    for character in code:
        depth += (character in "([{") - (character in ")]}")
        if character == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    return parts


def words(code: str) -> list[str]:
    return re.findall(r"[A-Za-z_]\w*", code)


def label_around(file: str, at: int) -> str:
    """The label of the launch that has an argument at this offset, in quotes."""
    text, code = read(file)
    depth = 0
    for start in range(at - 1, -1, -1):
        depth += (code[start] in ")]}") - (code[start] in "([{")
        if depth < 0 or (depth == 0 and code[start] == ";"):
            break
    else:
        return ""
    if code[start] != "(" or not LAUNCH.search(code[max(start - 200, 0) : start]):
        return ""
    for argument in between_commas(code[start + 1 : at])[:-1]:
        start += len(argument) + 1
        if not argument.strip() and (label := re.search(r'".+"', text[start - len(argument) : start])):
            return label[0]
    return ""


def label_of(file: str, at: int) -> str:
    """For a lambda in a launch, or one that has a name, or an object of a class."""
    code = read(file)[1]
    if code.startswith("operator", at):
        kind = re.findall(r"\b(?:struct|class)\s+(\w+)[^;()]*\{", code[:at])[-1:]
        names = [*kind, *re.findall(rf"\b{kind[0]}\b(?:<[^;>]*>)?[\s&]+(\w+)", code)] if kind else []
    elif named := re.search(r"(\w+)\s*=\s*$", code[max(at - 200, 0) : at]):
        scope = inside("{" + code[at:] + "}", 0)
        code, names = code[: at + len(scope)], [named[1]]
    else:
        return label_around(file, at)
    uses = (use.start() for name in names for use in re.compile(rf"\b{name}\b(?!\.)").finditer(code, at))
    return next(filter(None, (label_around(file, use) for use in uses)), "")


def accesses(code: str, functions: set[str]) -> Iterator[list[str]]:
    """The indices of each use of an array that is not local."""
    local = set(re.findall(r"\b(?!return|else)\w+[\s&]+(\w+)\s*\)?\s*\[", code))
    local |= set(re.findall(r"\],\s*(\w+)\[\d+\]|$", code)) | set(re.findall(r"(\w+)\s*=\s*\[", code))
    for found in ACCESS.finditer(code):
        name, indices = found[2], inside(code, found.end() - 1)
        is_function = name in functions and not found[1]
        if indices.strip() and not is_function and name not in local and not NO_ARRAY.fullmatch(name):
            yield between_commas(indices)


@dataclass
class Reads:
    """How many uses of arrays neighbouring items make side by side, a stride apart, and by a loaded index."""

    adjacent: int = 0
    strided: int = 0
    gathered: int = 0

    @property
    def suit_packs(self) -> bool:
        return self.adjacent >= 2 * (self.strided + self.gathered)


@dataclass
class Loop:
    line: int
    count: int | None  # if it is a constant
    is_sum: bool
    ends_early: bool
    reads: Reads


@dataclass
class Kernel:
    label: str = ""
    indices: list[str] = field(default_factory=list)
    text: str = ""  # its body, and those of the user's functions that it calls
    functions: set[str] = field(default_factory=set)  # all that it is known to call
    visible: set[str] = field(default_factory=set)  # those whose bodies the compiler saw

    def derived_from(self, names: set[str], *, or_loaded: bool = False) -> set[str]:
        """The names, and the variables that may be integers and are computed from them."""
        for kind, name, value in ASSIGNMENT.findall(self.text):
            follows = names & set(words(value)) or (or_loaded and any(accesses(value, self.functions)))
            if follows and not re.search(r"(?i)float|double|real", kind):
                names = names | {name}
        return names

    def reads(self, code: str | None = None) -> Reads:
        loaded, items = self.derived_from(set(), or_loaded=True), self.derived_from(set(self.indices[-1:]))
        result = Reads()
        for indices in accesses(self.text if code is None else code, self.functions):
            whole = ",".join(indices)
            if loaded & set(words(whole)) or any(accesses(whole, self.functions)):
                result.gathered += 1
            elif any(re.search(rf"\*\s*{item}\b|\b{item}\s*\*", whole) for item in items):
                result.strided += 1
            elif items & set(words(indices[-1])):
                result.adjacent += 1
            elif items & set(words(whole)):
                result.strided += 1
        return result

    def splits_index(self) -> bool:
        """Whether it takes both the quotient and the remainder of an index, for rows that could fill a vector."""
        others = self.derived_from(set(), or_loaded=True) | set(re.findall(r"for\s*\([\w\s:]*\b(\w+)\s*=", self.text))
        return any(
            name not in others and re.search(rf"\b{name}\s*(%|-[^;]*\*)", self.text)
            for name in re.findall(r"\b([A-Za-z_]\w*)\s*/\s*(?![0-7]\b|\d*\.|[\s=])", self.text)
            if name in self.derived_from(set(self.indices)) or re.search(rf"\b{name}\s*%", self.text)
        )

    def has_one_order(self) -> bool:
        """Whether all arrays take its indices as they are and in one order, so that another range could suit all."""
        orders = set()
        derived = self.derived_from(set(self.indices)) - set(self.indices)
        for indices in accesses(self.text, self.functions):
            whole = ",".join(indices)
            if len(indices) > 1 and (re.search(r"[*/%?]", whole) or derived & set(words(whole))):
                return False
            if len(order := tuple(word for word in words(whole) if word in self.indices)) > 1:
                orders.add(order)
        return len(orders) == 1

    def loop_at(self, place: Place) -> Loop | None:
        code = read(place.file)[1]
        heads = list(re.finditer(r"\b(for|while)\s*\(", code[: start_of(Place(place.file, place.line + 1))]))
        if not heads:
            return None
        head = inside(code, heads[-1].end() - 1)
        rest = code[heads[-1].end() + len(head) + 1 :].lstrip()
        body = inside(rest, 0) if rest.startswith("{") else rest.partition(";")[0]
        bound = re.fullmatch(r"[^;]*=\s*-?\d+\s*;\s*\w+\s*<=?\s*(\w+)\s*;[^;]*", head)
        constant = bound and re.search(rf"constexpr[^;=]*\b{bound[1]}\s*=\s*(\d+)\s*;", code)
        count = constant[1] if constant else bound[1] if bound else ""
        summed = re.findall(r"(?:^|[;{})]|\belse)\s*(\w+)\s*(?:[-+]=|=\s*(?:\1\s*\+|[\w:]*(?:min|max)\())", body)
        is_sum = any(not re.search(rf"\b(?!else)\w+\s+{name}\s*=", body) for name in summed)
        ends_early = heads[-1][1] == "while" or "break" in words(body) or "&&" in head
        return Loop(place.line, int(count) if count.isdigit() else None, is_sum, ends_early, self.reads(body))


def kernel_at(place: Place, callees: list[Place], calls: set[str]) -> Kernel:
    code = read(place.file)[1]
    line = start_of(place)
    found = PARAMETERS.search(code, line)
    if not found or "\n" in code[line : found.start()]:
        return Kernel()
    parameters = inside(code, found.end() - 1)
    start = code.rfind("[", 0, found.start()) if found[0].startswith("]") else found.start()
    named = [words(parameter) for parameter in between_commas(parameters)]
    kernel = Kernel(label_of(place.file, start), [each[-1] for each in named if each and "Team" not in each])
    bodies = [inside(code, code.find("{", found.end() + len(parameters)))]
    for callee in callees:
        code, line = read(callee.file)[1], start_of(callee)
        head = re.compile(r"(\w+)\s*\([^;{]*\{").search(code, line)
        if head and (body := inside(code, head.end() - 1)) not in bodies[0]:
            kernel.visible.add(head[1])
            bodies.append(body)
    kernel.text = ";".join(bodies)
    kernel.functions = kernel.visible | calls
    return kernel
