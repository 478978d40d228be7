"""Taking a model's reasoning out of its reply, so that no draft in it is acted on."""

import re
from collections.abc import Iterator

from nova_core.system.display import FENCE

_NAME = r"(?:[a-z]+[:_])?(?:think(?:ing)?|thoughts?|reason(?:ing)?|reflection|scratchpad|analysis)"
_TAG = re.compile(
    rf"(?P<opens>[<\[◁]{_NAME}[>\]▷](?![(:])|<\|(?:begin|start)_\w*(?:thought|thinking)\|>"
    r"|(?:<\|start\|>\w*)?<\|channel\|?>(?:analysis|thought)|^\W?Thinking\.\.\.\W?$"
    r"|<details[^<>]{0,40}reasoning[^<>]{0,80}>|<summary>\W*(?:Think|Thought|Reason))"
    rf"|[<\[◁]/{_NAME}[>\]▷]|<\|end_\w*(?:thought|thinking)\|>|<channel\|>"
    r"|<\|channel\|>final<\|message\|>|^\.\.\.done thinking\.|(?P<details></details>)",
    re.IGNORECASE | re.MULTILINE,
)
_FENCE = re.compile(rf"\s*{FENCE.pattern}")
_BLOCK_START = re.compile(r"\s*(?:<{3,9}|-{5,9}) ?(?:SEARCH|ORIGINAL)|\*{3} ?Begin Patch")
_BLOCK_END = re.compile(r"\s*(?:>{3,9}|\+{5,9}) ?(?:REPLACE|UPDATED)|\*{3} ?End Patch")
_DIFF_LINE = re.compile(r"[-+ \xa0\\]|@@|\s*$")


def without_reasoning(text: str) -> str:
    """A closing tag alone ends reasoning that began with the reply. Tags in code are content."""
    answer, done = [], 0
    opener: re.Match[str] | None = None
    for tag in _tags_in_prose(text):
        starts_line, ends_line = _at_line_edges(text, tag)
        if tag["opens"]:
            opener = opener or (tag if starts_line else None)
        elif opener and (not tag["details"] or opener[0].startswith(("<details", "<summary"))):
            answer.append(text[done : opener.start()])
            done, opener = tag.end(), None
        elif not done and not tag["details"] and (starts_line or ends_line):
            done = tag.end()
    if opener and opener[0].startswith("<") and not text[: opener.start()].strip():
        # A fence left open in the reasoning hides its end. With no end at all, there is no answer.
        ends = (tag.end() for tag in _TAG.finditer(text) if not (tag["opens"] or tag["details"]))
        done = next(ends, len(text))
    return "".join(answer) + text[done:]


def _at_line_edges(text: str, tag: re.Match[str]) -> tuple[bool, bool]:
    before = text[max(tag.start() - 80, 0) : tag.start()].rpartition("\n")[2]
    after = text[tag.end() : tag.end() + 80].partition("\n")[0]
    if any(other["opens"] for other in _TAG.finditer(before)):
        return False, False  # a sentence about both tags
    ends_thought = tag[0].startswith("</") and before.endswith(tuple(".!?。"))
    return before.strip(" \t\ufeff") in ("", "<details>"), ends_thought or not after.strip()


def _tags_in_prose(text: str) -> Iterator[re.Match[str]]:
    """The tags outside fences, patches and quotation marks."""
    if not _TAG.search(text):
        return
    start, fence, in_block, in_diff = 0, "", False, False
    for line in text.split("\n"):
        in_diff = line.startswith(("@@", "+++ ")) or (in_diff and bool(_DIFF_LINE.match(line)))
        if in_block or _BLOCK_START.match(line):
            in_block = not _BLOCK_END.match(line)
        elif fence:
            fence = "" if line.startswith(fence) and _closes(line) else fence
        elif not in_diff and (opened := _FENCE.match(line)):
            fence = line[: opened.end(1)]
        elif not in_diff:
            for tag in _TAG.finditer(text, start, start + len(line)):
                if text[tag.start() - 1 : tag.start()] not in ("`", '"', "'"):
                    yield tag
                    opened = _FENCE.match(text[tag.end() : start + len(line)])
                    fence = opened[1] if opened else ""
        start += len(line) + 1


def _closes(line: str) -> bool:
    return not line.strip().lstrip("`~")[:1].isalpha()
