"""Running the configured formatters on the files of a patch that has just been applied."""

from collections.abc import Iterator
from dataclasses import dataclass

from nova_core.changes.commands import Commands
from nova_core.changes.steps import Steps
from nova_core.config.schema import FormatCommand
from nova_core.config.settings import LayeredSettings
from nova_core.contracts import events
from nova_core.contracts.front_end import FrontEnd
from nova_core.errors import NovaError
from nova_core.history.history import History
from nova_core.history.operations import OperationRecord
from nova_core.history.store import open_store
from nova_core.history.timeline import Step
from nova_core.history.transaction import Version, current_bytes, current_mode
from nova_core.project.files import ProjectFiles
from nova_core.project.places import files_in
from nova_core.state.folder import StateFolder
from nova_core.system.records import sha256

_LONGEST_ARGUMENTS = 6000  # cmd.exe takes a line of 8,191 characters


@dataclass
class Formatter:
    history: History
    steps: Steps
    commands: Commands
    state: StateFolder
    files: ProjectFiles
    settings: LayeredSettings
    ui: FrontEnd

    def format(self, operation: OperationRecord) -> OperationRecord:
        """The result becomes the patch's own, so that undo finds the files as it expects them.

        A formatter that fails leaves the files as the patch wrote them. What one does to other
        files is a step of its own, since it may also be an edit that the person saved meanwhile.
        """
        for entry in [] if operation.reverses else self.settings.config.formatters:
            formatter = FormatCommand(command=entry) if isinstance(entry, str) else entry
            written = {file.path for file in operation.files if file.after}
            if paths := sorted(written & {*files_in(self.files, formatter.paths, [])}):
                with self.steps.recording(formatter.command, apart_from=written):
                    operation = self._run(formatter.command, paths, operation)
        return operation

    def _run(self, command: str, paths: list[str], operation: OperationRecord) -> OperationRecord:
        self.ui.report(events.Activity("run", command))
        modes = {path: current_mode(self.files.protected(path)) for path in operation.paths}
        try:
            failure = self._failure(command, paths)
        except BaseException:
            self._put_back(operation, modes)
            raise
        changed = self._changed(operation)
        if failure is None and not all(changed.values()):
            failure = "it emptied or deleted a file"
        if failure is not None:
            self._put_back(operation, modes)
            self.ui.report(events.FormatterFailed(command, failure))
        elif changed:
            operation = self.history.amend(operation.id, changed)
            self.ui.report(events.Formatted(list(changed)))
        return operation

    def _failure(self, command: str, paths: list[str]) -> str | None:
        shell, limit = self.commands.shell, self.settings.config.commands.timeout_ms
        for batch in _batches(paths):
            argv = shell.split(command)
            line = (*argv, *batch) if argv else f"{command} {shell.join(batch)}"
            try:
                result = self.commands.execute(line, self.files.root, limit)
            except NovaError as error:
                return str(error).rstrip(".")
            if result.status != 0:
                ending = "it timed out" if result.status is None else f"exit status {result.status}"
                return f"{ending}\n{result.output}".rstrip()
        return None

    def _changed(self, operation: OperationRecord) -> dict[str, bytes]:
        """The patched files that now differ. One that is gone has no bytes."""
        found = {}
        for file in operation.files:
            place = self.files.entry(file.path)
            data = current_bytes(place) if place and not place.is_symlink() else None
            if file.after and (data is None or sha256(data) != file.after):
                found[file.path] = data or b""
        return found

    def _put_back(self, operation: OperationRecord, modes: dict[str, int | None]) -> None:
        if not (changed := self._changed(operation)):
            return
        patched = {each.path: each.after for each in self.history.stored_changes(operation)}
        step, versions = Step(kind="format", summary="Put back after a failed formatter"), {}
        with self.state.lock():
            with open_store(self.state) as store:
                for path, data in changed.items():
                    mode = current_mode(self.files.protected(path))
                    spoilt = None if mode is None else Version(store.put(data), mode)
                    versions[path] = spoilt, Version(store.put(patched[path] or b""), modes[path])
            step.set_files(versions)
            self.history.timeline.carry_out(step)


def _batches(paths: list[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    for path in paths:
        if batch and sum(len(each) + 3 for each in (*batch, path)) > _LONGEST_ARGUMENTS:
            yield batch
            batch = []
        batch.append(f"./{path}" if path[0] in "-@+" else path)  # or it would pass for an option
    yield batch
