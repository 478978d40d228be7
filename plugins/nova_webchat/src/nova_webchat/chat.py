"""A chat in which Nova presses Send and reads the reply."""

import time
from itertools import cycle

from nova_core.api import (
    Chat,
    ChatLost,
    Message,
    MessageTooLong,
    ProviderBroken,
    ProviderError,
    QuotaReached,
    Reply,
)
from nova_webchat import composer, copying, images, states, timing
from nova_webchat.doubts import Doubt, find_doubts
from nova_webchat.ending import may_hold_patch
from nova_webchat.look import Look
from nova_webchat.timing import APPEAR_SECONDS, CONTROL_SECONDS
from nova_webchat.visit import Visit, nothing_sent
from nova_webchat.watch import Watch

_PROGRESS_SECONDS = 60
_TAIL_LINES = 4
_LEAST_CUT = 4_000
"""A question shown shorter than this was folded for display; a longer part is all that arrived."""


class BrowserChat(Chat):
    """What the automatic and the assisted chat have in common."""

    def __init__(self, visit: Visit) -> None:
        self._visit = visit
        self._site = visit.site
        self._timeout = visit.settings.section("protocol").get("timeoutMs", 120_000) / 1000
        self._by_button = True
        self.message_limit = visit.site.message_limit

    def close(self) -> None:
        self._visit.leave()

    def _fill(self, message: Message) -> str:
        text = composer.typable(message.text)
        if len(text) > self.message_limit:
            raise MessageTooLong(f"{self._site.title} takes {self.message_limit:,} characters.")
        visit, handovers = self._visit, -1
        while handovers != visit.handovers:  # signing in, for one, ends in another chat
            handovers = visit.handovers
            composer.prepare(visit, text)
            images.attach(visit, message.images)
            if not visit.options.assisted:
                self._by_button = composer.await_send(visit, text)
        visit.own_up(visit.tab.look())
        return text

    def _going_out(self, message: Message) -> None:
        """Saved before Send is pressed, so that a later Nova knows to look before it sends."""
        visit = self._visit
        visit.tab.call("begin", message.id)
        # What no longer matches is forgotten now. Only a reply proves what is new.
        found = visit.tab.call("findings", message.id)
        visit.learn({name: None for name in ("composer", "send") if not found.get(name)})
        visit.tab.only_copy, visit.tab.holds_files = True, False
        if message.images or visit.saved.get("unshown"):
            visit.remember(unshown=message.id if message.images else "")
        if visit.options.temporary_chat and not visit.saved.get("last"):
            visit.remember(temporary="yes")
        visit.remember(last=message.id, due=str(int(time.time() + self._timeout)))


class WebChat(BrowserChat):
    def send(self, message: Message) -> Reply:
        visit = self._visit
        with nothing_sent():
            text = self._fill(message)
            self._going_out(message)
        if self._by_button:
            visit.tab.click("send")
        else:
            visit.tab.press("Enter")
        reply = self._await_reply(message)
        self._compare_question(message, text, reply)
        if not self._shows_images(message):
            raise ProviderError(f"{images.not_shown(visit)} `nova resume` can send them again.")
        return reply

    def collect(self, message: Message) -> Reply | None:
        visit = self._visit
        visit.enter()
        if visit.saved.get("last") != message.id and not visit.look(message.id).has_turn:
            return None
        look = self._find_turn(message)
        if visit.saved.get("unread") == message.id and not look.replied:
            raise states.missing("assistant", look, self._site)
        if not (look.has_turn or look.busy):
            if look.has_answers and (not look.has_questions or visit.saved.get("folded")):
                raise ChatLost(f"Nova can't tell which {self._site.title} reply is the last one.")
            return None
        if not (look.replied or look.busy) and self._has_ended(look):
            return None
        try:
            reply = self._await_reply(message)
        except ProviderError as error:
            # The site failed or refused this turn, so no reply will come.
            failed = type(error) in (ProviderError, QuotaReached) and not visit.tab.closed
            if failed and self._has_ended(visit.tab.look(message.id)):
                return None
            raise
        if visit.saved.get("unshown") == message.id:
            visit.person.warn(images.not_shown(visit))
            if visit.person.choose("Use its reply, or send again?", ["again", "use"]) != "use":
                return None
        return reply

    def _shows_images(self, message: Message) -> bool:
        def shown(look: Look) -> bool:
            return self._note_images(message, look)

        return not message.images or shown(self._visit.wait(shown, APPEAR_SECONDS, message.id))

    def _note_images(self, message: Message, look: Look) -> bool:
        """Noted at first sight, since a long reply can push its question out of the page."""
        if message.images and look.images >= len(message.images):
            self._visit.remember(unshown="")
        return not self._visit.saved.get("unshown")

    def _find_turn(self, message: Message) -> Look:
        visit = self._visit

        def found(look: Look) -> bool:
            if not look.has_turn:
                visit.tab.call("reveal", next(edges))
            return look.replied or look.busy or bool(states.stoppers(look, self._site))

        edges = cycle(("end", "start"))
        look = visit.wait(found, CONTROL_SECONDS, message.id)
        if look.asked and not found(look):  # a reloaded page may hide a reply that is on its way
            look = visit.wait(found, int(visit.saved.get("due", 0)) - time.time(), message.id)
        return look

    def _has_ended(self, look: Look) -> bool:
        """Whether a turn without a usable reply is over: the page is idle, or reports a failure."""
        if states.stoppers(look, self._site):
            return True
        return not (look.busy or look.text) and look.composer == "ready"

    def _await_reply(self, message: Message) -> Reply:
        visit = self._visit
        started = visit.clock()
        can_ask = visit.person.interactive
        watch = Watch(self._site, message, self._timeout, started, can_ask=can_ask)
        reports, had_turn = 1, False
        while True:
            handovers, began = visit.handovers, visit.clock()
            look = visit.look(message.id)
            if visit.handovers > handovers and not look.has_turn:
                self._come_back()
                continue
            self._note_images(message, look)
            try:
                if watch.finished(look, began, visit.clock()):
                    return self._read(message, look, cut=watch.is_cut(look))
            except ProviderError as error:
                if watch.stopper(look):
                    visit.remember(due="0")
                    error.delivered = had_turn or look.has_turn or not look.unsent
                elif isinstance(error, ProviderBroken):
                    visit.remember(due="0", unread=message.id)
                raise
            if watch.needs_person:
                watch.hear(look, self._ask_if_ended(look), visit.clock())
            if had_turn and not look.has_turn:
                visit.tab.call("reveal", "end")
            had_turn |= look.has_turn
            if visit.clock() - started > reports * _PROGRESS_SECONDS:
                visit.person.tell(f"Still waiting for {self._site.title} ({reports} min).")
                reports += 1
            timing.pause()

    def _ask_if_ended(self, look: Look) -> str | None:
        person = self._visit.person
        tail = "\n".join(look.text.rstrip("`\n").splitlines()[-_TAIL_LINES:])
        person.warn(
            f"{self._site.title} has stopped writing, and nothing shows whether its reply is "
            f"whole. So far it ends with:\n{tail}"
        )
        return person.choose("Has the reply finished in the browser?", ["wait", "finished"])

    def _come_back(self) -> None:
        try:
            self._visit.enter()
        except ProviderError as error:
            error.delivered = True
            raise

    def _read(self, message: Message, look: Look, *, cut: bool) -> Reply:
        visit, text = self._visit, look.text
        if (look.partial or not text) and not cut:
            text = visit.tab.call("readByCopying", message.id)
        elif copying.has_code(text) and may_hold_patch(text) and not cut:
            text = self._exact_patch(message, look)
        if not text and not cut:
            if look.partial:
                raise states.missing("codeCopy", look, self._site)
            raise ProviderError(
                f"The reply of {self._site.title} is empty. `nova resume` asks again; if the page "
                f"shows text, first set providers.{self._site.name}.selectors.body."
            )
        self._take_note(look, cut=cut)
        visit.own_up(look)
        visit.learn(visit.tab.call("findings", message.id))
        return Reply(text, cut)

    def _exact_patch(self, message: Message, look: Look) -> str:
        """A page may alter code as it draws it. A copy settles that, or else the person does."""
        tab = self._visit.tab
        copies = tab.call("copies", message.id)
        if text := copying.original(look.text, copies, message.id):
            return text
        decodes = tab.call("decodesEntities", message.id)
        unchecked = not copies and "assistant" in look.guessed
        for doubt in find_doubts(look.text, decodes=decodes, unchecked=unchecked):
            self._confirm(doubt)
        return look.text

    def _confirm(self, doubt: Doubt) -> None:
        person = self._visit.person
        problem = f"{self._site.title} may have {doubt.damage}, and no Copy button shows whether"
        person.warn("\n  +".join([f"{problem} it did. The patch adds:", *doubt.lines]))
        if person.choose("Are those lines right as they stand?", ["yes", "no"]) != "yes":
            raise ProviderBroken(
                f"Nothing was applied, since {self._site.title} may have altered the patch. If "
                "the lines are right, `nova resume` in a terminal asks you; or use another chat."
            )

    def _take_note(self, look: Look, *, cut: bool) -> None:
        """Pass on, and keep, what a finished reply shows about the page."""
        visit = self._visit
        if self._site.selectors.done and not (look.marks_ends or cut):
            visit.warn_once(
                f"Nova can't find the mark of a finished reply (`done`) on the {self._site.title} "
                f"page, so it waits longer. Set providers.{self._site.name}.selectors.done."
            )
        if look.card:
            visit.person.warn(
                f"{self._site.title} put part of its reply in a side panel, which Nova can't read."
            )
        for sign in states.stoppers(look, self._site):
            if not sign.notice.old:
                visit.warn_once(f"{self._site.title} says: {sign.notice.text}")
        if look.asked and not look.by_id:
            visit.remember(folded="yes")
        visit.tab.only_copy = not visit.saved.get("address")

    def _compare_question(self, message: Message, text: str, reply: Reply) -> None:
        """A site can cut or escape a message after it has left the message box."""
        shown = "".join(self._visit.tab.call("shownQuestion", message.id).split())
        sent = "".join(text.split())
        cut = _LEAST_CUT <= len(shown) < len(sent) and sent.startswith(shown.rstrip("…"))
        if cut and message.id not in reply.text:
            raise MessageTooLong(
                f"{self._site.title} dropped the end of the message. If this recurs, lower "
                f"providers.{self._site.name}.messageLimit."
            )
        if shown.count("\\") > sent.count("\\"):
            self._visit.warn_once(
                f"{self._site.title} added backslashes to the message, so the model may see "
                f'altered code. Try providers.{self._site.name}.insertion = "literal".'
            )
