"""One chat's stay in a tab: getting there, watching the page, and returning later."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any
from urllib.parse import urljoin

from nova_core.api import ChatContext, ChatLost, ProviderError, ProviderPaused
from nova_webchat import memory, states, timing
from nova_webchat.browser import Browser
from nova_webchat.look import Look
from nova_webchat.options import BrowserOptions
from nova_webchat.site import Site
from nova_webchat.tab import Tab
from nova_webchat.timing import APPEAR_SECONDS, CONTROL_SECONDS, poll

HANDOVER_SECONDS = 15 * 60.0
LOADING_SECONDS = 2.0
"""How long a page gets to replace a placeholder before Nova trusts its first guess at the box."""


@contextmanager
def nothing_sent() -> Iterator[None]:
    """Mark the steps during which a failure can't have cost a message."""
    try:
        yield
    except ProviderError as error:
        error.delivered = False
        raise


class Visit:
    """What is saved for a later return:

    `chat` names the tab, and `address` the chat on the site. `last` is the id of the latest message
    to go out, and `due` the time after which its reply is no longer expected. `temporary` marks a
    chat that the site forgets, and `folded` one that shows its questions without their ids.
    `unread` is the id of a message whose reply Nova couldn't find on a changed page, and `unshown`
    that of one whose images its turn hasn't shown yet.
    """

    def __init__(
        self, site: Site, options: BrowserOptions, browser: Browser, context: ChatContext
    ) -> None:
        self.site = site
        self.person = context.person
        self.settings = context.settings
        self.options = options
        self.saved = {"chat": os.urandom(8).hex(), **context.saved}
        self.handovers = 0
        """How often the person was given the page, which may then show another chat."""
        self._handed_over_for = 0.0
        self._browser = browser
        self._save = context.save
        self._told: set[str] = set()
        self._tab: Tab | None = None

    @property
    def tab(self) -> Tab:
        assert self._tab, "enter() comes first"
        return self._tab

    def clock(self) -> float:
        """A time that stands still while the person has the page."""
        return timing.now() - self._handed_over_for

    def remember(self, **facts: str) -> None:
        if any(self.saved.get(key) != value for key, value in facts.items()):
            self.saved |= facts
            self._save(dict(self.saved))

    def warn_once(self, text: str) -> None:
        if text not in self._told:
            self._told.add(text)
            self.person.warn(text)

    def enter(self) -> None:
        """Have the chat on screen: in the tab that still shows it, or in another."""
        chat = self.saved["chat"]
        with nothing_sent():
            kept = self._browser.tab_of(chat)
            self._tab = kept or self._browser.new_tab(self.person)
            self._tab.assign(chat, self.site, self.options.timeout)
            if kept and self._shows_chat():
                return
            try:
                self.load()
            except BaseException:
                self._tab.chat, self._tab.only_copy = "", False  # it doesn't show the chat
                raise

    def leave(self) -> None:
        """The tab stays open, for the person to read and for the next task."""
        if self._tab and self._tab.chat in (self.saved["chat"], ""):
            self._tab.in_use = False

    def load(self) -> None:
        if self.saved.get("last"):
            self._return()
        else:
            self._start()

    def _shows_chat(self) -> bool:
        """The person may have opened another chat in this tab, which must never get a message."""
        try:
            look = self.tab.look(self.saved.get("last") or None)
        except ProviderError:
            if not self.tab.closed:
                raise
            self._tab = self._browser.new_tab(self.person)
            self._tab.assign(self.saved["chat"], self.site, self.options.timeout)
            return False
        if not self.saved.get("last"):
            return not look.has_history
        address = self.saved.get("address")
        if address and _page_of(look.url) == _page_of(address):
            return look.has_history
        unaddressed = not address and not self._is_chat(look.url)
        return look.has_turn or (unaddressed and (look.has_history or look.unsent))

    def _start(self) -> None:
        temporary, direct = self.options.temporary_chat, self.site.temporary_url
        handovers = self.handovers
        self.tab.go(urljoin(self.site.url, direct) if temporary and direct else self.site.url)
        look = self.ready()
        if temporary and not direct:
            self._switch_to_temporary(look)
        elif temporary and self.handovers > handovers and str(direct) not in look.url:
            self._start()  # signing in ends on the ordinary start page

    def _switch_to_temporary(self, look: Look) -> None:
        if "temporaryOn" in look.states:
            return
        if not self.tab.can_click("temporary"):
            self.tab.click("menu")
        if self.can_click("temporary", CONTROL_SECONDS):
            self.tab.click("temporary")
        look = self.wait(lambda look: "temporaryOn" in look.states, CONTROL_SECONDS)
        if "temporaryOn" not in look.states:
            raise states.missing("temporary", look, self.site)

    def _return(self) -> None:
        address, last = self.saved.get("address"), self.saved["last"]
        gone = ChatLost(f"The earlier {self.site.title} chat is no longer there.")
        if self.saved.get("temporary") or (address and not states.same_site(address, self.site)):
            raise gone
        self.tab.go(address or self.site.url)

        def is_back(look: Look) -> bool:
            if not address:  # some pages keep one chat, under an address that never changes
                return look.has_turn
            here = _page_of(look.url) == _page_of(address)
            return here and look.has_history

        def left(look: Look) -> bool:
            return look.composer != "missing" and not self._is_chat(look.url)

        handovers = self.handovers
        look = self.wait(lambda look: is_back(look) or left(look), APPEAR_SECONDS, last)
        if address and not is_back(look) and self.handovers > handovers:
            self._return()  # signing in ends on the start page
        elif not is_back(look) and not is_back(self.wait(is_back, CONTROL_SECONDS, last)):
            raise gone

    def ready(self) -> Look:
        """Wait until the page can take a message."""
        look = self.wait(lambda look: look.composer != "missing", APPEAR_SECONDS, sending=True)
        if look.composer != "missing" and not look.familiar:
            look = self.wait(lambda look: look.familiar, LOADING_SECONDS, sending=True)
        if look.composer == "missing":
            raise self.missing("composer", look)
        self.tab.call("pin")
        return look

    def missing(self, element: str, look: Look) -> ProviderError:
        """The error for an element that wasn't found. What Nova remembered of it has failed."""
        if not states.stoppers(look, self.site):
            self.learn({element: None})
        return states.missing(element, look, self.site)

    def learn(self, findings: dict[str, Any]) -> None:
        try:
            memory.keep(self.site, findings)
        except OSError as error:
            self.warn_once(f"Nova can't keep what it found on the page: {error}.")

    def own_up(self, look: Look) -> None:
        if look.guessed and "guessing" not in self._told:
            self._told.add("guessing")
            self.person.tell(
                f"Nova is working from its own reading of the {self.site.title} page. "
                f"`nova browser check {self.site.name}` shows what it finds."
            )

    def wait(
        self,
        until: Callable[[Look], bool],
        seconds: float,
        message_id: str | None = None,
        *,
        sending: bool = False,
    ) -> Look:
        """Look until a condition holds or the time is up, and return the last look."""
        look = partial(self.look, message_id, sending=sending)
        return poll(look, until, min(seconds, self.options.timeout), self.clock)

    def can_click(self, name: str, seconds: float) -> bool:
        """A control may be redrawn, or covered for a moment."""
        seconds = min(seconds, self.options.timeout)
        return poll(partial(self.tab.can_click, name), bool, seconds, self.clock)

    def look(self, message_id: str | None = None, *, sending: bool = False) -> Look:
        """Look at the page, after the person has dealt with whatever only they can."""
        look = self.tab.look(message_id)
        sending &= not self.tab.holds_files  # Nova's own attachments are no leftovers
        if states.handover(look, self.site, sending=sending):
            look = self._hand_over(look, message_id, sending)
        self.note(look)
        return look

    def _hand_over(self, look: Look, message_id: str | None, sending: bool) -> Look:
        started, announced = timing.now(), ""
        # Nobody can act in a hidden window, but the site may still clear things by itself.
        patience = self.options.timeout if self.options.headless else HANDOVER_SECONDS
        while need := states.handover(look, self.site, sending=sending):
            self.note(look)
            waited = timing.now() - started
            if waited >= min(need.grace, self.options.timeout):
                if not self.person.interactive or waited > need.grace + patience:
                    raise ProviderPaused(f"{need.situation}. {self._later(need)}")
                if need.state != announced:
                    announced = need.state
                    self.tab.bring_forward()
                    self.person.warn(f"{need.situation}. {self._now(need)}")
            timing.pause()
            look = self.tab.look(message_id)
        self._handed_over_for += timing.now() - started
        self.handovers += bool(announced)
        return look

    def _later(self, need: states.Handover) -> str:
        command = f"`nova browser --provider {self.site.name}`"
        return f"{need.task} in the window that {command} opens, then run `nova resume`."

    def _now(self, need: states.Handover) -> str:
        if self.options.headless:
            return f"The browser is hidden (browser.headless), so leave Nova. {self._later(need)}"
        advice = f"{need.task} in the browser window; Nova waits (Ctrl+C stops)."
        if need.state in ("signedOut", "challenge"):
            advice += f" If the site refuses an automated browser, leave Nova. {self._later(need)}"
        return advice

    def note(self, look: Look) -> None:
        """Keep the chat's address, and pass on what the site says about the model."""
        ours = look.has_turn and self.saved.get("last") and not self.saved.get("temporary")
        if ours and self._is_chat(look.url):
            self.remember(address=look.url)
        if look.model and f"model {look.model}" not in self._told:
            self._told.add(f"model {look.model}")
            self.person.tell(f"{self.site.title} shows the model: {look.model}")
        for sign in states.signs(look, self.site):
            if sign.meaning == "advisory":
                self.warn_once(f"{self.site.title} says: {sign.notice.text}")

    def _is_chat(self, url: str) -> bool:
        """Whether an address leads back to one chat. Sites show short-lived ones first."""
        if not states.same_site(url, self.site):
            return False
        if self.site.addresses.chat:
            return bool(re.search(self.site.addresses.chat, url))
        return url.rstrip("/#") != self.site.url.rstrip("/#")


def _page_of(url: str) -> str:
    """An address without the parameters that sites add and drop, unless they are all it has."""
    path, _, query = url.partition("?")
    return path if path.count("/") > 3 and "#" not in query else url
