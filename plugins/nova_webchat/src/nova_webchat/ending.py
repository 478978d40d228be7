"""What proves that a reply has ended. No I/O.

Quiet proves nothing, since a model can stall anywhere. Nor does a closed fence, since a page
closes an open one as it draws it. There are four proofs: the site's `done` mark, a sign of work
that lasted as long as the writing did, an echo in the reply's last object, and the person's word.
Time serves to doubt a proof, never to replace one.
"""

import re

from nova_core.api import Message
from nova_webchat.look import Look
from nova_webchat.site import Site

REDRAW_SECONDS = 0.12
"""The last redraw can come just after the mark."""
DOUBT_SECONDS = 5.0
"""How long a reply must stand when the echo, or a sign's going, is the only proof."""
PATCH_DOUBT_SECONDS = 15.0
"""The same for a patch, half of which would do harm."""
_CATCH_UP_SECONDS = 2.0
"""A page may still be drawing text for this long after its sign of work has gone."""

_PATCH = re.compile(r"PATCH_READY|^\s*(@@|--- |diff --git |<{5}|\*\*\* )", re.MULTILINE)
_FENCE = re.compile(r"^\s*(```|~~~)", re.MULTILINE)


def may_hold_patch(text: str) -> bool:
    return bool(_PATCH.search(text))


class Ending:
    def __init__(self, site: Site, message: Message) -> None:
        self.answered = False
        """The reply parses, and ends with the object that echoes the id."""
        self.vouched: str | None = None
        """The text that the person says is the whole reply."""
        self._site = site
        self._message = message
        self._text = ""
        self._size = 0
        self._grew = 0.0
        self._busy = False
        self._worked: float | None = None
        self._working = False
        self._accompanied = False
        """A weak sign of work has stayed while code was written, and none has come without it."""

    def observe(self, look: Look, now: float) -> None:
        if look.text != self._text:
            self._text = look.text
            self.answered = not look.partial and self._ends_with_echo(look.text)
        if look.size > self._size:
            self._grew = now
            self._accompanied = (
                self._working and (look.working or self._accompanied) and "```" in look.text
            )
        self._size = look.size
        # The sign may have stayed until just before the first look that lacks it.
        if look.busy or self._busy or (look.was_busy and self._worked is None):
            self._worked = now
        self._busy, self._working = look.busy, look.working

    def wait(self, look: Look, *, cut: bool) -> float | None:
        """How long the page must stay as it is for its proof to count. None without a proof."""
        if look.busy or not look.replied:
            return None
        settle = max(self._site.settle_ms / 1000, REDRAW_SECONDS)
        if cut:
            return settle
        if look.done:
            return REDRAW_SECONDS if self.answered else settle
        if not look.text or look.marks_ends:
            return None
        if look.text == self.vouched or (self.answered and self._work_ended()):
            return REDRAW_SECONDS
        doubt = max(settle, PATCH_DOUBT_SECONDS if may_hold_patch(look.text) else DOUBT_SECONDS)
        if self._work_ended():
            return doubt
        if look.working:  # it may be a spinner that never goes
            return 2 * doubt if self.answered else None
        if self._accompanied:
            return settle if self.answered else doubt
        return doubt if self.answered else None

    def _ends_with_echo(self, text: str) -> bool:
        """A block after the echo can end in an object too, such as a sample between two diffs."""
        after = text.rpartition(self._message.id)[2].rstrip().rstrip("`~")
        return bool(text) and not _FENCE.search(after) and self._message.answered_by(text)

    def _work_ended(self) -> bool:
        """A sign that went while the text kept coming stood for something else, such as thought."""
        return self._worked is not None and self._grew - self._worked <= _CATCH_UP_SECONDS
