"""What is kept beside the history for people to look at: copies, reports and `history.git`."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from nova_core.config.settings import LayeredSettings
from nova_core.errors import NovaError
from nova_core.history.auxiliary import AuxiliaryGit
from nova_core.history.report import render_report
from nova_core.history.step import SIDES, Side, Step
from nova_core.history.store import Store
from nova_core.history.timeline import Timeline
from nova_core.history.transaction import cause_of
from nova_core.masking.secrets import Secrets
from nova_core.project.files import ProjectFiles
from nova_core.state.folder import NAME, StateFolder
from nova_core.system.display import one_line
from nova_core.system.files import write_atomic


def diff_name(patch: Step) -> str:
    return f"{NAME}/patches/{patch.id}.patch"


def files_for(patch: Step, files: ProjectFiles) -> ProjectFiles:
    return files if patch.session else files.with_vendored()


@dataclass
class Views:
    state: StateFolder
    store: Store
    timeline: Timeline
    files: ProjectFiles
    secrets: Secrets
    settings: LayeredSettings
    warn: Callable[[str], None]

    @property
    def git(self) -> AuxiliaryGit | None:
        settings = self.settings.config.history
        name = _last_name(settings.directory)
        return AuxiliaryGit(self.state, name, self.warn) if settings.enabled else None

    def report_path(self, patch: Step) -> Path:
        return self.state.path(self._reports, f"{patch.id}.md")

    def copy_patch(self, patch: Step) -> None:
        self._copy(patch.diff_hash, "patches", f"{patch.id}.patch")
        self._copy(patch.remarks_hash, "patches", f"{patch.id}.remarks.json")
        self.copy_files(patch, "after")

    def copy_files(self, patch: Step, side: Side) -> None:
        for index, file in enumerate(patch.files):
            # The suffix keeps test runners and editors from taking a copy for a source file.
            name = f"{index}-{PurePosixPath(file.path).name[-40:]}.{side}"
            folder = "backups" if side == "before" else "patches"
            self._copy(file.sha256(side), folder, patch.id, name)

    def set_aside(self, step: Step, paths: set[str]) -> str | None:
        """Copy these of the files that a step overwrites. Returns their folder, if any is made."""
        kept = [file for file in step.files if file.before and file.path in paths]
        for file in kept:
            # Nova's folder allows fewer names than a disk does.
            name = f"{file.path}.mine".replace(":", "_").replace("\\", "_")
            self._copy(file.sha256("before"), "backups", step.id, name)
        return f"{NAME}/backups/{step.id}" if kept else None

    def commit(self, step: Step) -> None:
        """Only patches are committed, since a program's step may hold hidden files."""
        patches = [step] if step.kind == "patch" else self._patches_in(step.takes_back)
        if step.kind in ("patch", "undo") and patches and (git := self.git):
            deed, patch = "Apply" if step.kind == "patch" else "Undo", patches[0]
            sides = [{f.path: self.timeline.content(f, side) for f in step.files} for side in SIDES]
            step.commit = git.record(f"{deed} {patch.id}: {one_line(patch.summary)}", *sides)

    def report_on(self, step: Step) -> None:
        """Bring the reports up to date that a step bears on."""
        behind = self.timeline.own("undo", "rewind") if step.kind == "redo" else []
        again = [name for each in behind if each.id in step.takes_back for name in each.takes_back]
        for patch in self._patches_in([step.id, *step.takes_back, *again]):
            self.report(patch)

    def report(self, patch: Step) -> None:
        try:
            diff = self.timeline.diff(patch)
            shown = self.secrets.redact(diff, files_for(patch, self.files).texts(patch.paths))
            report = render_report(patch, self.timeline.remarks(patch), diff, shown)
            write_atomic(self.report_path(patch), report, mode=0o600)
            self.state.prune(self._reports, "*.md")
        except (OSError, NovaError) as error:
            self.warn(f"The report on {patch.id} was not written: {cause_of(error)}.")

    @property
    def _reports(self) -> str:
        return _last_name(self.settings.config.history.reports_directory)

    def _patches_in(self, ids: list[str]) -> list[Step]:
        return [patch for patch in self.timeline.own("patch") if patch.id in ids]

    def _copy(self, digest: str | None, *place: str) -> None:
        if digest:
            write_atomic(self.state.path(*place), self.store.pieces(digest), mode=0o600)


def _last_name(folder: str) -> str:
    return PurePosixPath(folder.replace("\\", "/")).name
