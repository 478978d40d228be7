"""The files that a task points at: in a traceback, a failing test, a link or a sentence."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from nova_code.finding.roles import is_code, is_main_code, module_path
from nova_code.finding.words import STANDARD_NAME

_PATH = re.compile(
    r"(?<![\w./-])([\w./-]*\w)"
    r"""(?:(?:["']?,? (?:on |at )?li[gn]n?e |:line |:|\(|#L|\?t=\d+:)(\d{1,7}+)(?!/)"""
    r"|((?:::\w+)+))?"
)
# Java, C# and Node.js
_CALLER = re.compile(r"\bat (?:async |new )?[\w$.<>/:]*?(\w+)(?: \[as \w+\])? ?\(")
_FUNCTION_AFTER = re.compile(
    r"[:,]? ?in [`']?(?:[\w:]+[#.])?(\w+)"  # Python, pytest and Ruby
    r"|: [^(]*?(\w+)(?:\(.*)?: Assertion"  # C
)
_FUNCTION_BEFORE = re.compile(
    r"^\s*#\d+ +(?:0x\w+ in )?[^(]*?(\w+)(?:<.*>)?(?: ?\(| \S*$)"  # debuggers and sanitizers
    r"|^\s*(\w+)@"  # Firefox and Safari
    r"|(\w+)(?:\(\))?`?(?: function| method)? (?:in|of|from) `?$"
)
# Go and Rust give it a line of its own.
_FUNCTION_ABOVE = re.compile(
    r"(?:\.|::)(\w+)(?:\.func[\d.]+|::\{+closure[^:]*|::h[\da-f]{16})*(?:\([^()]*\))?\s*$"
)
_ALONE_IN_ITS_LINE = re.compile(r"\s+(at )?\S*")
_STANDARD_LIBRARY = re.compile(
    r"(?i)/rust(c|lib)/|(/local/go|files/go|libexec|/go-?\d[\d.]*)/src/"
    r"|/(lib/python[\d.]+|python[\d-]+/lib)/(?!\w+-packages)"
)
_CALLED_A_MODULE = re.compile(
    r"(?i)\b([\w-]{2,60}+)[`\]]? (?:module|plugin|component|script|locale)\b"
    r"|\bmodule `?([\w-]++)(?![./])"
)
_IMPORTED_OR_LINKED = re.compile(r"""(?:(?:include|import|from|require) ?\(?[<"']@?|https?:)$""")
_QUALIFIED = re.compile(r"(?<![\w./])\w++(?:(?:\.|::|/)\w++)+")
_MOST_ALIKE = 4
_ELSEWHERE, IN_PASSING = 0.35, 0.7


@dataclass(frozen=True)
class Place:
    path: str
    weight: float
    """Less for a name that fits several files, and for a traceback's outer frames."""
    line: int = 0
    function: str = ""


def places(task: str, paths: Iterable[str]) -> list[Place]:
    text = re.sub(r"\\+", "/", task)
    words = set(re.findall(r"[\w-]+", text.lower()))
    files: dict[str, list[tuple[str, str]]] = {}
    for path in paths:
        lower = path.lower()
        if words.isdisjoint(lower.replace(".", "/").split("/")):
            continue
        names = [lower]
        if is_code(path):
            names.append(module_path(lower))
        for name in names:
            files.setdefault(name.rpartition("/")[2], []).append((name, path))
    if not files:
        return []
    found = list(_files(text, files))
    frames = [place for place in found if place.line]
    # Python prints the innermost frame last, and other runtimes first.
    if re.search(r'most recent call last|File ".*", line |^E  ', text, re.MULTILINE):
        frames.reverse()
    return [
        *(
            Place(x.path, x.weight * max(0.8**n, 0.3), x.line, x.function)
            for n, x in enumerate(frames)
        ),
        *(place for place in found if not place.line),
        *_modules(text, files),
    ]


def _files(text: str, files: dict[str, list[tuple[str, str]]]) -> Iterator[Place]:
    for above, line in pairwise(["", *text.split("\n")]):
        for match in _PATH.finditer(line):
            if "." not in (written := match[1].lower()).rpartition("/")[2]:
                continue
            before = line[max(match.start() - 300, 0) : match.start()]
            if _STANDARD_LIBRARY.search(before[-20:] + written):
                continue
            if (caller := _CALLER.search(before)) and "/" not in written:
                # Java gives a bare file name, and its folders as the method's package.
                written = "/".join([*caller[0].lower().split(".")[:-2], written]).replace(" ", "/")
            fitting, shared = _fitting(written, files)
            line_number = int(match[2] or 0)
            # Compiled, so its lines are not ours. But Node.js is no file.
            if not fitting and written.endswith(".js") and (line_number or "/" in written):
                fitting, line_number = _fitting(written[:-3], files)[0], 0
            for path in fitting:
                function = _function(match, caller, before, above)
                # In another folder, it is more likely the reporter's own `index.html`.
                is_elsewhere = shared == 1 and "/" in written.lstrip("./") and "/" in path
                in_passing = not line_number and _IMPORTED_OR_LINKED.search(before[-20:])
                weight = _ELSEWHERE if is_elsewhere else IN_PASSING if in_passing else 1
                yield Place(path, weight / len(fitting), line_number, function)


def _function(place: re.Match[str], caller: re.Match[str] | None, before: str, above: str) -> str:
    """The one that the text names with a place. Its line may be that of another version."""
    found = _FUNCTION_AFTER.match(place.string, place.end(), place.end() + 300)
    found = found or caller or _FUNCTION_BEFORE.search(before)
    if not found and place[2] and _ALONE_IN_ITS_LINE.fullmatch(before):
        found = _FUNCTION_ABOVE.search(above[-300:])
    return found[found.lastindex or 0] if found else (place[3] or "").rpartition(":")[2]


def _modules(text: str, files: dict[str, list[tuple[str, str]]]) -> Iterator[Place]:
    """Such as "the basket module", `shop.basket.Basket.total` and `shop::basket::tests::sums`."""
    for name in dict.fromkeys(a or b for a, b in _CALLED_A_MODULE.findall(text)):
        fitting = [path for path in _fitting(name.lower(), files)[0] if is_main_code(path)]
        yield from (Place(path, 0.8 / len(fitting)) for path in fitting)
    for name in dict.fromkeys(_QUALIFIED.findall(re.sub(STANDARD_NAME, "", text))):
        parts = re.split(r"\.|::|/", name)[-12:]
        for end in range(len(parts), 0, -1):
            fitting, shared = _fitting("/".join(parts[:end]).lower(), files)
            if fitting and (shared > 1 or "::" in name):
                function = parts[-1] if end < len(parts) else ""
                yield from (Place(path, 0.5 / len(fitting), 0, function) for path in fitting)
                break


def _fitting(written: str, files: dict[str, list[tuple[str, str]]]) -> tuple[list[str], int]:
    """The files whose paths end most like `written`, and how many names they share with it."""
    names = written.split("/")[::-1]
    is_library = not {"site-packages", "dist-packages", "node_modules"}.isdisjoint(names)
    ranks = {}
    for known, path in files.get(names[0], ()):
        own = known.split("/")[::-1]
        pairs = list(zip(names, own, strict=False))
        shared = next((n for n, (a, b) in enumerate(pairs) if a != b), len(pairs))
        if shared > 1 or not is_library:
            ranks[path] = shared, shared == len(own)
    best = max(ranks.values(), default=(0, False))
    fitting = [path for path, rank in ranks.items() if rank == best]
    return (fitting if len(fitting) <= _MOST_ALIKE else []), best[0]
