"""The block of fields at the top of a Markdown file."""

import re

_OPENING = re.compile(r"\s*?^([ \t]*)-{3,}[^\S\n]*\n", re.MULTILINE)
# YAML's own end marker, three dots, may stand in place of the closing dashes or above them.
_CLOSING = r"(?:(?:\.\.\.\n)?-{3,}|\.\.\.)[^\S\n]*$"


def split_front_matter(text: str) -> tuple[str | None, str]:
    """The text between the two `---` lines that a file begins with, and the text after them.

    Without both lines, the first is None and the second is all of `text`.
    """
    if opening := _OPENING.match(text):
        rest = text[opening.end() :]
        if closing := re.search(rf"(?m)^(?:{opening[1]})?{_CLOSING}", rest):
            return rest[: closing.start()].removesuffix("\n"), rest[closing.end() + 1 :]
    return None, text
