"""Running the project's configured tests, in place or in a scratch copy."""

import shutil
import stat
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from nova_core.changes.commands import Commands
from nova_core.changes.test_command import usual_test_command
from nova_core.config.approvals import Approvals
from nova_core.config.schema import TestCommand
from nova_core.config.settings import LayeredSettings
from nova_core.contracts import events
from nova_core.contracts.front_end import FrontEnd
from nova_core.contracts.questions import TestInScratch, UseTestCommand
from nova_core.contracts.running import TestJob, TestResult, TestRunner
from nova_core.errors import NovaError
from nova_core.history.step import TestRecord
from nova_core.masking.secrets import DetectorFailed, Secrets
from nova_core.patching.changes import FileChange
from nova_core.plugins import Plugins, describe
from nova_core.project.files import ProjectFiles
from nova_core.state.log import RunLog
from nova_core.system.display import shortened
from nova_core.system.files import long_path, scratch_folder

_MOST_FAILURES = 10


@dataclass
class Suite:
    commands: Commands
    files: ProjectFiles
    secrets: Secrets
    plugins: Plugins
    settings: LayeredSettings
    approvals: Approvals
    ui: FrontEnd
    log: RunLog

    def run(self, folder: Path, commands: Sequence[str] = ()) -> list[TestResult]:
        """Run these test commands, which a model has suggested, or else the configured ones."""
        results, without = [], self.commands.kept_from_model() if commands else []
        for job in [self._job(each, folder, without) for each in commands] or self._jobs(folder):
            self.ui.report(events.Activity("run", job.command))
            result = self._run_as_step(job)
            if result.status != "passed":
                with suppress(DetectorFailed):  # then nothing of it is sent or stored anyway
                    result = self._cleared(result)
            results.append(result)
            self.log.write("test", f"{self.secrets.redact(job.command)}: {result.status}")
            self.ui.report(events.TestsEnded(result.status))
            if result.failures or result.status == "error":  # the output itself has been shown
                self.ui.report(events.TestFailureShown(self.record(result).details))
        self.files.refresh()
        return results

    def configured(self) -> list[str]:
        return [job.command for job in self._jobs(self.files.root)]

    def offer_command(self, *, again: bool = False) -> None:
        """Where no tests are configured, offer the project's usual command. A no is remembered."""
        settings = self.settings
        unset = not settings.config.tests and not any(
            c.key == ("tests",) for c in settings.untrusted
        )
        if not (unset and self.ui.interactive and (again or not settings.has_chosen("tests"))):
            return
        if (command := usual_test_command(self.files)) is None:
            return
        if (agreed := self.ui.ask(UseTestCommand(command))) is not None:
            settings.choose("tests", [command] if agreed else [])

    def try_out(self, changes: Sequence[FileChange]) -> list[TestResult] | None:
        """Test changes that are not applied. None if the person doesn't consent."""
        if not (commands := self.configured()):
            return []
        agreed = self.approvals.has("command") or self.ui.ask(TestInScratch(commands))
        return self._run_in_scratch(changes) if agreed else None

    def record(self, result: TestResult) -> TestRecord:
        why = shortened(self.secrets.redact(details(result))) if result.status != "passed" else ""
        command = self.secrets.redact(result.command)
        return TestRecord(command=command, status=result.status, details=why)

    def _cleared(self, result: TestResult) -> TestResult:
        told = (text for each in result.failures for text in (each.test, each.message))
        clear = self.commands.output_check.cleaner(
            result.command, "\n".join([result.output, *told])
        )
        failures = [
            replace(x, test=clear(x.test), message=clear(x.message)) for x in result.failures
        ]
        return replace(result, output=clear(result.output), failures=tuple(failures))

    def _jobs(self, folder: Path) -> list[TestJob]:
        return [self._job(entry, folder) for entry in self.settings.config.tests]

    def _run_in_scratch(self, changes: Sequence[FileChange]) -> list[TestResult]:
        """The copy holds the visible files only, and borrows the project's virtual environment."""
        with scratch_folder() as scratch:
            for path in self.files.paths():
                copy = long_path(scratch / path)
                copy.parent.mkdir(parents=True, exist_ok=True)
                with suppress(FileNotFoundError):
                    shutil.copy(self.files.protected(path), copy)
            for change in changes:
                copy = long_path(scratch / change.path)
                if copy.is_file():
                    copy.chmod(copy.stat().st_mode | stat.S_IWUSR)  # the original may be read-only
                if change.after is None:
                    copy.unlink(missing_ok=True)
                else:
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    copy.write_bytes(change.after)
            return self.run(scratch)

    def _job(self, entry: str | TestCommand, folder: Path, without: Sequence[str] = ()) -> TestJob:
        shell, ms = self.commands.shell, self.settings.config.commands.test_timeout_ms
        run = partial(self.commands.execute, folder=folder, ms=ms, without=without)
        if isinstance(entry, TestCommand) and (entry.args or Path(entry.command).is_file()):
            argv = (entry.command, *entry.args)
            return TestJob(shell.join(argv), argv, folder, run)
        line = entry if isinstance(entry, str) else entry.command
        return TestJob(line, shell.split(line), folder, run)

    def _run_as_step(self, job: TestJob) -> TestResult:
        """In a scratch copy too, since a test may reach the project by its full path."""
        try:
            with self.commands.steps.recording(job.command):
                return self._run(job)
        except NovaError as error:
            return TestResult(job.command, "error", str(error))

    def _run(self, job: TestJob) -> TestResult:
        for runner in self._runners():
            try:
                if runner.accepts(job):
                    result = runner.run(job)
                    if not isinstance(result, TestResult):
                        raise TypeError("it returned no TestResult")
                    return result
            except NovaError as error:
                return TestResult(job.command, "error", str(error))
            except Exception as error:
                self.ui.report(
                    events.Trouble(f"Skipped the test runner {runner.name}: {describe(error)}.")
                )
        return TestResult(job.command, "error", "No runner accepts it. See the `runners` setting.")

    def _runners(self) -> list[TestRunner]:
        installed = self.plugins.runners()
        names = self.settings.config.runners or list(installed)
        for name in set(names) - installed.keys():
            self.ui.report(
                events.Trouble(
                    f"The test runner {name!r} is missing, off or broken, and is skipped."
                )
            )
        return [installed[name] for name in names if name in installed]


def failed(results: Sequence[TestResult]) -> list[TestResult]:
    return [result for result in results if result.status in ("failed", "timeout")]


def details(result: TestResult) -> str:
    """Why the tests did not pass, briefly."""
    if not result.failures:
        return result.output
    blocks = [
        f"{each.test}{f' ({each.file}:{each.line})' if each.file else ''}\n{each.message}"
        for each in result.failures[:_MOST_FAILURES]
    ]
    more = len(result.failures) - len(blocks)
    return "\n\n".join(blocks + ([f"...and {more} more."] if more else []))
