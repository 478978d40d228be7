"""Running the configured formatters on the files of a patch that has just been applied."""

from collections.abc import Iterator
from dataclasses import dataclass

from nova_core.changes.commands import Commands
from nova_core.changes.rewinding import Rewinder
from nova_core.changes.steps import Steps
from nova_core.config.schema import FormatCommand
from nova_core.config.settings import LayeredSettings
from nova_core.contracts import events
from nova_core.contracts.front_end import FrontEnd
from nova_core.contracts.questions import PutBack
from nova_core.errors import NovaError
from nova_core.history.journal import Journal
from nova_core.history.step import EMPTY, Step
from nova_core.project.files import ProjectFiles
from nova_core.project.places import files_in

_LONGEST_ARGUMENTS = 6000  # cmd.exe takes a line of 8,191 characters


@dataclass
class Formatter:
    journal: Journal
    steps: Steps
    rewinder: Rewinder
    commands: Commands
    files: ProjectFiles
    settings: LayeredSettings
    ui: FrontEnd

    def format(self, patch: Step) -> None:
        """What one does to the patched files is a step that goes back with the patch.

        What it does to other files is an ordinary step.
        """
        for entry in [] if patch.reverses else self.settings.config.formatters:
            formatter = FormatCommand(command=entry) if isinstance(entry, str) else entry
            written = {file.path for file in patch.files if file.after}
            if paths := sorted(written & {*files_in(self.files, formatter.paths, [])}):
                self._run(formatter.command, paths, patch)

    def _run(self, command: str, paths: list[str], patch: Step) -> None:
        self.ui.report(events.Activity("run", command))
        recorded: list[Step] = []
        try:
            with self.steps.recording(command, formats=patch) as recorded:
                failure = self._failure(command, paths)
        except NovaError as error:
            failure = str(error).rstrip(".")
        except BaseException:
            self._put_back([step for step in recorded if step.kind == "format"])
            raise
        work = [step for step in recorded if step.kind == "format"]
        changed = [file for step in work for file in step.files]
        if failure is None and any(f.sha256("after") in (None, EMPTY) for f in changed):
            failure = "it emptied or deleted a file"
        if failure is None:
            if changed:
                self.ui.report(events.Formatted([file.path for file in changed]))
            return
        self.ui.report(events.FormatterFailed(command, failure))
        if work and self.ui.interactive:
            self.steps.show(work[0])
        if work and self.ui.ask(PutBack()) is not False:
            self._put_back(work)

    def _put_back(self, work: list[Step]) -> None:
        """Nova can't tell a formatter's writing from the person's, so it keeps a copy of all."""
        for step in work:
            with self.journal.changing():
                way = self.rewinder.way_back([step])
                route = way.plan()
                route.doubtful |= set(step.paths)
                undo = Step(kind="undo", summary=f"Put back after `{step.summary}` failed")
                copies = self.rewinder.carry_out(undo, way, route)
            self.ui.report(events.FormattingPutBack(list(route.files), copies))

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


def _batches(paths: list[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    for path in paths:
        if batch and sum(len(each) + 3 for each in (*batch, path)) > _LONGEST_ARGUMENTS:
            yield batch
            batch = []
        batch.append(f"./{path}" if path[0] in "-@+" else path)  # or it would pass for an option
    yield batch
