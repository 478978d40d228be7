"""Telling the objects that a reply only quotes from those that it asks Nova to act on."""

import re
from collections.abc import Sequence

from nova_core.protocol.citations import MARKER
from nova_core.protocol.replies import ECHO, Fields

_NOT_WORDS = re.compile(rf"`{{3,}}\w*|~{{3,}}\w*|^\s*(?:json|Copy code)\s*$|{MARKER}", re.MULTILINE)
_BEFORE_OWN = re.compile(r"[\s\ufeff\[,]*|\s*[-*]\s*|[^>].*[:.!)]\s*\[?\s*")
_AFTER_OWN = re.compile(r"[\s,\]]*")
_CUE = re.compile(
    r"\b(?:examples?|for instance|e\.g|such as|looks? like|(?:would|could|might)(?! like| you)"
    r"|won't|will not|(?:do not|don't|never) (?:run|send|use))\b",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<!e\.g)[.!?]\s|\n")


def quoted(text: str, objects: Sequence[tuple[Fields, slice]]) -> list[bool]:
    """For each object, whether it is in a sentence, is called an example, or looks like one."""
    gaps = [_NOT_WORDS.sub("", gap) for gap in around(text, [span for _, span in objects])]
    signed = [ECHO in value or "protocol" in value for value, _ in objects]
    joined = [False, *(not re.search(r"\w", gap) for gap in gaps[1:-1]), False]
    verdicts: list[bool] = []
    for at in range(len(objects)):
        before, after = gaps[at].rpartition("\n")[2], gaps[at + 1].partition("\n")[0]
        in_sentence = not (_BEFORE_OWN.fullmatch(before[-500:]) and _AFTER_OWN.fullmatch(after))
        announced = _CUE.search(_SENTENCE_END.split(gaps[at].rstrip(" \n["))[-1])
        stray = any(signed) and not (signed[at] or joined[at] or joined[at + 1])
        # Objects with no word between them share what introduced the first.
        follows = joined[at] and verdicts[-1] and signed[at] <= signed[at - 1]
        # The reply's own object is asked for at its end, so that one needs no introduction.
        closes = at == len(objects) - 1 and not re.search(r"\w", gaps[-1]) and any(verdicts)
        verdicts.append(bool(in_sentence or stray or ((announced or follows) and not closes)))
    return verdicts


def around(text: str, spans: Sequence[slice]) -> list[str]:
    """The text before, between and after the spans."""
    ends = [0, *(edge for span in spans for edge in (span.start, span.stop)), len(text)]
    return [text[start:stop] for start, stop in zip(ends[::2], ends[1::2], strict=True)]
