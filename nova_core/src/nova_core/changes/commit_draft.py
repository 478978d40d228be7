"""A `git commit` command for what Nova's steps have changed. Only the person ever runs it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from textwrap import shorten

from nova_core.changes.own_changes import own_changes
from nova_core.config.settings import LayeredSettings
from nova_core.contracts.events import CommitDrafted
from nova_core.errors import NovaError
from nova_core.history.step import Step, StepFile
from nova_core.history.timeline import Timeline
from nova_core.patching.changes import FileChange
from nova_core.project.files import ProjectFiles
from nova_core.state.folder import NAME, StateFolder
from nova_core.system.display import one_line, visible
from nova_core.system.files import write_atomic
from nova_core.system.git import Git
from nova_core.system.records import sha256
from nova_core.system.shell import Shell
from nova_core.visibility.repository import find_top

_LONGEST_SUBJECT = 72
_LONGEST_INLINE = 600  # characters; more would be hard to read at a prompt, and go in a file
_BREAK = re.compile(r"(?<=[a-z0-9)`]{2})[.;]\s+")
_Touch = tuple[Step, StepFile]


@dataclass
class CommitDrafter:
    timeline: Timeline
    files: ProjectFiles
    state: StateFolder
    settings: LayeredSettings

    def draft(self, subject: str = "") -> CommitDrafted:
        """The message is made of the patches' summaries, so it costs no message to a model."""
        found = own_changes(self.files, staged=False, untracked=True)
        standing = self.timeline.standing("patch", "command", "format")
        own = {each.id for each in self.timeline.own() if not each.pruned}
        touches: dict[str, list[_Touch]] = {}
        for step in self.timeline.whole(each for each in standing if each.id in own):
            for file in step.files:
                touches.setdefault(file.path, []).append((step, file))
        committed_at, steps, ours, mixed = self._last_commit_time(), dict[str, Step](), [], []
        for change in found.visible:
            since = _uncommitted(touches.get(change.path, []), change, committed_at)
            if since and not any(file.hidden for _, file in since):
                ours.append(change)
                steps |= {step.id: step for step, _ in since}
                mixed += [change.path] * _has_other_edits(since, change)
        if not ours:
            others = " The other changes are yours to commit." if found.paths else ""
            raise NovaError(f"Nothing that Nova has changed is uncommitted.{others}")
        paragraphs = _message(sorted(steps.values(), key=lambda each: each.order), subject)
        paths = sorted({path for x in ours for path in (x.path, x.renamed_from) if path})
        new = [each.path for each in ours if each.before is None]
        command = self._command(paragraphs, paths, new)
        left_out = [path for path in found.paths if path not in paths]
        return CommitDrafted("\n\n".join(paragraphs), command, paths, mixed, left_out)

    def _last_commit_time(self) -> int:
        git = Git(find_top(self.files.root) or self.files.root)
        stamp = git.run("rev-list", "--timestamp", "-1", "HEAD", "--").stdout.split()
        return int(stamp[0]) if stamp else 0

    def _command(self, paragraphs: list[str], paths: list[str], new: list[str]) -> str:
        """Naming the paths leaves out whatever else the person has staged."""
        shell = Shell(self.settings.config.commands.shell)

        def inline(words: list[str], file_option: str, name: str, text: str) -> list[str]:
            line = shell.join(["git", *words])
            is_safe = shell.split(line) == ("git", *words) and (shell.is_posix or '"' not in text)
            if is_safe and len(line) <= _LONGEST_INLINE:
                return words
            write_atomic(self.state.path("output", name), text)
            return [f"{file_option}={NAME}/output/{name}"]

        def naming(files: list[str], name: str) -> list[str]:
            return inline(["--", *files], "--pathspec-from-file", name, "\n".join([*files, ""]))

        git = ["git", *["--literal-pathspecs"] * any(re.search(r"[*?\[]", x) for x in paths)]
        options = [word for each in paragraphs for word in ("-m", each)]
        message = inline(options, "--file", "commit-message.txt", "\n\n".join(paragraphs) + "\n")
        lines = [[*git, "add", *naming(new, "commit-new.txt")]] if new else []
        lines.append([*git, "commit", *message, *naming(paths, "commit-paths.txt")])
        return shell.one_after_another([shell.join(each) for each in lines])


def _uncommitted(touches: list[_Touch], change: FileChange, committed_at: int) -> list[_Touch]:
    """The steps since the file was as it is committed. Contents tell that better than clocks."""
    committed = _hashes(change.before)
    for index, (_, file) in reversed(list(enumerate(touches))):
        if file.sha256("after") in committed:
            return touches[index + 1 :]
        if file.sha256("before") in committed:
            return touches[index:]
    return [x for x in touches if x[0].applied_at and x[0].applied_at.timestamp() >= committed_at]


def _has_other_edits(touches: list[_Touch], change: FileChange) -> bool:
    files = [file for _, file in touches]
    return (
        files[0].sha256("before") not in _hashes(change.before)
        or files[-1].sha256("after") not in _hashes(change.after)
        or any(x.sha256("after") != y.sha256("before") for x, y in pairwise(files))
    )


def _hashes(data: bytes | None) -> set[str | None]:
    """Git may keep other line ends than the disk does."""
    if data is None:
        return {None}
    plain = data.replace(b"\r\n", b"\n")
    return {sha256(each) for each in (data, plain, plain.replace(b"\n", b"\r\n"))}


def _message(steps: Sequence[Step], subject: str) -> list[str]:
    """The first patch is the change, as a rule, and later ones complete it."""
    said = [re.sub(r"^(Part of \S+: )+", "", x.summary) for x in steps if x.kind == "patch"]
    said = said or [f"Run {each.summary}" for each in steps if each.kind == "command"] or ["Format"]
    first, *rest = dict.fromkeys(visible(one_line(each, 2000)) for each in said)
    if subject.strip():
        return [one_line(subject, 2000), first, *rest]
    start, *more = _BREAK.split(first, maxsplit=1)
    if len(start := start.removesuffix(".")) > _LONGEST_SUBJECT:
        return [shorten(start, _LONGEST_SUBJECT, placeholder="..."), first, *rest]
    return [start, *(each[:1].upper() + each[1:] for each in more if each), *rest]
