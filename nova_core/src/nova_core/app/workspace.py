"""The `Workspace` that plugins are given. `contracts/workspace.py` describes each method."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from nova_core.agent.conversation import PluginConversation
from nova_core.agent.lookups import Lookups
from nova_core.agent.task import Task
from nova_core.agent.tasks import Tasks, named_session
from nova_core.app.trusting import Trusting
from nova_core.changes.applying import Applier
from nova_core.changes.objections import stored_objections
from nova_core.changes.own_changes import own_changes
from nova_core.changes.planning import PatchTarget, Planner
from nova_core.changes.preparing import Preparer
from nova_core.changes.suite import Suite
from nova_core.chat.asking import Asking
from nova_core.chat.finders import Finders
from nova_core.chat.sender import NewSender
from nova_core.contracts.front_end import FrontEnd
from nova_core.contracts.host import Person, Settings
from nova_core.contracts.inspection import Finding
from nova_core.contracts.providers import Provider
from nova_core.contracts.running import TestResult
from nova_core.contracts.serving import Tools
from nova_core.contracts.workspace import Conversation, Operation, OwnChanges, TaskResult, Workspace
from nova_core.errors import NovaError
from nova_core.history.history import History
from nova_core.history.setup import Setup
from nova_core.history.shown import as_shown
from nova_core.history.step import SIDES, Step
from nova_core.masking.secrets import Secrets
from nova_core.outbound.providers import Providers
from nova_core.patching.render import render_diff
from nova_core.project.files import ProjectFiles
from nova_core.state.folder import StateFolder
from nova_core.state.stored import foreign
from nova_core.system.nesting import refuse_inside_command
from nova_core.system.records import fingerprint, read_record, write_record
from nova_core.system.text import NotText
from nova_core.tools.base import Rules
from nova_core.tools.table import statuses


def _stored(folder: Path | None) -> str | None:
    return str(folder.absolute()) if folder else None


@dataclass(eq=False, repr=False)
class ProjectWorkspace(Workspace):
    root: Path
    person: Person
    settings: Settings
    front_end: FrontEnd
    _files: ProjectFiles
    _secrets: Secrets
    _state: StateFolder
    _setup: Setup
    _history: History
    _planner: Planner
    _preparer: Preparer
    _applier: Applier
    _suite: Suite
    _trusting: Trusting
    _providers: Providers
    _new_sender: NewSender
    _asking: Asking
    _lookups: Lookups
    _tasks: Tasks
    _finders: Finders
    _open_tools: Callable[[str, str], Tools]
    _refresh: Callable[[], None]

    def refresh(self) -> None:
        self._refresh()

    def files(self) -> list[str]:
        return list(self._files.paths())

    def read(self, path: str) -> str | None:
        try:
            return self._files.source_text(path)
        except NotText as error:
            raise NovaError(f"Can't read {path}: {error}.") from error

    def likely_places(self, task: str, characters: int) -> list[tuple[str, int, str]]:
        visible, found = set(self._files.paths()), self._finders.likely(task, characters)
        return [(each.path, each.first, each.label) for each in found if each.path in visible]

    def own_changes(
        self, *, staged: bool = False, base: str | None = None, only: Collection[str] | None = None
    ) -> OwnChanges:
        return own_changes(self._files, base, staged=staged, untracked=base is None, only=only)

    def find_secrets(self, text: str, path: str | None = None) -> list[Finding]:
        hits = self._secrets.detect(text, path, as_trusted=True)
        return [Finding(hit.kind, hit.start, hit.end) for hit in hits]

    def redact(self, text: str) -> str:
        return self._secrets.redact(text)

    def refuse_inside_command(self, action: str) -> None:
        refuse_inside_command(action)

    def storage(self, plugin: str, *names: str) -> Path:
        return self._state.path(plugin, *names)

    @contextmanager
    def lock(self) -> Iterator[None]:
        self._setup.ensure()
        with self._state.lock():
            yield

    def save(self, plugin: str, key: str, data: Mapping[str, Any]) -> None:
        record = self._state.signer.sign({"key": f"{plugin}/{key}", "data": dict(data)})
        with self.lock():
            write_record(self.storage(plugin, "records", f"{key}.json"), record)

    def load(self, plugin: str, key: str) -> dict[str, Any] | None:
        path = self.storage(plugin, "records", f"{key}.json")
        if (record := read_record(path)) is None:
            return None
        if not self._state.signer.vouches_for(record) or record.get("key") != f"{plugin}/{key}":
            raise foreign(str(path))
        return dict(record["data"])

    def keys(self, plugin: str) -> list[str]:
        return sorted(path.stem for path in self.storage(plugin, "records").glob("*.json"))

    def provider(
        self,
        name: str | None = None,
        *,
        default: str | None = None,
        until_chosen: str | None = None,
    ) -> Provider:
        if until_chosen and not (name or default or self._providers.active()):
            default = until_chosen
        return self._providers.asked_for(name) or self._providers.choose(default)

    def providers(self) -> list[Provider]:
        return self._providers.usable()

    def chat(
        self,
        label: str,
        *,
        provider: str | None = None,
        model: str | None = None,
        may_read: bool = False,
        resources: Path | None = None,
    ) -> Conversation:
        chosen = self.provider(provider)
        states = ["NEED_FILES", "SEARCH"] if may_read else ["NEED_FILES"]
        rules = Rules(states=states, resources=_stored(resources), only_resources=not may_read)
        return PluginConversation(
            self._new_sender,
            self._setup,
            self._asking,
            replace(self._lookups, rules=rules) if may_read or resources else None,
            chosen,
            self.redact(label),
            model,
        )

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
        resources: Path | None = None,
    ) -> TaskResult:
        allowed = statuses(states)
        rules = Rules(
            states=statuses([*allowed, "NEED_FILES"]) if resources else allowed,
            commands=None if commands is None else list(commands),
            apply=apply,
            standalone=False,
            only_read_files=only_read_files,
            objections=dict(objections or {}),
            resources=_stored(resources),
            only_resources=bool(resources) and "NEED_FILES" not in allowed,
        )

        def start() -> Task:
            chosen = self.provider(provider)
            self._setup.ensure()
            return self._tasks.start(
                chosen, text, files, rules=rules, context=context, model=model, key=key
            )

        other = self._providers.asked_for(provider)
        task = self._tasks.named(key, text, files, start, other) if key else start()
        self._tasks.run(task)
        patches = tuple(each for each in self.operations() if each.id in task.session.operations)
        return TaskResult(task.session.id, self._tasks.answer(task), patches, task.session.messages)

    def tools(self, route: str, *, to_attend: str) -> Tools:
        return self._open_tools(route, to_attend)

    def render(self, patch: str) -> str:
        plan = self._planner.plan(patch, PatchTarget(self._files))
        return render_diff(as_shown(self._files.forms, plan.changes))

    def prepare(
        self,
        change: str | Mapping[str, str | None],
        summary: str,
        *,
        objections: Mapping[str, str] | None = None,
    ) -> Operation | None:
        verdicts = dict(objections or {})
        if isinstance(change, str):
            return self._view(self._preparer.prepare(change, summary, verdicts=verdicts))
        record = self._preparer.prepare_texts(change, summary, verdicts=verdicts)
        return self._view(record) if record else None

    def offer(
        self,
        operation_id: str,
        *,
        confirmed: bool = False,
        on_feedback: Callable[[str], None] | None = None,
    ) -> Operation:
        self._trusting.offer(ask=not confirmed)
        record = self._history.timeline.patch(operation_id)
        decision = self._applier.offer(
            record, confirmed=confirmed, takes_feedback=bool(on_feedback)
        )
        if on_feedback and decision.feedback:
            rejected = self._applier.reject(decision.operation)  # a plugin offers nothing twice
            on_feedback(decision.feedback)
            return self._view(rejected)
        return self._view(decision.operation)

    def reject(self, operation_id: str) -> None:
        self._applier.reject(self._history.timeline.patch(operation_id))

    def operations(self, key: str | None = None) -> list[Operation]:
        records = self._history.timeline.own("patch")
        judged = [record for record in records if any(record.verdicts.values())]
        session = key and named_session(key)
        return [self._view(each, judged) for each in records if session in (None, each.session)]

    def operation(self, operation_id: str) -> Operation:
        return self._view(self._history.timeline.patch(operation_id))

    def diff(self, operation_id: str) -> str:
        return self._history.timeline.diff(self._history.timeline.patch(operation_id))

    def set_objection(self, operation_id: str, check: str, reason: str | None) -> None:
        with self._history.editing(operation_id) as record:
            record.verdicts[check] = reason and self.redact(reason)

    def test_commands(self, *, ask: bool = False) -> list[str]:
        if ask:
            self._suite.offer_command(again=True)
        return self._suite.configured()

    def test(self, operation_id: str) -> list[TestResult] | None:
        record = self._history.timeline.patch(operation_id)
        return self._suite.try_out(self._history.pending_changes(record))

    def _view(self, record: Step, everything: list[Step] | None = None) -> Operation:
        others = self._history.timeline.own("patch") if everything is None else everything
        return Operation(
            id=record.id,
            status=record.status,
            summary=record.summary,
            created_at=record.created_at,
            paths=tuple(record.paths),
            hash=fingerprint([[f.path, *map(f.sha256, SIDES), f.executable] for f in record.files]),
            session=record.session,
            provider=record.provider,
            reverses=record.reverses,
            objections=stored_objections(record, others) if record.pending else {},
            tests=tuple(test.as_result() for test in record.tests),
        )
