"""How the layers combine: a project may be stricter, and no layer may loosen the team's."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel
from pydantic.alias_generators import to_camel

from nova_core.config.layers import DEFAULTS, Key, Layer, Values
from nova_core.config.schema import Config, Rule

DETECTORS = ("secrets", "detectors")
PROVIDER = ("defaultProvider",)


def _rules(table: BaseModel, prefix: Key = ()) -> Iterator[tuple[Key, Rule]]:
    for name, declared in type(table).model_fields.items():
        key = (*prefix, to_camel(name))
        yield from ((key, Rule(mark)) for mark in declared.metadata if isinstance(mark, str))
        if isinstance(inner := getattr(table, name), BaseModel):
            yield from _rules(inner, key)


_RULES = dict(_rules(Config()))


def _tightens(key: Key, value: Any, current: Any) -> bool:
    if _RULES.get(key) is Rule.LOWER_IS_SAFER:
        return bool(value <= current)
    if _RULES.get(key) is Rule.FALSE_IS_SAFER and value is False:
        return True
    if key == DETECTORS:
        return set(value) >= set(current)
    return bool(value == current or (_RULES.get(key) is Rule.TRUE_IS_SAFER and value))


@dataclass
class Merged:
    values: Values = field(default_factory=lambda: dict(DEFAULTS))
    origins: dict[Key, list[Layer]] = field(default_factory=dict)

    def needs_trust(self, layer: Layer) -> Values:
        """What `layer` says that would run a program, name an endpoint or weaken a setting."""
        return {
            key: value
            for key, value in layer.values.items()
            if _RULES.get(key) not in (Rule.ADDS_UP, Rule.NARROWS, Rule.HARMLESS)
            and _RULES.get(key[:1]) is not Rule.HARMLESS
            and not _is_unset(key, value)
            and not _tightens(key, value, self.values.get(key))
        }

    def add(self, layer: Layer, withheld: Collection[Key], team: Values) -> None:
        """Apply `layer`, except for its `withheld` keys and any value that would loosen `team`."""
        for key, value in layer.values.items():
            # The first layer to name detectors replaces the default, if it is trusted. Others add.
            adds_detectors = key == DETECTORS and (key in withheld or key in self.origins)
            if _RULES.get(key) is Rule.ADDS_UP or adds_detectors:
                self._combine(key, list(dict.fromkeys([*self.values[key], *value])), layer)
            elif _RULES.get(key) is Rule.NARROWS:
                self._combine(key, _common(self.values[key], value), layer)
            elif not (key in withheld or _is_unset(key, value) or _loosens(key, value, team)):
                self.values[key] = value
                self.origins[key] = [layer]

    def _combine(self, key: Key, value: Any, layer: Layer) -> None:
        self.values[key] = value
        self.origins.setdefault(key, []).append(layer)


def _is_unset(key: Key, value: Any) -> bool:
    """An empty `tests` list counts as unset, so it doesn't hide another layer's tests."""
    return key == ("tests",) and not value


def _common(first: list[str] | None, second: list[str] | None) -> list[str] | None:
    if first is None or second is None:
        return second if first is None else first
    return [name for name in first if name in second]


def _loosens(key: Key, value: Any, team: Values) -> bool:
    if key not in team:
        return False
    if _RULES.get(key) is Rule.TEAM_DECIDES or key[0] == "plugins":
        return True
    if _RULES.get(key) is Rule.FALSE_IS_SAFER:
        return team[key] is False
    is_safeguard = _RULES.get(key) in (Rule.LOWER_IS_SAFER, Rule.TRUE_IS_SAFER)
    return is_safeguard and not _tightens(key, value, team[key])
