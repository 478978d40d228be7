"""JSON, YAML and TOML. Each parser stops at the first error."""

import json
import re
from collections.abc import Callable

from nova_code.parsing import Fault

# Files whose readers are known to allow comments and trailing commas.
_RELAXED_JSON = re.compile(
    r"\.jsonc$|(^|/)\.(vscode|devcontainer|zed)/|(^|/)(\.[^/]*|[^/]*([jt]sconfig|settings"
    r"|devcontainer|deno|turbo|tslint|typedoc|rush|api-extractor|language-configuration)[^/]*)$",
    re.IGNORECASE,
)
_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_COMMENT = re.compile(rf"({_STRING})|//[^\n]*|/\*.*?\*/", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*+[\]}}])")


def data_faults(language: str, path: str, before: str, after: str) -> list[Fault]:
    """A file is held to the strictest dialect that it met before the change."""
    dialects: list[Callable[[str], list[Fault]]]
    if language == "json":
        dialects = [_relaxed_json] if _RELAXED_JSON.search(path) else [_json, _relaxed_json]
    else:
        dialects = [_yaml if language == "yaml" else _toml]
    for errors in dialects:
        if not (found := errors(after)):
            break
        if not errors(before):
            return found
    return []


def _json(text: str) -> list[Fault]:
    try:
        json.loads(text if text.strip() else "0", parse_int=str)
    except json.JSONDecodeError as error:
        words = error.msg.removesuffix(" at").removesuffix(" starting")
        return [(error.lineno, words[0].lower() + words[1:])]
    return []


def _relaxed_json(text: str) -> list[Fault]:
    for extra in (_COMMENT, _TRAILING_COMMA):
        text = extra.sub(lambda match: match[1] or " " + "\n" * match[0].count("\n"), text)
    return _json(text)


def _yaml(text: str) -> list[Fault]:
    import yaml

    if not yaml.__with_libyaml__:  # installed with neither a wheel nor a compiler
        return []
    data = text.encode(errors="replace")
    try:
        # Events only: a tag such as `!Ref` means something to the file's own reader.
        for _ in yaml.parse(data, yaml.CSafeLoader):
            pass
    except yaml.MarkedYAMLError as error:
        # Unlike those of the loader written in Python, libyaml's messages are fixed.
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        return [(line, error.problem or "invalid YAML")]
    except yaml.reader.ReaderError as error:
        return [(data.count(b"\n", 0, error.position) + 1, "invalid character")]
    return []


def _toml(text: str) -> list[Fault]:
    import tomllib

    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"\(at line (\d+), column \d+\)$", str(error))
        twice = str(error).startswith(("Cannot", "Duplicate"))
        words = "a key or table is defined twice" if twice else "invalid TOML"
        return [(int(place[1]) if place else text.count("\n"), words)]
    return []
