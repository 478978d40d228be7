"""What a rule was meant to hide, when it is typed in a way that Git's syntax reads otherwise."""

import os
import re
from itertools import islice
from pathlib import Path

from nova_core.visibility.globs import expand_braces

_MAX_READINGS = 50
_INVISIBLE = re.compile("[\u200b-\u200f\u202a-\u202e\u2060\ufeff]")  # they come along with a paste
_COMMENT = re.compile(r"(?:^|\s)(?:#|//\s|;|--\s|<-)|(?<=[/\\])#\s")
_BULLET = re.compile(r"^[-*+\u2022]\s+")
_PADDING = " \t\r\xa0\u3000,;\"'`\u2018\u2019\u201c\u201d"
# In a TOML or JSON string, the backslash of "data\temp" has turned the "t" into a tab.
_UNESCAPED = str.maketrans({"\b": "/b", "\f": "/f", "\n": "/n", "\r": "/r", "\t": "/t"})
_WORD = re.compile(r"\w")
_PATH_SIGN = re.compile(r"[*./\\]")
_LIST_SEPARATOR = re.compile(r"[,;](?![^{\[]*[}\]])")


def readings(line: str, folder: Path) -> list[str]:
    """The patterns that a line may stand for, in Git's syntax. `folder` is where it applies."""
    unescaped = line.strip().translate(_UNESCAPED)
    # A line break parts two rules, unless it came from a real path such as "src\native".
    several = unescaped != line and not os.path.lexists(folder / unescaped)
    whole = [line, unescaped, *(line.splitlines() if several else ())]
    texts = filter(None, map(_bare, dict.fromkeys(whole)))
    items = (item for text in texts for item in (text, *_listed(text)))
    globs = (glob for item in items for glob in expand_braces(_slashed(item, folder)))
    found = []
    for glob in islice(globs, _MAX_READINGS):
        # `app/[id]/` is a real folder's name, and `**.csv` is meant for any depth.
        found += [glob, glob.replace("[", "\\["), re.sub(r"/\*\*(?=[^/*])", "/**/*", glob)]
    return [glob for glob in dict.fromkeys(found) if glob and not glob.startswith("!")]


def _bare(line: str) -> str:
    """The line without the comment, bullet, quotes and blanks around its pattern."""
    text = _COMMENT.split(_INVISIBLE.sub("", line).strip(), maxsplit=1)[0]
    # With no word in it, as in `* *` or `*,`, every sign is part of the pattern.
    return _BULLET.sub("", text).strip(_PADDING) if _WORD.search(text) else text.strip()


def _listed(text: str) -> list[str]:
    """The patterns of a line that lists several. `My Documents` and `*.py,cover` are no lists."""
    items = [item.strip(_PADDING) for item in _LIST_SEPARATOR.split(text)]
    if not items[1:]:
        items = text.split()
        is_list = all(item.startswith(("*.", ".")) or item.endswith(("/", "\\")) for item in items)
    else:
        is_list = ", " in text or "*" not in text or all(_PATH_SIGN.search(item) for item in items)
    return items if is_list and all(map(_WORD.search, items)) else []


def _slashed(text: str, folder: Path) -> str:
    """A path as a shell or a file manager spells it, as a pattern that starts at `folder`."""
    path = re.sub(r"[\\/]+", "/", text)
    if path.startswith("~/"):
        path = Path(os.path.expanduser("~")).as_posix() + path[1:]
    start = re.sub("/+", "/", f"{folder.as_posix()}/")
    if path.lower().startswith(start.lower()):
        path = path[len(start) - 1 :]
    return re.sub(r"(?:^|/)(?:\.(?:/|$))+", "/", path)
