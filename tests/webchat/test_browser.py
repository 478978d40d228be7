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
from nova_core.testing import ScriptedPerson
from nova_webchat.profiles import holder, profile_folder
from nova_webchat.programs import runs_as_root
from tests.webchat.rig import echo, eventually, message
from tests.webchat.stand_in import unavailable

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


def test_nova_browser_keeps_a_sign_in_made_by_hand(screen, own_rig, nova, private_home):
    cookie = "document.cookie = 'automated=' + navigator.webdriver + '; max-age=9999'"
    login = f"<script>{cookie}; fetch('/api/pressed', {{method: 'POST', body: '1'}})</script>"
    site = own_rig.serve("claude", wall=login)
    site.write_config(private_home)

    def sign_in():
        eventually(lambda: site.stray_presses)
        with pytest.raises(ProviderError, match=r"in use.*browser\.profile"):
            own_rig.open()
        own_rig.provider.close()
        site.page.wall = ""
        return ""

    done = nova.run("browser", "--provider", "claude", answers=[sign_in])
    assert (done.status, "found the message box and the Send" in done.err) == (0, True), done.err
    assert site.cookie == "automated=false"  # as the check that follows sent it
    assert (site.received, holder(profile_folder(None))) == ([], None)


def test_the_window_stays_between_tasks_and_closes_with_nova(screen, own_rig):
    rig = own_rig
    rig.serve("claude", echo("One"), echo("Two"), echo("Three", 2))
    windowed = {"browser": {"headless": False}}
    with closing(rig.open(**windowed)) as chat:
        assert rig.on_page("navigator.webdriver") is True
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
