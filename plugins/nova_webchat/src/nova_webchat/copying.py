"""Choosing between a reply as the page drew it and what its Copy buttons give. No I/O.

Some pages turn tabs into spaces or decode entities as they draw code, and nothing in the drawn
text shows it. A Copy button usually has the model's own text, but may belong to something else.
"""

import html
import re

from nova_core.api import NovaError, read_patch

_BLOCK = re.compile(r"^(`{3,})[^\n`]*\n(?P<code>.*?)\n\1$", re.MULTILINE | re.DOTALL)
_FENCE = re.compile(r"^\s*(```|~~~)", re.MULTILINE)
_MARKUP = re.compile(r"\.(\w*html?|xml|svg|xaml|resx|\w+proj|vue|svelte)$", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w+;")
_BARE_SIGN = re.compile(r"(?<!&)&(?!&|\w+=)|<(?![A-Za-z/!?%=<])")


def has_code(drawn: str) -> bool:
    return bool(_BLOCK.search(drawn))


def truest(drawn: str, copies: list[str], message_id: str) -> str:
    """The drawn reply, unless a copy of it or of one of its blocks has the code otherwise."""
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

    return _BLOCK.sub(restore, drawn)


def maybe_decoded(drawn: str) -> str | None:
    """An added line of markup with a bare `&` or `<`, which is how a decoded entity looks."""
    if _ENTITY.search(drawn):
        return None  # this page leaves them alone
    try:
        files = [each for each in read_patch(drawn) if _MARKUP.search(each.path)]
    except NovaError:
        return None  # the lander will say what is wrong
    for file in files:
        if not any(_BARE_SIGN.search(line.text) for line in file.lines(" -")):
            added = (line.text for line in file.lines("+"))
            if found := next(filter(_BARE_SIGN.search, added), None):
                return found.strip()
    return None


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
