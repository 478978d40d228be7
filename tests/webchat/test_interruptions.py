import pytest

from nova_core.api import (
    ChatLost,
    MessageTooLong,
    ProviderBroken,
    ProviderError,
    ProviderPaused,
    QuotaReached,
)
from nova_webchat import worker
from tests.webchat.fixing import BUGGY, DIFF, FIXED, PATCH, READ, echoing, written
from tests.webchat.rig import Helpful, echo, message
from tests.webchat.stand_in import Answer, StandIn

pytestmark = pytest.mark.browser

CHALLENGE = '<title>Just a moment...</title><form id="challenge-form">Are you human?</form>'
TWO_ANSWERS = {
    "chatgpt": "<button>I prefer this option</button><button>I prefer this option</button>",
    "gemini": '<dual-model-response><button class="select-button">A</button></dual-model-response>',
}


def alert(text):
    return f'<div role="alert">{text}</div>'


@pytest.mark.parametrize(
    ("layout", "page", "words"),
    [
        ("chatgpt", {"extra": '<button data-testid="login-button">Log in</button>'}, "signed out"),
        ("gemini", {"extra": "<a>Sign in</a>"}, "signed out"),
        (
            "claude",
            {"wall": "<script>history.replaceState(0, '', '/login')</script>"},
            "signed out",
        ),
        ("claude", {"wall": CHALLENGE}, "human check"),
    ],
)
def test_with_nobody_there_a_wall_pauses_the_task(rig, layout, page, words):
    rig.serve(layout, **page)
    with pytest.raises(ProviderPaused, match=f"{words}.*nova browser") as pause:
        rig.open()
    assert not pause.value.delivered


def test_nothing_is_typed_into_another_host(rig):
    with StandIn("claude") as other:
        rig.serve("claude", wall=f"<script>pending = location = {other.url!r}</script>")
        with pytest.raises(ProviderPaused):
            rig.open().send(message())
        assert not other.received


def test_the_person_passes_a_challenge_and_the_task_goes_on(rig):
    def solve():
        site.page.wall = ""
        worker.run(rig.page.reload(), 60)

    site = rig.serve("chatgpt", echo("Yes"))
    chat = rig.open(Helpful("human check", solve))
    site.page.wall = CHALLENGE
    worker.run(rig.page.reload(), 60)
    assert chat.send(message()).text == echo("Yes")
    assert "human check" in rig.told


def test_after_signing_in_the_next_message_goes_to_the_same_chat(rig):
    site = rig.serve("chatgpt", echo("One"), echo("Two", 2))
    chat = rig.open(Helpful("signed out", lambda: worker.run(rig.page.goto(site.url), 30)))
    chat.send(message())
    rig.on_page(
        """document.getElementById('extra').innerHTML = '<a href="/auth/login">Log in</a>'"""
    )
    chat.send(message(2))
    assert [len(turns) for turns in site.chats.values()] == [2]


@pytest.mark.parametrize("layout", TWO_ANSWERS)
def test_the_person_chooses_between_two_answers(rig, layout):
    end = {"done": False, "aside": TWO_ANSWERS[layout], "chosen": echo("The second")}
    site = rig.serve(layout, Answer(None, end=end))
    chat = rig.open(Helpful("two answers", lambda: rig.on_page("person.choose()")))
    assert chat.send(message()).text == echo("The second")
    assert site.stray_presses == 0


def test_with_nobody_there_two_answers_pause_the_task(rig):
    rig.serve("gemini", Answer(None, end={"busy": True, "aside": TWO_ANSWERS["gemini"]}))
    with pytest.raises(ProviderPaused, match="two answers") as pause:
        rig.open().send(message())
    assert pause.value.delivered


@pytest.mark.parametrize(
    ("layout", "where", "html", "outcome", "words"),
    [
        ("claude", "toast", "<p>Out of <b>free messages</b> until 3 PM</p>", QuotaReached, "3 PM"),
        (
            "chatgpt",
            "aside",
            "You\u2019ve hit the Free plan limit. Resets at 9",
            QuotaReached,
            "at 9",
        ),
        (
            "gemini",
            "toast",
            "<gemini-quota-banner>Bis 14:00</gemini-quota-banner>",
            QuotaReached,
            "14:00",
        ),
        ("chatgpt", "aside", "The message you submitted was too long", MessageTooLong, "too long"),
        ("chatgpt", "toast", alert("The conversation is too long"), ChatLost, "full"),
        (
            "chatgpt",
            "aside",
            "Something went wrong <button>Retry</button>",
            ProviderError,
            "went wrong",
        ),
        ("chatgpt", "aside", '<div class="text-error">Fehler</div>', ProviderError, "Fehler"),
        (
            "gemini",
            "toast",
            "<simple-snack-bar>Something went wrong (1076)</simple-snack-bar>",
            ProviderError,
            "1076",
        ),
        ("chatgpt", "toast", alert("Suspicious activity detected"), ProviderPaused, "won't retry"),
    ],
)
def test_each_refusal_has_its_own_outcome(rig, layout, where, html, outcome, words):
    site = rig.serve(layout, Answer(None, end={"done": False, where: html}))
    with pytest.raises(ProviderError, match=words) as failure:
        rig.open().send(message())
    assert type(failure.value) is outcome
    assert failure.value.delivered
    assert (len(site.received), site.stray_presses) == (1, 0)


def test_a_quota_pauses_a_fix_and_resume_finishes_it_in_the_same_chat(nova, rig, common_home):
    limit = Answer(None, end={"done": False, "aside": "You've hit the Free plan limit until 9 PM"})
    site = rig.serve("chatgpt", echoing(READ), limit, echoing(PATCH, DIFF))
    site.write_config(common_home)
    nova.write({"calc.py": BUGGY})
    paused = nova.run("fix", "add subtracts", "--provider", "chatgpt")
    assert (paused.status, "9 PM" in paused.err) == (3, True), paused.err
    done = nova.run("resume", "--approve", "write")
    assert (done.status, nova.read("calc.py")) == (0, FIXED), done.err
    assert [len(turns) for turns in site.chats.values()] == [3]
    assert BUGGY in site.received[2]


def test_an_error_after_part_of_a_reply_is_an_error_and_is_not_held_against_the_next(rig):
    failed = Answer("Half a rep", end={"aside": alert("Something went wrong")})
    rig.serve("chatgpt-previous", failed, echo("Whole"))
    chat = rig.open()
    with pytest.raises(ProviderError, match="went wrong"):
        chat.send(message())
    assert chat.collect(message()) is None
    assert chat.send(message()).text == echo("Whole")


def test_a_message_left_in_the_box_with_a_refusal_was_not_delivered(rig):
    rig.serve("claude", refusal=alert("Your message will exceed the length limit for this chat"))
    with pytest.raises(ChatLost) as failure:
        rig.open().send(message())
    assert not failure.value.delivered


def test_a_blocking_dialog_is_reported_before_any_selector_is_blamed(rig):
    dialog = '<div role="dialog">Too many requests <button>Got it</button></div>'
    site = rig.serve("chatgpt", extra=dialog, renamed={"<form data": "<form hidden data"})
    with pytest.raises(QuotaReached, match="Too many requests") as pause:
        rig.open().send(message())
    assert (pause.value.delivered, pause.value.exit_status, site.stray_presses) == (False, 3, 0)


def test_unmarked_words_count_only_when_the_chat_is_stuck(rig):
    rig.serve("claude", echo("Yes"), extra="<p>Usage limit reached until 5 PM</p>")
    chat = rig.open()
    assert chat.send(message()).text == echo("Yes")
    rig.on_page("document.querySelector('fieldset').inert = true")
    rig.site.page.renamed = {"<fieldset>": "<fieldset inert>"}
    with pytest.raises(QuotaReached, match="5 PM"):
        chat.send(message(2))


def test_the_last_allowed_reply_is_kept_and_the_next_message_waits_for_the_reset(rig):
    limit = alert("5-hour limit reached, resets 6 PM")
    site = rig.serve("claude", Answer("The last one", end={"toast": limit}), echo("Again", 2))
    chat = rig.open()
    assert chat.send(message()).text == "The last one"
    site.page.extra = limit
    with pytest.raises(QuotaReached, match="6 PM") as pause:
        chat.send(message(2))
    assert (pause.value.delivered, len(site.received)) == (False, 1)
    site.page.extra = ""
    assert chat.send(message(2)).text == echo("Again", 2)


@pytest.mark.parametrize("layout", ["chatgpt", "claude"])
def test_a_chat_about_errors_is_not_an_error(rig, layout):
    words = "Something went wrong: usage limit. [Sign in](/auth/login). Response was interrupted."
    rig.serve(layout, words)
    chat = rig.open()
    rig.on_page("document.title = 'Just a moment'")
    reply = chat.send(message(1, words))
    assert (reply.text, reply.cut) == (words, False)


@pytest.mark.parametrize(
    ("layout", "end"),
    [
        ("chatgpt-previous", {"toast": "<button>Continue generating</button>"}),
        ("claude", {"aside": "Claude hit the max length for a message"}),
        ("claude", {"done": False, "aside": "Claude's response was interrupted"}),
    ],
)
def test_a_cut_reply_is_marked_and_the_next_is_not(rig, layout, end):
    site = rig.serve(layout, Answer(echo("```diff\n+half\n```"), end=end), echo("Whole", 2))
    chat = rig.open()
    assert chat.send(message()).cut
    assert not chat.send(message(2)).cut
    assert site.stray_presses == 0


def test_a_window_closed_in_mid_reply_loses_nothing(rig, clock):
    site = rig.serve("claude", Answer(echo("The whole reply"), held=True))
    chat = rig.open()
    clock.when(lambda _: "address" in rig.context.saved, rig.close_window)
    with pytest.raises(ProviderError, match="window was closed"):
        chat.send(message())
    site.release()
    assert chat.collect(message()).text == echo("The whole reply")
    assert len(site.received) == 1


@pytest.mark.parametrize(
    ("renamed", "element"),
    [
        ({"<rich-textarea": '<rich-textarea style="display: none"'}, "composer"),
        ({"send-button": "go-button", "Send message": "Go"}, "send"),
    ],
)
def test_a_changed_page_names_the_element(rig, renamed, element):
    rig.serve("gemini", renamed=renamed)
    with pytest.raises(ProviderBroken, match=rf"`{element}`.*selectors\.{element}") as failure:
        rig.open().send(message())
    assert not failure.value.delivered


def test_a_reply_that_cannot_be_found_is_not_asked_for_again(rig):
    site = rig.serve("gemini", "Yes", renamed={"model-response": "new-one"}, shown_length=5)
    chat = rig.open()
    for attempt in (chat.send, chat.collect):
        with pytest.raises(ProviderBroken, match="`assistant`"):
            attempt(message())
    assert len(site.received) == 1


def test_when_no_end_mark_matches_any_more_stop_must_stay_away(rig, clock):
    renamed = {"response-footer": "foot", "message-actions": "new-actions"}
    site = rig.serve("gemini", Answer("Yes", silent_stall=0.6, held=True), renamed=renamed)
    clock.when(lambda look: look.busy and look.replied, site.release)  # Stop is back
    assert rig.open(provider={"settleMs": 100}).send(message()).text == "Yes"
    assert "selectors.done" in rig.told


def test_with_a_stale_stop_a_stall_lands_no_half_hunk_and_the_person_is_asked(
    nova, rig, common_home
):
    reply = Answer(written(PATCH, DIFF), stalls=(0.05,) * 6 + (0.6,))
    site = rig.serve("claude", reply, renamed={"chat-input-stop": "other", "■": "…"})
    stale = {"selectors": {"done": [], "busy": []}, "settleMs": 100}
    site.write_config(common_home, provider=stale)
    nova.write({"calc.py": BUGGY})
    task = ("add subtracts", "--provider", "claude", "--approve", "write")
    alone = nova.run("fix", *task)
    assert (alone.status, nova.read("calc.py")) == (1, BUGGY), alone.err
    done = nova.run("resume", "--approve", "write", answers=["finished"])
    assert (done.status, nova.read("calc.py"), len(site.received)) == (0, FIXED, 1), done.err


def test_a_site_that_cannot_be_reached(rig):
    with StandIn("claude") as gone:
        pass
    rig.serve("claude")
    with pytest.raises(ProviderError, match=r"Can't open .*CONNECTION_REFUSED") as failure:
        rig.open(provider={"url": gone.url})
    assert not failure.value.delivered
