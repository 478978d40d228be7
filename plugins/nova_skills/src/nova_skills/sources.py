"""The skills in a folder or a zip: one, or a whole collection. Each is read and judged alone."""

import os
import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path

from nova_core.api import NovaError, is_link
from nova_skills import archives, folders
from nova_skills.archives import Member
from nova_skills.page import SKILL_FILE, is_page, is_skill_file
from nova_skills.private import Content

MAX_ENTRIES = 200_000
MAX_SKILLS = 2000
MAX_BYTES = 500 * 1024 * 1024


@dataclass(frozen=True)
class Found:
    """One skill. `page` is its page's path in the source, and `members` start at its folder."""

    page: str
    members: list[Member]

    def contents(self) -> dict[str, Content]:
        for member in self.members:
            if member.fault:
                raise NovaError(member.fault)
        archives.check_size(len(self.members), self.size)
        archives.check_names([member.name for member in self.members])
        try:
            return {member.name: member.read() for member in self.members}
        except OSError as error:
            raise NovaError(f"{error.filename} can't be read ({error.strerror})") from error

    @property
    def size(self) -> int:
        return sum(member.size for member in self.members)


def in_folder(folder: Path) -> list[Member]:
    return list(islice(_walk(folder), MAX_ENTRIES + 1))


def skills(members: Sequence[Member]) -> list[Found]:
    """A folder with a SKILL.md is one skill, with all beneath it. Other files are left behind."""
    if len(members) > MAX_ENTRIES:
        raise NovaError(f"it holds more than {MAX_ENTRIES:,} files; name a folder inside it")
    names = [member.name for member in members]
    pages = [name for name in names if is_skill_file(posixpath.basename(name))]
    pages = pages or [name for name in names if is_page(name) and len(names) == 1]
    found: dict[str, Found] = {}
    for page in sorted(pages, key=lambda name: name.count("/")):
        if _owner(page, found) is None and not archives.escapes(page):
            found[page[: page.rfind("/") + 1]] = Found(page, [])
    for member in members:
        if (start := _owner(member.name, found)) is not None:
            found[start].members.append(replace(member, name=member.name[len(start) :]))
        elif archives.escapes(member.name):
            archives.check_names([member.name])
    if not found:
        raise NovaError(f"it holds no {SKILL_FILE}")
    size = sum(each.size for each in found.values() if each.size <= archives.MAX_BYTES)
    if len(found) > MAX_SKILLS or size > MAX_BYTES:
        raise NovaError(
            f"one import takes {MAX_SKILLS:,} skills and {MAX_BYTES >> 20} MiB at most;"
            " import its folders one by one"
        )
    # Repositories repeat their skills in tools' dot folders. The original gets the name.
    return sorted(found.values(), key=lambda each: ("/." in f"/{each.page}", each.page))


def _owner(name: str, found: dict[str, Found]) -> str | None:
    starts = ("", *(name[: at + 1] for at, letter in enumerate(name) if letter == "/"))
    return next((start for start in starts if start in found), None)


def _walk(top: Path) -> Iterator[Member]:
    pending = [""]
    while pending:
        prefix = pending.pop()
        try:
            entries = folders.entries(f"{top}/{prefix}")
        except OSError as error:
            yield _refused(f"{prefix}*", f"{top / prefix} can't be read ({error.strerror})")
            continue
        for entry in entries:
            name, path = prefix + entry.name, Path(entry.path)
            if is_link(entry):
                # A linked skill from elsewhere is reported. One from here is found where it lies.
                elsewhere = top.resolve() not in Path(os.path.realpath(path)).parents
                name += f"/{SKILL_FILE}" if elsewhere and os.path.isfile(path / SKILL_FILE) else ""
                yield _refused(name, f"{path} is a link. Replace it with what it points to")
            elif entry.is_dir() and not os.path.exists(path / "pyvenv.cfg"):
                pending.append(f"{name}/")
            elif entry.is_file():
                yield Member(name, entry.stat().st_size, partial(Content.of, path))


def _refused(name: str, fault: str) -> Member:
    return Member(name, 0, partial(Content, b""), fault)
