"""A project's features: finding one, choosing one, and making room for another."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial

from nova_core.api import NovaError, UsageError, Workspace
from nova_spec import names
from nova_spec.contracts import REQUEST
from nova_spec.exports import news, taking
from nova_spec.exports.contents import Export
from nova_spec.exports.reading import find_exports
from nova_spec.registry.place import NAME, Place, places
from nova_spec.registry.registry import Registry


class Features:
    """Looking at them creates nothing."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

    @cached_property
    def own(self) -> list[Registry]:
        """Those with a registry in this project, oldest first."""
        found = (Registry(self.workspace, place) for place in places(self.workspace))
        started = [each for each in found if each.find(REQUEST)]
        return sorted(started, key=lambda each: each.place.name and each.get(REQUEST).created_at)

    @cached_property
    def all(self) -> list[Registry]:
        """Also those that are known only from an export. Each is told what its exports bring."""
        found = list(self.own)
        for export in find_exports(self.workspace):
            if not (registry := taking.owner(export, found)):
                name = names.unused(export.name, [each.name for each in found])
                found.append(registry := Registry(self.workspace, Place(self.workspace, name)))
                taking.preview(registry, export)
            registry.exports.append(export)
        return found

    def open(self, name: str | None = None) -> Registry:
        """The feature with this name, or else the chosen one."""
        if not name:
            return self.chosen
        registry = _named(self.all, name)
        registry.must_be_named = registry is not self.chosen
        return registry

    @cached_property
    def chosen(self) -> Registry:
        name = names.recall(self.workspace, "chosen")
        found = [each for each in self.all if each.name == name] or self.all
        return found[0] if found else Registry(self.workspace)

    def choose(self, registry: Registry) -> None:
        registry.must_be_named = False
        names.remember(self.workspace, "chosen", registry.name)

    def with_request(self, text: str) -> Registry | None:
        return next((each for each in self.all if each.document(REQUEST).text == text), None)

    def free_name(self, title: str, wanted: str | None) -> str:
        taken = [each.name for each in self.all]
        if wanted is None:
            return names.name_for(self.workspace.redact(title), taken)
        if not re.fullmatch(NAME, name := wanted.lower()):
            raise UsageError(
                f"{wanted!r} can't name a feature. Use up to 40 letters, digits and hyphens."
            )
        if name in taken:
            raise UsageError(f"There is a feature {name} already. Give this one another name.")
        return name

    def add(self, name: str) -> Registry:
        """An empty registry. Call it under the workspace's lock, and store the request."""
        if places(self.workspace):
            return Registry(self.workspace, Place(self.workspace, name))
        names.remember(self.workspace, "first", name)
        return Registry(self.workspace)

    def take_in(self, export: Export, name: str) -> None:
        """Make a trusted export part of its feature's registry."""
        with self.workspace.lock():
            registry = taking.owner(export, self.own) or self.add(name)
            taking.take_in(registry, export)


@contextmanager
def advice_aimed_at(registry: Registry) -> Iterator[None]:
    """Following an error's advice must never approve or amend another feature."""
    try:
        yield
    except NovaError as error:
        if registry.must_be_named:
            error.args = (registry.aimed(error.reason),)
        raise


def _named(features: Sequence[Registry], name: str) -> Registry:
    """The start of a name is enough, if only one has it."""
    wanted = name.strip().lower()
    found = [each for each in features if each.name == wanted]
    found = found or [each for each in features if each.name.startswith(wanted)]
    if len(found) == 1:
        return found[0]
    if not features:
        raise NovaError('There is no feature yet. Start one with `nova spec new "A SENTENCE"`.')
    cause = "More than one feature starts with" if found else "No feature is called"
    raise UsageError(f"{cause} {name!r}. Use: {', '.join(e.name for e in found or features)}.")


def to_trust(workspace: Workspace) -> Iterator[tuple[str, Callable[[], None]]]:
    """For `nova trust`. What is taken in is what was described, even if the files change."""

    def accept(export: Export, name: str) -> None:
        Features(workspace).take_in(export, name)

    for registry in Features(workspace).all:
        for export in news.untaken(registry):
            yield news.describe(registry, export), partial(accept, export, registry.name)
