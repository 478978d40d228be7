"""Correcting the indentation of added lines, by how the hunk's old lines differ from the file's."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from nova_core.patching.edits import KEPT, REMOVED

_ODD_SPACES = re.compile("[\xa0\u2007\u202f]")
_TAB_WIDTHS = (4, 2, 8, 3)
_Pair = tuple[str, str]
_Rule = Callable[[str], str | None]


class IndentSample(NamedTuple):
    """The indentation of one line as the patch wrote it and as the file has it."""

    mark: str
    written: str
    real: str
    gained_odd_spaces: bool

    @classmethod
    def of(cls, mark: str, written: str, real: str) -> "IndentSample":
        gained = bool(_ODD_SPACES.search(written.strip())) and not _ODD_SPACES.search(real)
        indent, real = indent_of(written), indent_of(real)
        return cls(mark, indent if indent == real else _ODD_SPACES.sub(" ", indent), real, gained)


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t\xa0\u2007\u202f"))]


def tab_width(hunks: Sequence[Sequence[IndentSample]]) -> int | None:
    """The one width of a tab, if there is one, with which each hunk is at most shifted."""
    fitting = [
        width
        for width in _TAB_WIDTHS
        if all(len({_offset(x.written, x.real, width) for x in own}) <= 1 for own in hunks)
    ]
    return fitting[0] if len(fitting) == 1 else None


def reindent(
    added: list[str],
    own: list[IndentSample],
    samples: set[IndentSample],
    known: frozenset[str],
    nearby: frozenset[str],
    width: int | None,
) -> tuple[list[list[str]], bool]:
    """The ways to indent `added` as the file is, and whether the first of them is certain.

    `own` are this hunk's samples, and `samples` those of all hunks. `known` are the file's indents,
    and `nearby` those around the hunk. `width` is that of a tab, if the hunks show it.
    """
    added = plain_spaces(added, samples, known)
    wanted = {indent_of(line) for line in added if line.strip()}
    if not wanted:
        return [added], True
    pairs = {("", ""), *((sample.written, sample.real) for sample in samples)}
    if not any(sample.written or sample.real for sample in own):
        # Unindented lines don't show whether tabs became spaces, but other hunks may.
        rules = [_style_rule(pairs, wanted) or _unchanged]
        if rules == [_unchanged] and _may_be_drawn_tabs(wanted, known):
            rules.insert(0, partial(_drawn_tabs, 4))
    elif common := _common_tabs(pairs, wanted):
        rules = [common]
    else:
        rules = _uniform_rules(own, wanted, known) or [_by_example(own)]
        rules += _other_widths(own, wanted, rules[0])
        rules = _expanded_tabs(own, wanted, width) + rules
    ways = [{indent: rule(indent) for indent in wanted} for rule in rules]
    quoted = {sample.written for sample in own}
    for indent in wanted:
        if aligned := _aligned(rules[0], indent, nearby if indent in quoted else known):
            ways.append(ways[0] | {indent: aligned})
    distinct = dict.fromkeys(tuple(_indented(added, each)) for each in ways)
    complete = not any(None in each.values() for each in ways)
    return [list(each) for each in distinct], complete and len(distinct) == 1


def _indented(lines: list[str], indents: Mapping[str, str | None]) -> list[str]:
    """A line stays as it is written if its indent has no counterpart."""
    new = (indents.get(indent_of(line)) if line.strip() else None for line in lines)
    return [
        line if indent is None else indent + line[len(indent_of(line)) :]
        for line, indent in zip(lines, new, strict=True)
    ]


def _expanded_tabs(own: Sequence[IndentSample], wanted: set[str], width: int | None) -> list[_Rule]:
    """Tabs written as spaces: at the width that the hunks show, or one that needs no shift."""
    pairs = {(sample.written, sample.real) for sample in own}
    written, real = max(pairs, key=lambda pair: (pair[1].count("\t"), pair))
    if "\t" not in real or "\t" in "".join([*wanted, *(sample.written for sample in own)]):
        return []
    unshifted = (n for n in _TAB_WIDTHS if not any(_offset(*pair, n) for pair in pairs))
    width = width or (next(unshifted, None) if len(pairs) > 1 else None)
    return [partial(_converted, written, real, width)] if width else []


def _aligned(rule: _Rule, indent: str, known: frozenset[str]) -> str | None:
    """An indent of the file that is tabs and then spaces, and looks like the tabs of `rule`."""
    tabs = rule(indent) or ""
    width = next((n for n in _TAB_WIDTHS if rule(indent + " " * n) == "\t" + tabs), None)
    if not width or "\t" in indent:
        return None
    alike = (x for x in known if x[:1] == "\t" and x.expandtabs(width) == tabs.expandtabs(width))
    return min(set(alike) - {tabs}, default=None)


def _may_be_drawn_tabs(wanted: set[str], known: frozenset[str]) -> bool:
    only_tabs = any(known) and all(indent.startswith("\t") for indent in known - {"", " "})
    return (
        only_tabs and any(wanted) and all(_drawn_tabs(4, indent) is not None for indent in wanted)
    )


def _drawn_tabs(width: int, indent: str) -> str | None:
    """On a page, a diff's mark takes the first column, so tabs show as 3, 7 or 11 spaces."""
    depth, rest = divmod(len(indent) + bool(indent), width)
    return None if rest or indent.strip(" ") else "\t" * depth


def _unchanged(indent: str) -> str:
    return indent


def plain_spaces(added: list[str], samples: set[IndentSample], known: frozenset[str]) -> list[str]:
    """Undo a web page's no-break spaces: in indentation, and elsewhere if the context has them."""
    if any(sample.gained_odd_spaces for sample in samples):
        return [_ODD_SPACES.sub(" ", line) for line in added]
    if not any(map(_ODD_SPACES.search, added)) or any(map(_ODD_SPACES.search, known)):
        return added
    return [_ODD_SPACES.sub(" ", indent_of(line)) + line[len(indent_of(line)) :] for line in added]


def _common_tabs(pairs: set[_Pair], wanted: set[str]) -> _Rule | None:
    """A rule between tabs and spaces that fits all hunks. One depth alone can't show the width."""
    has_tabs = any("\t" in written + real for written, real in pairs)
    if not has_tabs or len({real for _, real in pairs if real}) < 2:
        return None
    rule = _style_rule(pairs, wanted)
    return None if rule is _unchanged else rule


def _uniform_rules(
    own: Sequence[IndentSample], wanted: set[str], known: frozenset[str]
) -> list[_Rule]:
    """Each likely rule that explains every sample, even if context lines lost their first space."""
    pairs = {(s.written, s.real) for s in own}
    as_written = _style_rule(pairs, wanted, shifts=True)
    if as_written is _unchanged:
        return [as_written]
    # Two spaces for four may be a shift or a doubling. If the file never indents by two: doubling.
    doubled = all(written * 2 == real for written, real in pairs)
    if doubled and min(pairs)[0] == "  " and "  " not in known:
        as_written = _style_rule(pairs, wanted)
    # Context that has no mark looks one space short, while the changed lines are right.
    restored = {(" " * (s.mark == KEPT) + s.written, s.real) for s in own}
    unmarked = _style_rule(restored, wanted, shifts=True)
    if unmarked and not as_written and tab_width([own]):
        return [_by_example(own), unmarked]  # they look right as written, in tabs and spaces
    if not as_written or not unmarked:
        return list(filter(None, [as_written or unmarked or _spaced_marks(own, wanted)]))

    nearby = {sample.real for sample in own}

    def unusual_indents(rule: _Rule) -> tuple[int, int]:
        indents = [rule(indent) for indent in wanted]
        odd = [indent for indent in indents if indent is None or indent.count(" ") % 2]
        new_and_odd = sum(indent not in nearby for indent in odd)
        return new_and_odd, sum(indent not in nearby for indent in indents)

    likelier, other = sorted((as_written, unmarked), key=unusual_indents)
    # A shift by an indent that the file never uses is doubtful if the other rule's is one it uses.
    contradicted = _shift(likelier) not in {"", *known} and _shift(other) in known
    # Lost marks and a shift as well would be two faults, where the other rule needs one.
    contradicted = contradicted or (likelier is unmarked and _shift(unmarked) != "")
    if unusual_indents(likelier) != unusual_indents(other) and not contradicted:
        return [likelier]
    return [likelier, other]


def _other_widths(own: Sequence[IndentSample], wanted: set[str], rule: _Rule) -> list[_Rule]:
    """A shifted hunk that quotes one depth doesn't show how many spaces stand for a tab."""
    (written, real), *others = sorted({(sample.written, sample.real) for sample in own})
    aligned = {x for x, theirs in others if theirs.rstrip(" ") == real}  # which are at that depth
    if len(others) > len(aligned) or real.strip("\t") or "\t" in written + "".join(wanted):
        return []
    wanted = wanted - aligned
    if rule("") == "" and not any(" " in (rule(x) or "") for x in wanted):  # Nothing is odd.
        return []

    def nests(other: _Rule) -> bool:
        """Code goes deeper by one level at a time."""
        indents = [other(indent) for indent in (written, *wanted)]
        depths = {len(x) for x in indents if x is not None and len(x) > len(real)}
        tabs = all(x is not None and not x.strip("\t") for x in indents)
        is_gradual = max(depths, default=0) <= len(real) + len(depths)
        return tabs and indents[0] == real and (is_gradual or other("") == "")

    return list(filter(nests, _tab_rules(written, real, wanted)))


def _shift(rule: _Rule) -> str:
    """The whitespace that `rule` puts in front of a deep line, or takes away."""
    deep = " " * 64
    short, long = sorted((deep, rule(deep) or deep), key=len)
    return long.removesuffix(short)


def _spaced_marks(own: Sequence[IndentSample], wanted: set[str]) -> _Rule | None:
    """`- old` and `+ new`, with a space after the sign that the context lines lack."""
    spaced = all(s.written == " " * (s.mark == REMOVED) + s.real for s in own)
    if spaced and all(indent.startswith(" ") for indent in wanted):
        return lambda indent: indent[1:]
    return None


def _style_rule(pairs: set[_Pair], wanted: set[str], *, shifts: bool = False) -> _Rule | None:
    """The first rule that turns every written indent into the real one."""
    if all(written == real for written, real in pairs):
        return _unchanged
    written, real = max(pairs, key=lambda pair: (len(pair[1]), pair))
    rules = [*_tab_rules(written, real, wanted), *_space_rules(written, real, wanted, shifts)]
    return next((rule for rule in rules if all(rule(w) == r for w, r in pairs)), None)


def _tab_rules(written: str, real: str, wanted: set[str]) -> Iterator[_Rule]:
    shifts = {n: _offset(written, real, n) for n in _TAB_WIDTHS}

    def unlikeliness(width: int) -> tuple[bool, bool, bool]:
        shift = shifts[width]
        ragged = any(len(indent.expandtabs(width)) % width for indent in wanted)
        return shift < 0 or shift % width != 0, ragged and shift != 0, width != 4 and shift != 0

    spaced = " " in written or any(indent.startswith(" " * 2) for indent in wanted)
    tabbed = "\t" in written or any("\t" in indent for indent in wanted)
    if "\t" in real and not tabbed:
        drawn = (partial(_drawn_tabs, width) for width in (4, 8))
        yield from (rule for rule in drawn if None not in map(rule, wanted))
    if ("\t" in real and spaced and not tabbed) or (real and "\t" not in real and tabbed):
        widths = sorted(_TAB_WIDTHS, key=unlikeliness)
        yield from (partial(_converted, written, real, width) for width in widths)


def _converted(written: str, real: str, width: int, indent: str) -> str | None:
    if (size := len(indent.expandtabs(width)) + _offset(written, real, width)) < 0:
        return None
    return "\t" * (size // width) + " " * (size % width) if "\t" in real else " " * size


def _offset(written: str, real: str, width: int) -> int:
    return len(real.expandtabs(width)) - len(written.expandtabs(width))


def _space_rules(written: str, real: str, wanted: set[str], shifts: bool) -> Iterator[_Rule]:
    if shifts and real.endswith(written):
        yield lambda indent: real[: len(real) - len(written)] + indent
    if shifts and real.startswith(written):
        yield lambda indent: real[len(written) :] + indent
    if shifts and written.endswith(real):
        extra = written[: len(written) - len(real)]
        yield lambda indent: indent[len(extra) :] if indent.startswith(extra) else None
    if min(len(written), len(real)) >= 2 and not (written + real + "".join(wanted)).strip(" "):

        def scale(indent: str) -> str | None:
            size, rest = divmod(len(indent) * len(real), len(written))
            return None if rest else " " * size

        yield scale


def _by_example(own: Sequence[IndentSample]) -> _Rule:
    """The last resort: an indent becomes what all old lines written with it have in the file."""
    mismatches = [sample for sample in own if sample.written != sample.real]
    mostly_right = sum(sample.written == sample.real != "" for sample in own) > len(mismatches)
    harmless = not any(sample.mark == REMOVED or "\t" in sample.real for sample in mismatches)
    if mostly_right and harmless:
        return _unchanged

    def convert(indent: str) -> str | None:
        seen = {sample.real for sample in own if sample.written == indent}
        return seen.pop() if len(seen) == 1 else None

    return convert
