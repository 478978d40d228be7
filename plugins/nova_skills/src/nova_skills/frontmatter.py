"""Front matter as people write it. Each key is read alone, so one slip spoils no other."""

import json
import re
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from nova_core.api import NovaError, split_front_matter

_KEY = re.compile(r"""["']?(\w[\w .-]{0,60}?)["']?\s*:(?!//).*""")
_COMMENT = re.compile(r"\s#(\s.*)?$")
_HARD_MARGIN = re.compile(r"(?m)^[ \xa0-]+")  # as in a page copied from the web
_SAFE_DEPTH = 200
_MAX_ALIASES = 8
_QUOTED = r"""(?:"[^"\\\n]*"|'[^'\n]*')"""
_ITEM = re.compile(rf"(?:{_QUOTED}|\w[\w./-]*+)")
_SIMPLE = re.compile(rf" *{_QUOTED}\s*")
_SIMPLE_LIST = re.compile(
    rf" *\[ *{_ITEM.pattern}(?:, *{_ITEM.pattern})* *\]\s*|(?:\n *- {_ITEM.pattern})+\s*"
)


@dataclass(frozen=True)
class Entry:
    key: str
    source: str
    """The lines as written, key included."""

    @property
    def written_value(self) -> str:
        return self.source.partition(":")[2]

    @cached_property
    def value(self) -> Any:
        return read_value(self.written_value)


def plain_key(key: str) -> str:
    """`Allowed-Tools`, `allowed_tools` and `allowedTools` are one key."""
    return key.casefold().replace("-", "").replace("_", "").replace(" ", "")


def split(text: str) -> tuple[dict[str, Entry], str]:
    """The entries by plain key, and the body."""
    if not (parts := split_front_matter(text)):
        return {}, _trimmed(text)
    head, body = parts
    lines = (textwrap.dedent(head) if head[:1].isspace() else head).split("\n")
    first = next((line for line in lines if line.strip() and not line.startswith("#")), "")
    if first and not _KEY.match(first):
        return {}, _trimmed(text)  # the dashes were a horizontal rule
    if body is None:
        raise NovaError("its front matter never ends; add a line of --- after the last key")
    return _entries(lines), _trimmed(body)


def join(fields: Mapping[str, object], body: str, kept: Mapping[str, Entry] | None = None) -> str:
    """A page's text. `kept` entries stay as written, unless `fields` replaces them."""
    import yaml

    replaced = {plain_key(key) for key in fields}
    old = "".join(f"{each.source}\n" for key, each in (kept or {}).items() if key not in replaced)
    new = yaml.safe_dump(dict(fields), allow_unicode=True, sort_keys=False, width=2**20)
    return f"---\n{new}{old}---\n\n{body}"


def _trimmed(body: str) -> str:
    start = body.rfind("\n", 0, len(body) - len(body.lstrip())) + 1
    return body[start:].rstrip() + "\n" if body.strip() else ""


def _entries(lines: list[str]) -> dict[str, Entry]:
    groups: list[tuple[re.Match[str], list[str]]] = []
    for line in lines:
        if match := _KEY.match(line):
            groups.append((match, []))
        elif groups and not line.startswith("#"):
            groups[-1][1].append(line)
    entries: dict[str, Entry] = {}
    for match, more in groups:
        if (key := plain_key(match[1])) in entries:
            raise NovaError(f"its front matter gives {match[1]} twice; keep one")
        source = "\n".join([match[0], *more]).rstrip()
        entries[key] = Entry(match[1], source)
    return entries


def read_value(text: str) -> Any:
    """What follows a key's colon: as YAML where that is meant and valid, else as words."""
    # YAML would take most of a listing's time, so the commonest forms are read without it.
    if _SIMPLE.fullmatch(text):
        return _unquoted(text.strip())
    if _SIMPLE_LIST.fullmatch(text):
        return [_unquoted(item) for item in _ITEM.findall(text)]
    text = _HARD_MARGIN.sub(lambda margin: margin[0].replace("\xa0", " "), text)
    lines = [_COMMENT.sub("", line).strip() for line in text.split("\n")]
    if (not lines[0] or lines[0][0] in "\"'[{|>") and (value := _yaml(text)) is not None:
        return value
    lines = [line for line in lines if line]
    if lines and all(line.startswith(("- ", "* ")) for line in lines):
        return [line[2:].strip() for line in lines]
    return "" if lines in (["null"], ["~"]) else " ".join(lines)


def _unquoted(item: str) -> str:
    return item[1:-1] if item[0] in "\"'" else item


def _yaml(text: str) -> Any:
    """The base loaders give strings only: `no` stays a word, and no tag makes an object."""
    import yaml

    # The C parser has no guard against deep nesting.
    shallow = sum(map(text.count, ("[", "{", "- ", "? "))) < _SAFE_DEPTH
    loader = yaml.CBaseLoader if shallow and yaml.__with_libyaml__ else yaml.BaseLoader
    source = f"key: {text.lstrip(' ')}\n"
    try:
        # Each alias is written out in full, so a small page could fill the memory.
        tokens = yaml.scan(source, loader) if "&" in text else ()
        if sum(isinstance(token, yaml.AliasToken) for token in tokens) > _MAX_ALIASES:
            return None
        value = yaml.load(source, loader)["key"]
        json.dumps(value, ensure_ascii=False).encode()  # half a surrogate pair can't be stored
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
        return None
    return value
