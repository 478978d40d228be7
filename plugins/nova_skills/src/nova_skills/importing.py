"""From a page, a folder, a zip or a JSON object to the files of private skills."""

import json
import os
import posixpath
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from nova_core.api import NovaError, UsageError, check_version, decode_text
from nova_skills import archives, folders, frontmatter, replies, sources
from nova_skills.frontmatter import plain_key
from nova_skills.page import SKILL_FILE, Page, is_page, is_skill_file, name_by_place, slug
from nova_skills.private import Content, Files
from nova_skills.skill import parse_page

_LINK = re.compile(r"\b(?:references|scripts|assets)/[\w./-]*\w|(?<=\]\()[^()\s#]+")
_JSON_KEYS = {
    "name": "name title",
    "description": "description",
    "allowed-tools": "tools allowedtools toolsjson",
    "tags": "tags",
    "prompt": "prompt prompttemplate instructions body",
}


Reader = Callable[[], tuple[Page, Files]]


@contextmanager
def opened(path: Path) -> Iterator[dict[str, Reader]]:
    """For each skill at `path`, by its page's place there, a function that reads it."""
    if not path.exists():
        raise NovaError(f"{path} does not exist. Name a SKILL.md, a folder, a zip or a JSON file.")
    with ExitStack() as stack:
        with refusing(path):
            readers = _readers(path, stack)
        yield readers


@contextmanager
def refusing(path: Path) -> Iterator[None]:
    try:
        yield
    except NovaError as error:
        cause = str(error).rstrip(".")
        raise NovaError(f"Can't import {path}: {cause}. Nothing was written.") from error


def valid_name(typed: str) -> str:
    if not slug(typed):
        raise UsageError(f"{typed!r} is no name. Use letters, digits and hyphens.")
    return slug(typed)


def as_files(page: Page, files: Files, name: str | None = None) -> tuple[str, Files]:
    """The skill's name and files. Those that came with the page are marked shareable."""
    if not page.body:
        raise NovaError("it holds no instructions")
    name = name or page.name
    title = page.text("name")
    fields: dict[str, object] = {"name": title if slug(title) == name else name}
    if files:
        fields["shareable"] = sorted(files)
    data = frontmatter.join(fields, page.body, page.entries).encode(errors="replace")
    parse_page(data, name)
    return name, {SKILL_FILE: Content(data), **files}


def _readers(path: Path, stack: ExitStack) -> dict[str, Reader]:
    if path.is_dir():
        members, default_name = sources.in_folder(path), path.resolve().name
    elif not path.is_file():
        raise NovaError("it is not a file")
    elif _is_zip(path):
        members, default_name = stack.enter_context(archives.opened(path)), path.stem
    else:
        return {path.name: partial(_single_file, path)}
    return {each.page: partial(_bundle, each, default_name) for each in sources.skills(members)}


def _is_zip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"PK\x03\x04" or path.suffix.lower() == ".zip"


def _single_file(path: Path) -> tuple[Page, Files]:
    archives.check_size(1, path.stat().st_size)
    data = path.read_bytes()
    text = replies.bare(decode_text(data).strip())  # one copied from a chat may keep its fence
    if path.suffix.lower() == ".json" or (not is_page(path.name) and text.lstrip()[:1] == "{"):
        return _from_json(text, path.stem), {}
    page = parse_page(
        text.encode() if text.startswith("---") else data, name_by_place(path.absolute())
    )
    return page, _named_files(page, path)


def _named_files(page: Page, path: Path) -> Files:
    """A lone page may lie among any files, so it brings only those that it links to or shares."""
    linked = _LINK.findall(page.body) if is_skill_file(path.name) else []
    names = {name.replace("\\", "/").removeprefix("./") for name in (*page.shareable, *linked)}
    found = [
        name
        for name in sorted(names)
        if folders.is_portable(name)
        and "/." not in f"/{name}"
        and not is_skill_file(name)
        and not folders.through_link(path.parent, name)
        and os.path.isfile(path.parent / name)
    ]
    return _contents(path.parent, found)


def _contents(folder: Path, names: list[str]) -> dict[str, Content]:
    archives.check_size(len(names), sum((folder / name).stat().st_size for name in names))
    archives.check_names(names)
    return {name: Content.of(folder / name) for name in names}


def _bundle(found: sources.Found, default_name: str) -> tuple[Page, Files]:
    files = found.contents()
    page = files.pop(posixpath.basename(found.page))
    return parse_page(page.data, name_by_place(Path(default_name, found.page))), files


def _from_json(text: str, default_name: str) -> Page:
    try:
        data = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        raise NovaError(f"it is not valid JSON ({error})") from error
    if not isinstance(data, dict):
        raise NovaError("it must be one JSON object, with name, description, prompt and tools")
    if "format" in data:
        check_version(data, "it")
    inner = data["skill"] if isinstance(data.get("skill"), dict) else data
    given = {plain_key(key): value for key, value in inner.items()}
    fields: dict[str, Any] = {}
    for ours, theirs in _JSON_KEYS.items():
        if value := next(filter(None, map(given.get, theirs.split())), None):
            fields[ours] = _checked(ours, value)
    prompt = fields.pop("prompt", "")
    if not prompt.strip():
        raise NovaError("it needs a `prompt`, with the instructions")
    head = Page.parse(frontmatter.join({"name": default_name} | fields, ""), default_name)
    return replace(head, body=prompt.replace("\r\n", "\n").rstrip() + "\n")


def _checked(key: str, value: object) -> object:
    if isinstance(value, str):
        return value.encode(errors="replace").decode()
    listed = key in ("allowed-tools", "tags")
    if listed and isinstance(value, list) and all(isinstance(each, str) for each in value):
        return value
    raise NovaError(f"its {key} must be {'a list of names' if listed else 'text'}")
