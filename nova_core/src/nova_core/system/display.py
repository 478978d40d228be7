"""Making foreign text safe to look at."""

import re
from collections.abc import Sequence

FENCE = re.compile(r"(`{3,}+|~{3,}+)([^`]*)$")

# Every command loads this module and few need these patterns, so `re` compiles them on first use.
_HIDDEN = (
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff"
    "\ud800-\udfff\U000e0000-\U000e007f]"
)
_SHOWN = b"\t\n" + bytes(range(0x20, 0x7F))
_BACKTICKS = "`+"
# A bare address would become a link too. An underscore inside a word is no mark.
_MARKUP = r"[\\`*\[\]|~#!$]|(?<![^\W_])_|_(?![^\W_])|(?<=:)(?=//)|(?<=www)\."
# A forge acts on a mention or on `Closes #1`, escaped or not, anywhere but in code.
_MENTION = r"((?:(?<![\w.+-])[\w.+-]*+@[\w/.-]*\w|(?:#|\b(?i:gh)-)\d+\b)+)"
_OPENS_BLOCK = r"^(?=[-+=])|^\d+(?=[.)](?: |$))"


def visible(text: str) -> str:
    """Show control, direction and invisible characters as escapes. Tabs and newlines stay."""
    plain = text.replace("\r\n", "\n")
    if plain.isascii() and not plain.encode().translate(None, _SHOWN):  # much the quicker test
        return plain
    return re.sub(_HIDDEN, lambda match: match[0].encode("unicode_escape").decode(), plain)


def one_line(text: str, limit: int = 100) -> str:
    """Text on one line, cut to `limit` characters."""
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 3] + "..."


def shortened(text: str, limit: int = 8000) -> str:
    """The start and the end of a long text. Mask it first, or a cut could split a secret."""
    if len(text) <= limit:
        return text
    return f"{text[: limit // 4]}\n[...]\n{text[-limit * 3 // 4 :]}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some_of(names: Sequence[str], most: int = 5) -> str:
    """The first names, and how many more there are."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def markdown_text(text: str) -> str:
    """Foreign text on one line of Markdown, where it can become no link, image, HTML or block."""
    parts = re.split(_MENTION, visible(" ".join(text.split())))
    parts[::2] = (re.sub(_MARKUP, lambda match: "\\" + match[0], part) for part in parts[::2])
    line = "".join(f"`{part}`" if at % 2 else part for at, part in enumerate(parts))
    line = re.sub(_OPENS_BLOCK, lambda match: match[0] + "\\", line)
    return line.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def fenced(text: str, language: str = "") -> str:
    """Wrap text in a Markdown fence that nothing inside it can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(_BACKTICKS, text))])
    body = text.removesuffix("\n")
    return f"{fence}{language}\n{body}\n{fence}"
