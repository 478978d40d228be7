"""What a plugin can do in a project. Each method goes through the same guards as Nova itself."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from nova_core.agent import applying, providers, suite
from nova_core.agent.landing import Landing, store, stray_placeholders
from nova_core.agent.objections import stored_objections
from nova_core.agent.runtime import MAX_PATCHED_FILE_BYTES, Runtime
from nova_core.agent.sessions import Rules
from nova_core.agent.task import Task, named_session, named_task
from nova_core.agent.trusting import offer_trust
from nova_core.api.conversation import Conversation
from nova_core.api.views import Operation, TaskResult
from nova_core.contracts.host import Person, Settings
from nova_core.contracts.inspection import Finding
from nova_core.contracts.providers import Provider
from nova_core.contracts.running import TestResult
from nova_core.errors import NovaError, PatchRefused
from nova_core.history.operations import OperationRecord
from nova_core.patching.changes import FileChange
from nova_core.patching.plan import rewrite
from nova_core.patching.render import render_diff
from nova_core.state.stored import foreign
from nova_core.system.nesting import refuse_inside_command
from nova_core.system.records import fingerprint, read_record, write_record
from nova_core.system.text import NotText, decode_text


class Workspace:
    """Given by `pass_workspace` and to hooks. Reading creates nothing in the project."""

    root: Path
    person: Person
    settings: Settings

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self.root = runtime.root
        self.person = runtime.ui
        self.settings = runtime.settings

    def files(self) -> list[str]:
        """Every file that a model may see."""
        return list(self._runtime.files.paths())

    def read(self, path: str) -> str | None:
        """A visible file's text with LF line ends, or None if there is no such file."""
        data = self._runtime.files.read(path, MAX_PATCHED_FILE_BYTES)
        try:
            return None if data is None else decode_text(data)
        except NotText as error:
            raise NovaError(f"Can't read {path}: {error}.") from error

    def find_secrets(self, text: str, path: str | None = None) -> list[Finding]:
        """What the project's detectors find in `text`."""
        return [Finding(h.kind, h.start, h.end) for h in self._runtime.secrets.detect(text, path)]

    def redact(self, text: str) -> str:
        """`text` without its secrets, as it may be written to a log."""
        return self._runtime.redact(text)

    def refuse_inside_command(self, action: str) -> None:
        """Keep `nova ACTION` from any command that a model had Nova run."""
        refuse_inside_command(action)

    def storage(self, plugin: str, *names: str) -> Path:
        """A place in `.nova_agents/PLUGIN/`, reached through no link. Write there under `lock`."""
        return self._runtime.state.path(plugin, *names)

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Set the project up if need be, and keep other Novas out. Hold it only briefly."""
        self._runtime.open()
        with self._runtime.state.lock():
            yield

    def save(self, plugin: str, key: str, data: Mapping[str, Any]) -> None:
        """Store JSON that will be acted on. It is signed, so that a clone can't ship a forgery."""
        record = self._runtime.state.signer.sign({"key": f"{plugin}/{key}", "data": dict(data)})
        with self.lock():
            write_record(self.storage(plugin, "records", f"{key}.json"), record)

    def load(self, plugin: str, key: str) -> dict[str, Any] | None:
        """What `save` stored, or None. Raises if it is someone else's and not yet trusted."""
        path = self.storage(plugin, "records", f"{key}.json")
        if (record := read_record(path)) is None:
            return None
        if (
            not self._runtime.state.signer.vouches_for(record)
            or record.get("key") != f"{plugin}/{key}"
        ):
            raise foreign(str(path))
        return dict(record["data"])

    def keys(self, plugin: str) -> list[str]:
        """The keys that `save` has been given, sorted."""
        return sorted(path.stem for path in self.storage(plugin, "records").glob("*.json"))

    def provider(self, name: str | None = None) -> Provider:
        """The provider with this name or alias. By default `--provider`, else the project's."""
        return providers.choose(self._runtime, name)

    def providers(self) -> list[Provider]:
        """The providers that reach a real model and that the policy allows."""
        return providers.usable(self._runtime)

    def chat(
        self, label: str, *, provider: str | None = None, model: str | None = None
    ) -> Conversation:
        """A fresh chat. `label` names the work in `nova usage` and `nova sent`."""
        return Conversation(self._runtime, self.provider(provider), self.redact(label), model)

    def run_task(
        self,
        text: str,
        *,
        key: str | None = None,
        context: str = "",
        files: Sequence[str] = (),
        states: Collection[str] | None = None,
        commands: Sequence[str] | None = None,
        provider: str | None = None,
        model: str | None = None,
        apply: bool = True,
        only_read_files: bool = False,
        objections: Mapping[str, str] | None = None,
    ) -> TaskResult:
        """Run an ordinary task. The answer is returned, not shown.

        `states` narrows what the model may reply, and DONE is always allowed. `commands` are
        patterns such as `git *`: any other command is declined unasked. Without `apply` a
        patch stays PREPARED. Its patches are born with `objections`. Calling again with the same
        `key` resumes the task, or returns its result; with a new `text`, that is a follow-up in
        the same chat.
        """
        runtime = self._runtime
        rules = Rules(
            commands=None if commands is None else list(commands),
            apply=apply,
            standalone=False,
            only_read_files=only_read_files,
            objections=dict(objections or {}),
        )
        rules.states = [each for each in rules.states if states is None or each in states]

        def start() -> Task:
            chosen = self.provider(provider)
            return Task.start(
                runtime, chosen, text, files, rules=rules, context=context, model=model
            )

        other = self.provider(provider) if provider or runtime.provider_name else None
        task = named_task(runtime, key, text, files, start, other) if key else start()
        task.run()
        patches = tuple(each for each in self.operations() if each.id in task.session.operations)
        return TaskResult(task.session.id, task.answer, patches, task.session.messages)

    def render(self, patch: str) -> str:
        """The clean diff of a patch or a whole reply, as it would land. Nothing is stored."""
        return render_diff(Landing(self._runtime).plan(patch).changes)

    def prepare(
        self,
        change: str | Mapping[str, str | None],
        summary: str,
        *,
        objections: Mapping[str, str] | None = None,
    ) -> Operation | None:
        """Store a patch, or the new text of some files (None deletes). None if nothing changes.

        A file keeps its encoding and line ends. Nothing is written until `offer`.
        """
        runtime, verdicts = self._runtime, dict(objections or {})
        if isinstance(change, str):
            return self._view(Landing(runtime).prepare(change, summary, verdicts=verdicts))
        changes = [self._change(path, text) for path, text in change.items()]
        changes = [each for each in changes if each.before != each.after]
        if problems := stray_placeholders(changes):
            raise PatchRefused(*problems)
        return self._view(store(runtime, changes, summary, verdicts=verdicts)) if changes else None

    def offer(
        self,
        operation_id: str,
        *,
        confirmed: bool = False,
        on_feedback: Callable[[str], None] | None = None,
    ) -> Operation:
        """Show a prepared patch, and apply it if the person or `--approve write` says so.

        Pass `confirmed` only for the person's own yes to this patch, such as a `--yes`. Raises
        `Paused` while an objection stands. With `on_feedback` the person may also answer `retry`
        or a sentence, which rejects the patch and is passed to it.
        """
        runtime = self._runtime
        offer_trust(runtime, ask=not confirmed)
        record = runtime.history.operations.get(operation_id)
        decision = applying.offer(
            runtime, record, confirmed=confirmed, takes_feedback=bool(on_feedback)
        )
        if on_feedback and decision.feedback:
            on_feedback(decision.feedback)
        return self._view(decision.operation)

    def reject(self, operation_id: str) -> None:
        """Set a prepared patch aside for good."""
        applying.reject(self._runtime, self._runtime.history.operations.get(operation_id))

    def operations(self, key: str | None = None) -> list[Operation]:
        """This user's patches, oldest first. With `key`, only those of that `run_task`."""
        records = self._runtime.history.operations.own()
        judged = [record for record in records if any(record.verdicts.values())]
        session = key and named_session(key)
        return [self._view(each, judged) for each in records if session in (None, each.session)]

    def operation(self, operation_id: str) -> Operation:
        """One patch, by its id or by the start or the end of it."""
        return self._view(self._runtime.history.operations.get(operation_id))

    def diff(self, operation_id: str) -> str:
        """A patch as a clean Git-style diff."""
        operations = self._runtime.history.operations
        return operations.diff(operations.get(operation_id))

    def set_objection(self, operation_id: str, check: str, reason: str | None) -> None:
        """Block a patch by every route, even with this plugin removed. None lifts this check's."""
        with self._runtime.history.editing(operation_id) as record:
            record.verdicts[check] = reason and self.redact(reason)

    def test(self, operation_id: str) -> list[TestResult] | None:
        """Run the configured tests on a scratch copy that holds the patch.

        Returns None if the person doesn't consent, and an empty list if there are no tests.
        """
        runtime = self._runtime
        changes = runtime.history.pending_changes(runtime.history.operations.get(operation_id))
        if not (jobs := suite.jobs(runtime, runtime.root)):
            return []
        commands = ", ".join(job.command for job in jobs)
        question = f"Run {commands} on a scratch copy? That runs code which the model wrote."
        agreed = runtime.approvals.has("command") or (
            runtime.ui.choose(question, ("approve", "rejected")) == "approve"
        )
        return suite.run_in_scratch(runtime, changes) if agreed else None

    def _change(self, raw: str, text: str | None) -> FileChange:
        path = self._runtime.files.resolve(raw)
        before = self._runtime.files.read(path, MAX_PATCHED_FILE_BYTES)
        return FileChange(path, before, None) if text is None else rewrite(path, before, text)

    def _view(
        self, record: OperationRecord, everything: list[OperationRecord] | None = None
    ) -> Operation:
        others = self._runtime.history.operations.own() if everything is None else everything
        return Operation(
            id=record.id,
            status=record.status,
            summary=record.summary,
            created_at=record.created_at,
            paths=tuple(record.paths),
            hash=fingerprint(
                [[file.path, file.before, file.after, file.executable] for file in record.files]
            ),
            session=record.session,
            provider=record.provider,
            reverses=record.reverses,
            objections=stored_objections(record, others) if record.pending else {},
            tests=tuple(test.as_result() for test in record.tests),
        )
