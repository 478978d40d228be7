"""Running the project's configured tests, in place or in a scratch copy."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from nova_core.changes.commands import Commands
from nova_core.changes.confinement import Enclosure
from nova_core.changes.scratch import import_roots, scratch_copy
from nova_core.changes.test_command import usual_test_command
from nova_core.config.approvals import Approvals
from nova_core.config.schema import TestCommand
from nova_core.config.settings import LayeredSettings
from nova_core.contracts import events
from nova_core.contracts.front_end import FrontEnd
from nova_core.contracts.questions import TestInScratch, UseTestCommand
from nova_core.contracts.running import CommandResult, TestFailure, TestJob, TestResult, TestRunner
from nova_core.errors import NovaError
from nova_core.history.step import TestRecord
from nova_core.masking.secrets import DetectorFailed, Secrets
from nova_core.patching.changes import FileChange
from nova_core.plugins import Plugins, describe
from nova_core.project.files import ProjectFiles
from nova_core.state.log import RunLog
from nova_core.system.condensing import condensed
from nova_core.system.display import one_line, shortened

MOST_FAILURES = 10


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
    latest_output: str = ""
    """All that the latest tests printed, of which the person has seen only the failures."""

    def jobs(self, folder: Path | None = None) -> list[TestJob]:
        return [self._job(each, folder or self.files.root) for each in self.settings.config.tests]

    def configured(self) -> list[str]:
        return [job.command for job in self.jobs()]

    def suggested(self, commands: Sequence[str], enclosure: Enclosure) -> list[TestJob]:
        jobs = [self._job(x, self.files.root, self.commands.kept_from_model()) for x in commands]
        if enclosure == "none":
            return jobs
        # Without `argv`, no runner adds a report file that the command could not reach.
        return [replace(x, argv=None, execute=self._enclosed(x, enclosure)) for x in jobs]

    def _enclosed(
        self, job: TestJob, enclosure: Enclosure
    ) -> Callable[[str | Sequence[str]], CommandResult]:
        ms, without = self.settings.config.commands.test_timeout_ms, self.commands.kept_from_model()

        def execute(command: str | Sequence[str]) -> CommandResult:
            done = self.commands.execute(
                command, job.folder, ms, without, shown="progress", enclosure=enclosure
            )
            if enclosure != "sandbox":
                return done
            remarks = self.commands.confinement.remarks(done.status, done.output)
            return replace(done, output="\n".join([done.output, *remarks]))

        return execute

    def narrowed(self, job: TestJob, paths: Sequence[str]) -> TestJob | None:
        """The job for these test files alone, if its runner can say that."""
        for runner in self._runners() if paths else ():
            with suppress(Exception):  # running the whole job will name a runner that is broken
                if runner.accepts(job):
                    argv = runner.narrowed(job, paths)
                    return self._with_arguments(job, argv) if argv else None
        return None

    def with_arguments(self, job: TestJob, typed: str) -> TestJob:
        """As the person typed them after `/test`."""
        words = self.commands.shell.split(f"test {typed}") or ("",)
        paths = [Path(word).as_posix() for word in words[1:]]
        if set(paths) <= set(self.files.paths()) and (only := self.narrowed(job, paths)):
            return only
        dashes = " --" if job.argv and job.argv[0] == "npm" and "--" not in job.argv else ""
        return self._job(f"{job.command}{dashes} {typed}", job.folder)

    def run(self, jobs: Sequence[TestJob]) -> list[TestResult]:
        results = []
        for job in jobs:
            results.append(result := self.run_job(job))
            self.conclude(result)
        return results

    def run_job(self, job: TestJob) -> TestResult:
        self.ui.report(events.Activity("run", one_line(job.command, 200)))
        result = self._run_as_step(job)
        self.latest_output = result.output
        if result.status != "passed":
            with suppress(DetectorFailed):  # then nothing of it is sent or stored anyway
                result = self._cleared(result)
        self.files.refresh()
        return result

    def conclude(self, result: TestResult, old: Sequence[str] = ()) -> None:
        """Say how the tests went. `old` are those that fail without the patch too."""
        self.log.write("test", f"{self.secrets.redact(result.command)}: {result.status}")
        unseen = self.ui.interactive or result.failures or result.status == "error"
        if unseen and result.status not in ("passed", "no_tests") and not result.failed_before:
            self.ui.report(events.TestFailureShown(self.record(result).details))
        if old:
            self.ui.report(events.FailedBefore(old, others_too=not result.failed_before))
        self.ui.report(events.TestsEnded(result.status))

    def to_offer(self) -> str | None:
        """The project's usual test command, if the person has yet to be asked about one."""
        if self.commands.confinement.is_on:  # the model runs them there, and these run outside it
            return None
        answered = self.settings.has_chosen("tests") or self.settings.has_chosen("defaultTests")
        return usual_test_command(self.files) if self._lacks_tests() and not answered else None

    def offer_command(self, *, again: bool = False) -> None:
        """Where no tests are configured, ask for a command. A no is remembered."""
        if self.to_offer() or (again and self._lacks_tests()):
            chosen = self.ui.ask(UseTestCommand(usual_test_command(self.files)))
            if chosen is not None:
                self.settings.choose("defaultTests", [chosen] if chosen else [])

    def _lacks_tests(self) -> bool:
        awaits_trust = any(claim.key == ("tests",) for claim in self.settings.untrusted)
        return self.ui.interactive and not (self.settings.config.tests or awaits_trust)

    def try_out(self, changes: Sequence[FileChange]) -> list[TestResult] | None:
        """Test changes that are not applied. None if the person doesn't consent."""
        if not (commands := self.configured()):
            return []
        if not (self.approvals.has("command") or self.ui.ask(TestInScratch(commands))):
            return None
        with scratch_copy(self.files, {change.path: change.after for change in changes}) as scratch:
            return self.run(self.jobs(scratch))

    def failures_in_scratch(
        self, job: TestJob, contents: Mapping[str, bytes | None], only: Sequence[str]
    ) -> Sequence[TestFailure]:
        """What fails with these contents. A copy that can't be made or run has no failures."""
        self.ui.report(events.Activity("run", "the tests that failed, on a copy without the patch"))
        with suppress(NovaError, OSError), scratch_copy(self.files, contents) as scratch:
            run = partial(
                self.commands.execute,
                folder=scratch,
                ms=self.settings.config.commands.test_timeout_ms,
                variables=import_roots(scratch, contents),
                shown="progress" if self.ui.interactive else "nothing",
            )
            job = replace(job, folder=scratch, execute=run)
            result = self._run_as_step(self.narrowed(job, only) or job)
            return self._cleared(result).failures
        return ()

    def record(self, result: TestResult) -> TestRecord:
        why = (
            shortened(condensed(self.secrets.redact(details(result))))
            if result.status != "passed"
            else ""
        )
        command = self.secrets.redact(result.command)
        return TestRecord(
            command=command, status=result.status, details=why, failed_before=result.failed_before
        )

    def _cleared(self, result: TestResult) -> TestResult:
        told = (text for each in result.failures for text in (each.test, each.message))
        clear = self.commands.output_check.cleaner(
            result.command, "\n".join([result.output, *told])
        )
        failures = [
            replace(x, test=clear(x.test), message=clear(x.message)) for x in result.failures
        ]
        return replace(result, output=clear(result.output), failures=tuple(failures))

    def _with_arguments(self, job: TestJob, argv: Sequence[str]) -> TestJob:
        return replace(job, command=self.commands.shell.join(argv), argv=tuple(argv))

    def _job(self, entry: str | TestCommand, folder: Path, without: Sequence[str] = ()) -> TestJob:
        shell, ms = self.commands.shell, self.settings.config.commands.test_timeout_ms
        run = partial(
            self.commands.execute, folder=folder, ms=ms, without=without, shown="progress"
        )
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
    """Those that a further patch should mend."""
    return [x for x in results if x.status in ("failed", "timeout") and not x.failed_before]


def details(result: TestResult) -> str:
    """Why the tests did not pass, briefly."""
    if not result.failures:
        return result.output
    blocks = [
        f"{each.test}{f' ({each.file}:{each.line})' if each.file else ''}\n{each.message}"
        for each in result.failures[:MOST_FAILURES]
    ]
    more = len(result.failures) - len(blocks)
    return "\n\n".join(blocks + ([f"...and {more} more."] if more else []))
