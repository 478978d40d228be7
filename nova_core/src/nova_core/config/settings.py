"""The settings in force for one project."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from nova_core.config.layers import Key, Layer, Values, first_problem, nest, read_layer
from nova_core.config.merging import Merged
from nova_core.config.outer import outer_folders
from nova_core.config.schema import Config
from nova_core.config.trust import Trust
from nova_core.contracts.host import Model
from nova_core.errors import ConfigError
from nova_core.system.home import nova_home
from nova_core.system.records import fingerprint, home_locked


@dataclass(frozen=True)
class Claim:
    """A value from inside the project that takes effect only once it is trusted."""

    layer: Layer
    key: Key
    value: Any

    @property
    def hash(self) -> str:
        return fingerprint([self.key, self.value])


def _key(dotted: str) -> Key:
    return tuple(dotted.split("."))


def _outer_layer(folder: Path) -> Layer:
    layer = read_layer("team", folder / "nova.toml")
    for key in ("tests", "defaultTests", "formatters"):  # they are written to run in that folder
        layer.values.pop((key,), None)
    return layer


class LayeredSettings:
    """The user's file, each `nova.toml` from the repository's top down, then the project's own."""

    config: Config
    untrusted: list[Claim]

    def __init__(self, root: Path, user_file: Path | None = None) -> None:
        self._root = root
        self._user_file = user_file or nova_home() / "config.json"
        self.trust = Trust(root)
        self.reload()

    def reload(self) -> None:
        self._user = read_layer("user", self._user_file, follow_links=True)
        self._teams = [_outer_layer(folder) for folder in outer_folders(self._root)]
        self._teams.append(read_layer("team", self._root / "nova.toml"))
        self._project = read_layer("project", self._root / ".nova_agents" / "config.json")
        self._merged = Merged()
        self._merged.add(self._user, (), {})
        self._claims: list[Claim] = []
        self._team_values: Values = {}
        self.untrusted = []
        for layer in (*self._teams, self._project):
            claims = [Claim(layer, *item) for item in self._merged.needs_trust(layer).items()]
            granted = self.trust.settings(layer.name) if claims else set()
            withheld = [claim for claim in claims if claim.hash not in granted]
            self._merged.add(layer, {claim.key for claim in withheld}, self._team_values)
            if layer is not self._project:
                self._team_values = layer.values | self._team_values
            self._claims += claims
            self.untrusted += withheld
        values = self._merged.values
        if not any(
            layer.values.get(("tests",)) for layer in (self._user, *self._teams, self._project)
        ):
            values = values | {("tests",): values.get(("defaultTests",), [])}
        self.config = Config.model_validate(nest(values))

    def exclusions(self) -> list[tuple[Path, list[str]]]:
        """Each file's `exclude` rules, with the folder that their paths start from."""
        starts = [(layer.path.parent, layer) for layer in self._teams]
        starts += [(self._root, self._user), (self._root, self._project)]
        return [
            (start, rules) for start, layer in starts if (rules := layer.values.get(("exclude",)))
        ]

    def grant(self) -> None:
        """Trust what the project's files said when they were last read, and nothing else."""
        for name in ("team", "project"):
            self.trust.set_settings(name, {c.hash for c in self._claims if c.layer.name == name})
        self.reload()

    def choose(self, dotted: str, value: object) -> None:
        """Write a value that the user chose into the project's file, and trust it."""
        self.reload()
        claim = Claim(self._project, _key(dotted), value)
        self.trust.set_settings("project", self.trust.settings("project") | {claim.hash})
        self._project.write(claim.key, value)
        self.reload()

    def has_chosen(self, dotted: str) -> bool:
        return _key(dotted) in self._project.values

    def origin(self, key: Key) -> str:
        layers = self._merged.origins.get(key)
        return " + ".join(layer.name for layer in layers) if layers else "default"

    def effective(self) -> dict[Key, Any]:
        return dict(self._merged.values)

    def section(self, key: str) -> dict[str, Any]:
        return nest(self._merged.values, _key(key))

    def parse(self, key: str, model: type[Model]) -> Model:
        try:
            return model.model_validate(self.section(key))
        except ValidationError as error:
            wrong, problem = first_problem(error, _key(key))
            layers = [
                found[-1]
                for each, found in self._merged.origins.items()
                if each[: len(wrong)] == wrong[: len(each)]
            ]
            place = (layers[0] if layers else self._user).place(wrong)
            raise ConfigError(f"{place}: {problem}. Correct it and run again.") from error

    def team(self, key: str) -> dict[str, Any]:
        return nest(self._team_values, _key(key))

    def team_forbids(self, key: str) -> bool:
        return self._team_values.get(_key(key)) is False

    def user(self, key: str) -> dict[str, Any]:
        return nest(self._user.values, _key(key))

    def remember(self, key: str, value: object) -> None:
        with home_locked():
            self.reload()
            self._user.write(_key(key), value)
        self.reload()
