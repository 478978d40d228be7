"""Extraction from pages that other people saved from the real sites."""

import re

import pytest

from nova_core.testing import ScriptedPerson, chat_context
from nova_webchat import site_provider, states, worker
from nova_webchat.options import BrowserOptions
from tests.webchat.rig import provider_of
from tests.webchat.stand_in import BROWSER

pytestmark = pytest.mark.browser

ELIXIR = 'defmodule Hello do\n  def world, do: IO.puts("Hello, World!")\nend\n\nHello.world()'
FIBONACCI = """\
def fibonacci_generator(n):
    a, b = 0, 1
    for _ in range(n):
        yield a
        a, b = b, a + b


for num in fibonacci_generator(10):
    print(num)"""


@pytest.fixture
def show(rig, shared, tmp_path):
    def show(name, provider, **selectors):
        rig.callback(provider.close)
        config = {"browser": BROWSER, "providers": {provider.name: {"selectors": selectors}}}
        settings = chat_context(tmp_path, settings=config).settings
        tab = provider.browser(BrowserOptions.read(settings)).new_tab(ScriptedPerson())
        tab.assign(name, provider.site(settings), 30)
        rig.callback(setattr, tab, "in_use", False)
        tab.go("about:blank")
        tab.call("begin", "absent")  # so that the saved turn counts as new
        html = (shared / "chat-captures" / f"{name}.html").read_text(encoding="utf-8")
        worker.run(tab.page.evaluate("html => document.body.innerHTML = html", html), 30)
        return tab

    return show


@pytest.fixture
def read(show):
    def read(name, **selectors):
        tab = show(name, provider_of(name.partition("-")[0]), **selectors)
        site = tab.site
        look = tab.look("absent")
        assert not states.handover(look, site, sending=True)
        assert not states.signs(look, site)
        assert not re.search(r"said|responded|^Run$|^Python$|^elixir$", look.text, re.MULTILINE)
        return look

    return read


def blocks(look):
    return re.findall(r"^```(\w*)\n(.*?)\n```$", look.text, re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("name", ["gemini-2026-05-code-table", "gemini-2026-07-hidden-code-table"])
def test_geminis_upload_menu_is_found(show, name):
    tab = show(name, provider_of("gemini"))
    for selector in tab.site.selectors.upload_menu[:2]:
        label = tab.page.locator(selector).get_attribute("aria-label")
        assert worker.run(label, 30).startswith("Upload")


def test_chatgpt_long_code(read):
    look = read("chatgpt-2026-07-code-160-lines")
    code = "\n".join(f"x_{n:03} = {n:03}" for n in range(1, 161))
    assert (look.text, look.done, look.busy) == (f"```python\n{code}\n```", True, False)
    assert (look.composer, look.model) == ("ready", "gpt-5-5")


def test_chatgpt_formatting(read):
    look = read("chatgpt-2026-07-formatting")
    python, json = blocks(look)
    assert "for w in widgets:\n    print(w)\n" in python[1]
    assert json == ("json", '{\n  "factory": "Fictional"\n}')
    for piece in ("- Red widgets\n  - Tested daily\n", "| Alpha | F-101 | Ready |", "$E = mc^2$"):
        assert piece in look.text
    assert look.done


def test_chatgpt_one_line(read):
    look = read("chatgpt-2026-03-code")
    assert (blocks(look), look.done) == ([("python", 'print("Hello, World!")')], True)


def test_chatgpt_lines_made_of_breaks(read):
    look = read("chatgpt-2026-03-code-br-lines-REDUCED", assistant="main")  # it has no turns
    assert blocks(look) == [("python", FIBONACCI)]


def test_claude(read):
    look = read("claude-2026-05-code-table")
    assert (blocks(look), look.done, look.composer) == ([("elixir", ELIXIR)], True, "ready")
    assert look.text.startswith("Here is a short")
    assert "| Denmark |" in look.text
    assert "Identified" not in look.text


def test_gemini(read):
    look = read("gemini-2026-05-code-table")
    assert blocks(look) == [("elixir", 'IO.puts("Hello, World!")')]
    assert (look.done, look.composer, look.send, look.model) == (True, "ready", "disabled", "Pro")


def test_gemini_hidden_tool_code(read):
    look = read("gemini-2026-07-hidden-code-table")
    assert (blocks(look), look.done, look.card) == ([], True, True)
    assert "| --- |" in look.text


@pytest.mark.parametrize(
    "name",
    [
        "chatgpt-2026-07-code-160-lines",
        "chatgpt-2026-07-formatting",
        "chatgpt-2026-03-code",
        "claude-2026-05-code-table",
        "gemini-2026-05-code-table",
        "gemini-2026-07-hidden-code-table",
    ],
)
def test_the_box_and_the_last_reply_are_found_with_no_selectors(show, tmp_path, name):
    (path := tmp_path / "unknown.toml").write_text('url = "http://127.0.0.1/"')
    found = []
    for provider in (provider_of(name.partition("-")[0]), site_provider(path)):
        tab = show(name, provider)
        found.append((tab.look().composer, tab.call("lastReply") or ""))
        tab.in_use = False
        provider.close()
    (box, reply), (guessed_box, guessed_reply) = found
    assert (box, bool(reply)) == ("ready", True)
    # Without the site's style sheet, its label for screen readers shows.
    assert (guessed_box, guessed_reply.removeprefix("Gemini said ")) == (box, reply)
