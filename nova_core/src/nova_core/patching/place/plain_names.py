"""A file's name without what a chat puts around it. A name that exists is never changed."""

import re
import unicodedata
from collections.abc import Callable

from nova_core.errors import PatchRefused

_ESCAPE = re.compile(r"\\([_*\[\]()#~+!.-])")
_DECORATION = re.compile(
    r"""^[*`"'<]+|^[\[(]\w+[\])](?=[^\W_])|[*`"'>:]+$|:\d+(?:[-:]\d+)?$|#L\d+(?:-L?\d+)?$"""
)
_RENDERED_DUNDER = re.compile(r"\*\*(\w+)\*\*(?=\.\w+$)")
# Chinese and Japanese put no space between a word and the name that follows it.
_WORD_BEFORE_NAME = re.compile(r"[^\W\x00-\u2e7f]+(?=[A-Za-z])")


def plain_name(name: str, root: str, exists: Callable[[str], bool], *, in_prose: bool) -> str:
    """`exists` tells whether the project has a file, or a folder written with its last slash."""
    side = name[:2] if name.startswith(("a/", "b/")) else ""
    if inside := _inside_project(name, root, exists):
        return side + inside
    rest = name.removeprefix(side)
    plain = _DECORATION.sub("", _RENDERED_DUNDER.sub(r"__\1__", _without_symbols(rest)))
    folder = plain.partition("/")[0] + "/"
    if in_prose and folder[0] == "@" and exists(folder[1:]) and not exists(folder):
        plain = plain[1:]  # as other tools mention a file
    glued = _WORD_BEFORE_NAME.match(plain) if in_prose else None
    if (plain == rest and not glued and not _ESCAPE.search(rest)) or exists(rest) or not plain:
        return name
    if glued and not exists(plain.partition("/")[0] + "/"):
        plain = plain[glued.end() :]
        if not exists(plain) and not exists(plain.partition("/")[0] + "/"):
            raise PatchRefused(f"{name} may be a word and a name. Put it after `*** Add File:`.")
    return side + _unescaped(plain, exists)


def _inside_project(name: str, root: str, exists: Callable[[str], bool]) -> str | None:
    """What follows the project's folder in an absolute path."""
    folder = re.escape(root.replace("\\", "/").strip("/"))
    if drive := re.match("([A-Za-z]):", folder):
        folder = rf"(?i:/?(?:{drive[1]}:|(?:/mnt)?/{drive[1]}){folder[2:]})"
    else:
        folder = f"/+{folder}"
    match = re.fullmatch(rf"(?:file:/*|[ab]/*)?{folder}/+(.+)", name.replace("\\", "/"))
    if not match or not root.strip("/"):
        return None
    # For a project in /app, `a/app/main.py` is more likely its own folder `app`.
    relative = re.match(r"[ab]/(?!/|[A-Za-z]:)([^/]+/)", name)
    return None if relative and (exists(relative[1]) or "/" not in root.strip("/")) else match[1]


def _without_symbols(name: str) -> str:
    """Without invisible characters, and without emoji or typographic quotes at either end."""
    if name.isascii():
        return name
    visible = "".join(each for each in name if unicodedata.category(each) != "Cf")
    symbols = {x for x in visible if not x.isascii() and unicodedata.category(x)[0] in "SPZ"}
    return visible.strip("".join(symbols) + "\ufe0f ")


def _unescaped(name: str, exists: Callable[[str], bool]) -> str:
    """`\\_` is Markdown's underscore, or a Windows folder before a name that begins with one."""
    first = _ESCAPE.search(name)
    if not first or exists(name):
        return name
    unescaped = _ESCAPE.sub(r"\1", name.replace("\\\\", "/"))
    if exists(unescaped) or "/" in name or "\\_\\_" in name or not first.start():
        return unescaped
    if "\\" in unescaped or "_" in _ESCAPE.sub("", name) or first[1] == ".":
        return name
    if exists(name[: first.start()] + "/"):
        raise PatchRefused(f"{name} may be {unescaped}, or a file in a folder. Write it with `/`.")
    return unescaped
