"""The short notes that stages leave for one another, and for the person."""

from collections.abc import Mapping, Sequence

from nova_core.api import markdown_text
from nova_review.records import Handoff
from nova_review.roles.definitions import with_current_names

FIELDS = ("decided", "rejected", "risks", "files", "remaining")
_NUMBERS = {
    "ask": 0,
    "ideate": 1,
    "plan": 2,
    "team": 2,
    "implement": 3,
    "self-review": 4,
    "review": 5,
    "challenge": 6,
    "ship": 7,
}
_LINES_A_FIELD = 3
_WIDTH = 400


def name_of(stage: str, suffix: str = "") -> str:
    return f"{_NUMBERS[stage]:02}-{stage}{suffix and '-' + suffix}"


def clipped(text: str, width: int = _WIDTH) -> str:
    line = " ".join(text.split())
    return line if len(line) <= width else f"{line[: width - 3]}..."


def markdown(name: str, handoff: Handoff) -> str:
    """At most 20 lines. The JSON beside it holds whatever is cut."""
    blocks = []
    for field in FIELDS:
        items = getattr(handoff, field)
        lines = _fitted([", ".join(items)] if field == "files" and items else items)
        blocks.append(f"**{field.title()}**: " + "  \n".join(lines or ["none"]))
    return "\n\n".join([f"# Handoff: {with_current_names(name)}", *blocks]) + "\n"


def in_full(handoffs: Mapping[str, Handoff]) -> str:
    """The handoffs for a model, with the items that the Markdown leaves out."""
    lines = []
    for name, handoff in handoffs.items():
        lines.append(f"Handoff {with_current_names(name)}")
        for field in FIELDS:
            if items := getattr(handoff, field):
                lines.append(f"  {field.title()}: {clipped(' | '.join(items), 4 * _WIDTH)}")
    return "\n".join(lines)


def _fitted(items: Sequence[str]) -> list[str]:
    shown = [markdown_text(clipped(each)) for each in items[:_LINES_A_FIELD]]
    if (more := len(items) - len(shown)) > 0:
        shown[-1] += f" (and {more} more)"
    return shown
