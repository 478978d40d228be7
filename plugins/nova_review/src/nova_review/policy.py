"""How strict a run is. Flags, profiles and settings add up, so none can loosen another."""

import tomllib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Literal

from pydantic import ConfigDict, ValidationError

from nova_core.api import ConfigError, Settings
from nova_review.stored import NAME, Stored

Profile = Literal[
    "core",
    "developer",
    "security",
    "product",
    "quality",
    "frontend",
    "testing",
    "research",
    "full",
]
_SECTION = f"plugins.{NAME}"


class _Demands(Stored):
    team: list[str] = []
    """The roles that `nova team` asks."""
    lenses: list[str] = []
    """Roles whose concerns the reviewer takes on, at no extra message."""
    secure: bool = False
    """Have a second chat try to break what the reviewer approves, as with `--secure`."""
    strict_quality: bool = False
    """Make missing evidence a required fix."""
    self_review: bool = False
    """The code-reviewer reviews first, in a message of its own on the writer's provider."""
    human_always: bool = False
    """Open the human gate whatever is found."""


class Strictness(_Demands):
    profiles: list[Profile] = []


class Options(_Demands):
    """The `[plugins.review]` section."""

    model_config = ConfigDict(extra="forbid")

    profile: Profile | None = None
    """A review profile. In `nova.toml`, trusted or not, it holds back every patch but an undo until
    `nova ship` has found it ready."""
    economy: bool = False
    """One size smaller a Claude model (`sonnet` or above for a role of level 3), and a team of
    one."""
    reviewer: str | None = None
    """The provider that reviews. Unset, `nova run` takes another that your own file has settings
    for, or else the writer's."""
    providers: dict[str, str] = {}
    """The provider of a role, by the role's name."""

    def strictness(self) -> Strictness:
        profiles = [self.profile] if self.profile else []
        return Strictness(profiles=profiles, **self.model_dump())


@cache
def _profiles() -> dict[str, Strictness]:
    tables = tomllib.loads(files(__package__).joinpath("profiles.toml").read_text("utf-8"))
    return {name: Strictness.model_validate(table) for name, table in tables.items()}


def strictest(parts: Iterable[Strictness]) -> Strictness:
    """Every switch that one of them turns on, and every name that one of them lists."""
    total = Strictness().model_dump()
    for part in parts:
        for each in (part, *(_profiles()[name] for name in part.profiles)):
            for key, value in each:
                if isinstance(value, list):
                    total[key] = list(dict.fromkeys(total[key] + value))
                else:
                    total[key] = total[key] or value
    return Strictness.model_validate(total)


def options(settings: Settings) -> Options:
    """The trusted settings, which alone may choose a provider."""
    return settings.parse(_SECTION, Options)


def required(settings: Settings) -> Strictness:
    """What the settings demand. The team's demands bind even before they are trusted."""
    layers = [options(settings)]
    for place, table in (("nova.toml", settings.team), ("Your config.json", settings.user)):
        try:
            layers.append(Options.model_validate(table(_SECTION)))
        except ValidationError as error:
            problem = error.errors()[0]
            key = ".".join(map(str, (_SECTION, *problem["loc"])))
            raise ConfigError(f"{place}: {key}: {problem['msg']}. Correct it.") from error
    return strictest(layer.strictness() for layer in layers)
