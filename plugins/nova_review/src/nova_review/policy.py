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
    lenses: list[str] = []
    secure: bool = False
    strict_quality: bool = False
    self_review: bool = False
    human_always: bool = False


class Strictness(_Demands):
    profiles: list[Profile] = []


class Options(_Demands):
    """The `[plugins.review]` section."""

    model_config = ConfigDict(extra="forbid")

    profile: Profile | None = None
    economy: bool = False
    reviewer: str | None = None
    providers: dict[str, str] = {}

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
