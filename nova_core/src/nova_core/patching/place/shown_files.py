"""Whether a plain code block is all of a file. Written as the file, a part would lose the rest."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from nova_core.errors import Doubt, PatchRefused, Problem
from nova_core.patching.choices import Choices
from nova_core.patching.document import Document
from nova_core.patching.edits import ADDED, Action, FileEdit, Hunk, Line, Naming, match_key
from nova_core.patching.line_diff import differences
from nova_core.patching.outcome import Outcome
from nova_core.patching.place.conflicts import resolutions
from nova_core.patching.place.indexed_file import nonblank_keys
from nova_core.patching.place.patched_files import PatchedFiles
from nova_core.patching.place.placeholders import marks_omission
from nova_core.patching.place.typography import flattened
from nova_core.patching.source_text import words_in

_ADVICE = "Send it as a diff, or all of it under `*** Add File:` or `*** Replace File:`."


def whole_file(
    edit: FileEdit, files: PatchedFiles, so_far: Outcome, choices: Choices
) -> FileEdit | None:
    """The block as the file's new text, or None if it only illustrates. Raises PatchRefused."""
    if edit.name_comment and edit.naming is Naming.MENTION:
        if not files.has(edit.name.rpartition("/")[0] + "/"):
            return None
        edit = replace(edit, naming=Naming.LABEL)
    path = _path_meant(edit, files, so_far)
    data = files.read(path)
    old, now = (Document.read(path, each or b"").lines for each in (files.original[path], data))
    block = _without_name(edit, old)
    labelled, whole = (
        edit.naming is Naming.LABEL,
        any(_is_whole(block, x) for x in resolutions(old)),
    )
    fault = None
    if path in so_far.named | so_far.failed:
        shows_patch = path in so_far.failed or _only_quotes(block, now) or _only_quotes(block, old)
        if shows_patch or not (labelled or (whole and (old or _is_whole(block, now)))):
            return None
        fault = "it is shown again with no patch marks, and not as the patch leaves it"
    elif data is None and not labelled:
        fault = "its code is shown with no patch marks, and may be a new file or an example"
    elif (
        data is not None and _only_quotes(block, old) and not (labelled and whole and block != old)
    ):
        return None
    elif not whole:
        fault = "its code is shown with no patch marks, and may be only a part of the file"
    if fault and not _is_chosen_whole(path, fault, edit, choices):
        return None
    hunk = Hunk([Line(ADDED, line) for line in block], row=edit.rows.start)
    return replace(edit, name=path, action=Action.REPLACE, hunks=[hunk])


def _path_meant(edit: FileEdit, files: PatchedFiles, so_far: Outcome) -> str:
    if files.exists(path := files.lookup(edit.name)):
        return path
    patched = [each for each in so_far.named | so_far.failed if f"/{each}".endswith(f"/{path}")]
    return min(patched) if patched else files.existing(path) if files.same_ending(path) else path


def _is_chosen_whole(path: str, fault: str, edit: FileEdit, choices: Choices) -> bool:
    readings = ("It is an example, and is left out", "It is all of the file")
    doubt = Doubt(f"{path}: {fault}.", readings, path, about=str(edit.rows))
    if (chosen := choices.of(doubt)) is None:
        raise PatchRefused(Problem(f"{doubt.words} {_ADVICE}", doubt=doubt))
    return bool(chosen)


def _without_name(edit: FileEdit, old: Sequence[str]) -> list[str]:
    """A comment that only names the file stays if the file has it."""
    lines = edit.hunks[0].new
    if edit.name_comment and match_key(edit.name_comment[1]) not in map(match_key, old[:2]):
        index = edit.name_comment[0]
        spaced = not index and lines[1:] and not lines[1].strip()
        del lines[index : index + 1 + bool(spaced)]
    return lines


def _only_quotes(block: Sequence[str], file: Sequence[str]) -> bool:
    """Whether the block shows lines of the file in their order, and nothing else."""
    rest = iter(nonblank_keys(file))
    return all(key in rest for key in nonblank_keys([x for x in block if not marks_omission(x)]))


def _is_whole(block: Sequence[str], file: Sequence[str]) -> bool:
    """Whether the block keeps or rewrites every part of the file."""
    block, file = list(map(flattened, block)), list(map(flattened, file))
    rows = [row for row, line in enumerate(file) if match_key(line)]
    old, new = nonblank_keys(file), nonblank_keys(block)
    written, still_there = [line for line in block if match_key(line)], set(new)
    uses = Counter(word for line in file for word in words_in(line))
    lost: list[int] = []
    for start, end, new_start, new_end in differences(old, new):
        added = written[new_start:new_end]
        reused, starts = words_in(" ".join(added)), {_first_word(file[r]) for r in rows[start:end]}
        gone = [
            rows[index]
            for index in range(start, end)
            if old[index] not in still_there and not _is_rewritten(file[rows[index]], reused, uses)
        ]
        shorter = len(added) < end - start and all(_first_word(line) in starts for line in added)
        # One call may have been deleted, or a few lines rewritten as one that uses their words.
        one_call = len(gone) == 1 and "(" in file[gone[0]] and start > 0 and end < len(old)
        if shorter and not one_call and any(not words_in(file[row]) & reused for row in gone):
            return False
        lost += gone
    # A line that opens a paragraph or stands at the margin heads a part of the file.
    heads = (row for row in lost if not (file[row][0].isspace() and file[row - 1].strip()))
    return 2 * len(lost) <= len(old) and not any(words_in(file[row]) for row in heads)


def _first_word(line: str) -> str:
    return "".join(re.findall(r"\w+", line)[:1])


def _is_rewritten(line: str, reused: set[str], uses: Counter[str]) -> bool:
    """Whether the lines in its place have half of its words, a rare one, and what it defines."""
    own = words_in(line)
    rare = {word for word in own if uses[word] == 1} or own
    defined = re.findall(r"^\w[\w ]* (\w+) ?[({:]", line)
    return 2 * len(own & reused) >= len(own) and bool(rare & reused) and reused >= set(defined)
