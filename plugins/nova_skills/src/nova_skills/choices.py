"""What one user has chosen for each skill. It is kept in their home."""

from contextlib import AbstractContextManager
from datetime import datetime
from pathlib import Path

from nova_skills import records
from nova_skills.marks import Switch


class Seen(records.Model):
    """A page as it was when the user last enabled or ran it."""

    digest: str
    powers: list[str]
    patches: list[str] = []
    """The applied patches that had touched it by then."""


class Choice(records.Model):
    enabled: bool | None = None
    name: str = ""
    """Lets an error name the page of a skill that has gone."""
    switches: dict[Switch, bool] = {}
    seen: Seen | None = None
    last_used: datetime | None = None
    exports: dict[str, dict[str, str]] = {}
    """For each exported copy, the hashes of its files."""


class Choices(records.Record):
    skills: dict[str, Choice] = {}

    def of(self, key: str) -> Choice:
        return self.skills.setdefault(key, Choice())


def read(project: Path | None) -> dict[str, Choice]:
    """The choices for a project's skills, or with None for those that go everywhere."""
    return records.read(_path(project), Choices).skills


def editing(project: Path | None) -> AbstractContextManager[Choices]:
    return records.editing(_path(project), Choices)


def _path(project: Path | None) -> Path:
    return records.state_folder(project) / "choices.json"
