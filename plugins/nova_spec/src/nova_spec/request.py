"""From a sentence or a request file to the Markdown that the registry keeps."""

import difflib
import json
import os
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from nova_core.api import NovaError, read_text

MAX_BYTES = 1024 * 1024
_MAX_REFERENCES = 20
_LONGEST_TITLE = 80
_PROSE = (".md", ".txt")
_SUFFIXES = (".yaml", ".yml", ".json", *_PROSE)
_NAMES_A_FIELD = re.compile(r"""(?im)(?:^|[{,])\s*["']?description["']?\s*:""")
_LISTS = {"users": "Users", "out_of_scope": "Out of scope", "constraints": "Constraints"}
_LINES = {"budget": "Budget", "deadline": "Deadline", "language": "Language"}
_FIELDS = ("title", "description", "goals", *_LISTS, *_LINES, "glossary", "version")
_ALIASES = {"name": "title", "project": "title", "features": "goals", "outofscope": "out_of_scope"}
_BULLET = re.compile(r"^\s*(?:[-*\u2022]|\d+[.)])\s+")
_INDENT = re.compile("^[ \xa0]+|(?<=[:-])[\t\xa0]", re.MULTILINE)
_FENCED = re.compile(r"\s*```\w*(\n.*)\n```\s*", re.DOTALL)


class _Invalid(Exception):
    pass


class _Loader(yaml.BaseLoader):
    """Keeps every value as typed: `no` is a word and `1.10` is not 1.1."""

    _references = 0

    def fetch_alias(self) -> None:
        # Each one is written out in full, so a small file could fill the memory.
        self._references += 1
        if self._references > _MAX_REFERENCES:
            raise _Invalid(
                f"it has more than {_MAX_REFERENCES} `*name` references. Spell them out."
            )
        super().fetch_alias()

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        _unique((key.value, None) for key, _ in node.value)
        return mapping

    def construct_scalar(self, node: Any) -> str:
        is_null = not node.style and node.value in ("~", "null")
        return "" if is_null else str(super().construct_scalar(node))


def read_request(path: Path) -> str:
    text = unicodedata.normalize("NFC", read_text(path, MAX_BYTES)).strip("\ufeff\x1a")
    if path.suffix.lower() in _PROSE and text.strip() and not _NAMES_A_FIELD.search(text):
        return from_words(text)
    try:
        return _render(_fields(_parse(text, path)))
    except _Invalid as error:
        raise NovaError(f"{path}: {error}") from error


def from_words(text: str) -> str:
    """A sentence or a page of prose. Its start becomes the title."""
    first = re.split(r"(?<=[.!?])\s+(?=[A-Z])|\n", text.strip().lstrip("# "), maxsplit=1)[0]
    title = " ".join(first.split()).rstrip(".")
    if len(title) > _LONGEST_TITLE:
        title = title[:_LONGEST_TITLE].rsplit(" ", 1)[0] + "..."
    return _render({"title": title or "Request", "description": text})


def file_meant(words: str, root: Path) -> Path | None:
    """The file that a person named, even if it is missing. None if they wrote a sentence."""
    for path in (Path(words), root / words):
        if os.path.isfile(path):
            return path
    first, *rest = words.split()
    if not rest:
        return Path(words) if words.isascii() or Path(words).suffix else None
    # "my request.yaml" is a file, and "Read the limits from config.yaml" is not.
    like_a_path = len(rest) == 1 or re.search(r"[/\\]", first)
    return Path(words) if like_a_path and Path(words).suffix.lower() in _SUFFIXES else None


def _parse(text: str, path: Path) -> object:
    text = fenced[1] if (fenced := _FENCED.fullmatch(text)) else text
    try:
        if path.suffix.lower() == ".json" or text.lstrip().startswith(("{", "//")):
            try:
                return json.loads(text, object_pairs_hook=_unique, parse_float=str, parse_int=str)
            except json.JSONDecodeError:
                # YAML also reads JSON with a trailing comma, and names the line when it can't.
                text = re.sub(r"(?m)^[ \t]*//.*", "", text).replace("\t", " ")
        text = _INDENT.sub(lambda match: " " * len(match[0]), text)
        # Beside spaces, a tab has no certain depth, and YAML's own refusal stands.
        if not re.search(r"(?m)^ +\S", text):
            text = re.sub(r"(?m)^\t+", lambda match: "  " * len(match[0]), text)
        found = [each for each in yaml.load_all(text, _Loader) if each]
    except yaml.MarkedYAMLError as error:
        raise _Invalid(_syntax_problem(error, text)) from error
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError) as error:
        cause = str(error).partition("\n")[0]
        raise _Invalid(f"it is not YAML or JSON ({cause}). Correct it.") from error
    if len(found) > 1:
        raise _Invalid("it holds several YAML documents. Keep one request in a file.")
    return found[0] if found else {}


def _syntax_problem(error: yaml.MarkedYAMLError, text: str) -> str:
    line = error.problem_mark.line + 1 if error.problem_mark else 1
    keys = re.findall(r"(?m)^[ \t]*[\"']?(\w+)[\"']? *:", "\n".join(text.split("\n")[:line]))
    known = [key for key in keys if key.lower() in _FIELDS]
    place = f"line {line}" + (f", at or after `{known[-1]}`" if known else "")
    return f"{place}: {error.problem}. Check the indentation, and quote a value with `: ` in it."


def _unique(pairs: Iterable[tuple[str, object]]) -> dict[str, object]:
    found: dict[str, object] = {}
    for key, value in pairs:
        if key in found:
            raise _Invalid(f"`{key}` is given twice. Keep one.")
        found[key] = value
    return found


def _fields(data: object) -> dict[str, object]:
    if not isinstance(data, dict):
        raise _Invalid("a request is a set of fields. Give at least `title` and `description`.")
    fields = _unique((_field_name(key), value) for key, value in data.items())
    if (version := _line(fields.get("version"), "version")) not in ("", "1"):
        raise _Invalid(f"`version` is {version}, and this Nova reads 1. Correct it, or upgrade.")
    for name in ("title", "description"):
        if not _text(fields.get(name), name):
            raise _Invalid(f"`{name}` is missing or empty. Add it.")
    if _line(fields.get("budget"), "budget").startswith("-"):
        raise _Invalid("`budget` is negative. Give an amount such as `9000 EUR`, or leave it out.")
    return fields


def _field_name(key: str) -> str:
    name = re.sub(r"[\s-]+", "_", key.strip().lower())
    if (name := _ALIASES.get(name, name)) in _FIELDS:
        return name
    close = difflib.get_close_matches(name, _FIELDS, n=1)
    advice = f"Did you mean `{close[0]}`?" if close else f"The fields are: {', '.join(_FIELDS)}."
    raise _Invalid(f"`{key}` is not a field. {advice}")


def _text(value: object, name: str) -> str:
    if value is not None and not isinstance(value, str):
        names: dict[type, str] = {list: "a list", dict: "a set of fields"}
        found = names.get(type(value), "true or false")
        raise _Invalid(f"`{name}` must be text, not {found}. Put it in quotes.")
    text = (value or "").encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return "\n".join(line.rstrip() for line in text.replace("\xa0", " ").strip().splitlines())


def _line(value: object, name: str) -> str:
    # YAML reads `- Import: CSV files` as a mapping, and the person meant a sentence.
    if isinstance(value, dict):
        value = ", ".join(f"{key}: {_text(each, f'{name}.{key}')}" for key, each in value.items())
    return " ".join(_text(value, name).split())


def _entries(value: object, name: str) -> list[str]:
    if isinstance(value, dict):
        value = [{key: each} for key, each in value.items()]
    elif not isinstance(value, list):
        value = [_BULLET.sub("", line) for line in _text(value, name).splitlines()]
    lines = (_line(each, f"{name}[{number}]") for number, each in enumerate(value, 1))
    return [line for line in lines if line]


def _glossary(value: object) -> list[str]:
    terms = []
    for entry in _entries(value, "glossary"):
        term, _, meaning = entry.partition(":")
        if not meaning.strip():
            raise _Invalid(f"`glossary` gives no meaning for {term!r}. Write `Term: meaning`.")
        terms.append(f"- **{term.strip()}**: {meaning.strip()}")
    return sorted(terms)


def _render(fields: dict[str, object]) -> str:
    goals = enumerate(_entries(fields.get("goals"), "goals"), 1)
    # Quoted, so that the person's own headings and fences can't pass for the request's.
    description = _text(fields["description"], "description").splitlines()
    sections = {
        "Description": [f"> {line}".rstrip() for line in description],
        "Goals": [f"### GOAL-{number:03}: {goal}" for number, goal in goals],
        **{t: [f"- {each}" for each in _entries(fields.get(k), k)] for k, t in _LISTS.items()},
        **{title: [_line(fields.get(name), name)] for name, title in _LINES.items()},
        "Glossary": _glossary(fields.get("glossary")),
    }
    parts = [f"## {name}\n\n" + "\n".join(lines) for name, lines in sections.items() if any(lines)]
    return "\n\n".join([f"# {_line(fields['title'], 'title')}", *parts]) + "\n"
