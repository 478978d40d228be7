"""Learning how a patch's indentation differs from the file's, to correct the added lines alike."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from nova_core.patching.misfit import Misfit

_ODD_SPACES = re.compile("[\xa0\u2007\u202f]")
_TAB_WIDTHS = (4, 2, 8, 3)
_Rule = Callable[[str], str | None]


class Sample(NamedTuple):
    """One line as the patch wrote it and as the file has it."""

    written: str
    real: str
    removed: bool = False


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t\xa0\u2007\u202f"))]


def corrected(
    added: Sequence[str], own: Sequence[Sample], others: Sequence[Sample], known: frozenset[str]
) -> list[str]:
    """`added` in the file's whitespace, by this hunk's samples and then by the other hunks'."""
    added = _plain_spaces(added, [*own, *others], known)
    pairs = _pairs(own, known)
    wanted = {indent_of(line) for line in added if line.strip()}
    if not wanted:
        return added
    if not any(written or real for written, real in pairs):
        # Lines at the margin say nothing of tabs. Other hunks may, if they are at the margin too.
        rule = _style_rule({*pairs, *_pairs(others, known), ("", "")}, wanted) or _unchanged
    elif all(written == real for written, real in pairs) or _lost_marks(own, wanted, known):
        rule = _unchanged
    else:
        rule = _style_rule(set(pairs), wanted, shifts=True) or _by_example(own, pairs)
    indents = {indent: rule(indent) for indent in wanted}
    if None in indents.values():
        raise Misfit(
            "is indented unlike the file, and not evenly, so the depth of its new lines is unclear."
        )
    return [
        f"{indents[indent_of(line)]}{line[len(indent_of(line)) :]}" if line.strip() else line
        for line in added
    ]


def _unchanged(indent: str) -> str:
    return indent


def _pairs(samples: Sequence[Sample], known: frozenset[str]) -> list[tuple[str, str]]:
    pairs = [(indent_of(sample.written), indent_of(sample.real)) for sample in samples]
    return [(w if w == r and w in known else _ODD_SPACES.sub(" ", w), r) for w, r in pairs]


def _plain_spaces(added: Sequence[str], samples: list[Sample], known: frozenset[str]) -> list[str]:
    """Undo a web page's no-break spaces: in indentation, and elsewhere if the context has them."""
    if not any(map(_ODD_SPACES.search, added)):
        return list(added)
    if any(
        _ODD_SPACES.search(sample.written.strip()) and not _ODD_SPACES.search(sample.real)
        for sample in samples
    ):
        return [_ODD_SPACES.sub(" ", line) for line in added]
    if any(map(_ODD_SPACES.search, known)):
        return list(added)
    return [_ODD_SPACES.sub(" ", indent_of(line)) + line[len(indent_of(line)) :] for line in added]


def _lost_marks(own: Sequence[Sample], wanted: set[str], known: frozenset[str]) -> bool:
    """Context written with no mark looks one space short, while the changed lines are right."""
    for sample in own:
        real = indent_of(sample.real)
        if indent_of(sample.written) != (real if sample.removed else real.removeprefix(" ")):
            return False
    if any(sample.removed or not sample.real.startswith(" ") for sample in own):
        return True
    as_written = sum(indent in known or len(indent) % 2 == 0 for indent in wanted)
    deeper = sum(f" {indent}" in known or len(indent) % 2 == 1 for indent in wanted)
    if as_written == deeper:
        # Inside a block comment, both depths are known. Its own lines are the better guide.
        return not wanted & {indent_of(sample.written) for sample in own}
    return as_written > deeper


def _style_rule(
    pairs: set[tuple[str, str]], wanted: set[str], *, shifts: bool = False
) -> _Rule | None:
    """The first rule that turns every written indent into the real one."""
    if all(written == real for written, real in pairs):
        return _unchanged
    written, real = max(pairs, key=lambda pair: (len(pair[1]), pair))
    rules = [*_tab_rules(written, real, wanted), *_space_rules(written, real, wanted, shifts)]
    return next((rule for rule in rules if all(rule(w) == r for w, r in pairs)), None)


def _tab_rules(written: str, real: str, wanted: set[str]) -> Iterator[_Rule]:
    def rule(width: int, tabs: bool) -> _Rule:
        shift = len(real.expandtabs(width)) - len(written.expandtabs(width))

        def convert(indent: str) -> str | None:
            size = len(indent.expandtabs(width)) + shift
            if size < 0:
                return None
            return "\t" * (size // width) + " " * (size % width) if tabs else " " * size

        return convert

    def doubt(width: int) -> tuple[bool, bool, bool]:
        shift = len(real.expandtabs(width)) - len(written.expandtabs(width))
        ragged = any(len(indent.expandtabs(width)) % width for indent in wanted)
        return shift < 0 or shift % width != 0, ragged and shift != 0, width != 4 and shift != 0

    spaced = " " in written or any(indent.startswith(" " * 2) for indent in wanted)
    tabbed = "\t" in written or any("\t" in indent for indent in wanted)
    if ("\t" in real and spaced and not tabbed) or (real and "\t" not in real and tabbed):
        yield from (rule(width, "\t" in real) for width in sorted(_TAB_WIDTHS, key=doubt))


def _space_rules(written: str, real: str, wanted: set[str], shifts: bool) -> Iterator[_Rule]:
    if shifts and real.endswith(written):
        yield lambda indent: real[: len(real) - len(written)] + indent
    if shifts and real.startswith(written):
        yield lambda indent: real[len(written) :] + indent
    if shifts and written.endswith(real):
        extra = written[: len(written) - len(real)]
        yield lambda indent: indent[len(extra) :] if indent.startswith(extra) else None
    if written and not (written + real + "".join(wanted)).strip(" "):

        def scale(indent: str) -> str | None:
            size, rest = divmod(len(indent) * len(real), len(written))
            return None if rest else " " * size

        yield scale


def _by_example(own: Sequence[Sample], pairs: list[tuple[str, str]]) -> _Rule:
    """With no even rule, a depth is known only if the quoted lines of that depth agree on it."""
    right = [written == real for written, real in pairs]
    removed_right = all(ok for ok, sample in zip(right, own, strict=True) if sample.removed)
    indented_right = sum(written == real != "" for written, real in pairs)
    if removed_right and indented_right > right.count(False):
        return _unchanged

    def convert(indent: str) -> str | None:
        seen = {real for written, real in pairs if written == indent}
        return seen.pop() if len(seen) == 1 else None

    return convert
