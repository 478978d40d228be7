"""The person's own changes, as a diff for the model."""

from dataclasses import dataclass

from nova_core.changes.own_changes import own_changes
from nova_core.chat.attachments import MAX_UNASKED_MESSAGES
from nova_core.chat.diffs import masked_diff
from nova_core.chat.items import AnyItem, Note, Output
from nova_core.chat.room import room_in
from nova_core.chat.thread import Thread
from nova_core.contracts import events
from nova_core.contracts.front_end import FrontEnd
from nova_core.errors import NovaError
from nova_core.outbound.door import Outbound
from nova_core.patching.changes import by_file
from nova_core.project.files import ProjectFiles
from nova_core.project.tree import is_minor
from nova_core.system.display import counted, one_line

_SHARE = 0.75  # of a message; the rest is for the instructions, the tree and the task


@dataclass
class OwnDiff:
    files: ProjectFiles
    outbound: Outbound
    ui: FrontEnd

    def items(self, thread: Thread, base: str | None, staged: bool) -> list[AnyItem]:
        what = "staged changes" if staged else "uncommitted changes"
        what = f"changes since {base}" if base else what
        found = own_changes(self.files, base, staged=staged, untracked=True)
        gate, count = self.outbound.gate(thread.provider), len(found.paths)
        diffs = {
            path: masked_diff(self.files.forms, gate, changes)
            for path, changes in by_file(found.visible).items()
            if all(gate.may_quote(each.path) for each in changes)
        }
        if not diffs:
            unsent = f" that may be sent ({counted(count, 'file')} hidden or withheld)"
            raise NovaError(f"There are no {what}{unsent if count else ''}.")
        # Those that don't fit are named, which for a lock file is all that matters.
        room, sent = int(room_in(thread.chat.limit) * _SHARE), set[str]()
        for path in sorted(diffs, key=lambda each: (is_minor(each), len(diffs[each]))):
            if len(diffs[path]) <= (room if sent else room * MAX_UNASKED_MESSAGES):
                sent.add(path)
                room -= len(diffs[path])
        notes = []
        if left_out := [path for path in diffs if path not in sent]:
            self.ui.report(events.LeftOut("mentioned", left_out))
            notes.append(
                f"Also changed, but too long to show: {one_line(', '.join(left_out), 2000)}"
            )
        if unsent_files := count - len(diffs):
            notes.append(f"Also changed, but not sent: {counted(unsent_files, 'hidden file')}.")
            self.ui.report(events.NotSent(notes[-1]))
        text = "".join(diff for path, diff in diffs.items() if path in sent)
        output = Output.of(f"The user's {what}", gate.output("diff", text))
        return [*(Note(text=note) for note in notes), output]
