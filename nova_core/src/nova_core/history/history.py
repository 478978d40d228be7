"""A patch's way through the history: stored, checked against the files, and applied."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from nova_core.errors import NovaError, Outdated
from nova_core.history.crosscheck import check_with_git
from nova_core.history.disk import current_hash, folders_of
from nova_core.history.journal import Journal
from nova_core.history.shown import as_shown
from nova_core.history.step import USUAL_MODE, FolderModes, Remarks, Step, StepFile, Version
from nova_core.history.store import Store
from nova_core.history.timeline import Timeline
from nova_core.history.views import Views, diff_name, files_for
from nova_core.patching.changes import FileChange
from nova_core.patching.render import render_diff
from nova_core.project.files import MAX_FILE_BYTES, ProjectFiles
from nova_core.state.folder import StateFolder


@dataclass
class History:
    state: StateFolder
    files: ProjectFiles
    store: Store
    timeline: Timeline
    journal: Journal
    views: Views

    @property
    def largest_file(self) -> int:
        """Of those that a step can displace, since it must keep them."""
        return max(self.journal.recorder.room, MAX_FILE_BYTES)

    def prepare(
        self,
        changes: Sequence[FileChange],
        remarks: Remarks | None = None,
        modes: Mapping[str, int | None] | None = None,
        **details: Any,
    ) -> Step:
        """Store a change for later. No project file is touched. `modes` are for the new files."""
        changes = sorted(changes, key=lambda change: change.path)
        shown = as_shown(self.files.forms, changes)
        diff = render_diff(shown)
        check_with_git(diff, shown)
        patch = Step(kind="patch", **details)
        with self.store.opened():
            patch.files = [self._stored(each, (modes or {}).get(each.path)) for each in changes]
            patch.diff_hash = self.store.put(diff.encode())
            if remarks and remarks != Remarks():
                patch.remarks_hash = self.store.put(json.dumps(remarks.to_record()).encode())
            self.views.copy_patch(patch)
            self.timeline.save(patch)
        self.views.report(patch)
        return patch

    @contextmanager
    def editing(self, patch_id: str) -> Iterator[Step]:
        """Change a patch's record under the lock, and bring its report up to date."""
        with self.state.lock():
            yield (patch := self.timeline.patch(patch_id))
            self.timeline.save(patch)
        self.views.report(patch)

    def pending_changes(self, patch: Step) -> list[FileChange]:
        """What applying would do now. Refuses if that is not what was prepared."""
        self._refuse_unless_it_fits(patch)
        with self.store.opened():
            for path in patch.paths:  # an earlier release kept no copy of them until the apply
                self.store.keep(self.files.protected(path))
            return self.stored_changes(patch)

    def stored_changes(self, patch: Step) -> list[FileChange]:
        content = self.timeline.content
        with self.store.opened():
            return [
                FileChange(
                    f.path, content(f, "before"), content(f, "after"), f.renamed_from, f.executable
                )
                for f in patch.files
            ]

    def changed_since_prepared(self, patch: Step) -> list[str]:
        return [
            file.path
            for file in patch.files
            if current_hash(self.files.protected(file.path)) != file.sha256("before")
        ]

    def apply(self, patch_id: str) -> Step:
        with self.journal.changing(), self.store.opened():
            patch = self.timeline.patch(patch_id)
            self._refuse_unless_it_fits(patch)
            patch.settle_patch_versions(
                {path: self.store.keep(self.files.protected(path)) for path in patch.paths}
            )
            for folder in {folder for path in patch.paths for folder in folders_of(path)}:
                if not self.files.protected(folder).exists():
                    patch.folders[folder] = FolderModes(None, USUAL_MODE)
            self.views.copy_files(patch, "before")
            self.journal.carry_out(patch)
        self.views.report(patch := self.timeline.patch(patch_id))
        return patch

    def adopt(self) -> None:
        """Make the steps that were signed with another key the user's own, with their bytes."""
        for other in self.store.others():
            self.store.absorb(other)
        self.timeline.adopt()

    def _stored(self, change: FileChange, mode: int | None) -> StepFile:
        before, after = change.before, change.after
        return StepFile(
            path=change.path,
            before=None if before is None else Version(self.store.put(before)),
            after=None if after is None else Version(self.store.put(after), mode),
            renamed_from=change.renamed_from,
            executable=change.executable,
        )

    def _refuse_unless_it_fits(self, patch: Step) -> None:
        if not patch.pending:
            raise NovaError(
                f"The patch {patch.id} is {patch.status}, so it can't be applied."
                f" To apply it anew: nova apply --patch {diff_name(patch)}"
            )
        for path in patch.paths:
            files_for(patch, self.files).resolve(path)
        if stale := self.changed_since_prepared(patch):
            raise Outdated(
                stale,
                f"Not applied: {', '.join(stale)} changed after the patch was prepared."
                f" To fit it to them as they are: nova apply --patch {diff_name(patch)}",
            )
