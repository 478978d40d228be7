"""Telling "the rest is unchanged" from a real comment or a real `...`."""

import re
from collections.abc import Sequence
from itertools import chain
from pathlib import PurePosixPath

from nova_core.patching.document import Splice
from nova_core.patching.edits import match_key
from nova_core.patching.place.hunk_errors import HunkError, Settle, excerpt, quote_lines
from nova_core.patching.place.indexed_file import IndexedFile
from nova_core.patching.place.stand_ins import find_stand_in
from nova_core.patching.source_text import words_in

_LONGEST = 160
_COMMENT = re.compile(
    r"(?:\{?/\*+|//+|#+|<!--|<#|--|;+|%+|\(\*|'(?= )|REM |::)(.*?)(?:\*+/\}?|-->|#>|\*\))?"
)
_DOTS = re.compile(r"\.{3,}|…|\. \. \.")
_THING = (
    r"(?:code|file|content|implementation|logic|lines?|method|function|class|import|test|body|"
    r"part|section|stuff|field|propertie|property|case|handler|route|style|rule|setting|option|"
    r"config|configuration|definition|module|component|script|entrie|item|member|helper|block|"
    r"setup|declaration|document|text|dependencie|prop|attribute|check|step)s?"
)
_OLD = r"(?:existing|previous|original|remaining|other|unchanged|old|prior|same|earlier|current)"
_SOME = r"(?:[\w.`()]+ ){0,3}?"
_CODE = r"(?:code|implementation|logic|methods|functions|imports|body|tests)"
_REST = rf"(?:the )?(?:rest|remainder) of (?:the |your |this )?{_SOME}{_THING}"
_WHOLE = rf"(?:(?:the|all|your|keep|and) )*(?:{_OLD} )?{_SOME}{_CODE}|{_REST}|(?:the )?rest"
_STAYS = (
    r"(?:(?:remains?|stays?|is|are|kept|left) )?(?:unchanged|unmodified|untouched|omitted|elided|"
    r"as before|as is|as above)|(?:remains?|stays?) (?:exactly )?the same"
)
_END = r"(?: here| below| above| for brevity| as before)?"
# A comment that says only this is a placeholder, even where no code is removed.
_CERTAIN = re.compile(
    rf".*\b(?:omitted|truncated|elided|skipped|removed|snipped|shortened) for (?:brevity|space)"
    rf"|(?:{_WHOLE}|everything else)(?: below| above)? (?:{_STAYS}){_END}"
    rf"|{_REST}(?: goes)? here"
    rf"|(?:the )?rest of (?:the |your )?(?:code|file|implementation){_END}"
    rf"|(?:keep |your |the )*(?:existing|unchanged|original|previous) "
    rf"(?:code|implementation|content|logic)(?: goes| continues)?{_END}"
)
_NAMES_OLD_CODE = re.compile(
    rf"(?:the |keep |all |your )*(?:{_OLD}|rest of) {_SOME}{_THING}(?: [\w ]{{1,30}})?$"
)
_ABOUT_OLD = re.compile(
    r"\b(?:existing|unchanged|unmodified|omitted|remaining|previous|original|rest of|the rest|"
    r"as before|same as|the same|no changes?|truncated|snip|other|more|and so on|etc)\b"
)
_LIKELY = re.compile(
    rf"(?:(?:[\w.`()]+ ){{0,7}}?(?:{_STAYS})|"
    rf"(?:the )?same(?: {_SOME}{_THING})?(?: as (?:before|above|\w+))?|"
    rf"no (?:other |further )?changes?(?: [\w ]{{1,30}})?|snip|truncated|etc|and so on|"
    rf"(?:keep |leave |the |all )*{_OLD} {_SOME}{_THING}(?: goes?| follows?| continues?)?|"
    rf"(?:keep|leave) [\w .`()]{{1,40}} (?:as is|as it is|unchanged|the same)|"
    rf"(?:the )?(?:rest|remainder) of [\w .`()]{{1,40}}|{_SOME}{_THING} (?:goes |go )?here){_END}"
)
_INLINE = re.compile(
    r"[{(\[]\s*(?:/\*(.*?)\*/|(\.\.\.|…))\s*[})\]][;,]?$|^(?:pass|\.\.\.)\s+#(.*)"
    r"|\s(?:#|//) ?((?:\.\.\.|…).*)"
)
# `...rest,` is JavaScript's spread, so dots need a space or a phrase after them.
_BARE_NOTE = re.compile(
    r"(?:\.{3}|…)(?:[,;]?|(?: \(?[^\W\d]|\(?[a-z]+ [a-z]+\b)[\w ,.…'-]*\)?[ .…]*)"
    r"|[\[(<](?:\.{3}|…|[\w.…]+ [\w .…]+)[\])>]"
)
_DOTS_ARE_CODE = (".py", ".pyi", ".yaml", ".yml")
_FEW_WORDS = 5


def _words(line: str) -> tuple[str, bool] | None:
    """The words of a comment or a note like `[more]`, and whether dots lead them. None for code."""
    text = line.strip()
    if len(text) > _LONGEST:
        return None
    if comment := _COMMENT.fullmatch(text):
        text = comment[1].strip()
    elif inline := _INLINE.search(text):
        text = next((group for group in inline.groups() if group), "").strip()
    elif not _BARE_NOTE.fullmatch(text):
        return None
    dotted = bool(_DOTS.match(text.lstrip("[(< ")))
    words = re.sub(r"[\[\]<>*,;:]|(?<!\w)\(|(?<!\()\)", " ", _DOTS.sub(" ", text))
    return " ".join(words.lower().split()).strip(". -="), dotted


def marks_omission(line: str) -> bool:
    """Whether a context line could stand for lines left out."""
    found = _words(line)
    return bool(found and (found[1] or _CERTAIN.fullmatch(found[0])))


def check_placeholders(path: str, file: IndexedFile, splices: list[Splice], settle: Settle) -> None:
    by_words = (
        (x, _find_placeholder(path, file.lines[x.start : x.end], x.lines, file.known))
        for x in splices
    )
    by_structure = ((x, find_stand_in(path, file.lines, x)) for x in _joined(file, splices))
    for (start, end, _), line in chain(by_words, by_structure):
        if line:
            words = _words(line)
            certain = words and _CERTAIN.fullmatch(words[0])
            settle(
                HunkError(
                    "has a placeholder where code should be:",
                    f"{quote_lines([line])}\n"
                    "Write the code out in full, or leave the lines that stay out of the change. "
                    "If the code is to go, remove it and leave no comment in its place."
                    + (f" {excerpt(file, start, end)}" if end > start else ""),
                    () if certain else (f"`{line.strip()}` is meant, and the removed code goes",),
                )
            )


def _joined(file: IndexedFile, splices: list[Splice]) -> list[Splice]:
    """Splices with only blank lines and brackets between them, which may match by chance."""
    runs: list[Splice] = []
    for splice in splices:
        between = file.lines[runs[-1].end : splice.start] if runs else []
        if runs and not any(map(words_in, between)):
            runs[-1] = Splice(
                runs[-1].start, splice.end, (*runs[-1].lines, *between, *splice.lines)
            )
        else:
            runs.append(splice)
    return runs


def _find_placeholder(
    path: str, removed: Sequence[str], added: Sequence[str], known: frozenset[str]
) -> str | None:
    """The added line that stands in for code, if any. `known` holds the file's own lines."""
    for line in added:
        words, dotted = _words(line) or ("", False)
        if not words and not dotted:
            continue
        dots = bool(_DOTS.search(line))
        certain = bool(_CERTAIN.fullmatch(words) or (dotted and _NAMES_OLD_CODE.match(words)))
        if certain and match_key(line) not in known:
            return line
        brief = len(words.split()) <= _FEW_WORDS
        elides = dotted and (brief or bool(_ABOUT_OLD.search(words)))
        elides = elides or (dots and brief and bool(_ABOUT_OLD.search(words)))
        doubtful = certain or elides or _LIKELY.fullmatch(words)
        if doubtful and _hides_code(path, line, removed, added, elides=certain or elides):
            return line
    return None


def _hides_code(
    path: str, line: str, removed: Sequence[str], added: Sequence[str], *, elides: bool
) -> bool:
    """Whether code is removed, and not written again, where a possible placeholder is added."""
    said = _words(line)
    if any(_words(text) == said for text in removed):
        return False
    if line.lstrip().startswith("...") and any(x.lstrip().startswith(">>>") for x in added):
        return False
    old, new = (
        sum(bool(text.strip()) and not _COMMENT.fullmatch(text.strip()[:_LONGEST]) for text in side)
        for side in (removed, [text for text in added if text != line])
    )
    if line.strip() == "..." and PurePosixPath(path).suffix in _DOTS_ARE_CODE:
        return old - new >= 2
    return old - new >= (2 if new else 1) or (elides and old >= 3)
