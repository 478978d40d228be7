"""A stall is never taken for the end. The looks are made up, so no browser starts."""

import pytest

from nova_core.api import Message, ProviderBroken
from nova_core.protocol.parsing import is_answer
from nova_core.tools.table import parse_requests
from nova_webchat.look import Look
from nova_webchat.site import Site
from nova_webchat.watch import Watch
from tests.webchat.fixing import DIFF, PATCH, READ
from tests.webchat.stand_in import fenced

ID = "nova-1"
MESSAGE = Message(ID, "", lambda text: is_answer(text, ID, parse_requests))
OBJECT = fenced(PATCH | {"acknowledgedMessageId": ID})
BLOCK = f"```diff\n{DIFF}\n```"
HALF = f"```diff\n{DIFF[:-20]}\n```"
ASKING = fenced(READ | {"acknowledgedMessageId": ID})
SITE = Site(
    name="site",
    url="http://127.0.0.1:1/",
    selectors={"composer": "textarea", "assistant": ".bot", "stop": ".stale"},
)
IDLE = {
    **dict.fromkeys(["url", "title", "model", "aside"], ""),
    **dict.fromkeys(["has_questions", "has_answers", "asked", "by_id", "replied"], True),
    **dict.fromkeys(["unsent", "busy", "was_busy", "done", "marks_ends", "partial", "card"], False),
    "working": False,
    "composer": "ready",
    "send": "ready",
    "states": frozenset(),
    "notices": (),
}


def look(text, **changes):
    seen = Look.model_construct(**IDLE | {"text": text, "size": len(text)} | changes)
    return seen.model_copy(update={"text": ""}) if seen.busy else seen


def taken(*stages, person=None):
    """Show each look for its seconds, and the last for ever. Give the reply and its wait."""
    watch, now = Watch(SITE, MESSAGE, 120, 0, can_ask=bool(person)), 0
    for seen, seconds in (*stages[:-1], (stages[-1], 1000)):
        for stood in range(seconds):
            now += 1
            if watch.finished(seen, now, now):
                return seen.text, stood
            if watch.needs_person:
                watch.hear(seen, person.pop(0), now)
    raise AssertionError("it waited for ever")


@pytest.mark.parametrize(
    "start",
    [HALF, OBJECT, f"{OBJECT}\n\n{HALF}", f'{OBJECT}\n\n{HALF}\n\n```json\n{{"a": 1}}\n```'],
    ids=["half a hunk", "an early echo", "both", "both and a sample"],
)
def test_no_stall_is_long_enough(start):
    whole = f"{BLOCK}\n\n{OBJECT}"
    assert taken((look(start), 100), look(whole)) == (whole, 15)


def test_an_echo_between_two_diffs_outlasts_a_short_stall():
    whole = f"{BLOCK}\n\n{OBJECT}\n\n{BLOCK}"
    with pytest.raises(ProviderBroken, match="In a terminal"):
        taken((look(f"{BLOCK}\n\n{OBJECT}"), 10), look(whole))


@pytest.mark.parametrize(
    ("text", "busy", "stood"),
    [(ASKING, True, 1), (ASKING, False, 5), ("OK", True, 5), (f"{OBJECT}\n\n{BLOCK}", True, 15)],
)
def test_one_proof_is_doubted_and_two_are_not(text, busy, stood):
    assert taken((look(text[:-1], busy=busy), 1), look(text)) == (text, stood)


def test_a_sign_that_goes_before_the_writing_ends_proves_nothing():
    writing = [(look(HALF[:size]), 1) for size in range(20, 25)]
    with pytest.raises(ProviderBroken, match="`done`"):
        taken((look("", busy=True), 2), *writing, look(HALF))


def test_without_proof_the_person_is_asked_until_they_say_that_it_has_finished():
    whole, answers = f"{OBJECT}\n\n{BLOCK}", ["wait", "finished"]
    assert taken((look(HALF), 30), look(whole), person=answers) == (whole, 21)
    assert not answers


def test_the_persons_word_holds_only_for_the_text_that_they_were_shown():
    with pytest.raises(ProviderBroken):
        taken((look(OBJECT), 21), look(f"{OBJECT}\n\n{HALF}"), person=["finished", None])
