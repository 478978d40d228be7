"""Where a value starts whose name is a neighbouring field, or the key of the block round it."""

import re
from collections.abc import Iterator

from nova_secrets_builtin import brackets

_REACH = 400
_NAMES_IT = re.compile(
    r"""(?i)(?:(?:\b|_)(?:parameter|option)?(?:name|key|id|type)["']? ?(?:[:=]|=>) ?["']?"""
    r"""|<(?:name|key)>)"""
    r"(?:[\w/.-]*[:/])*$"
)
# The end of that, read backwards. It rules out most lines without a search.
_LINKED = re.compile(r"""(?i)\n?(?:[:/]|["']? ?[:=>])""")
_VALUE = r"(?:[Pp]arameter|[Dd]efault_?|[Ss]tring|[Oo]ption)?(?:[Vv]alue|[Dd]efault|val|fallback)"
_GIVES = re.compile(_VALUE)
_FIELD = re.compile(rf"""(?<![\w-]){_VALUE}["']? *(?:=>|[:=]) *|<value>""")
_ENTRY = re.compile(rf"""["']?{_VALUE}["']? *[:=] *""")
_INDENT = re.compile(r"(?:[-+](?=[ \t]{2}|- ))?[ \t]*+(?P<item>- ++)?")
_QUOTED = re.compile(r""""[^"\n]*"|'[^'\n]*'""")
_OPENS_BLOCK = re.compile(r"""["']?(?::[ \t]*+\{?|[ \t]*+(?:= )?\{)[ \t]*+\n""")
_IN_BLOCK = re.compile(r"""["']?(?P<key>[\w.@-]++)["']?(?:: +| *= *)""")
_SECTION = re.compile(r"\][ \t\r]*+\n")
_IN_ATTRIBUTE = re.compile(r"""[@\[](?:[\w.]++\((?:"[^"\n]*+"|[^"()]|\([^()]*+\))*+)?\Z""")
# An attribute's default, then the rest of the attributes, the modifiers and the type of its field.
_ATTRIBUTE = re.compile(
    r"""
    [Dd]efault(?:_?[Vv]alue)?(?:[ ]?=[ ]?|\()(?P<value>)(?=["'])
    (?:"[^"\n]*+"|'[^'\n]*+'|[^"'()]|\([^()]*+\))*+\)\]?
    (?:\s++[-+]?[ \t]*+(?:[@\[\#]\[?\w++(?:\([^()]*+\))?\]?|///.*+))*+
    (?:\s++[-+]?[ \t]*+(?:(?:pub\(\w+\)|[\w<>?\[\]]++)[ ]){0,4})\Z
    """,
    re.VERBOSE,
)


def value_in_record(text: str, before: str, end: int) -> tuple[int, bool] | None:
    """For the name that ends at `end`. Also says whether a word without quotes is literal there."""
    if not (naming := _LINKED.match(before[:-81:-1]) and _NAMES_IT.search(before[-80:])):
        return None
    line = text.rfind("\n", max(0, end - _REACH), end) + 1
    lead = before[: len(before) - len(naming[0])]
    if not lead.strip(" \t+-") and naming[0][0] != "<" and ":" in naming[0][:16]:
        for start in _siblings(text, line):
            if entry := _ENTRY.match(text, start):
                return entry.end(), True
    if naming[0][0] == "<":
        return _in_element(text, end)
    floor = max(0, end - _REACH)
    # Brackets inside strings bound nothing.
    near = _QUOTED.sub(lambda string: "x" * len(string[0]), text[floor : end + _REACH])
    opening = max(near.rfind(sign, 0, end - floor) for sign in "{<(")
    if opening < 0 or re.search(r"[}>)]", near[opening : end - floor].replace("=>", "")):
        return None
    closing = re.search(r"[{}<)]|(?<!=)>|$", near[end - floor :])
    field = _FIELD.search(text, floor + opening, end + (closing.start() if closing else 0))
    return (field.end(), False) if field else None


def defaults_in(text: str, start: int) -> list[int]:
    """Of the fields or arguments from `start` on, those that give a value."""
    return [at for key, (at, _) in brackets.entries(text, start) if _GIVES.fullmatch(key)]


def default_above(text: str, start: int) -> int | None:
    """For the field whose name starts at `start`, the default that its attribute gives."""
    floor = max(0, start - _REACH // 2)
    word = text.rfind("efault", floor + 1, start)
    attribute = _ATTRIBUTE.match(text, word - 1, start) if word > 0 else None
    if attribute and _IN_ATTRIBUTE.search(text, floor, word - 1):
        return attribute.start("value")
    return None


def values_below(text: str, before: str, end: int) -> Iterator[tuple[str | None, int]]:
    """The key and the value of each entry in a block or a section. A default's key is None."""
    is_section = before.strip("+-") == "["
    if not (opening := (_SECTION if is_section else _OPENS_BLOCK).match(text, end)):
        return
    depth, at, inner = 0 if is_section else len(before) - len(before.lstrip()), opening.end(), None
    while (indent := _INDENT.match(text, at)) and at < min(len(text), end + 10 * _REACH):
        width, line_end = 1 if is_section else indent.end() - at, _end_of_line(text, at)
        if width <= depth or width < (inner := inner or width) or text.startswith("[", at):
            return
        if width == inner and (entry := _ENTRY.match(text, indent.end())):
            yield None, entry.end()
        elif width == inner:
            key = _IN_BLOCK.match(text, indent.end())
            if bool(key) != bool(indent["item"]):
                yield (key["key"], key.end()) if key else ("", indent.end())
        at = line_end + 1


def section_at(text: str, position: int) -> str:
    """The name in the `[header]` above, if one is near."""
    _, opens, rest = ("\n" + text[max(0, position - 10 * _REACH) : position]).rpartition("\n[")
    return rest.partition("]")[0] if opens else ""


def _in_element(text: str, end: int) -> tuple[int, bool] | None:
    """`<value>` stands beside `<name>`, with nothing but other simple elements between."""
    between = r"(?:\s*<(?!value>|name>|key>)\w+>[^<]*</\w+>)*\s*"
    if after := re.compile(rf"</\w+>{between}<value>").match(text, end, end + _REACH):
        return after.end(), True
    floor = max(0, end - _REACH)
    above = re.search(rf"<value>([^<]*)</value>{between}<\w+>[^<]*$", text[floor:end])
    return (floor + above.start(1), True) if above else None


def _siblings(text: str, line: int) -> Iterator[int]:
    """Where each other key starts in the YAML mapping that has a key on this line."""
    own = _INDENT.match(text, line)
    width, at = own.end() - line if own else 0, line
    while (at := _end_of_line(text, at) + 1) < min(len(text), line + _REACH):
        indent = _INDENT.match(text, at)
        if (
            not indent
            or indent.end() - at < width
            or (indent.end() - at == width and indent["item"])
        ):
            break
        yield from [indent.end()] * (indent.end() - at == width)
    at, indent = line, own
    while (
        indent
        and not (indent["item"] and indent.end() - at == width)
        and at > max(0, line - _REACH)
    ):
        at = text.rfind("\n", 0, at - 1) + 1
        if not (indent := _INDENT.match(text, at)) or indent.end() - at < width:
            break
        yield from [indent.end()] * (indent.end() - at == width)


def _end_of_line(text: str, position: int) -> int:
    end = text.find("\n", position, position + 10 * _REACH)
    return len(text) if end < 0 else end
