"""Git's wildcards, translated by pathspec and matched by RE2, which takes linear time.

Three things are adapted so that the result agrees with Git:

- Patterns and paths are UTF-8 bytes, so `?` is one byte.
- Brackets are written out, because pathspec knows no POSIX class such as `[:alpha:]`.
- Patterns and paths end with a mark. Without it, pathspec also matches all that lies beneath a
  match. Git judges each step of a path alone, and negations depend on that.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import compress, count

import re2
from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

FOLDER = "\t"
"""The mark that ends a folder's name. Like `_FILE`, it is a character that no name may hold."""
_FILE = "\0"

_NAME_BYTES = bytes(range(0x20, 0x100)).replace(b"/", b"")
_POSIX_CLASSES = b"alnum alpha blank cntrl digit graph lower print punct space upper xdigit".split()
_ESCAPE_OR_BRACKET = re.compile(
    rb"\\.?|\[(?P<negated>[!^]?)(?P<members>\]?(?:\[:\w*:\]|\\.|[^\]])*)(?P<closed>\]?)", re.DOTALL
)
_MEMBER = re.compile(rb"(\[:\w*:\])|\\?(.)(?:-\\?(.))?", re.DOTALL)
_AT_ONCE = 6  # a call to RE2 costs more than the matching, so entries are ruled out in groups
_MOST_REMEMBERED = 10_000


class BadGlob(ValueError):
    """Git would match nothing with this pattern."""


class GlobSet:
    """Expressions from `translate`, all tried in one pass over a path."""

    def __init__(self, expressions: Iterable[bytes], ignore_case: bool = False) -> None:
        self._ignore_case = ignore_case
        options = re2.Options()
        options.encoding = re2.Options.Encoding.LATIN1
        options.never_nl = True  # each path is a line, and no match may run into the next
        options.log_errors = False
        self._set = re2.Set.SearchSet(options)
        for expression in expressions:
            self._set.Add(b"(?m)" + expression)
        self._set.Compile()
        self._matched_before: set[str] = set()

    def last_matches(self, folder: str, entries: Sequence[str]) -> dict[int, int]:
        """By the index of each entry that matches, that of the last expression to match it."""
        if not entries:
            return {}
        batch = _as_lines(folder, entries, self._ignore_case)
        found: dict[int, int] = {}
        # The same names match in folder after folder. Without them, often nothing is left to find.
        if self._matched_before and not self._matched_before.isdisjoint(entries):
            lines = batch.split(b"\n")
            for position in compress(count(), map(self._matched_before.__contains__, entries)):
                if indexes := self._set.Match(lines[position]):
                    found[position] = max(indexes)
                lines[position] = b""
            batch = b"\n".join(lines)
        # Most folders hold nothing else that matches, and one pass over their entries shows it.
        if not self._set.Match(batch):
            return found
        lines = batch.split(b"\n")
        found |= {
            position: max(indexes)
            for start in range(0, len(lines), _AT_ONCE)
            if self._set.Match(b"\n".join(some := lines[start : start + _AT_ONCE]))
            for position, indexes in enumerate(map(self._set.Match, some), start)
            if indexes
        }
        if len(self._matched_before) < _MOST_REMEMBERED:
            self._matched_before.update(entries[position] for position in found)
        return dict(sorted(found.items()))


def _as_lines(folder: str, entries: Sequence[str], ignore_case: bool) -> bytes:
    # Folders above the project never passed the path guard, and may hold a line end.
    folder = folder.replace("\n", "?")
    if "\n" in "".join(entries):
        entries = [entry.replace("\n", "?") for entry in entries]
    text = folder + f"{_FILE}\n{folder}".join(entries) + _FILE
    if FOLDER in text:  # which is much quicker to find than the pair
        text = text.replace(FOLDER + _FILE, FOLDER)
    lines = text.encode(errors="replace")
    return lines.lower() if ignore_case else lines


@lru_cache(maxsize=1024)
def translate(glob: str, ignore_case: bool = False, *, folders_only: bool = False) -> bytes:
    """An expression for the paths that `glob` matches from their start to their end."""
    pattern = _ESCAPE_OR_BRACKET.sub(
        lambda found: _written_out(found, ignore_case), f"/{glob}".encode(errors="replace")
    )
    pattern = re.sub(rb"/\*{3,}(?![^/])", b"/**", pattern)
    if pattern.endswith(b"/**"):
        pattern += b"/*"  # `**` keeps its meaning only as a whole step, so the mark can't join it
    pattern += f"[{FOLDER}{'' if folders_only else _FILE}]".encode()
    pattern = pattern.lower() if ignore_case else pattern
    expression: bytes | None = GitIgnoreSpecPattern.pattern_to_regex(pattern)[0]
    if expression is None:
        raise BadGlob("it is not a valid pattern")
    # A search starts anywhere. Left to it, the folders cost RE2 nothing while it builds its states.
    for start, shorter in ((b"^(?:.+/)?[^/]*", b""), (b"^(?:.+/)?", b"(?:^|/)")):
        if expression.startswith(start):
            return shorter + expression.removeprefix(start)
    return expression


def expand_braces(glob: str) -> Iterator[str]:
    """`*.{a,b}` as `*.a` and `*.b`. Git knows no braces, but shells do."""
    head, _, rest = glob.partition("{")
    choices, closed, tail = rest.partition("}")
    if not closed:
        yield glob
        return
    for ending in expand_braces(tail):
        yield from (head + choice.strip() + ending for choice in choices.split(","))


def _written_out(found: re.Match[bytes], ignore_case: bool) -> bytes:
    """An escape or a bracket, in a form that pathspec reads as Git does."""
    if found[0] == b"\\":
        raise BadGlob("it ends with a backslash; folders are written with /")
    if found["members"] is None:
        return b"/" if found[0] == b"\\/" else found[0]
    if not found["closed"]:
        raise BadGlob("a '[' is never closed")
    members = b"".join(_members(*member) for member in _MEMBER.findall(found["members"]))
    others = _NAME_BYTES.translate(None, members + members.swapcase() if ignore_case else members)
    allowed = others if found["negated"] else _NAME_BYTES.translate(None, others)
    # "]" is a plain member only in first place, and "-" only in last. "\x01" is in no name: it
    # keeps the bracket from being empty or starting with "!".
    first, last = (sign if sign in allowed else b"" for sign in (b"]", b"-"))
    return b"[%b\x01%b%b]" % (first, allowed.translate(None, b"]-"), last)


def _members(posix_class: bytes, low: bytes, high: bytes) -> bytes:
    if not posix_class:
        return low + bytes(range(ord(low), ord(high or low) + 1))
    if posix_class[2:-2] not in _POSIX_CLASSES:
        raise BadGlob("it names an unknown character class")
    return b"".join(re2.findall(b"[%b]" % posix_class, bytes(range(0x80))))
