import json
import shlex
import sys
import threading

import pytest

from nova_webchat.options import BrowserOptions
from nova_webchat.programs import find_browser
from tests.chatgpt_plan.stand_in import COMPLETED, Raw, delta
from tests.core.driver import edit, need, patch
from tests.webchat.stand_in import OFFLINE, require_browser

PERSON = f"""
import sys
from playwright.sync_api import sync_playwright
with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=sys.argv[1], args={OFFLINE})
    page = browser.new_page()
    page.goto(sys.argv[2])
    page.get_by_role("button", name="Allow").click()
    page.get_by_text("go back to Nova").wait_for()
"""


@pytest.mark.browser
@pytest.mark.posix
def test_one_question_one_sign_in_and_no_pasting(nova, openai, terminal, tmp_path):
    require_browser()
    (script := tmp_path / "person.py").write_text(PERSON)
    opener = shlex.join([sys.executable, str(script), str(find_browser(BrowserOptions())), "%s"])
    fix, seen = patch(edit("app.py", "    return 41", "    return 42")), threading.Event()
    thought = delta("It is off by one.\x1b[2J\n")
    openai.replies += [need("app.py"), Raw([thought, seen.wait, delta(json.dumps(fix)), COMPLETED])]

    shell = terminal(env={"BROWSER": opener}).wait("Which chat do you have?").enter("1")
    shell.wait("Provider chatgpt-plan").enter("The answer is wrong").wait("Signed in as ada")
    shell.wait("│ It is off by one.")
    seen.set()
    shell.wait("Apply it?").enter("y").wait("2 messages used")
    assert shell.enter("/exit").end() == 0
    assert "42" in nova.read("app.py")
    assert (len(openai.authorisations), "│ It is off" in shell.text) == (1, False)
    assert "\x1b[2J" not in shell.raw
