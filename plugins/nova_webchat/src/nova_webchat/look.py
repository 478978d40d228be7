"""What one look at the page saw. page/look.js fills it in."""

from typing import Literal

from pydantic import ConfigDict

from nova_webchat.site import Record


class Notice(Record):
    """Text that the site itself wrote: a dialog, a banner, an error."""

    model_config = ConfigDict(populate_by_name=True)

    kind: Literal["quota", "error", "notice", "stray"]
    """The selector that found it. A stray has none, and is read only while the chat is stuck."""
    text: str
    in_turn: bool = False
    old: bool = False
    """It was there before the message went out."""


class Look(Record):
    url: str
    title: str
    composer: Literal["ready", "disabled", "missing"]
    send: Literal["ready", "disabled", "missing", "several"]
    unsent: bool
    """The message is still in the message box."""
    states: frozenset[str]
    """The names of the state selectors that match."""
    notices: tuple[Notice, ...]
    model: str
    has_questions: bool
    has_answers: bool
    asked: bool
    """The message is in the transcript."""
    by_id: bool
    """It was recognised by its id, and not merely as a new turn."""
    replied: bool
    size: int
    busy: bool
    working: bool
    """A weaker sign than `busy`: a spinner has appeared, or the message box is locked."""
    was_busy: bool
    """It has been busy since the message went out, if only between two looks."""
    done: bool
    marks_ends: bool
    """The `done` selectors match for some reply, so they aren't out of date."""
    aside: str
    """The site's text in the reply's row, outside the answer."""
    text: str
    """The reply as Markdown. Empty while busy."""
    partial: bool
    """Some code is not in the page."""
    card: bool
    guessed: frozenset[str]
    """The elements that were found without the site's selectors."""
    familiar: bool
    """The message box is no first guess, which a page that is still loading may prove wrong."""
    images: int
    """How many of the message's images its turn shows."""

    @property
    def has_history(self) -> bool:
        return self.has_questions or self.has_answers

    @property
    def has_turn(self) -> bool:
        return self.asked or self.replied
