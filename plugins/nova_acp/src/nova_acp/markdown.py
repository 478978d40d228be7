"""Text for an editor, which renders Markdown. An image would be fetched, so none gets through."""

import re

from markdown_it import MarkdownIt

from nova_core.api import Tone, fenced, markdown_text, visible

END_OF_STREAM = "\n~~~\n\n"
_MARKUP = re.compile(
    r"[\\*~|]|<\S|!\[|\][(\[:]|&#?\w+;|(?<![^\W_])_|_(?![^\W_])|^(?:[\s#>+=-]|```|\d+[.)])"
)
_MARKS = {"warning": "**Note:** ", "error": "**Error:** "}
_PARSER = MarkdownIt().enable("table")


def paragraph(text: str, tone: Tone) -> str:
    text = text.strip("\n")
    if tone == "markdown" and _is_harmless(text):
        return f"{text}\n\n"
    if tone in ("diff", "output", "markdown") or "\n" in text:
        mark = _MARKS[tone] + "\n\n" if tone in _MARKS else ""
        return f"{mark}{fenced(text, 'diff' if tone == 'diff' else 'text')}\n\n"
    return f"{_MARKS.get(tone, '')}{markdown_text(text) if _MARKUP.search(text) else text}\n\n"


def title(line: str) -> str:
    """Some editors render a title and some don't, so only what could fetch is escaped."""
    return markdown_text(line) if re.search(r"!\[|<[A-Za-z]", line) else visible(line)


def streamed(piece: str, *, opens: bool) -> str:
    """A piece of a code block. Its lines are indented, so that none can close it."""
    return "~~~text\n    " * opens + piece.replace("\n", "\n    ")


def _is_harmless(text: str) -> bool:
    """It has no image and no HTML, defines no link for other text, and leaves no block open."""
    definitions: dict[str, object] = {}
    blocks = _PARSER.parse(f"{text}\n\nend", definitions)
    tokens = [*blocks, *(each for block in blocks for each in block.children or ())]
    if definitions or blocks[-1].type != "paragraph_close":
        return False
    return not any(
        each.type in ("image", "html_block", "html_inline")
        or (each.type == "text" and "![" in each.content)
        for each in tokens
    )
