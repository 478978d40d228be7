"""Recording what a command does to the project's visible files, so that it can be rewound."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from nova_core.changes.step_diff import describe
from nova_core.config.settings import LayeredSettings
from nova_core.contracts import events
from nova_core.contracts.front_end import FrontEnd
from nova_core.contracts.questions import PruneSteps
from nova_core.errors import NovaError, Paused
from nova_core.history.history import History
from nova_core.history.pruning import prune_all, prune_to_bound, stored_bytes
from nova_core.history.setup import Setup
from nova_core.history.snapshot import Camera, Differences, Snapshot
from nova_core.history.store import open_store
from nova_core.history.timeline import Step
from nova_core.history.transaction import cause_of
from nova_core.masking.secrets import Secrets
from nova_core.project.files import ProjectFiles
from nova_core.state.folder import StateFolder
from nova_core.system.display import one_line
from nova_core.system.nesting import refuse_inside_command
from nova_core.system.records import locked, read_record, write_record


@dataclass
class Steps:
    history: History
    state: StateFolder
    files: ProjectFiles
    secrets: Secrets
    setup: Setup
    settings: LayeredSettings
    ui: FrontEnd

    @contextmanager
    def recording(self, command: str, apart_from: Collection[str] = ()) -> Iterator[None]:
        """Report what changes during the block, and record it as a step, however the block ends.

        If that is impossible, say on a full disk, the block still runs, after a warning.
        """
        with ExitStack() as stack:
            with self._or_warning():
                self.setup.ensure()
                self.recover()
                step = Step(kind="command", summary=one_line(self.secrets.redact(command), 2000))
                before = self._begin(step, stack)
                stack.callback(self._end, step, before, apart_from)
            yield

    def recover(self) -> None:
        """Settle any interrupted write, and record the commands whose Nova was killed."""
        self.history.recover()
        for marker in self._markers():
            with ExitStack() as stack:
                try:
                    stack.enter_context(locked(marker.with_suffix(".lock"), "", wait=0))
                except NovaError:
                    continue  # it is still running
                with self._or_warning(), self.state.lock():
                    record = read_record(marker)
                    if record and self.state.signer.vouches_for(record):
                        step = Step.from_record(record | {"interrupted": True}, marker)
                        with open_store(self.state) as store:
                            before = store.snapshot()
                        self._end(step, before, quietly=True)
            _remove_lock(marker)

    def show(self, step: Step) -> None:
        with open_store(self.state) as store:
            shown = describe(step, store.get, self.files.forms)
        self.ui.report(events.StepShown(step.id, step.summary, shown, step.uncovered))

    def prune(self, *, confirmed: bool) -> None:
        """Forget every step but the patches."""
        refuse_inside_command("rewind")
        if not self.state.path("steps").exists():
            self.ui.report(events.StepsPruned(0))
            return
        if (agreed := confirmed or self.ui.ask(PruneSteps(stored_bytes(self.state)))) is None:
            raise Paused("Nothing was pruned. Confirm in a terminal, or add --yes.")
        if not agreed:
            self.ui.report(events.NotTakenBack())
            return
        with self.state.lock():
            self.recover()
            if self._any_running():
                raise NovaError("Another Nova is running a command here. Wait for it to finish.")
            size = stored_bytes(self.state)
            prune_all(self.state, self.history.timeline)
        self.ui.report(events.StepsPruned(size))

    @contextmanager
    def _or_warning(self) -> Iterator[None]:
        try:
            yield
        except (NovaError, OSError) as error:
            message = f"Rewind won't cover this command: {cause_of(error)}."
            self.ui.report(events.Trouble(message, once=False))

    @property
    def _bound(self) -> int:
        return self.settings.config.history.max_store_bytes

    def _marker(self, step: Step) -> Path:
        return self.state.path("steps", f"running-{step.id}.json")

    def _markers(self) -> list[Path]:
        found = sorted(self.state.path("steps").glob("running-*.json"))
        return [self.state.path("steps", path.name) for path in found]

    def _any_running(self) -> bool:
        return any(self.state.signer.vouches_for(read_record(m) or {}) for m in self._markers())

    def _begin(self, step: Step, stack: ExitStack) -> Snapshot:
        """The marker tells a later Nova of the command, and its lock that this Nova is alive."""
        marker = self._marker(step)
        self.files.refresh()
        with self.state.lock():
            with open_store(self.state) as store:
                stack.callback(_remove_lock, marker)
                stack.enter_context(locked(lock := marker.with_suffix(".lock"), ""))
                before = Camera(self.files, store, self._bound // 2).take(lock.stat().st_mtime_ns)
            write_record(marker, self.state.signer.sign(step.to_record()), mode=0o600)
        return before

    def _end(
        self, step: Step, before: Snapshot, apart_from: Collection[str] = (), quietly: bool = False
    ) -> None:
        timeline = self.history.timeline
        self.files.refresh()
        with self._or_warning(), self.state.lock():
            try:
                with open_store(self.state) as store:
                    found = Camera(self.files, store, self._bound // 4).compare(before)
                _fill(step, found, apart_from)
                if step.files:
                    timeline.save(step)
            except (NovaError, OSError):
                self._marker(step).unlink(missing_ok=True)
                raise
            self._marker(step).unlink(missing_ok=True)
            if step.files and quietly:
                self.ui.report(events.StepRecovered(step.id, step.summary, len(step.files)))
            elif (step.files or step.uncovered) and not quietly:
                with open_store(self.state) as store:
                    shown = describe(step, store.get, self.files.forms)
                self.ui.report(events.StepRecorded(step.id, shown, step.uncovered))
            if not self._any_running():  # another command's snapshot needs its contents
                with suppress(NovaError, OSError):  # the step stands, and the next one tries again
                    prune_to_bound(self.state, timeline, self._bound)


def _remove_lock(marker: Path) -> None:
    if not marker.exists():
        with suppress(OSError):
            marker.with_suffix(".lock").unlink()


def _fill(step: Step, found: Differences, apart_from: Collection[str]) -> None:
    step.set_files({path: pair for path, pair in found.files.items() if path not in apart_from})
    step.made_folders, step.removed_folders = found.made, found.removed
    step.uncovered = [path for path in found.uncovered if path not in apart_from]
