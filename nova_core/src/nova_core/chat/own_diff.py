"""The person's own changes, as a diff for the model."""

from dataclasses import dataclass

from nova_core.chat.attachments import MAX_UNASKED_MESSAGES
from nova_core.chat.items import AnyItem, Note, Output
from nova_core.chat.packing import room_in
from nova_core.chat.thread import Thread
from nova_core.contracts import events
from nova_core.contracts.front_end import FrontEnd
from nova_core.errors import NovaError
from nova_core.history.own_changes import OwnChanges, own_changes
from nova_core.history.shown import as_shown
from nova_core.outbound.door import Outbound
from nova_core.outbound.gate import Gate
from nova_core.patching.changes import FileChange
from nova_core.patching.render import render_diff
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
        found, gate = (
            own_changes(self.files, base, staged=staged),
            self.outbound.gate(thread.provider),
        )
        diffs = self._diffs(found, gate)
        if not diffs:
            unsent = f" that may be sent ({counted(found.count, 'file')} hidden or withheld)"
            raise NovaError(f"There are no {what}{unsent if found.count else ''}.")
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
        if unsent_files := found.count - len(diffs):
            notes.append(f"Also changed, but not sent: {counted(unsent_files, 'hidden file')}.")
            self.ui.report(events.NotSent(notes[-1]))
        text = "".join(diff for path, diff in diffs.items() if path in sent)
        output = Output.of(f"The user's {what}", gate.output("diff", text))
        return [*(Note(text=note) for note in notes), output]

    def _diffs(self, found: OwnChanges, gate: Gate) -> dict[str, str]:
        """Each file's masked diff, unless the person has withheld the file."""
        diffs, forms = {}, self.files.forms
        for change in found.changes:
            old_path, versions = change.renamed_from or change.path, [change]
            if change.renamed_from:
                versions = [FileChange(old_path, change.before, None), change]
            if gate.may_quote(old_path) and gate.may_quote(change.path):
                quoted = forms.quotable(old_path, change.before or b"")
                quoted += forms.quotable(change.path, change.after or b"")
                diff = render_diff(as_shown(forms, versions))
                diffs[change.path] = gate.output("diff", diff, quoted).text
        return diffs
