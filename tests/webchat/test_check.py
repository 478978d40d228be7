import pytest

from nova_webchat.check import check_page
from tests.webchat.rig import echo, message

pytestmark = pytest.mark.browser


def test_a_draft_survives_and_a_missing_button_is_named(rig):
    site = rig.serve(
        "claude", draft="my\n\tdraft", renamed={"chat-input-send": "go", "Send message": "Go"}
    )
    report = check_page(rig.open()._visit.tab, site.url)
    (problem,) = report.problems
    assert problem.startswith("No `send` was found. Set providers.claude-web.selectors.send.")
    assert (rig.on_page("person.draft()"), site.received) == ("my\n\tdraft", [])


def test_in_a_chat_the_replys_elements_are_checked_too(rig):
    site = rig.serve("gemini", echo("```\ncode\n```"))
    rig.open().send(message())
    tab, address = rig.tab, rig.context.saved["address"]
    report = check_page(tab, address)
    assert not report.problems
    assert "  done         .response-footer.complete  (1)" in report.lines()
    site.page.renamed = {"response-footer": "foot", "message-actions": "new-actions"}
    assert "No `done`" in check_page(tab, address).problems[0]
    site.page.extra = "<a>Sign in</a>"
    assert "signed out" in check_page(tab, site.url).problems[0]


def test_the_command_reports_each_selector_and_sends_nothing(nova, rig, common_home):
    site = rig.serve("chatgpt-previous")
    site.write_config(common_home)
    done = nova.run("browser", "check", "--json")
    used = {row["element"]: row["selector"] for row in done.json()["elements"]}
    assert (used["composer"], used["stop"], done.status) == ("#prompt-textarea", None, 0)
    assert used["send"] == '[data-testid="send-button"]'
    assert (site.received, site.stray_presses) == ([], 0)
    assert [path.name for path in nova.root.iterdir()] == ["app.py"]
