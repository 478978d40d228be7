"""Testing an applied patch: the related tests first, and telling new failures from old ones."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from nova_core.changes.related_tests import file_of, is_prose, own_name, related_tests
from nova_core.changes.suite import Suite, failed
from nova_core.contracts import events
from nova_core.contracts.front_end import FrontEnd
from nova_core.contracts.running import TestFailure, TestJob, TestResult
from nova_core.history.history import History
from nova_core.history.step import Step
from nova_core.project.files import ProjectFiles

# What differs between two runs of one failure: frames and quoted code, paths, addresses and times.
_INCIDENTAL = re.compile(
    r"""(?m)^\s*(?:at |\u276f |File "|location: |>?\s*\d+ ?\||\| ).*"""
    r"|(?<![\w.])(?:[A-Za-z]:)?(?:[/\\]+[^\s'\"/\\:]+){2,}|\.\w+:\d+(?::\d+)?"
    r"|0x[0-9a-fA-F]{6,}|\b[\d.]+ ?m?s\b|(?<=127\.0\.0\.1):\d+|(?<=localhost):\d+|' \(\d+\)"
)
_ABOUT_FAILING_TESTS = re.compile(
    r"(?i)\bfix the (?:failing |broken )?tests?\b|\bmake the tests? pass"
)
_SHORTEST_NAME = 8


@dataclass
class PatchTests:
    suite: Suite
    history: History
    files: ProjectFiles
    ui: FrontEnd
    _was_there: dict[tuple[str, str], bool] = field(default_factory=dict)
    """For a task's first patch and a failure, whether that failure is older."""

    def run(self, patch: Step, earlier: Sequence[Step] = (), task: str = "") -> list[TestResult]:
        """`earlier` are the task's other patches that stand, whose failures are not old."""
        suite, results = self.suite, []
        if (jobs := suite.jobs()) and all(map(is_prose, patch.paths)):
            self.ui.report(events.TestsSkipped())
            return []
        related = related_tests(self.files, patch.paths, patch.suggested_tests) if jobs else []
        wanted = "\n".join([task, *patch.suggested_tests])
        for job in jobs:
            for each in filter(None, (suite.narrowed(job, related), job)):
                result, old = self._sifted(job, suite.run_job(each), [*earlier, patch], wanted)
                if failed([result]):
                    break
            suite.conclude(result, [each.test for each in old])
            results.append(result)
        return results

    def _sifted(
        self, job: TestJob, result: TestResult, patches: Sequence[Step], wanted: str
    ) -> tuple[TestResult, list[TestFailure]]:
        """Without the failures that are older than the patches, unless the task is about them."""
        keys = {each: (patches[0].id, _signature(each)) for each in result.failures}
        if unknown := [each for each in keys if keys[each] not in self._was_there]:
            before = {_signature(each) for each in self._without(patches, job, unknown)}
            self._was_there |= {keys[each]: keys[each][1] in before for each in unknown}
        old = [x for x in keys if self._was_there[keys[x]] and not _is_asked_for(x, wanted)]
        if new := tuple(each for each in result.failures if each not in old):
            return replace(result, failures=new), old
        return replace(result, failed_before=bool(old)), old

    def _without(
        self, patches: Sequence[Step], job: TestJob, failures: list[TestFailure]
    ) -> Sequence[TestFailure]:
        """What fails in a copy of the project that lacks the patches."""
        changes = [each for patch in patches for each in self.history.stored_changes(patch)]
        files = {change.path: change.before for change in reversed(changes)}
        holders = [file_of(each) for each in failures]
        only = sorted({*filter(None, holders)}) if all(holders) else []
        if only and all(files.get(path, b"") is None for path in only):
            return ()
        return self.suite.failures_in_scratch(job, files, only)


def _is_asked_for(failure: TestFailure, words: str) -> bool:
    """A name such as "works" or "test" is in too many sentences to tell."""
    name = own_name(failure)
    is_named = re.search(rf"(?<!\w){re.escape(name)}(?!\w)", words) and len(name) >= _SHORTEST_NAME
    return bool(is_named or _ABOUT_FAILING_TESTS.search(words))


def _signature(failure: TestFailure) -> str:
    return " ".join([failure.test, *_INCIDENTAL.sub("", failure.message).split()])
