"""The markers by which chat pages cite a source. A Copy button leaves them in the text."""

import re

MARKER = (
    r"(?:&#8203;|\u200b){0,4}:{0,2}contentReference\[oaicite:\d+\](?:\{index=\d+\})?"
    r"|\ue200[^\ue200\ue201\n]{0,200}\ue201|(?:file)?cite(?:turn\d+[a-z]+\d+)+(?:L\d+-L\d+)?"
    r"|\u200b?【[^【】†\n]{1,200}†[^【】\n]{0,200}】\u200b?"
    r"|\[cite_(?:start|end)\]|\[span_\d+\]\((?:start|end)_span\)"
    r"|\[(?:(?:oai)?cite: ?|(?:citation|web|file|attached_file):)\d[\d, \u2013-]*\]"
    r"|\[oai_citation:[^\[\]\n]{1,200}\]\([^()\s]{0,500}\)|\[\^\d+\^\](?:\[\d+\])?"
    r"|<grok:render\b[^\n]{0,500}?</grok:render>"
)
CITATION = re.compile(MARKER)
"""One marker."""
CITATIONS = re.compile(rf"(?:{MARKER})(?: ?(?:{MARKER}))*")
"""A run of markers."""


def without_citations(line: str) -> str:
    """The line without its markers, and without the space that set each apart."""
    text, *pieces = CITATIONS.split(line)
    for piece in pieces:
        joins_words = piece[:1].isalnum() or piece.startswith(tuple("\"'`([{<*_#$@"))
        if text.strip() and not (joins_words and piece.strip("\"',;)")):
            text = text.removesuffix(" ")
        text += piece
    return text
