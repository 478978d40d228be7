"""What the features are called, and which one commands act on when none is named."""

import re
import unicodedata
from collections.abc import Collection
from itertools import count

from nova_core.api import Workspace
from nova_spec.registry.place import Place

_RECORD = "features"
_LONGEST, _MOST_WORDS = 32, 4
_SMALL_WORDS = re.compile(
    "a|an|the|to|of|for|in|on|at|by|as|and|or|with|that|so|it|its|is|be|i|we|my|our|add|let|want"
)


def name_for(title: str, taken: Collection[str] = ()) -> str:
    """A few of the title's words, easy to type and safe as a folder's name."""
    folded = unicodedata.normalize("NFKD", title.casefold()).encode("ascii", "ignore").decode()
    words = re.findall("[a-z0-9]+", folded.replace("'", ""))
    words = [each for each in words if not _SMALL_WORDS.fullmatch(each)] or words
    return unused("-".join(words[:_MOST_WORDS])[:_LONGEST].strip("-") or "feature", taken)


def unused(name: str, taken: Collection[str]) -> str:
    numbered = (f"{name[:_LONGEST]}-{number}" for number in count(2))
    return name if name not in taken else next(each for each in numbered if each not in taken)


def recall(workspace: Workspace, role: str) -> str:
    """The name of the `first` feature or of the `chosen` one. Empty if none is on record."""
    return str(Place(workspace).load(_RECORD).get(role, ""))


def remember(workspace: Workspace, role: str, name: str) -> None:
    with workspace.lock():
        if (record := Place(workspace).load(_RECORD)).get(role) != name:
            Place(workspace).save(_RECORD, record | {role: name})
