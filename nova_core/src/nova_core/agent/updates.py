"""Telling the model what has become of its patches and of the files that it has seen."""

import time
from contextlib import suppress
from dataclasses import dataclass

from nova_core.agent.notes import Notes
from nova_core.agent.task import Task
from nova_core.changes.known import Known, Versions
from nova_core.chat.items import EarlierPatch, FileEdits, Note, Said
from nova_core.errors import NovaError
from nova_core.history.shown import as_shown
from nova_core.history.step import SIDES, Step
from nova_core.history.timeline import Timeline
from nova_core.patching.changes import FileChange
from nova_core.patching.render import render_diff
from nova_core.project.files import ProjectFiles
from nova_core.project.memory import Memory
from nova_core.protocol import prompts
from nova_core.system.display import counted
from nova_core.system.records import sha256
from nova_core.tools.base import Job

_MOST_NAMED = 40
_ALWAYS_SMALL = 1000
_LONGEST_DIFF = 6000
_OUTCOMES = {
    "PREPARED": "has not been applied, so the files are unchanged",
    "FAILED": "could not be written, so the files are unchanged",
    "APPLIED": "was applied",
    "REJECTED": "was rejected by the user, so the files are unchanged",
    "UNDONE": "was applied and then undone, so the files are as before it",
}


@dataclass
class Updates:
    timeline: Timeline
    files: ProjectFiles
    versions: Versions
    notes: Notes

    def __post_init__(self) -> None:
        self._memory = Memory(self.files.root)

    def tell_of_patches(self, job: Job) -> None:
        thread = job.thread
        own = (
            {each.id: each for each in self.timeline.own("patch")}
            if thread.messages or thread.operations
            else {}
        )
        for each in () if job.served else own.values():
            # The person may have applied a part of one, or one that was fitted anew.
            if each.session == job.id and each.status == "APPLIED":
                thread.operations.setdefault(each.id, "")
        changed = [
            own[op]
            for op, told in thread.operations.items()
            if op in own and own[op].status != told
        ]
        # In the order in which it happened: patches are undone from the newest back.
        undone = [each for each in reversed(changed) if each.status == "UNDONE"]
        for operation in undone + [each for each in changed if each.status != "UNDONE"]:
            if not (told := thread.operations[operation.id]):
                if not job.served:
                    job.outbox.remember_answer(self.timeline.remarks(operation).prose)
                thread.story.append(EarlierPatch(operation=operation.id))
            thread.operations[operation.id] = operation.status
            name = f'The patch "{operation.summary}" ({", ".join(operation.paths)})'
            outcome = _OUTCOMES[operation.status]
            outcome += " after all" * (told == "REJECTED" and operation.status == "APPLIED")
            job.outbox.add(Note(text=f"{name} {outcome}.", lasting=True))
            if operation.status in ("APPLIED", "UNDONE"):
                _follow(thread.chat.known, operation)
            if operation.status == "APPLIED":
                self._tell_of_formatting(operation, job)

    def tell_of_rewinds(self, task: Task) -> None:
        """Names of visible files only: a command's text may be the person's own, and private."""
        session = task.session
        for step in self.timeline.own("rewind", "redo"):
            if step.created_at < session.created_at or step.id in session.steering_taken:
                continue
            session.steering_taken.append(step.id)
            deed = "took back the last rewind"
            if step.kind == "rewind":
                steps = [
                    x for x in self.timeline.all("patch", "command") if x.id in step.takes_back
                ]
                deed = f"rewound the last {counted(len(steps), 'step')} (patches, commands)"
            files = self.timeline.whole([step])[0].files
            paths = [file.path for file in files if not (file.hidden or self.files.why(file.path))]
            more = f" and {len(paths) - _MOST_NAMED} more" if len(paths) > _MOST_NAMED else ""
            names = ", ".join(paths[:_MOST_NAMED]) + more or "no file"
            task.outbox.add(Note(text=f"The user {deed}, which changed {names}.", lasting=True))

    def _tell_of_formatting(self, patch: Step, job: Job) -> None:
        steps = [step for step in self.timeline.standing("format") if step.part_of == patch.id]
        if paths := sorted({path for step in steps for path in step.paths}):
            job.outbox.add(Note(text=f"A formatter then changed: {', '.join(paths)}"))

    def tell_of_edits(self, job: Job) -> None:
        """Each change is told once, and as a diff if that is small. A stale patch costs more."""
        chat, outbox, changed, restored = job.thread.chat, job.outbox, [], []
        outbox.take_back(each for each in outbox.items if isinstance(each, FileEdits))
        if held := ", ".join(outbox.release_files()):
            outbox.add(Note(text=f"Given as they were before a command changed them: {held}"))
        coming = {each.path for each in outbox.files if each.span == (1, None)}
        moment = time.time_ns()
        for path, known in (chat.first_read | chat.known).items():
            has_no_news = path in chat.known and path not in chat.told_outdated
            if has_no_news and self._memory.is_unchanged(path, known.sha256):
                continue
            first = chat.first_read.get(path)
            with suppress(NovaError):
                data = self.files.read(path)
                now = None if data is None else sha256(data)
                self._memory.note_hash(path, now or "", moment)
                if first and now == first.sha256:
                    is_news = path not in chat.known or known.sha256 != now
                    restored += [path] * bool(chat.told_outdated.pop(path, None) or is_news)
                    chat.known[path] = first
                elif path not in chat.known or path in coming or now == known.sha256:
                    continue
                elif self._differs_little(path, known, data):
                    outbox.add(FileEdits(path=path, since=known.sha256))
                elif chat.told_outdated.get(path) != known.sha256:
                    changed.append(path)
        chat.told_outdated |= {path: chat.known[path].sha256 for path in changed}
        if restored:
            outbox.add(Note(text=f"Back as you first read them: {', '.join(restored)}"))
        if changed:
            outbox.add(Note(text=prompts.read_again(changed)))

    def tell_of_wishes(self, job: Job) -> None:
        """The person's new notes, and whether they want to plan."""
        chat, title = job.thread.chat, "The user adds to the project's notes"
        for note in self.notes.added[chat.notes_told :] if chat.started else ():
            if said := Said.unless_withheld(job.gate, "context", title, note):
                job.outbox.add(said.model_copy(update={"lasting": False}))
        chat.notes_told = len(self.notes.added)
        if job.rules.planning != chat.told_to_plan:
            chat.told_to_plan = job.rules.planning
            job.outbox.add(
                Note(text=prompts.PLANNING if chat.told_to_plan else prompts.PLANNING_OVER)
            )

    def _differs_little(self, path: str, known: Known, data: bytes | None) -> bool:
        if not (data and (before := self.versions.get(known.sha256))):
            return False
        diff = render_diff(as_shown(self.files.forms, [FileChange(path, before, data)]))
        return "\n@@" in diff and len(diff) <= min(max(len(data), _ALWAYS_SMALL), _LONGEST_DIFF)


def _follow(known: dict[str, Known], operation: Step) -> None:
    """The model wrote the change, so it knows the result as well as it knew the original."""
    before = dict(known)
    for file in operation.files:
        old, new = [file.sha256(side) for side in SIDES][
            :: 1 if operation.status == "APPLIED" else -1
        ]
        seen = before.get(file.renamed_from or file.path)
        if new is None:
            known.pop(file.path, None)
        elif seen and (seen.sha256 == old or file.renamed_from):
            known[file.path] = Known(sha256=new, whole=seen.whole)
        elif file.before is None and not file.renamed_from:
            known[file.path] = Known(sha256=new, whole=True)
