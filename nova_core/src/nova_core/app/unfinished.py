"""All that can be resumed: Nova's own tasks, and the plugins' work."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime

from nova_core.agent.sessions import Session, Sessions
from nova_core.agent.tasks import named_session
from nova_core.contracts.host import Person
from nova_core.contracts.offers import Work
from nova_core.contracts.workspace import Workspace
from nova_core.errors import NovaError
from nova_core.lazy import load
from nova_core.plugins import Plugins, describe


def tasks_of(works: Iterable[Work]) -> dict[str, Work]:
    """The work that each of the plugins' tasks belongs to, by the session's id."""
    return {named_session(key): work for work in works for key in work.task_keys}


@dataclass
class Unfinished:
    _sessions: Sessions
    plugins: Plugins
    workspace: Workspace
    person: Person

    def sessions(self) -> list[Session]:
        """Oldest first, the finished ones too."""
        found = []
        for session_id in self._sessions.ids():
            try:
                found.append(self._sessions.look_at(session_id))
            except NovaError as error:
                self.person.warn(str(error))
        return sorted(found, key=lambda each: each.created_at)

    def works(self) -> list[tuple[str, Work]]:
        """Each with its command's name. A plugin that fails costs only the rest of its own list."""
        found: list[tuple[str, Work]] = []
        for name, command in self.plugins.commands().items():
            try:
                for work in load(command.unfinished)(self.workspace) if command.unfinished else ():
                    found.append((name, self._completed(work)))
            except Exception as error:
                self.person.warn(f"The work of `nova {name}` can't be listed: {describe(error)}.")
        return found

    def _completed(self, work: Work) -> Work:
        """A plugin learns how many messages a task took only when the task ends."""
        own = tasks_of([work]).keys() & self._sessions.ids() if not work.messages else ()
        messages = work.messages or sum(self._sessions.look_at(each).messages for each in own)
        return replace(work, updated_at=work.updated_at.astimezone(), messages=messages)

    def find(self, wanted: str | None) -> Session | Work:
        """What has this id, or its start or end. By default the latest that is unfinished."""
        works = [work for _, work in self.works()]
        owners = tasks_of(works)
        if wanted is None:
            return self._latest(works, owners)
        ids = {*self._sessions.ids(), *(work.id for work in works)}
        close = ids & {wanted} or {x for x in ids if x.startswith(wanted) or x.endswith(wanted)}
        if len(close) != 1:
            problem = "Several tasks match" if close else "There is no task"
            raise NovaError(f"{problem} {wanted!r}. `nova sessions` lists them.")
        name = close.pop()
        work = owners.get(name) or next((work for work in works if work.id == name), None)
        return work or self._sessions.load(name)

    def _latest(self, works: list[Work], owners: dict[str, Work]) -> Session | Work:
        sessions = self.sessions()
        # A work is as recent as the latest of its tasks.
        candidates: list[tuple[Session | Work, datetime]] = [
            *((work, work.updated_at) for work in works),
            *((owners.get(each.id, each), each.updated_at) for each in sessions),
        ]
        if not candidates:
            raise NovaError("There is no task to resume. Start one with `nova fix TASK`.")
        latest = max(candidates, key=lambda each: (_readiness(each[0]), each[1]))[0]
        if isinstance(latest, Session):
            return self._sessions.load(latest.id)
        if len(sessions) < len(self._sessions.ids()):
            raise NovaError("A task can't be read, and may be the latest. Name what to resume.")
        return latest


def _readiness(each: Session | Work) -> int:
    """What can go on comes before what waits for the person, and that before what is done."""
    if isinstance(each, Work):
        return 1 if each.waits_for else 2
    return 0 if each.phase == "done" else 2
