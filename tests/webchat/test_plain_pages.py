"""A whole `nova fix` on pages that have the sites' selectors and next to nothing else."""

import pytest

from tests.webchat.fixing import BUGGY, DIFF, FIXED, PATCH, READ, echoing, written
from tests.webchat.plain_page import Plain, PlainPage

pytestmark = pytest.mark.browser

PAGES = {
    "one key for every turn, and Send wakes on a real key": Plain(
        "chatgpt",
        '<form data-chatgpt-composer><div data-box data-composer-markdown contenteditable="true">'
        '</div><button data-send type="submit">Send</button></form>',
        '<div data-turn-key="turn" data-talvt-turn-state="complete">'
        "<div data-user-message-bubble>QUESTION</div><div data-dil-response>REPLY</div></div>",
        wakes="keyup",
    ),
    "a textarea, no form, no body, and Markdown left raw": Plain(
        "chatgpt",
        '<textarea data-box id="prompt-textarea"></textarea>'
        '<button data-send data-testid="send-button"></button>',
        '<div data-message-author-role="user">QUESTION</div>'
        '<div data-message-author-role="assistant">REPLY</div>'
        '<button data-testid="copy-turn-action-button"></button>',
        reads="value",
        wakes="input",
        renders=False,
    ),
    "no questions shown": Plain(
        "claude",
        '<div data-box data-testid="chat-input" contenteditable></div>'
        '<button data-send data-testid="chat-input-send">Send</button>',
        '<div data-testid="assistant-message" data-is-streaming="false">REPLY</div>',
        reads="textContent",
    ),
    "no end mark, and a Stop too brief to be seen": Plain(
        "claude",
        '<div data-box class="tiptap ProseMirror" contenteditable="true"></div>'
        '<button data-send aria-label="Send message"></button>',
        '<p data-testid="user-message">QUESTION</p><div class="font-claude-response">REPLY</div>',
        stop='<button aria-label="Stop response"></button>',
    ),
    "paragraphs without a style, and a chat named Sign in": Plain(
        "gemini",
        '<a href="/app/1">Sign in</a><rich-textarea><div data-box class="ql-editor" '
        'contenteditable="true"><p><br></p></div></rich-textarea>'
        '<button data-send class="send-button">Send</button>',
        "<user-query>QUESTION</user-query><model-response><message-content>REPLY</message-content>"
        "<message-actions></message-actions></model-response>",
        reads="paragraphs",
    ),
}
NO_SIGNS = Plain(
    "gemini",
    "<rich-textarea><textarea data-box></textarea></rich-textarea>"
    '<button data-send aria-label="Send message"></button>',
    "<user-query>QUESTION</user-query><model-response>REPLY</model-response>",
    reads="value",
)


@pytest.fixture
def fix(nova, rig, common_home):
    nova.write({"calc.py": BUGGY})

    def fix(page, *replies):
        site = rig.enter_context(PlainPage(page, replies))
        site.write_config(common_home)
        done = nova.run("fix", "add subtracts", "--provider", page.site, "--approve", "write")
        return done, site.received

    return fix


@pytest.mark.parametrize("page", PAGES.values(), ids=PAGES)
def test_a_fix_without_echoes(nova, fix, page):
    patch = written(PATCH | {"summary": "Something went wrong: a usage limit."}, DIFF)
    done, received = fix(page, READ, patch)
    assert (done.status, nova.read("calc.py"), len(received)) == (0, FIXED, 2), done.text
    assert BUGGY in received[1]
    assert done.text.count("(`done`)") == bool(page.stop)


def test_with_no_sign_of_an_end_only_an_echo_is_proof(nova, fix):
    done, received = fix(NO_SIGNS, echoing(READ), written(PATCH, DIFF))
    assert (done.status, nova.read("calc.py"), len(received)) == (1, BUGGY, 2), done.text
    assert "(`done`) on the Gemini page, which may have changed" in done.err
