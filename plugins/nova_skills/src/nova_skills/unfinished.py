"""What it takes to go on with a run, kept in the user's home until the run ends."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from pydantic import Field

from nova_core.api import Cancelled, NovaError, Paused, Workspace, write_atomic
from nova_skills import records, runlog
from nova_skills.job import Job, Output, Request


class Pending(records.Record):
    run: runlog.Run
    updated_at: datetime = Field(default_factory=lambda: datetime.now(UTC))
    output: Output
    words: str
    text: str | None = None
    """The input, unless it is a file's."""
    redacted: bool = False
    """A secret was taken out of `words` or `text`, so they can't be sent as they are."""
    digest: str
    """Of the words and the input as they were. It shows when the same is asked again."""
    has_session: bool = Field(default=False, exclude=True)
    """A task's session can be resumed after any failure, and so can the run."""

    @property
    def task_key(self) -> str:
        return f"skill/{self.run.id}"

    def request(self, root: Path) -> Request:
        run = self.run
        on = run.target and f"{root}/{run.target}"
        output = None if self.output == "task" else self.output
        return Request(run.page, run.surface, self.words, on, self.text, output)


def digest(job: Job) -> str:
    return records.digest("\0".join((job.output, job.words, job.given)))


def begin(workspace: Workspace, job: Job, surface: runlog.Surface) -> Pending:
    """Asking the same of a text again goes on with its paused run. Each task is a new one."""
    target = job.selection.label if job.selection else None
    same = (job.skill.key, target, digest(job))
    for each in read(workspace) if job.output != "task" else ():
        if (each.run.page, each.run.target, each.digest) == same:
            return each
    text = "" if job.selection else job.given
    kept = workspace.redact(job.words), workspace.redact(text)
    return Pending(
        run=runlog.new_run(job.skill, surface, workspace.provider().name, target),
        output=job.output,
        words=kept[0],
        text=kept[1] or None,
        redacted=kept != (job.words, text),
        digest=digest(job),
    )


@contextmanager
def attempt(root: Path, pending: Pending) -> Iterator[runlog.Run]:
    """Logs how this stretch of a run ends. It is saved first, so that it outlives a kill too."""
    run, path = pending.run, _folder(root) / f"{pending.run.id}.json"
    stays = False
    save(root, pending)
    run.outcome = "answered"
    try:
        yield run
    except BaseException as error:
        paused = isinstance(error, Paused | KeyboardInterrupt | Cancelled)
        run.outcome = "paused" if paused else "failed"
        if isinstance(error, NovaError):
            run.session = error.saved_task or run.session
            if paused and not pending.redacted:
                error.saved_task = error.saved_task or run.id
        stays = paused or pending.has_session or bool(run.session)
        raise
    finally:
        runlog.append(root, run)
        if stays:
            save(root, pending)
        else:
            path.unlink(missing_ok=True)


def save(root: Path, pending: Pending) -> None:
    pending.updated_at = datetime.now(UTC)
    path = _folder(root) / f"{pending.run.id}.json"
    write_atomic(path, pending.model_dump_json(by_alias=True), 0o600)


def read(workspace: Workspace) -> Iterator[Pending]:
    for path in sorted(_folder(workspace.root).glob("*.json")):
        try:
            yield records.parse(path.read_text("utf-8", "replace"), Pending, path)
        except FileNotFoundError:  # another Nova has just finished it
            continue
        except NovaError as error:
            workspace.person.warn(str(error))


def _folder(root: Path) -> Path:
    return records.state_folder(root) / "unfinished"
