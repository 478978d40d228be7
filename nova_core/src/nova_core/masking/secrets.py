"""Finding secrets with the chosen detectors, and hiding them behind placeholders."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cache, partial
from itertools import accumulate
from pathlib import Path

from nova_core.config.settings import LayeredSettings
from nova_core.contracts.inspection import Finding, SecretDetector
from nova_core.errors import NovaError
from nova_core.masking.allow_comments import has_allow_comment, without_allow_comments
from nova_core.masking.readings import in_every_reading
from nova_core.plugins import Plugins, describe
from nova_core.system.records import Signer, sha256

PLACEHOLDER = re.compile(r"NOVA_SECRET_[0-9a-f]{8}")
REDACTED = "[secret]"
_LINE_CONTENT = re.compile(r"\S(?:[^\n]*\S)?")
FRAGMENT = re.compile(
    r"(?<=\.\.\.)[\w+/=-]{6,}|(?<![\w+/-])[\w+/-]{6,}+(?=\.\.\.)"
    r"|\b(?=[a-zA-Z]*+\d)(?=\d*+[a-zA-Z])[a-zA-Z\d]{12,}+"
)
_LIKE_CODE = re.compile(r"[A-Za-z_./: -]+\d?")
_SHORTEST = 6
_FEW_VALUES = 200  # up to here, looking for each is quicker than a look at every character
_KEPT_TEXTS = 20_000
DOUBTFUL = "doubtful"
"""The kind of what is masked without a question."""


class DetectorFailed(NovaError):
    """Text can't be checked, so it can't be sent."""


@dataclass(frozen=True)
class Hit:
    kind: str
    start: int
    end: int
    line: int

    @property
    def is_doubtful(self) -> bool:
        return self.kind == DOUBTFUL


def without_placeholders(masked: str) -> str:
    """Masked text as it may be stored: a placeholder is never written to disk."""
    return PLACEHOLDER.sub(REDACTED, masked)


class _TeamPatterns(SecretDetector):
    name = "secrets.patterns"

    def __init__(self, patterns: Sequence[str]) -> None:
        import re2

        self._patterns = [re2.compile(f"(?m){pattern}") for pattern in patterns]

    def find(self, text: str, path: str | None, root: Path) -> Iterator[Finding]:
        for pattern in self._patterns:
            group = pattern.groupindex.get("secret", 0)
            for match in pattern.finditer(text):
                if match.end(group) > match.start(group):
                    yield Finding("team-pattern", match.start(group), match.end(group))


@cache
def _team_patterns(patterns: tuple[str, ...]) -> list[SecretDetector]:
    return [_TeamPatterns(patterns)] if patterns else []


class Secrets:
    def __init__(
        self, root: Path, settings: LayeredSettings, plugins: Plugins, signer: Signer
    ) -> None:
        self._root = root
        self._settings = settings
        self._plugins = plugins
        self._signer = signer
        self._values: dict[str, str] = {}
        self._seen: dict[str, str] = {}
        self._lengths: dict[str, set[int]] = {}
        """The lengths of the values seen, by their start."""
        self._guarded: set[str] = set()
        """The values that are suspected secrets, or that come from no visible place."""
        self._found: dict[tuple[str | None, str, bool], list[Finding]] | None = None

    def remember_findings(self) -> None:
        """For a Nova that stays running, and so checks the same files again and again."""
        self._found = self._found or {}

    def _detectors(self) -> list[SecretDetector]:
        settings, installed = self._settings.config.secrets, self._plugins.detectors()
        for name in settings.detectors:
            if name not in installed:
                raise DetectorFailed(
                    f"The secret detector {name!r} is missing, off or broken, so nothing is sent."
                    " Install it (see `nova plugins list`), or change secrets.detectors."
                )
        chosen = [installed[name] for name in settings.detectors]
        return chosen + _team_patterns(tuple(settings.patterns))

    def detect(
        self,
        text: str,
        path: str | None = None,
        *,
        doubtful: bool = False,
        as_trusted: bool = False,
    ) -> list[Hit]:
        """What the detectors find in this text alone. `as_trusted` obeys its allow comments."""
        find = partial(self._findings, doubtful=doubtful, as_trusted=as_trusted)
        return _as_hits(text, in_every_reading(text, path, find))

    def learn(self, text: str, path: str | None, *, hidden: bool = False) -> None:
        """Remember the values found. In a `hidden` file even a plain word is taken for real."""
        in_every_reading(text, path, partial(self._learn, hidden=hidden))

    def remember(self, value: str) -> None:
        """Mask this value from now on, wherever it stands."""
        self._guarded.add(value)
        self._recognise(value, DOUBTFUL)

    def is_weak(self, value: str) -> bool:
        """Whether it is only a doubtful value of a visible file or a message."""
        return value not in self._guarded

    def _recognise(self, value: str, kind: str) -> None:
        if len(value) >= _SHORTEST and self._seen.get(value, DOUBTFUL) == DOUBTFUL:
            self._seen[value] = kind
            self._lengths.setdefault(value[:_SHORTEST], set()).add(len(value))

    def disregards_comments_in(self, text: str) -> bool:
        return has_allow_comment(text) and not self._settings.trust.obeys_allow_comments()

    def knows(self, value: str) -> bool:
        return value in self._seen

    def _learn(
        self, text: str, path: str | None, *, hidden: bool = False, doubtful: bool = True
    ) -> list[Finding]:
        findings = self._findings(text, path, doubtful=doubtful)
        for finding in findings:
            for line in _LINE_CONTENT.findall(text, finding.start, finding.end):
                if hidden or finding.kind != DOUBTFUL:
                    self._guarded.add(line)
                if finding.kind != DOUBTFUL:
                    travels = hidden or is_distinctive(line)
                else:
                    travels = is_distinctive(line) and not _LIKE_CODE.fullmatch(line)
                if travels:
                    self._recognise(line, finding.kind)
        return findings

    def find(self, text: str, path: str | None = None, *, doubtful: bool = True) -> list[Hit]:
        """What the detectors find, and any value found earlier, which they may not know here."""
        found = in_every_reading(text, path, partial(self._find, doubtful=doubtful))
        return _as_hits(text, [each for each in found if doubtful or each.kind != DOUBTFUL])

    def find_apart(self, text: str, path: str) -> list[Hit]:
        """As `find`, but what it learns from this text is not kept for the next."""
        apart = copy(self)
        apart._seen, apart._guarded = dict(self._seen), set(self._guarded)
        apart._lengths = {start: set(each) for start, each in self._lengths.items()}
        return apart.find(text, path)

    def _find(self, text: str, path: str | None, *, doubtful: bool) -> list[Finding]:
        findings = self._learn(text, path, doubtful=doubtful)
        findings += self._abbreviations(text) if self._seen and path is None else []
        for start in self._possible_starts(text):
            for length in self._lengths.get(text[start : start + _SHORTEST], ()):
                kind, end = self._seen.get(value := text[start : start + length]), start + length
                if kind and (kind != DOUBTFUL or stands_alone(text, start, end)):
                    findings.append(Finding(kind, start, start + len(value)))
        return findings

    def _possible_starts(self, text: str) -> Iterable[int]:
        """Where a value that has been seen may begin, in order."""
        if len(self._lengths) > _FEW_VALUES:
            return range(len(text))
        starts = []
        for beginning in self._lengths:
            at = -1
            while (at := text.find(beginning, at + 1)) >= 0:
                starts.append(at)
        return sorted(starts)

    def hide(self, text: str, hits: Iterable[Hit]) -> str:
        """Replace each hit line by line, so that line numbers and indentation hold."""
        pieces, position = [], 0
        for hit in hits:
            hidden = _LINE_CONTENT.sub(self._placeholder, text[hit.start : hit.end])
            pieces += [text[position : hit.start], hidden]
            position = hit.end
        return "".join([*pieces, text[position:]])

    def mask(self, text: str, path: str | None = None, *, doubtful: bool = True) -> str:
        return self.hide(text, self.find(text, path, doubtful=doubtful))

    def mask_quotes(
        self, text: str, sources: Iterable[tuple[str, str]], *, doubtful: bool = True
    ) -> str:
        """Mask text that quotes lines of these (path, content) files, judging each file whole."""
        for path, content in sources:
            masked = self.mask(content, path, doubtful=doubtful)
            lines = zip(content.split("\n"), masked.split("\n"), strict=True)
            changed = {plain.strip(): hidden.strip() for plain, hidden in lines if plain != hidden}
            for plain in sorted(changed, key=len, reverse=True):
                text = _replaced(text, plain, changed[plain])
        return self.mask(text, doubtful=doubtful)

    def redact(self, text: str, sources: Iterable[tuple[str, str]] = ()) -> str:
        """Text as it may be stored in a log, a report or a session.

        A doubtful value stays: nothing could put it back, and the gate masks it before it leaves.
        """
        try:
            return without_placeholders(self.mask_quotes(text, sources, doubtful=False))
        except DetectorFailed:
            return "[left out: no secret detector could check this]"

    def restore(self, text: str) -> str:
        """Put back each value that has been masked in this process."""
        return PLACEHOLDER.sub(lambda match: self._values.get(match[0], match[0]), text)

    def conceal(self, text: str, original: str) -> str:
        """Take out of `text` what `restore` put into `original`, however short the values."""
        names = {self._values[n]: n for n in PLACEHOLDER.findall(original) if n in self._values}
        values = "|".join(map(_whole_if_short, sorted(names, key=len, reverse=True)))
        if not names:
            return text
        # A line that came without a placeholder may hold a value such as "a" as an ordinary word.
        own = {line.strip() for line in original.split("\n")}
        return "\n".join(
            line if line.strip() in own else re.sub(values, lambda match: names[match[0]], line)
            for line in text.split("\n")
        )

    def _abbreviations(self, text: str) -> Iterator[Finding]:
        """Test runners shorten a long value to its two ends, with dots between. Logs cut one."""
        known = "\n".join(value for value, kind in self._seen.items() if kind != DOUBTFUL)
        doubtful = "\n".join(
            x for x, kind in self._seen.items() if kind == DOUBTFUL and " " not in x
        )
        for match in FRAGMENT.finditer(text):
            if match[0] not in self._seen and (match[0] in known or match[0] in doubtful):
                kind = "part-of-a-secret" if match[0] in known else DOUBTFUL
                yield Finding(kind, match.start(), match.end())

    def _placeholder(self, value: re.Match[str]) -> str:
        # Keyed, so that it is the same in every chat and tells nothing about a weak password.
        name = f"NOVA_SECRET_{self._signer.digest(value[0])[:8]}"
        self._values[name] = self.restore(value[0])
        return name

    def _findings(
        self, text: str, path: str | None, *, doubtful: bool, as_trusted: bool = False
    ) -> list[Finding]:
        findings: list[Finding] = []
        if not as_trusted and self.disregards_comments_in(text):
            text = without_allow_comments(text)
        for detector in self._detectors():
            try:
                for finding in self._found_by(detector, text, path, doubtful):
                    if not 0 <= finding.start < finding.end <= len(text):
                        raise ValueError("a finding lies outside the text")
                    if not PLACEHOLDER.fullmatch(text, finding.start, finding.end):
                        findings.append(finding)
            except (Exception, SystemExit) as error:
                raise DetectorFailed(
                    f"The secret detector {detector.name!r} failed ({describe(error)}), so nothing"
                    " is sent. Mend it, or change secrets.detectors."
                ) from error
        return findings

    def _found_by(
        self, detector: SecretDetector, text: str, path: str | None, doubtful: bool
    ) -> list[Finding]:
        def look() -> list[Finding]:
            found = list(detector.find(text, path, self._root))
            more = detector.doubtful(text, path, self._root) if doubtful else ()
            return found + [Finding(DOUBTFUL, each.start, each.end) for each in more]

        # Another detector may depend on more than the text, such as a baseline file.
        if self._found is None or detector.name != "builtin":
            return look()
        if (
            key := (path, sha256(text.encode(errors="surrogatepass")), doubtful)
        ) not in self._found:
            if len(self._found) >= _KEPT_TEXTS:
                self._found.clear()
            self._found[key] = look()
        return self._found[key]


def stands_alone(text: str, start: int, end: int) -> bool:
    """Whether this part of the text starts and ends within no word. A long one may."""
    if end - start > 2 * _SHORTEST:
        return True
    before = text[max(start - 2, 0) : start]
    joined_before = before[-1:].isalnum() and text[start].isalnum() and before[0] != "\\"
    return not joined_before and not (text[end : end + 1].isalnum() and text[end - 1].isalnum())


def _whole_if_short(value: str) -> str:
    escaped = re.escape(value)
    return escaped if is_distinctive(value) else rf"(?<![^\W_]){escaped}(?![^\W_])"


def _replaced(text: str, old: str, new: str) -> str:
    return re.sub(_whole_if_short(old), lambda _: new, text) if old in text else text


def is_distinctive(value: str) -> bool:
    """A plain word such as "postgres" would be hidden all over the code."""
    return len(value) >= (12 if value.isalpha() or value.isdigit() else _SHORTEST)


def _as_hits(text: str, findings: list[Finding]) -> list[Hit]:
    """In order, with overlapping findings joined."""
    if not findings:
        return []
    line_starts = list(accumulate((len(line) + 1 for line in text.split("\n")), initial=0))
    hits: list[Hit] = []
    for finding in sorted(findings, key=lambda each: each.start):
        if hits and finding.start < (last := hits[-1]).end:
            kind = finding.kind if last.is_doubtful else last.kind
            hits[-1] = Hit(kind, last.start, max(last.end, finding.end), last.line)
        else:
            line = bisect_right(line_starts, finding.start)
            hits.append(Hit(finding.kind, finding.start, finding.end, line))
    return hits
