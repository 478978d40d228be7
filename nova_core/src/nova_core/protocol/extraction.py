"""Finding JSON objects among a reply's prose, fences and patches."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from nova_core.protocol.citations import MARKER

_PATCH_START = (
    r"^[ \t]*(?:diff --git |--- \S.*\n[ \t]*\+\+\+ |@@(?: |$)|<{5,9} ?SEARCH"
    r"|\*\*\* (?:Begin Patch|(?:Add|Update|Delete|Replace) File))"
)
PATCH_START = re.compile(_PATCH_START, re.MULTILINE)
_LANDMARK = re.compile(
    rf"^(?:{MARKER})?(?P<fence>[ \t]*(?:`{{3,}}+|~{{3,}}+))(?:{MARKER}|[^`{{\n])*+$"
    rf"|(?P<patch>{_PATCH_START})"
    r"|(?P<object>\{\s*(?:\[cite_start\])?[\"'“])",
    re.MULTILINE,
)
_AFTER_BARE_PATCH = re.compile(r'^(?:```|\{\s*"(?:protocol|status)")', re.MULTILINE)
_BLOCK_END = re.compile(r"^[ \t]*>{5,9} ?REPLACE", re.MULTILINE)
_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[{}"]', re.DOTALL)
_BLEMISH = re.compile(
    r'(?P<string>"(?:[^"\\]++|\\.)*+")|,(?=\s*+[}\]])|//[^\n]*+|\u00a0|' + MARKER, re.DOTALL
)
_ESCAPE = re.compile(r'\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})|(?P<stray>\\)')
_SPARE_CHARACTERS = 100_000


@dataclass(frozen=True)
class Broken:
    """Text that starts like an object and isn't one."""

    text: str
    problem: str


@dataclass
class Extracted:
    objects: list[tuple[dict[str, Any], slice]] = field(default_factory=list)
    broken: list[Broken] = field(default_factory=list)
    broken_characters: int = 0


def extract(text: str) -> Extracted:
    """Find the outermost objects. Those inside a patch are content, and are passed over."""
    found, position, fence = Extracted(), 0, ""
    # The inside of a broken object is read again, so nested ones would cost the square of the text.
    budget = 2 * len(text) + _SPARE_CHARACTERS
    while (mark := _LANDMARK.search(text, position)) and found.broken_characters < budget:
        position = mark.end()
        if mark["fence"]:
            closes = fence and mark["fence"].strip().startswith(fence.strip())
            fence = "" if closes else fence or mark["fence"]
        elif mark["patch"]:
            position = _end_of_patch(text, mark, fence)
        else:
            position = _read_object(text, mark.start(), found)
    return found


def _end_of_patch(text: str, start: re.Match[str], fence: str) -> int:
    position = start.end()
    if "SEARCH" in start[0] and (end := _BLOCK_END.search(text, position)):
        return end.end()
    closer = re.compile(rf"^{re.escape(fence)}[`~]*(?: ?(?:{MARKER}))*\s*?$", re.MULTILINE)
    end = (closer if fence else _AFTER_BARE_PATCH).search(text, position)
    return end.start() if end else len(text)


def _read_object(text: str, start: int, found: Extracted) -> int:
    end = _closing_brace(text, start)
    source = text[start:end]
    if '"' not in source:  # a page that prettifies text outside code has curled every quote
        source = re.sub("[“”]", '"', source)
    try:
        value = json.loads(_BLEMISH.sub(_mend, source), strict=False, object_pairs_hook=_once_each)
        json.dumps(value, ensure_ascii=False).encode()  # half a surrogate pair can't be stored
    except (ValueError, RecursionError) as error:
        problem = getattr(error, "msg", "it holds a value that can't be read")
        if isinstance(error, json.JSONDecodeError):
            problem += f" near {error.doc[max(error.pos - 20, 0) : error.pos + 20]!r}"
        found.broken.append(Broken(source, problem if end else "it stops before its closing brace"))
        found.broken_characters += len(source)
        return start + 1
    found.objects.append((value, slice(start, end)))
    return end or len(text)


class _RepeatedKey(ValueError):
    def __init__(self, key: str) -> None:
        self.msg = f"it gives {key[:50]!r} twice"


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON's own rule, that the last one counts, would drop a request."""
    value = dict(pairs)
    if repeated := [key for key, each in pairs if value[key] is not each and value[key] != each]:
        raise _RepeatedKey(repeated[0])
    return value


def _closing_brace(text: str, start: int) -> int | None:
    depth = 0
    for token in _TOKEN.finditer(text, start):
        if token[0] == '"':
            break
        depth += (token[0] == "{") - (token[0] == "}")
        if depth == 0:
            return token.end()
    return None


def _mend(match: re.Match[str]) -> str:
    """Drop a trailing comma, a comment or a citation, and read a string with single backslashes."""
    string = match["string"]
    if string is None:
        return " "
    escapes = list(_ESCAPE.finditer(string))
    # With valid escapes beside stray ones, as in `src\utils\new.py`, there is no single reading.
    # Nobody means a backspace, though: `\b` is a pattern's word boundary.
    if escapes and all(escape["stray"] or escape[0] == "\\b" for escape in escapes):
        return string.replace("\\", "\\\\")
    return string
