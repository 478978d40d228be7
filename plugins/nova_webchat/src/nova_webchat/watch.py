"""Deciding, look by look, whether a reply has finished or will never come. No I/O."""

from nova_core.api import Message, ProviderError
from nova_webchat import states
from nova_webchat.ending import Ending
from nova_webchat.look import Look, Notice
from nova_webchat.site import Site

NOTICE_SECONDS = 1.0
"""A notice stops the wait once nothing else has happened for this long."""
UNSENT_SECONDS = 10.0
UNSEEN_SECONDS = 15.0
"""How long Nova looks for a reply once the page has stopped working on it."""
ASK_SECONDS = 20.0
"""How long a reply stands without a proof of its end before the person is asked."""
THINK_SECONDS = 60 * 60.0


class Watch:
    def __init__(
        self, site: Site, message: Message, timeout: float, now: float, *, can_ask: bool
    ) -> None:
        self.needs_person = False
        """Only the person can tell whether the reply has ended. `hear` takes the answer."""
        self._can_ask = can_ask
        self._ending = Ending(site, message)
        self._site = site
        self._message = message
        self._timeout = timeout
        self._seen: tuple[object, ...] = ()
        self._changed = now
        self._was_busy = False

    def finished(self, look: Look, began: float, ended: float) -> bool:
        """Whether this look holds the final reply. Raises when none will come.

        On a busy computer a look takes long, so only the time between looks counts as quiet.
        """
        self._was_busy |= look.busy or look.was_busy
        signs = (look.busy, look.working, look.done)
        seen = (look.has_turn, signs, look.size, look.text, self._fresh(look))
        if seen != self._seen:
            self._seen, self._changed = seen, ended
        self._ending.observe(look, ended)
        quiet = began - self._changed
        stopper = self.stopper(look)
        if stopper and quiet >= NOTICE_SECONDS:
            raise stopper.outcome(self._site)
        wait = self._ending.wait(look, cut=self.is_cut(look))
        if not stopper and wait is not None and quiet >= wait:
            return True
        self.needs_person = wait is None and not stopper and self._is_doubtful(look, quiet)
        if wait is None and not self.needs_person:
            self._check_patience(look, quiet)
        return False

    def hear(self, look: Look, answer: str | None, now: float) -> None:
        self._can_ask, self._changed = answer is not None, now
        if answer == "finished":
            self._ending.vouched = look.text

    def is_cut(self, look: Look) -> bool:
        return "cut" in look.states or any(sign.meaning == "cut" for sign in self._fresh(look))

    def stopper(self, look: Look) -> states.Sign | None:
        """A new notice that ends this turn."""
        return next((s for s in self._fresh(look) if s.stops and self._ends_turn(s, look)), None)

    def _fresh(self, look: Look) -> list[states.Sign]:
        return [s for s in states.signs(look, self._site) if self._is_news(s.notice)]

    def _is_news(self, notice: Notice) -> bool:
        """Where a selector fails, the conversation itself can pass for a notice."""
        if notice.old or self._message.id in notice.text:
            return False
        return notice.kind != "stray" or notice.text not in " ".join(self._message.text.split())

    def _ends_turn(self, sign: states.Sign, look: Look) -> bool:
        in_turn = sign.notice.in_turn
        if look.busy:
            return in_turn or sign.meaning == "blocked"
        if not (look.done and look.text):
            return True
        if sign.meaning == "error":
            return in_turn or not self._ending.answered
        # A limit that comes with a reply bars only the next message.
        return in_turn and not self._ending.answered

    def _is_doubtful(self, look: Look, quiet: float) -> bool:
        """Where other replies have the `done` mark, one without it has not ended."""
        unmarked = bool(look.text) and not (look.busy or look.marks_ends)
        return self._can_ask and unmarked and quiet >= min(ASK_SECONDS, self._timeout)

    def _check_patience(self, look: Look, quiet: float) -> None:
        site = self._site
        if look.busy:
            if quiet > max(THINK_SECONDS, self._timeout):
                raise self._silence("has looked busy without writing anything", look, quiet)
        elif look.unsent and not look.has_turn:
            if quiet > min(UNSENT_SECONDS, self._timeout):
                raise self._unconfirmed(look)
        elif look.text and quiet > self._timeout:
            raise states.unproved(look, site)
        elif self._was_busy and not look.replied and not look.has_answers:
            if quiet > min(UNSEEN_SECONDS, self._timeout):
                raise states.missing("assistant", look, site)
        elif quiet > self._timeout:
            if not look.has_history:
                raise states.missing("assistant", look, site)
            raise self._silence("has shown no sign of a reply", look, quiet)

    def _unconfirmed(self, look: Look) -> ProviderError:
        if found := states.stoppers(look, self._site):
            return found[0].outcome(self._site)
        pressed = "Send" if look.send != "missing" else "Enter"
        return ProviderError(
            f"Nova pressed {pressed}, but {self._site.title} doesn't show the message."
            f"{states.quoted(look)} It won't press twice: `nova resume` looks first, and sends "
            f"only if the message never arrived. `nova browser teach {self._site.name}` lets you "
            "point out Send."
        )

    def _silence(self, situation: str, look: Look, quiet: float) -> ProviderError:
        return ProviderError(
            f"{self._site.title} {situation} for {quiet:.0f} s.{states.quoted(look)} "
            "`nova resume` collects the reply if it comes; protocol.timeoutMs sets the wait."
        )
