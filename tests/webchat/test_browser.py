"""The browser's process and its profile."""

import asyncio
import os
import shutil
import subprocess
import sys
from contextlib import closing

import psutil
import pytest

from nova_core.api import ConfigError, ProviderBroken, ProviderError
from nova_core.testing import ScriptedPerson, chat_context
from nova_webchat.options import BrowserOptions
from nova_webchat.profiles import holder, profile_folder
from nova_webchat.programs import runs_as_root
from nova_webchat.signin import sign_in
from tests.webchat.rig import echo, eventually, message
from tests.webchat.stand_in import OFFLINE, unavailable

pytestmark = pytest.mark.browser


@pytest.fixture
def screen(monkeypatch):
    if sys.platform != "linux":
        yield
        return
    if not shutil.which("Xvfb"):
        unavailable("A test with a window needs Xvfb. Install the package xvfb.")
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        monkeypatch.setenv("DISPLAY", f":{server.stdout.readline().decode().strip()}")
        monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
        yield
        server.terminate()


def test_a_sign_in_made_by_hand_serves_a_window_that_stays_between_tasks(screen, own_rig, tmp_path):
    rig = own_rig
    cookie = "document.cookie = 'who=' + navigator.webdriver + '; max-age=999'"
    login = f"<script>{cookie}; fetch('/api/pressed', {{method: 'POST', body: '1'}})</script>"
    site = rig.serve("claude", echo("One"), echo("Two"), echo("Three", 2), wall=login)

    class SignsIn(ScriptedPerson):
        def ask(self, question):
            eventually(lambda: site.stray_presses)
            with pytest.raises(ProviderError, match=r"in use.*browser\.profile"):
                rig.open()
            return ""

    own = {"providers": {"claude-web": {"url": site.url}}}
    described = rig.provider.site(chat_context(tmp_path, settings=own).settings)
    sign_in(described, BrowserOptions(extraArgs=OFFLINE), SignsIn())
    site.page.wall = ""

    windowed = {"browser": {"headless": False}}
    with closing(rig.open(**windowed)) as chat:
        assert rig.on_page("[document.cookie, navigator.webdriver]") == ["who=false", True]
        chat.send(message())
    process, first_page = holder(profile_folder(None)), rig.page
    line = " ".join(process.cmdline())
    assert ("--no-sandbox" in line) == runs_as_root()
    assert "--password-store" not in line
    assert not [c for c in process.net_connections() if c.status == psutil.CONN_LISTEN]

    chat = rig.open(**windowed)
    chat.send(message())
    assert (holder(profile_folder(None)), rig.page) == (process, first_page)
    with pytest.raises(RuntimeError):  # a running loop here would break the terminal's prompts
        asyncio.get_running_loop()

    rig.close_window()
    eventually(lambda: not holder(profile_folder(None)))
    assert chat.send(message(2)).text == echo("Three", 2)
    rig.provider.close()
    assert not holder(profile_folder(None))


def test_a_profile_in_use_leads_to_a_second_and_its_holder_lives_on(own_rig, private_home):
    own_rig.serve("claude", echo("Yes"))
    switch = f"--user-data-dir={profile_folder(None)}"
    command = [sys.executable, "-c", "input()", switch]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as other:
        chat = own_rig.open(ScriptedPerson(["retry", "second"]))
        assert chat.send(message()).text == echo("Yes")
        assert holder(private_home / "edge-profile-2")
        assert other.poll() is None


def test_a_profile_that_is_not_kept_and_a_browser_that_dies(own_rig, private_home):
    own_rig.serve("claude", echo("One"), echo("Two"))
    own_rig.open(browser={"persistentProfile": False}).send(message())
    folder = own_rig.chat._visit._browser._scratch
    holder(folder).kill()
    chat = own_rig.open(browser={"persistentProfile": False})
    assert chat.send(message()).text == echo("Two")
    own_rig.provider.close()
    assert not folder.exists()
    assert not list(private_home.glob("edge-profile*"))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a screen")
def test_a_window_without_a_screen(own_rig, monkeypatch):
    for name in {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ):
        monkeypatch.delenv(name)
    own_rig.serve("claude")
    with pytest.raises(ProviderBroken, match=r"no screen.*browser\.headless") as failure:
        own_rig.open(browser={"headless": False})
    assert not failure.value.delivered


def test_a_selector_that_is_not_css(rig):
    rig.serve("claude")
    with pytest.raises(ConfigError, match=r"`send`.*button\[="):
        rig.open(provider={"selectors": {"send": "button[="}})
