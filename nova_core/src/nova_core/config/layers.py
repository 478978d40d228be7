"""One settings file: reading it, and saying where it is wrong."""

import json
import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from nova_core.config.schema import Config
from nova_core.errors import ConfigError
from nova_core.system.files import is_link, read_bytes, read_text
from nova_core.system.git import left_out_of_checkout
from nova_core.system.records import check_version, write_record
from nova_core.system.text import decode, decode_text

Key = tuple[str, ...]
Values = dict[Key, Any]
MAX_SETTINGS_BYTES = 1024 * 1024


def flatten(table: Mapping[str, Any], prefix: Key = ()) -> Values:
    values: Values = {}
    for name, value in table.items():
        key = (*prefix, name)
        values |= flatten(value, key) if isinstance(value, dict) else {key: value}
    return values


def nest(values: Values, prefix: Key = ()) -> dict[str, Any]:
    """The table under `prefix`. If a key is both a value and a table, the later one wins."""
    table: dict[str, Any] = {}
    for key, value in values.items():
        if len(key) > len(prefix) and key[: len(prefix)] == prefix:
            inner = table
            for name in key[len(prefix) : -1]:
                if not isinstance(inner.get(name), dict):
                    inner[name] = {}
                inner = inner[name]
            inner[key[-1]] = value
    return table


DEFAULTS = flatten(Config().model_dump(by_alias=True))


@dataclass(frozen=True)
class Layer:
    """The values that one file sets."""

    name: str
    path: Path
    values: Values = field(default_factory=dict)
    text: str = ""

    def place(self, key: Key) -> str:
        """The file and, when it can be found, the line that holds `key`."""
        found = None
        for name in key:
            word = re.compile(rf"(?<![\w-]){re.escape(name)}(?![\w-])\W?\s*[:=.\]]")
            found = word.search(self.text, found.start() if found else 0) or found
        line = self.text.count("\n", 0, found.start()) + 1 if found else None
        return f"{self.path}, line {line}" if line else str(self.path)

    def write(self, key: Key, value: object) -> None:
        """Set one value in a JSON layer and keep the others."""
        write_record(self.path.resolve(), nest(self.values | {key: value}))


def read_layer(name: str, path: Path, *, follow_links: bool = False) -> Layer:
    if not path.exists():
        if name != "team" or (data := left_out_of_checkout(path)) is None:
            return Layer(name, path)
        text = decode_text(data)
    elif not follow_links and (is_link(path.lstat()) or not path.is_file()):
        raise ConfigError(f"{path} is a link or not a regular file. Replace it with a real file.")
    else:
        data, text = read_bytes(path, MAX_SETTINGS_BYTES), read_text(path, MAX_SETTINGS_BYTES)
    try:
        table = tomllib.loads(text) if path.suffix == ".toml" else json.loads(text.rstrip() or "{}")
        if not isinstance(table, dict):
            raise ValueError("it must hold one object")
        check_version(table, path)
        checked = Config.model_validate(table).model_dump(by_alias=True, exclude_unset=True)
        _refuse_misread_rules(path, data, checked.get("exclude", ()))
        return Layer(name, path, flatten(checked), text)
    except ValidationError as error:
        key, problem = first_problem(error)
        place = Layer(name, path, text=text).place(key)
        raise ConfigError(f"{place}: {problem}. Correct or remove it.") from error
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{path} can't be read: {error}. Correct it and run again.") from error


def _refuse_misread_rules(path: Path, data: bytes, rules: Sequence[str]) -> None:
    """A rule that was read in the wrong code page would hide nothing, and nobody would know."""
    names = re.findall(r"[^\0-\x7f]+", "\n".join(rules))
    if any(name not in data.decode("cp1252", "replace") for name in names) and decode(data).guessed:
        raise ConfigError(
            f"{path} is not UTF-8, so the names in `exclude` are a guess. Save it as UTF-8."
        )


def first_problem(error: ValidationError, prefix: Key = ()) -> tuple[Key, str]:
    # A union gives one error for each alternative. The deepest is for the one the user meant.
    errors = error.errors()
    problem = max(
        (each for each in errors if each["loc"][:2] == errors[0]["loc"][:2]),
        key=lambda each: len(each["loc"]),
    )
    steps = [str(step) for step in problem["loc"] if step not in ("TestCommand", "constrained-str")]
    key = (*prefix, *steps)
    dotted = ".".join(key)
    if problem["type"] == "extra_forbidden":
        known = {".".join(each[:depth]) for each in DEFAULTS for depth in (1, 2)}
        close = get_close_matches(dotted, known, n=1, cutoff=0.8)
        return key, f"unknown key {dotted}" + (f" (did you mean {close[0]}?)" if close else "")
    if problem["msg"] == r"String should match pattern '\S'":
        return key, f"{dotted} is empty"
    return key, f"{dotted}: {problem['msg'].removeprefix('Value error, ')}"
