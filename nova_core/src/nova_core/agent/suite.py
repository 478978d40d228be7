"""Running the project's configured tests, in place or in a scratch copy."""

import shutil
import stat
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from nova_core.agent.commands import execute
from nova_core.agent.outputs import learn_project_secrets
from nova_core.agent.runtime import Runtime
from nova_core.config.schema import TestCommand
from nova_core.contracts.running import TestJob, TestResult, TestRunner
from nova_core.errors import NovaError
from nova_core.outbound.secrets import DetectorFailed
from nova_core.patching.changes import FileChange
from nova_core.plugins import describe
from nova_core.system.files import long_path, scratch_folder

_MOST_FAILURES = 10


def jobs(runtime: Runtime, folder: Path) -> list[TestJob]:
    return [_job(runtime, entry, folder) for entry in runtime.config.tests]


def run_tests(runtime: Runtime, folder: Path) -> list[TestResult]:
    results = []
    for job in jobs(runtime, folder):
        runtime.ui.event("run", job.command)
        results.append(result := _run(runtime, job))
        if result.status != "passed":
            with suppress(DetectorFailed):  # then nothing of it is sent or stored anyway
                learn_project_secrets(runtime, job.command, result.output)
        runtime.log.write("test", f"{runtime.redact(job.command)}: {result.status}")
        verdict = f"Tests: {result.status.replace('_', ' ')}."
        (runtime.ui.tell if result.status == "passed" else runtime.ui.warn)(verdict)
    runtime.files.refresh()
    return results


def run_in_scratch(runtime: Runtime, changes: Sequence[FileChange]) -> list[TestResult]:
    """The copy holds the visible files only, and borrows the project's virtual environment."""
    with scratch_folder() as scratch:
        for path in runtime.files.paths():
            copy = long_path(scratch / path)
            copy.parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileNotFoundError):
                shutil.copy(runtime.files.protected(path), copy)
        for change in changes:
            copy = long_path(scratch / change.path)
            if copy.is_file():
                copy.chmod(copy.stat().st_mode | stat.S_IWUSR)  # the original may be read-only
            if change.after is None:
                copy.unlink(missing_ok=True)
            else:
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(change.after)
        return run_tests(runtime, scratch)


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


def _job(runtime: Runtime, entry: str | TestCommand, folder: Path) -> TestJob:
    shell = runtime.shell
    run = partial(execute, runtime, folder=folder, ms=runtime.config.commands.test_timeout_ms)
    if isinstance(entry, TestCommand) and (entry.args or Path(entry.command).is_file()):
        argv = (entry.command, *entry.args)
        return TestJob(shell.join(argv), argv, folder, run)
    line = entry if isinstance(entry, str) else entry.command
    return TestJob(line, shell.split(line), folder, run)


def _run(runtime: Runtime, job: TestJob) -> TestResult:
    for runner in _runners(runtime):
        try:
            if runner.accepts(job):
                result = runner.run(job)
                if not isinstance(result, TestResult):
                    raise TypeError("it returned no TestResult")
                return result
        except NovaError as error:
            return TestResult(job.command, "error", str(error))
        except Exception as error:
            runtime.ui.notice(f"Skipped the test runner {runner.name}: {describe(error)}.")
    return TestResult(job.command, "error", "No runner accepts it. See the `runners` setting.")


def _runners(runtime: Runtime) -> list[TestRunner]:
    installed = runtime.plugins.runners()
    names = runtime.config.runners or list(installed)
    for name in set(names) - installed.keys():
        runtime.ui.notice(f"The test runner {name!r} is missing, off or broken, and is skipped.")
    return [installed[name] for name in names if name in installed]
