"""The block of fields at the top of a Markdown file."""

import re

_OPENING = re.compile(r"\s*?^([ \t]*)-{3,}[^\S\n]*\n", re.MULTILINE)
# YAML's own end marker, three dots, may stand in place of the closing dashes or above them.
_CLOSING = r"(?:(?:\.\.\.\n)?-{3,}|\.\.\.)[^\S\n]*$"


def split_front_matter(text: str) -> tuple[str, str | None] | None:
    """The text between the two `---` lines that a file begins with, and the text after them.

    None if there is no opening line. If there is no closing line, the text after it is None.
    """
    if not (opening := _OPENING.match(text)):
        return None
    rest = text[opening.end() :]
    if not (closing := re.search(rf"(?m)^(?:{opening[1]})?{_CLOSING}", rest)):
        return rest, None
    return rest[: closing.start()].removesuffix("\n"), rest[closing.end() + 1 :]
