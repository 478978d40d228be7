"""What interrupts a chat, and the outcome that each interruption has. No I/O."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from nova_core.api import (
    ChatLost,
    MessageTooLong,
    ProviderBroken,
    ProviderError,
    ProviderPaused,
    QuotaReached,
)
from nova_webchat.look import Look, Notice
from nova_webchat.site import Site

_CHALLENGE_TITLE = re.compile("just a moment|attention required", re.IGNORECASE)

# What only the person can do: the situation, the task, and the seconds in which it may clear alone.
_HANDOVERS = {
    "challenge": ("{title} asks for a human check", "Complete it", 5.0),
    "signedOut": ("You are signed out of {title}", "Sign in", 1.0),
    "choice": ("{title} offers two answers", "Choose one", 0.0),
    "wrongMode": ("{title} is in Work mode", "Switch to Chat", 0.5),
    "attachment": ("The message box of {title} holds an attachment", "Remove it", 0.5),
}
_ONLY_BEFORE_SENDING = {"wrongMode", "attachment"}

_OUTCOMES: dict[str, tuple[type[ProviderError], str, str]] = {
    "blocked": (
        ProviderPaused,
        "has flagged this account",
        "Nova has stopped and won't retry. See to it on the site, or use `--provider paste`.",
    ),
    "chat_full": (ChatLost, "says that this chat is full", "The task needs a new chat."),
    "too_long": (
        MessageTooLong,
        "refused the message as too long",
        "If this recurs, lower providers.{name}.messageLimit.",
    ),
    "quota": (
        QuotaReached,
        "has reached its limit",
        "Run `nova resume` once it has reset, or go on with another provider.",
    ),
    "error": (ProviderError, "reported an error", "Run `nova resume` to try again."),
}

TEACHABLE = ("composer", "send", "assistant")
ELEMENTS = {
    "composer": "the message box",
    "send": "the Send button",
    "assistant": "the reply",
    "codeCopy": "a way to read the whole of a long code block",
    "done": "the mark of a finished reply",
    "upload": "a file input for images",
    "temporary": "the switch for a temporary chat",
}


@dataclass(frozen=True)
class Handover:
    state: str
    situation: str
    task: str
    grace: float


@dataclass(frozen=True)
class Sign:
    """A notice with its meaning, which is a field of `Phrases`."""

    meaning: str
    notice: Notice

    @property
    def stops(self) -> bool:
        return self.meaning in _OUTCOMES

    def outcome(self, site: Site) -> ProviderError:
        error, situation, advice = _OUTCOMES[self.meaning]
        said = f'{site.title} {situation}: "{self.notice.text}"'
        return error(f"{said} {advice.format(name=site.name)}")


def same_site(url: str, site: Site) -> bool:
    def place(address: str) -> str:
        return urlsplit(address).netloc.lower().removeprefix("www.")

    return place(url) == place(site.url) and urlsplit(url).scheme in ("http", "https")


def handover(look: Look, site: Site, *, sending: bool) -> Handover | None:
    """What the page needs from the person, if anything."""
    states = set(look.states) if sending else look.states - _ONLY_BEFORE_SENDING
    no_chat = look.composer == "missing"
    # A chat's own title can be "Just a moment".
    if _matches(site.addresses.challenge, look.url) or (
        no_chat and _CHALLENGE_TITLE.match(look.title)
    ):
        states |= {"challenge"}
    # Another host is taken for a sign-in page, so that nothing is ever typed there.
    if (no_chat and _matches(site.addresses.signed_out, look.url)) or (
        look.url.startswith("http") and not same_site(look.url, site)
    ):
        states |= {"signedOut"}
    for state, (situation, task, grace) in _HANDOVERS.items():
        if state in states:
            return Handover(state, situation.format(title=site.title), task, grace)
    return None


def signs(look: Look, site: Site) -> list[Sign]:
    """The notices that mean something, the gravest first."""
    notices = list(look.notices)
    if look.aside and not look.busy:
        notices.append(Notice(kind="notice", text=look.aside, in_turn=True))
    phrases = dict(site.phrases)
    found = []
    for notice in notices:
        meanings = (meaning for meaning in phrases if _matches(phrases[meaning], notice.text))
        meaning = next(meanings, notice.kind)
        if meaning in (_OUTCOMES if notice.kind == "stray" else phrases):
            found.append(Sign(meaning, notice))
    return sorted(found, key=lambda sign: list(phrases).index(sign.meaning))


def stoppers(look: Look, site: Site) -> list[Sign]:
    return [sign for sign in signs(look, site) if sign.stops]


def missing(element: str, look: Look, site: Site) -> ProviderError:
    """The page's own explanation if it gives one, else the element that wasn't found."""
    if found := stoppers(look, site):
        return found[0].outcome(site)
    teach = f"`nova browser teach {site.name}` lets you point it out. " * (element in TEACHABLE)
    return ProviderBroken(
        f"Nova can't find {ELEMENTS[element]} (`{element}`) on the {site.title} page, which "
        f"may have changed.{quoted(look)} {teach}Run `nova browser check --provider {site.name}` "
        f"and set providers.{site.name}.selectors.{element}, or go on with `--provider paste`."
    )


def unproved(look: Look, site: Site) -> ProviderError:
    if stoppers(look, site) or look.marks_ends:
        return missing("done", look, site)
    return ProviderBroken(
        f"Nova can't find {ELEMENTS['done']} (`done`) on the {site.title} page, which may have "
        f"changed, and nothing else shows that this reply is whole.{quoted(look)} In a terminal, "
        f"`nova resume` asks you. Or set providers.{site.name}.selectors.done, or go on with "
        "`--provider paste`."
    )


def quoted(look: Look) -> str:
    """A notice that Nova doesn't understand may still explain things to the person."""
    said = [notice.text for notice in look.notices if not notice.old and notice.kind != "stray"]
    return f' The page says: "{said[0]}"' if said else ""


def _matches(patterns: tuple[str, ...], text: str) -> bool:
    text = text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    return any(re.search(pattern, text, re.IGNORECASE) for pattern in patterns)
