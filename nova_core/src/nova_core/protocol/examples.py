"""Telling the objects that a reply only quotes from those that it asks Nova to act on."""

import re
from collections.abc import Sequence

from nova_core.protocol.citations import MARKER
from nova_core.protocol.replies import ECHO, Fields

_NOT_WORDS = re.compile(rf"`{{3,}}\w*|~{{3,}}\w*|^ *+(?:json|Copy code) *+$|{MARKER}", re.MULTILINE)
_BEFORE_OWN = re.compile(r"[\s\ufeff\[,]*|\s*[-*]\s*|[^>].*[:.!)]\s*\[?\s*")
_AFTER_OWN = re.compile(r"[\s,\]]*")
_CUE = re.compile(
    r"\b(?:examples?|for instance|e\.g|such as|look(?:s|ed)? like (?:this|so)|won't|will not"
    r"|(?:would|could|might|do not|don't|never) (?:also |then |later )?(?:run|send|use|ask))\b",
    re.IGNORECASE,
)
_WORD = re.compile(r"\w")
_SENTENCE_END = re.compile(r"(?<!e\.g)[.!?]\s|\n")


def quoted(text: str, objects: Sequence[tuple[Fields, slice]]) -> list[bool]:
    """For each object, whether it is in a sentence, is called an example, or looks like one."""
    raw = around(text, [span for _, span in objects])
    gaps = [_NOT_WORDS.sub("", gap) for gap in raw]
    envelope = [2 if ECHO in value else int("protocol" in value) for value, _ in objects]
    joined = [False, *(not _WORD.search(gap) for gap in gaps[1:-1]), False]
    verdicts: list[bool] = []
    for at in range(len(objects)):
        before, after = gaps[at].rpartition("\n")[2], gaps[at + 1].partition("\n")[0]
        in_sentence = not (_BEFORE_OWN.fullmatch(before[-500:]) and _AFTER_OWN.fullmatch(after))
        stray = envelope[at] < max(envelope) and not (joined[at] or joined[at + 1])
        announced = _CUE.search(_SENTENCE_END.split(gaps[at].rstrip(" \n["))[-1])
        # Objects with no word between them share what introduced the first.
        follows = joined[at] and verdicts[-1] and envelope[at] <= envelope[at - 1]
        # A reply needs an object of its own, and is asked to end with it.
        in_last_block = all(map(_AFTER_OWN.fullmatch, raw[at + 1 : -1]))
        closes = in_last_block and not _WORD.search(gaps[-1]) and all(verdicts)
        verdicts.append(bool(in_sentence or stray or ((announced or follows) and not closes)))
    return verdicts


def around(text: str, spans: Sequence[slice]) -> list[str]:
    """The text before, between and after the spans."""
    ends = [0, *(edge for span in spans for edge in (span.start, span.stop)), len(text)]
    return [text[start:stop] for start, stop in zip(ends[::2], ends[1::2], strict=True)]
