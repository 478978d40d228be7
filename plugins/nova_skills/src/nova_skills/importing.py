"""From a page, a folder, a zip or a JSON object to the files of one private skill."""

import json
import os
import posixpath
import re
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from nova_core.api import NovaError, UsageError, check_version, decode_text
from nova_skills import archives, folders, frontmatter, replies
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


def read(path: Path, name: str | None = None) -> tuple[str, Files]:
    """The skill's name and files. Nothing is written."""
    if not path.exists():
        raise NovaError(f"{path} does not exist. Name a SKILL.md, a folder, a zip or a JSON file.")
    name = name if name is None else valid_name(name)
    try:
        page, files = _source(path)
        return as_files(page, files, name)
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


def _source(path: Path) -> tuple[Page, Files]:
    if path.is_dir():
        names = list(islice(folders.files(path, refuse_links=True), archives.MAX_FILES + 1))
        return _bundle(_contents(path, names), path.resolve().name)
    if not path.is_file():
        raise NovaError("it is not a file")
    with path.open("rb") as file:
        start = file.read(4)
    if start == b"PK\x03\x04" or path.suffix.lower() == ".zip":
        return _bundle(archives.unpack(path), path.stem)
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


def _bundle(files: dict[str, Content], default_name: str) -> tuple[Page, Files]:
    found = [name for name in files if is_skill_file(posixpath.basename(name))]
    found = found or [name for name in files if is_page(name) and len(files) == 1]
    if not found:
        raise NovaError(f"it holds no {SKILL_FILE}")
    main = min(found, key=lambda name: name.count("/"))
    prefix = main[: main.rfind("/") + 1]
    if any(not name.startswith(prefix) for name in found):
        raise NovaError(f"it holds {len(found)} skills; import their folders one at a time")
    page = parse_page(files[main].data, name_by_place(Path(default_name, main)))
    inside = (name for name in files if name.startswith(prefix) and name != main)
    return page, {name.removeprefix(prefix): files[name] for name in inside}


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
