"""`nova browser teach`: the person clicks the message box, Send and a reply."""

import os
from collections.abc import Callable
from typing import Any

from nova_core.api import NovaError, Person, ProviderPaused
from nova_webchat import composer, memory, states
from nova_webchat.site import Site
from nova_webchat.tab import Tab
from nova_webchat.timing import APPEAR_SECONDS, CONTROL_SECONDS, poll

_CLICK_SECONDS = 5 * 60.0
_SAMPLE = "Please answer with one short sentence.\n\nMessage id: {id}"

Entry = dict[str, Any]


def teach(tab: Tab, person: Person) -> dict[str, Entry | None]:
    """Remember what the person points at, and return it. Nova itself presses nothing."""
    site, sample_id = tab.site, f"nova-{os.urandom(5).hex()}"
    tab.go(site.url)
    tab.bring_forward()
    poll(tab.look, lambda look: look.composer != "missing", CONTROL_SECONDS)
    tab.call("listen")
    person.tell(f"1 of 3: in the {site.title} window, click the message box.")
    box = _await("the message box", lambda: _clicked(tab, "composer"))
    guest = _is_guest(tab, site, person)
    composer.fill(tab, _SAMPLE.format(id=sample_id))
    tab.call("begin", sample_id)
    person.tell("2 of 3: click Send, or press Enter if there is none. The sample then goes out.")
    send = _await("Send", lambda: _sent_by(tab, person, sample_id))
    person.tell("3 of 3: when the reply has finished, click its text.")
    reply = _await("the reply", lambda: _clicked(tab, "assistant"))
    found = {"composer": box, "send": send, "assistant": reply}
    lessons = {
        name: entry | {"taught": True} if entry.get("selector") else None
        for name, entry in found.items()
    }
    memory.keep(site, {**lessons, "guest": guest})
    return lessons


def _await(what: str, seen: Callable[[], Entry | None]) -> Entry:
    entry = poll(seen, lambda entry: entry is not None, _CLICK_SECONDS)
    if entry is None:
        raise NovaError(f"Nova saw no click on {what}, and has learned nothing. Try again.")
    return entry


def _clicked(tab: Tab, element: str) -> Entry | None:
    tab.call("listen")  # again, since the person may have opened another page
    entry: Entry | None = tab.call("taught", element)
    return entry


def _is_guest(tab: Tab, site: Site, person: Person) -> bool:
    """Whether the person chooses to chat on a page that offers a sign-in."""
    state = tab.call("signIn")
    question = f"{site.title} offers a sign-in. Use it without one?"
    if states.same_site(tab.page.url, site):
        if not state:
            return False
        if state == "offered" and person.choose(question, ["no", "yes"]) == "yes":
            return True
    raise ProviderPaused(
        f"You are signed out of {site.title}. Sign in with `nova browser --provider {site.name}`, "
        "then teach again."
    )


def _sent_by(tab: Tab, person: Person, sample_id: str) -> Entry | None:
    """The button that made the sample leave the box. An empty entry stands for Enter."""
    left = not tab.look(sample_id).unsent
    button = _clicked(tab, "send")
    if left or button is None:
        return (button or {}) if left else None
    if poll(lambda: tab.look(sample_id).unsent, lambda unsent: not unsent, APPEAR_SECONDS / 4):
        person.warn("That didn't send the sample. Click Send.")
        return None
    return button
