"""A person who allows the sign-in, in a real browser."""

import shlex
import sys

from nova_webchat.options import BrowserOptions
from nova_webchat.programs import find_browser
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


def consenting_browser(folder):
    """A value for BROWSER, which Python's `webbrowser` obeys."""
    require_browser()
    (script := folder / "person.py").write_text(PERSON)
    return shlex.join([sys.executable, str(script), str(find_browser(BrowserOptions())), "%s"])
