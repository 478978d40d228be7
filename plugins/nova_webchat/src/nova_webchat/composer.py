"""Getting a message into the message box, exactly, and ready to go."""

import re

from nova_core.api import MessageTooLong, ProviderBroken, ProviderError
from nova_webchat import states
from nova_webchat.look import Look
from nova_webchat.site import Insertion, Site
from nova_webchat.tab import Tab
from nova_webchat.timing import APPEAR_SECONDS, CONTROL_SECONDS
from nova_webchat.visit import Visit

# The quick methods come first: typing through `execCommand` takes over 20 s for 60 KB.
_METHODS: dict[str, tuple[Insertion, ...]] = {
    "prosemirror": ("htmlPaste", "nodes", "textPaste", "insertText", "lineByLine"),
    "quill": ("nodes", "textPaste", "htmlPaste", "insertText", "lineByLine"),
    "model": ("textPaste", "htmlPaste", "insertText", "lineByLine"),
    "plain": ("nodes", "insertText", "lineByLine"),
}
_LITERAL_METHODS: tuple[Insertion, ...] = ("textPaste", "literal")
_UNTYPABLE = re.compile("[\0\ud800-\udfff]")
_NUDGE_SECONDS = 1.0
_LEAST_LIMIT = 500
"""A shorter remainder means a method that failed, not a box that is full."""


def typable(text: str) -> str:
    """No editor keeps a carriage return, a NUL or half a character."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\n")
    return _UNTYPABLE.sub("\N{REPLACEMENT CHARACTER}", text)


def prepare(visit: Visit, text: str) -> None:
    """Wait for a page that may be written to, and fill its message box."""
    visit.enter()
    visit.tab.bring_forward()
    if visit.tab.holds_files and (visit.saved.get("address") or not visit.saved.get("last")):
        visit.load()  # rid of the images of a message that failed
    visit.tab.holds_files = False
    look = visit.ready()
    if _limits(look, visit.site) and visit.saved.get("address"):
        visit.load()  # the notice may be left from before the limit was reset
        look = visit.ready()
    if found := _limits(look, visit.site):
        raise found[0].outcome(visit.site)
    look = visit.wait(_is_idle, visit.options.timeout, sending=True)
    if not _is_idle(look):
        raise _unusable("is still busy or doesn't take text", look, visit.site)
    fill(visit.tab, text)


def fill(tab: Tab, text: str) -> None:
    """Replace any draft with `text`, trying each method until one reads back the same."""
    site, kept = tab.site, 0
    if site.selectors.literal_text and not site.insertion and _fill_literally(tab, text):
        return
    preferred = [site.insertion] if site.insertion else []
    for method in dict.fromkeys([*preferred, *_METHODS[tab.call("editorKind")]]):
        _clear(tab)
        found = tab.call("insert", method, text) or ""
        if reads_as(found, text):
            return
        if len(found) >= _LEAST_LIMIT and text.startswith(found):
            if len(found) == kept:  # two methods stopped at the same place
                _clear(tab)
                raise MessageTooLong(f"{site.title} takes only {kept:,} characters at once.")
            kept = len(found)
    _clear(tab)
    raise ProviderBroken(
        f"The message box (`composer`) of {site.title} alters the text however Nova inserts it, "
        "so nothing was sent. Go on with `--provider paste`."
    )


def _fill_literally(tab: Tab, text: str) -> bool:
    """Rich text reads back the same, and is escaped only as it is sent, so the mark is checked."""
    for method in _LITERAL_METHODS:
        _clear(tab)
        if reads_as(tab.call("insert", method, text) or "", text) and tab.call("isLiteral"):
            return True
    return False


def reads_as(found: str, text: str) -> bool:
    """Editors may draw a run of spaces with no-break spaces."""
    found = found.rstrip("\n")
    if found == text or len(found) != len(text):
        return found == text
    return all(a == b or (a, b) == ("\xa0", " ") for a, b in zip(found, text, strict=True))


def await_send(visit: Visit, text: str) -> bool:
    """Return when the box still holds exactly `text` and can be sent. False means by Enter."""
    site, look = visit.site, visit.look(sending=True)
    by_button = bool(site.selectors.send) or look.send != "missing"
    if by_button or "composer" in look.guessed:
        look = _await_button(visit)
        by_button |= look.send != "missing"
    if by_button:
        if look.send != "ready" and (refused := _refusals(look, site)):
            raise refused[0].outcome(site)
        if look.send in ("missing", "several"):
            raise visit.missing("send", look)
        if look.send == "disabled" or not visit.can_click("send", APPEAR_SECONDS):
            raise _unusable("keeps its Send button disabled or covered", visit.look(), site)
    if not reads_as(visit.tab.call("draft") or "", text):
        fill(visit.tab, text)  # the site restored a draft late, or someone typed
    return by_button


def _await_button(visit: Visit) -> Look:
    def settled(look: Look) -> bool:
        return look.send == "ready" or bool(_refusals(look, visit.site))

    look = visit.wait(settled, _NUDGE_SECONDS, sending=True)
    if not settled(look):
        wake_send(visit.tab)
        patience = CONTROL_SECONDS if visit.site.selectors.send else _NUDGE_SECONDS
        look = visit.wait(settled, patience, sending=True)
    if look.send == "disabled":
        look = visit.wait(settled, visit.options.timeout, sending=True)
    return look


def _refusals(look: Look, site: Site) -> list[states.Sign]:
    return [sign for sign in states.stoppers(look, site) if sign.meaning != "error"]


def wake_send(tab: Tab) -> None:
    """Some pages enable Send only for a real key."""
    tab.press("Space", "Backspace")


def _clear(tab: Tab) -> None:
    if tab.call("clear"):
        tab.press("ControlOrMeta+a", "Backspace")
        if (tab.call("draft") or "").strip():
            raise ProviderBroken(
                f"Nova can't empty the message box (`composer`) of {tab.site.title}. "
                "Delete the draft there, or go on with `--provider paste`."
            )


def _is_idle(look: Look) -> bool:
    return look.composer == "ready" and not look.busy


def _limits(look: Look, site: Site) -> list[states.Sign]:
    """Errors may be left from an earlier message, but these three bar the next one too."""
    lasting = ("blocked", "quota", "chat_full")
    return [sign for sign in states.stoppers(look, site) if sign.meaning in lasting]


def _unusable(situation: str, look: Look, site: Site) -> ProviderError:
    if found := states.stoppers(look, site):
        return found[0].outcome(site)
    return ProviderError(
        f"{site.title} {situation}, so nothing was sent.{states.quoted(look)} "
        "Look at its window, then run `nova resume`."
    )
