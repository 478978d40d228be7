"""How the layers combine: a project may always tighten, and nobody loosens the team's policy."""

from dataclasses import dataclass, field
from typing import Any

from nova_core.config.layers import DEFAULTS, Key, Layer, Values


def _keys(*dotted: str) -> frozenset[Key]:
    return frozenset(tuple(key.split(".")) for key in dotted)


DETECTORS = ("secrets", "detectors")
PROVIDER = ("defaultProvider",)
_ADD_UP = _keys("exclude", "secrets.patterns", "patches.requiredChecks")
_NARROW = _keys("policy.allowedProviders", "policy.allowedApprovals")
_LOWER_IS_SAFER = _keys(
    "protocol.maxFilesPerRequest",
    "protocol.maxFileSizeBytes",
    "protocol.maxTotalFileBytes",
    "protocol.maxContextChars",
    "protocol.maxResponseBytes",
    "patches.maxPatchBytes",
    "commands.timeoutMs",
    "commands.testTimeoutMs",
    "commands.maxOutputBytes",
    "repairRounds",
)
_TRUE_IS_SAFER = _keys(
    "patches.requireConfirmation", "history.enabled", "browser.temporaryChat", "browser.assisted"
)
_HARMLESS = _keys(
    "browser.timeoutMs",
    "protocol.timeoutMs",
    "protocol.segmentsPerMessage",
    "patches.backupBeforeApply",
)
_TEAM_DECIDES = _keys("scanner", "runners")


def _tightens(key: Key, value: Any, current: Any) -> bool:
    if key in _LOWER_IS_SAFER:
        return bool(value <= current)
    if key == DETECTORS:
        return set(value) >= set(current)
    return bool(value == current or (key in _TRUE_IS_SAFER and value))


@dataclass
class Merged:
    values: Values = field(default_factory=lambda: dict(DEFAULTS))
    origins: dict[Key, list[Layer]] = field(default_factory=dict)

    def needs_trust(self, layer: Layer) -> Values:
        """What `layer` says that would run a program, name an endpoint or weaken a setting."""
        return {
            key: value
            for key, value in layer.values.items()
            if key not in _ADD_UP | _NARROW | _HARMLESS
            and not _says_nothing(key, value)
            and not _tightens(key, value, self.values.get(key))
        }

    def add(self, layer: Layer, withheld: Values, team: Layer | None = None) -> None:
        """Lay `layer` on top, but for the `withheld` keys and what would loosen `team`."""
        for key, value in layer.values.items():
            if key in _ADD_UP or (key == DETECTORS and (key in withheld or key in self.origins)):
                self._combine(key, list(dict.fromkeys([*self.values[key], *value])), layer)
            elif key in _NARROW:
                self._combine(key, _common(self.values[key], value), layer)
            elif not (key in withheld or _says_nothing(key, value) or _loosens(key, value, team)):
                self.values[key] = value
                self.origins[key] = [layer]

    def _combine(self, key: Key, value: Any, layer: Layer) -> None:
        self.values[key] = value
        self.origins.setdefault(key, []).append(layer)


def _says_nothing(key: Key, value: Any) -> bool:
    return key == ("tests",) and not value


def _common(first: list[str] | None, second: list[str] | None) -> list[str] | None:
    if first is None or second is None:
        return second if first is None else first
    return [name for name in first if name in second]


def _loosens(key: Key, value: Any, team: Layer | None) -> bool:
    if team is None or key not in team.values:
        return False
    if key in _TEAM_DECIDES or key[0] == "plugins":
        return True
    return key in _LOWER_IS_SAFER | _TRUE_IS_SAFER and not _tightens(key, value, team.values[key])
