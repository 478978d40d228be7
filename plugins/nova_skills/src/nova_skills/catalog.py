"""Every skill within reach. It is rebuilt from the pages each time, so it can't go stale."""

import difflib
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from nova_core.api import NovaError
from nova_skills import choices, folders, marks, records
from nova_skills.page import is_page, is_skill_file, name_by_place, slug
from nova_skills.skill import ORIGINS, Origin, Skill, listed_page

TOOL_FOLDERS = tuple(
    f".{tool}/skills"
    for tool in ("agents", "claude", "codex", "cursor", "gemini", "github", "opencode")
)
TARGETS = {
    "claude-code": ".claude/skills",
    "codex": ".agents/skills",
    "cursor": ".cursor/skills",
    "gemini": ".gemini/skills",
}
_PACKAGE = Path(__file__).parent
_NO_CHOICE = choices.Choice()


class Catalog:
    """`problems` holds, by key, why each page that should be a skill can't be read."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.marks = marks.read(root)
        self.problems: dict[str, str] = {}
        self._choices = choices.read(None) | choices.read(root)
        self._found: dict[str, Skill] = {}
        self._add_team()
        self._add_tool_folders(root, "project")
        self._add_own("private", records.private_base())
        if (home := Path.home()) != root:
            self._add_tool_folders(home, "user")
        self._add_own("builtin", _PACKAGE / "builtin")
        self.skills = sorted(self._found.values(), key=lambda each: (each.name, _rank(each)))

    def mine(self) -> list[Skill]:
        return [each for each in self.skills if each.enabled]

    def discoverable(self) -> list[Skill]:
        """The skills that aren't enabled, except copies that this user exported."""
        copies = {place for choice in self._choices.values() for place in choice.exports}
        return [s for s in self.skills if not s.enabled and str(s.path.parent) not in copies]

    def at(self, key: str) -> Skill:
        if key not in self._found:
            raise self._unknown(key)
        return self._found[key]

    def find(self, reference: str) -> Skill:
        """The skill that a name, a page's path or `ORIGIN:name` means. Enabled ones come first."""
        found = self._matching(reference)
        return self._best([each for each in found if each.enabled] or found, reference)

    def to_enable(self, reference: str) -> Skill:
        """One that the user turned off comes before a stranger's page of the same name."""
        found = self._matching(reference)
        turned_off = [each for each in found if each.choice.enabled is False]
        known = [each for each in found if each.enabled and each.origin != "builtin"]
        return self._best(turned_off or known or found, reference)

    def runnable(self, reference: str) -> Skill:
        skill = self.find(reference)
        if not skill.enabled:
            raise NovaError(
                f"The skill {skill.name} is not enabled. Read it with `nova skill show"
                f" {skill.name}`, then run `nova skill enable {skill.name}`."
            )
        return skill

    def _matching(self, reference: str) -> list[Skill]:
        if reference in self._found:
            return [self._found[reference]]
        if is_page(reference):
            with suppress(NovaError):
                if (key := folders.project_path(self.root, reference)) in self._found:
                    return [self._found[key]]
            if found := [each for each in self.skills if each.path == Path(reference).absolute()]:
                return found
        origin, _, rest = reference.partition(":")
        if origin in ORIGINS:
            return [s for s in self.skills if s.origin == origin and s.name == slug(rest)]
        name = slug(reference)
        return [each for each in self.skills if each.name == name]

    def _best(self, found: list[Skill], reference: str) -> Skill:
        if not found:
            raise self._unknown(reference)
        rivals = [each for each in found if _rank(each) == _rank(found[0])]
        if len(rivals) > 1:
            raise NovaError(
                f"{len(rivals)} pages are named {found[0].name}:"
                f" {', '.join(each.place for each in rivals)}."
                " Give a path instead, or a different `name` in each page's front matter."
            )
        return rivals[0]

    def former_key(self, reference: str) -> str | None:
        """The key of a page that had this name or path, and can't be read any more."""
        name = slug(reference)
        for key in [*self.problems, *self._choices]:
            stem = name_by_place(key.rpartition(":")[2])
            known_as = self._choices.get(key, _NO_CHOICE).name or slug(stem)
            if key not in self._found and (key == reference or name == known_as):
                return key
        return None

    def _unknown(self, reference: str) -> NovaError:
        if key := self.former_key(reference):
            cause = self.problems.get(key, "it was removed, or is no longer marked")
            name = self._choices.get(key, _NO_CHOICE).name or reference
            return NovaError(
                f"The skill {name} is unavailable. Its page is {key}, and {cause}."
                " `nova skill list` shows what you can run."
            )
        if any(each.name == slug(reference) for each in gallery()):
            hint = f"It is in the gallery: `nova skill install {slug(reference)}`."
        elif close := difflib.get_close_matches(slug(reference), {s.name for s in self.skills}):
            hint = f"Did you mean {' or '.join(close)}?"
        else:
            hint = "See `nova skill list` and `nova skill discover`."
        return NovaError(f"There is no skill {reference}. {hint}")

    def _add_team(self) -> None:
        for base in sorted(self.marks.bases, key=len, reverse=True):
            if folders.through_link(self.root, base) or not (self.root / base).is_dir():
                self.problems[base] = "it is not a folder"
                continue
            keys = {str(ours): theirs for ours, theirs in self.marks.bases[base].items()}
            for page in folders.pages(folder := self.root / base):
                self._add(f"{base}/{page}", "team", base, f"{folder}/{page}", keys)
        for key in self.marks.pages:
            if not is_page(key) or folders.through_link(self.root, key):
                self.problems[key] = "it is a link, or not a Markdown file"
            else:
                self._add(key, "team", None, f"{self.root}/{key}", {})

    def _add_tool_folders(self, top: Path, origin: Origin) -> None:
        own = origin == "user"  # people link their own skills from one tool's folder to another's
        seen: set[str] = set()
        for name in TOOL_FOLDERS:
            if not own and folders.through_link(top, name):
                continue
            base = f"~/{name}" if own else name
            for page in folders.pages(folder := top / name, follow_links=own):
                path = f"{folder}/{page}"
                real = os.path.realpath(path) if own else path
                if is_skill_file(os.path.basename(page)) and real not in seen:
                    seen.add(real)
                    self._add(f"{'user:' if own else ''}{base}/{page}", origin, base, path, {})

    def _add_own(self, origin: Origin, folder: Path) -> None:
        for page in folders.pages(folder, follow_links=True):
            self._add(f"{origin}:{page}", origin, origin, f"{folder}/{page}", {})

    def _add(
        self, key: str, origin: Origin, base: str | None, path: str, keys: Mapping[str, str]
    ) -> None:
        if key in self._found:
            return
        try:
            page = listed_page(path).mapped(keys)
        except FileNotFoundError:
            self.problems[key] = "it no longer exists"
        except OSError as error:
            self.problems[key] = f"it can't be read ({error.strerror})"
        except NovaError as error:
            self.problems[key] = str(error)
        else:
            defaults, choice = self.marks.defaults.get(key, {}), self._choices.get(key, _NO_CHOICE)
            skill = Skill(key, origin, base, path, page, keys, defaults, choice)
            self._found[key] = skill


def gallery() -> Iterator[Skill]:
    for name in folders.pages(_PACKAGE / "gallery"):
        path = f"{_PACKAGE}/gallery/{name}"
        yield Skill(f"gallery:{name}", "gallery", "gallery", path, listed_page(path))


def first_by_name(skills: Iterable[Skill]) -> list[Skill]:
    """For each name, the first skill that has it: in the catalog's order, the one that runs."""
    first: dict[str, Skill] = {}
    for skill in skills:
        first.setdefault(skill.name, skill)
    return list(first.values())


def _rank(skill: Skill) -> tuple[int, int]:
    folder = (skill.base or "").removeprefix("~/")
    in_tool_folder = skill.origin in ("project", "user")
    return ORIGINS.index(skill.origin), TOOL_FOLDERS.index(folder) if in_tool_folder else 0
