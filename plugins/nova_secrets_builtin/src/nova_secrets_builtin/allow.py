"""Comments that declare a line free of secrets: Nova's own and those of other scanners."""

from bisect import bisect_right
from itertools import accumulate

from nova_core.api import Finding
from nova_secrets_builtin.rules import compiled

_COMMENT = (
    r"(?i)(?:nova|gitleaks|betterleaks):allow|(?:kingfisher|trufflehog):ignore|\bggignore\b"
    r"|pragma: ?(?:allow|white)list[ -](?:nextline[ -])?secret|secretlint-disable-(?:next-)?line"
)


def without_allowed(findings: list[Finding], data: bytes) -> list[Finding]:
    comments = list(compiled(_COMMENT).finditer(data)) if findings else []
    if not comments:
        return findings
    ends = list(accumulate(len(line) + 1 for line in data.split(b"\n")))
    allowed = {
        bisect_right(ends, comment.start()) + (b"next" in comment[0].lower())
        for comment in comments
    }
    return [finding for finding in findings if _line(finding, data, ends) not in allowed]


def _line(finding: Finding, data: bytes, ends: list[int]) -> int:
    """The line whose comment counts. No comment fits in a key's body: it is on the BEGIN line."""
    line = bisect_right(ends, finding.start)
    if finding.kind == "private-key" and line:
        start = ends[line - 1]
        if finding.start - start < 80 and b"BEGIN" not in data[start : finding.start]:
            return line - 1 if data.find(b"\n", finding.start, finding.end) >= 0 else line
    return line
