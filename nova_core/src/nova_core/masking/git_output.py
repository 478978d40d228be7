"""The lines that a diff or a search labels as a private file's."""

import os
import re
from collections.abc import Callable

from nova_core.masking.private_lines import PRIVATE

_FILE_HEADER = re.compile(r'(?:---|\+\+\+|rename from|copy from) "?([^\t]+?)"?(?:\t.*)?')
_NEXT_FILE = re.compile(r"diff |commit [0-9a-f]{7}|From [0-9a-f]{40}|Index: ")
_COMPARED = re.compile(
    r"(?m)^index (?P<old>[\da-f]{7,})\.\.(?P<new>[\da-f]{7,}).*\n(?:--- /dev/null\n)?"
    r'[-+]{3} "?(?:\w/)?(?P<path>[^\t\n"]+)'
)
_HUNK = re.compile(r"(@@+ [-+\d, ]+ @@+).*")
_COUNT = re.compile(r"[-+]\d+(?:,(\d+))?")
_GREP_HIT = re.compile(r"(([^\s:][^:]{,300}?)(?::\d+:|:|-\d+-))(?!\d*:? |\d*$).+")


def compared_versions(output: str) -> dict[str, str]:
    """The blobs that a diff compares, with their paths. A hunk alone may not show a secret."""
    return {blob: x["path"] for x in _COMPARED.finditer(output) for blob in x.group("old", "new")}


def without_labelled_lines(output: str, is_private: Callable[[str, bool], bool]) -> str:
    """Mask the lines that a diff's header or a search's prefix says are a private file's.

    `is_private` gets a path, and whether the file may be one that the disk lacks.
    """
    lines, in_private, in_hunk, left = output.split("\n"), False, False, 0
    by_words = "-]" in output or "+}" in output
    for number, line in enumerate(lines):
        after = lines[number + 1] if number + 1 < len(lines) else ""
        if _NEXT_FILE.match(line) or (in_hunk and line[:4] + after[:4] == "--- +++ "):
            in_private = in_hunk = False
        if not in_hunk and (header := _FILE_HEADER.fullmatch(line)):
            path = _unquoted(header[1])
            bare = re.sub(r"^[abciow]/", "", path)
            in_private |= path != "/dev/null" and (
                is_private(bare, True) or is_private(path, False)
            )
        elif hunk := _HUNK.fullmatch(line):
            in_hunk, lines[number] = True, hunk[1] if in_private else line
            left = sum(int(count or 1) for count in _COUNT.findall(hunk[1])) if by_words else 0
        elif in_hunk and in_private and (left > 0 or line[:1] in " +-[{") and line[:1] != "\\":
            # With --word-diff a line has no sign, so only the counts show where the hunk ends.
            left -= 1 if line[:1] in ("+", "-", "[", "{") else 2
            if line.strip(" +-"):
                lines[number] = line[0] * (line[0] in " +-") + PRIVATE
        elif in_hunk and line[:1] not in " +-\\":
            in_private = in_hunk = False
        if not in_hunk and (hit := _GREP_HIT.fullmatch(line)):
            lines[number] = _hit_without_line(hit, is_private)
    return "\n".join(lines)


def _hit_without_line(hit: re.Match[str], is_private: Callable[[str, bool], bool]) -> str:
    if is_private(hit[2], False):
        return hit[1] + PRIVATE
    # `git grep` puts the revision first.
    inner = _GREP_HIT.fullmatch(hit.string, hit.end(1))
    if inner and re.search(r"[./]", inner[2]) and is_private(inner[2], True):
        return hit.string[: inner.end(1)] + PRIVATE
    return hit.string


def _unquoted(path: str) -> str:
    """Git writes the bytes of other letters than ASCII's in octal."""
    data = re.sub(rb"\\([0-3][0-7]{2})", lambda code: bytes([int(code[1], 8)]), os.fsencode(path))
    return data.decode(errors="replace")
