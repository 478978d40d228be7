import json
import threading

import pytest

from tests.chatgpt_plan.person import consenting_browser
from tests.chatgpt_plan.stand_in import COMPLETED, Raw, delta
from tests.core.driver import edit, need, patch


@pytest.mark.browser
@pytest.mark.posix
def test_one_question_one_sign_in_and_no_pasting(nova, openai, terminal, tmp_path):
    opener = consenting_browser(tmp_path)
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
