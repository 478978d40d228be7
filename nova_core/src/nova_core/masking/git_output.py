"""Private files as Git shows them: in versions that the disk no longer has."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, compress
from pathlib import Path

from nova_core.masking.private_lines import PRIVATE
from nova_core.project.files import ProjectFiles
from nova_core.system.git import Git
from nova_core.visibility.standing import rules_in_git

_SHOWS_CONTENT = re.compile(
    r"\bgit\b.*\b(?:show|log|diff\S*|cat-file|grep|blame|annotate|stash|format-patch|archive)\b"
)
_FILE_HEADER = re.compile(r'(?:---|\+\+\+|rename from|copy from) "?([^\t]+?)"?(?:\t.*)?')
_NEXT_FILE = re.compile(r"diff |commit [0-9a-f]{7}|From [0-9a-f]{40}|Index: ")
_HUNK = re.compile(r"(@@+ [-+\d, ]+ @@+).*")
_GREP_HIT = re.compile(r"(([^\s:][^:]{,300}?)(?::\d+:|:|-\d+-))(?!\d*:? |\d*$).+")
_LOSES_LABELS = re.compile(r"[|`]|\$\(|>(?!&)|\b(?:grep|archive|cat-file|blame)\b|\s-C\s")
_MOST_REVISIONS = 8
_RECENT_COMMITS = 1000
_LARGEST_BYTES = 1024 * 1024
_MOST_BYTES = 4 * 1024 * 1024


def shows_content(command: str) -> bool:
    return bool(_SHOWS_CONTENT.search(command))


def may_lose_labels(command: str) -> bool:
    """As in `git diff | tail`, where no header says which file a line is from."""
    return shows_content(command) and bool(_LOSES_LABELS.search(command))


def obey_rules_of_revisions(git: Git, files: ProjectFiles, words: Sequence[str]) -> None:
    """What is private in a commit that a command names, or in HEAD, is so in its output."""
    names = {end for word in words for end in re.split(r"\.{2,3}", word.partition(":")[0])}
    asked = "".join(f"{name}^{{commit}}\n" for name in ("HEAD", *sorted(names)) if name)
    found = git.ask("cat-file", "--batch-check", stdin=asked.encode(errors="replace"))
    commits = dict.fromkeys(re.findall(r"(?m)^(\w+) commit \d+$", found.decode(errors="replace")))
    for commit in list(commits)[:_MOST_REVISIONS]:
        files.keep_private(rules_in_git(git, commit))


def past_versions(git: Git, files: Sequence[Path]) -> Iterator[bytes]:
    """Every version that a commit, a stash or the index has of these files."""
    if not (paths := [file.relative_to(git.folder).as_posix() for file in files]):
        return
    only = ["--", *(f":(literal){path}" for path in paths)]
    listed = git.ask("rev-list", "--objects", "--all", "--reflog", "--full-history", *only)
    rows = (row.partition(" ") for row in listed.decode(errors="replace").split("\n"))
    ids = {blob for blob, _, path in rows if path in paths}
    ids |= {row.split()[1] for row in git.entries("ls-files", "--stage", *only)}
    yield from git.blobs(sorted(ids)).values()


def recent_versions(git: Git, is_private: Callable[[Path], bool]) -> list[tuple[Path, bytes]]:
    """What private files held before and after each recent change, the latest first."""
    commits = git.ask("rev-list", "--all", "--reflog", f"--max-count={_RECENT_COMMITS}")
    rows = git.run("diff-index", "-z", "HEAD").stdout.decode(errors="replace").split("\0")[:-1]
    rows += git.entries(
        "diff-tree", "--stdin", "--no-commit-id", "--root", "-r", "-c", stdin=commits
    )
    private = {path for path in set(rows[1::2]) if is_private(git.folder / path)}
    files = {
        blob: git.folder / path
        for change, path in zip(rows[::2], rows[1::2], strict=True)
        if path in private
        for blob in re.findall(r"\w{40,}", change)
    }
    listed = git.ask("cat-file", "--batch-check", stdin="\n".join([*files, ""]).encode()).decode()
    sizes = {blob: int(size) for blob, size in re.findall(r"(\w+) blob (\d+)", listed)}
    small = [blob for blob in sizes if sizes[blob] <= _LARGEST_BYTES]
    fit = compress(
        small, (total <= _MOST_BYTES for total in accumulate(map(sizes.__getitem__, small)))
    )
    return [(files[blob], data) for blob, data in git.blobs([*fit]).items()]


def without_labelled_lines(output: str, is_private: Callable[[str, bool], bool]) -> str:
    """Mask the lines that a diff's header or a search's prefix says are a private file's.

    `is_private` gets a path, and whether the file may be one that the disk lacks.
    """
    lines, in_private, in_hunk = output.split("\n"), False, False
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
        elif in_hunk and in_private and line.strip(" +-\\") and line[0] in " +-[{":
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
