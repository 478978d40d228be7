"""`journal-ID.json`: the step that is under way, from which an interrupted one is settled.

One Nova at a time changes a project's files, by a write of its own or through a program. So a
journal that is found with the lock free is that of a Nova that was killed.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from nova_core.contracts import events
from nova_core.contracts.front_end import FrontEnd
from nova_core.errors import NovaError
from nova_core.history.migration import Released
from nova_core.history.recorder import Recorder, Start
from nova_core.history.step import Step
from nova_core.history.store import Store, StoreDamaged
from nova_core.history.timeline import Timeline
from nova_core.history.transaction import Transaction, cause_of
from nova_core.history.views import Views
from nova_core.state.folder import StateFolder
from nova_core.state.stored import Stored, foreign
from nova_core.system.files import sync_folder
from nova_core.system.nesting import is_inside_command
from nova_core.system.process_tree import end_marked, marked
from nova_core.system.records import Busy, locked, read_record, write_record

_FILES_BETWEEN_REPORTS = 5000


class UnderWay(Stored):
    newest_format = 2

    step: Step
    start: Start | None = None
    """Of a program, whose files are known only once it has ended."""


def mark_of(step: Step) -> str:
    """The environment variable by which the processes of a step's program are found."""
    return f"NOVA_STEP_{step.id.replace('-', '_')}".upper()


@dataclass
class Journal:
    state: StateFolder
    store: Store
    timeline: Timeline
    recorder: Recorder
    views: Views
    ui: FrontEnd
    pause: Callable[[float], None]
    """Waits for some seconds, and raises if the work is cancelled."""

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Wait for other Novas to finish changing the files, and keep them from it meanwhile."""
        with ExitStack() as stack:
            told = False
            while not (depth := self._take_lock(stack)):
                if is_inside_command():  # which may be the very one to wait for
                    raise NovaError("Nova changes no file here while a command of its own runs.")
                if not told:
                    self.ui.report(events.WaitingForNova())
                told = True
                self.pause(0.1)
            if depth == 1:
                self._settle_all(end_programs=True)
            yield

    def catch_up(self) -> None:
        """Wait until the timeline holds all that has been done to the files."""
        if self._paths():
            with self.changing():
                pass

    def recover(self) -> None:
        """Settle what a killed Nova has left, and say what became of it."""
        if self.state.journals():
            with ExitStack() as stack:
                if self._take_lock(stack) == 1:
                    self._settle_all(end_programs=False)

    def carry_out(self, step: Step) -> None:
        """Write a step's files and record it, all or none. The store has its contents."""
        with self.changing(), self.store.opened():
            self.store.commit()
            try:
                self._write(UnderWay(step=step))
                self._transaction(step).run(partial(self._record, step))
            except BaseException as error:
                stands, outcome = self._settle(step, cause := cause_of(error))
                if not isinstance(error, Exception):
                    self._warn(outcome)
                    raise
                if not stands:
                    raise NovaError(f"The {_deed(step)} failed: {cause}. {outcome}") from error

    def begin_program(self, step: Step, start: Start) -> None:
        self._write(UnderWay(step=step, start=start))

    def end_program(self, step: Step, start: Start) -> list[Step]:
        """Record what it has changed. If that fails, the journal stays for the next Nova."""
        try:
            with self.store.opened():
                steps = [] if self._is_recorded(step) else self.recorder.what_changed(step, start)
                if changing := [each for each in steps if each.files or each.folders]:
                    self.timeline.record(*changing)
        except StoreDamaged:
            self._path(step).unlink(missing_ok=True)  # with the snapshot lost, no later try helps
            raise
        self._path(step).unlink(missing_ok=True)
        return steps

    def _is_recorded(self, program: Step) -> bool:
        return any(step.id.startswith(program.id) for step in self.timeline.all())

    def _take_lock(self, stack: ExitStack) -> int:
        """How many times this thread now holds it: 0 if another Nova does."""
        self.state.path().mkdir(0o700, exist_ok=True)
        try:
            return stack.enter_context(locked(self.state.path("changing.lock"), "", wait=0))
        except Busy:
            return 0

    def _settle_all(self, *, end_programs: bool) -> None:
        self._take_in_released()
        for path in self._paths():
            record = read_record(path, UnderWay.newest_format) or {}
            if not self.state.signer.vouches_for(record):
                self._warn(str(foreign(f"The unfinished write in {path.name}")))
                continue
            under_way = UnderWay.from_record(record, path)
            if under_way.start:
                self._recover_program(under_way.step, under_way.start, end_programs)
            else:
                with self.store.opened():
                    stands, outcome = self._settle(step := under_way.step, "interrupted")
                verdict = "completed" if stands else "taken back"
                self._warn(f"The interrupted {_deed(step, named=True)} was {verdict}. {outcome}")

    def _recover_program(self, step: Step, start: Start, end_it: bool) -> None:
        """A daemon outlives its Nova. Until it has ended, more may yet belong to its step."""
        if end_it:
            end_marked(mark_of(step))
        elif marked(mark_of(step)):
            return
        step.interrupted = True
        try:
            recorded = [each for each in self.end_program(step, start) if each.order]
        except (NovaError, OSError) as error:
            problem = f"What `{step.summary}` changed is not recorded yet: {cause_of(error)}."
            if end_it and self._path(step).exists():  # the next snapshot would hide it for good
                raise NovaError(problem) from error
            recorded = []
            self._warn(problem)
        for each in recorded:
            self.ui.report(events.StepRecovered(each.id, each.summary, len(each.files)))

    def _take_in_released(self) -> None:
        released = Released(self.state)
        for path in released.journals():
            if not self.state.signer.vouches_for(record := read_record(path) or {}):
                if not path.name.startswith("journal-"):  # those are named with the others
                    self._warn(str(foreign(f"The unfinished write in steps/{path.name}")))
                continue
            known = {step.id: step for step in self.timeline.own()}
            step, was_recorded = released.step_under_way(path, record, known)
            if was_recorded:
                self.timeline.record(step)
            released.move_staged(path, record, step, self._transaction(step))
            self._write(UnderWay(step=step, start=Start() if step.kind == "command" else None))
            if path != self._path(step):
                path.unlink()

    def _paths(self) -> list[Path]:
        return [self.state.path(name) for name in self.state.journals() if "/" not in name]

    def _path(self, step: Step) -> Path:
        return self.state.path(f"journal-{step.id}.json")

    def _write(self, under_way: UnderWay) -> None:
        path = self._path(under_way.step)
        write_record(path, self.state.signer.sign(under_way.to_record()), mode=0o600)
        sync_folder(path.parent)

    def _transaction(self, step: Step) -> Transaction:
        def on_swap(done: int) -> None:
            if done and not done % _FILES_BETWEEN_REPORTS:
                self.ui.report(events.FilesWritten(done, len(step.files)))

        return Transaction(self.state.root, step, self.store, self._path(step), on_swap)

    def _record(self, step: Step) -> None:
        self.views.commit(step)
        self.timeline.record(step)

    def _settle(self, step: Step, cause: str) -> tuple[bool, str]:
        try:
            recorded = self.timeline.has_happened(step)
            stands, edited = self._transaction(step).settle(recorded, partial(self._record, step))
        except (OSError, NovaError) as error:
            raise NovaError(
                f"The {_deed(step, named=True)} stopped part-way and can't be settled yet:"
                f" {cause_of(error)}. Mend that, and the next Nova command puts the files right."
                f" Deleting .nova_agents/{self._path(step).name} leaves them as they are."
            ) from error
        with suppress(OSError, NovaError):
            if not stands and step.kind == "patch":
                patch = self.timeline.patch(step.id)
                patch.status, patch.error = "FAILED", cause
                self.timeline.save(patch)
            self.views.report_on(step)
        kept = f", but for later edits, which are kept: {', '.join(edited)}" if edited else ""
        return stands, f"The files are as they were {'after' if stands else 'before'} it{kept}."

    def _warn(self, message: str) -> None:
        self.ui.report(events.Trouble(message))


def _deed(step: Step, *, named: bool = False) -> str:
    if step.kind == "patch":
        return f"apply of {step.id}" if named else "apply"
    return step.kind
