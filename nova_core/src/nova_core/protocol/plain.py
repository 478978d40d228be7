"""Requests without JSON, which is the part that weaker chats get wrong."""

import re
from collections.abc import Callable

from nova_core.protocol.replies import Fields
from nova_core.protocol.segments import split_range

_ORNAMENT = r"[ \t>*`+\u2022-]*+(?:\d+[.)] )?[ *`]*+"
_REQUEST = re.compile(
    rf"^({_ORNAMENT})(READ|NEED_FILES|DEFINITION|SEARCH)(?:\*\*)?:?(?:\*\*)? +(\S.*)", re.MULTILINE
)
_WORD_ALONE = re.compile(rf"^{_ORNAMENT}(DONE|FILE_RECEIVED)[ .*`]*$", re.MULTILINE)
_LIST_ITEM = re.compile(rf"^{_ORNAMENT}(\S.*)", re.MULTILINE)
_LINES = re.compile(r"[`*]* \(?lines? (\d+) ?(?:[-\u2013]|to) ?(\d+)\)?")
_REMARK = re.compile(r"[`*]|: | [-\u2013\u2014#(]")
_WISH = re.compile(r"\b(need|send|show|share|see|provide|paste|attach)\b", re.IGNORECASE)
_LONGEST_WISH = 600


def spelled_out(prose: str) -> list[Fields]:
    """The lines that the short form of the protocol offers, such as `READ a/b.py` or `DONE`."""
    if not (found := lookups_in(prose)) and (word := _WORD_ALONE.search(prose)):
        found.append({"status": word[1], "summary": _WORD_ALONE.sub("", prose).strip()})
    return found


def lookups_in(prose: str) -> list[Fields]:
    files, definitions, patterns = list[str](), list[str](), list[str]()
    for ornament, verb, rest in _REQUEST.findall(prose):
        if verb == "SEARCH":
            # A last backtick is the pattern's own, unless it closes one.
            rest = rest.strip().removesuffix("`" if "`" in ornament else "")
            patterns.append(re.sub(r"^([`\"])(.+)\1$", r"\2", rest))
        else:
            (definitions if verb == "DEFINITION" else files).extend(map(_name, rest.split(", ")))
    found: list[Fields] = []
    if files or definitions:
        found.append({"status": "NEED_FILES", "files": files, "definitions": definitions})
    if patterns:
        found.append({"status": "SEARCH", "patterns": patterns})
    return found


def wanted_files(prose: str, exists: Callable[[str], bool]) -> list[str]:
    """The files in a bare list, or in a short wish such as "Please send a.py and b.py"."""
    names = [_name(x) for item in _LIST_ITEM.findall(prose) for x in item.split(", ")]
    if len(prose) <= _LONGEST_WISH and _WISH.search(prose):
        words = re.findall(r"[^\s`*,\"'()]+", _LINES.sub(r":\1-\2", prose))
        names += [word.rstrip(".?!:;") for word in words]
    return [name for name in dict.fromkeys(names) if exists(split_range(name)[0])]


def _name(text: str) -> str:
    text = _LINES.sub(r":\1-\2", text).replace("\\_", "_").strip("` \"'")
    # A star inside a name is a glob's.
    return (text if re.fullmatch(r"\S*[^*\s]", text) else _REMARK.split(text)[0]).strip("` \"'")
