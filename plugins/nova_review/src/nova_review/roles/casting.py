"""Which provider and model are used for each role."""

from collections.abc import Iterable
from functools import cached_property

from nova_core.api import NovaError, Provider, Workspace
from nova_review import policy
from nova_review.records import Job
from nova_review.roles.definitions import Role, catalog

SIZES = ("opus", "sonnet", "haiku")
_CRITICAL_LEVEL = 3


class Cast:
    def __init__(self, workspace: Workspace, job: Job) -> None:
        self._workspace = workspace
        self._job = job
        self._options = policy.options(workspace.settings)
        self._roles = catalog(workspace)

    @property
    def economy(self) -> bool:
        return self._job.economy or self._options.economy

    def role(self, name: str) -> Role:
        """By its name or id, or by a start that only one of them has, such as `security`."""
        by_id = {role.id: role for role in self._roles.values()}
        if exact := self._roles.get(name) or by_id.get(name):
            return exact
        for known in (by_id, self._roles):
            if len(close := [each for each in known if each.startswith(name)]) == 1:
                return known[close[0]]
        raise NovaError(f"There is no role {name!r}. Choose from: {', '.join(self._roles)}.")

    def roles(self, names: Iterable[str]) -> list[Role]:
        return list({role.name: role for role in map(self.role, names)}.values())

    def provider(self, role: Role) -> str:
        if chosen := self.chosen(role):
            return self._workspace.provider(chosen).name
        if role.provider == "other":
            return self._other_than_writer.name
        return self._writer.name if role.provider == "auto" else self._wanted(role)

    def chosen(self, role: Role) -> str | None:
        """The provider that a flag or a setting gives the role."""
        named = self._options.providers.get(role.name) or self._options.providers.get(role.id)
        if role.provider == "other":
            return self._job.reviewer or named or self._options.reviewer
        return named

    def model(self, role: Role, provider: str) -> str | None:
        """A size applies to Claude alone, and yields to a model that the user has set."""
        if role.model not in SIZES:
            # A model's name means something only to the provider that the role names.
            applies = role.provider in ("auto", "other") or provider.startswith(role.provider)
            return role.model if applies and role.model != "auto" else None
        settings = self._workspace.settings.section(f"providers.{provider}")
        if _vendor(provider) != "claude" or settings.get("model"):
            return None
        smallest = SIZES.index("sonnet" if role.level == _CRITICAL_LEVEL else "haiku")
        size = SIZES.index(role.model)
        return SIZES[size + 1 if self.economy and size < smallest else size]

    @cached_property
    def _writer(self) -> Provider:
        return self._workspace.provider(self._job.writer)

    @cached_property
    def _configured(self) -> list[Provider]:
        """The providers in the user's settings. No code goes to one that is only installed."""
        if self._writer.kind == "scripted":
            return []
        own = self._workspace.settings.user("providers")
        return [
            each
            for each in self._workspace.providers()
            if own.get(each.name) and own[each.name].get("acceptedTerms") is not False
        ]

    @property
    def _other_than_writer(self) -> Provider:
        others = [each for each in self._configured if each.name != self._writer.name]
        others.sort(key=lambda each: _vendor(each.name) == _vendor(self._writer.name))
        return others[0] if others else self._writer

    def _wanted(self, role: Role) -> str:
        for each in (self._writer, *self._configured):
            if role.provider in (each.name, each.name.partition("-")[0], *each.aliases):
                return each.name
        return self._writer.name


def _vendor(provider: str) -> str:
    name = provider.partition("-")[0]
    return "chatgpt" if name == "codex" else name
