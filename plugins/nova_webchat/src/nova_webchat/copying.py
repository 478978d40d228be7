"""Choosing between a reply as the page drew it and what its Copy buttons give. No I/O.

Some pages turn tabs into spaces or decode entities as they draw code, and nothing in the drawn
text shows it. A Copy button usually has the model's own text, but may belong to something else.
"""

import html
import re

_BLOCK = re.compile(r"^(`{3,})[^\n`]*\n(?P<code>.*?)\n\1$", re.MULTILINE | re.DOTALL)
_FENCE = re.compile(r"^\s*(```|~~~)", re.MULTILINE)


def has_code(drawn: str) -> bool:
    return bool(_BLOCK.search(drawn))


def original(drawn: str, copies: list[str], message_id: str) -> str | None:
    """The reply with its code as the model wrote it. None if no copy shows what that was.

    A block's copy that equals the drawn block shows nothing: it may be taken from the drawing.
    """
    copies = [copy.replace("\r\n", "\n") for copy in copies]
    blocks = [match["code"] for match in _BLOCK.finditer(drawn)]
    for copy in copies:
        if _is_whole(copy, blocks) and (message_id in copy) >= (message_id in drawn):
            return drawn if all(f"\n{code}\n" in copy for code in blocks) else copy

    def restore(block: re.Match[str]) -> str:
        code = block["code"]
        same = [copy for copy in copies if _is_source_of(code, copy)]
        if len(set(same)) != 1 or sum(_letters(each) == _letters(code) for each in blocks) > 1:
            return block[0]
        return block[0].replace(f"\n{code}\n", f"\n{same[0].removesuffix(chr(10))}\n", 1)

    restored = _BLOCK.sub(restore, drawn)
    return None if restored == drawn else restored


def _is_whole(copy: str, blocks: list[str]) -> bool:
    """Drawing only takes letters away, so the drawn ones must all be in the copy, in order."""
    code, letters = "\n".join(blocks), iter(_letters(copy))
    # One block's code can hold fences too, but then no more than the drawn block does.
    fenced = len(_FENCE.findall(copy)) > len(_FENCE.findall(code))
    return fenced and _keeps_space(code, copy) and all(each in letters for each in _letters(code))


def _is_source_of(code: str, copy: str) -> bool:
    return _letters(copy) == _letters(code) and _keeps_space(code, copy)


def _keeps_space(code: str, copy: str) -> bool:
    """A button that copies from the drawn page can lose more than the drawing did."""
    return all(copy.count(space) >= code.count(space) for space in "\t\n")


def _letters(text: str) -> str:
    return re.sub("[^A-Za-z]", "", html.unescape(html.unescape(text)))
