import pytest

from nova_webchat import states
from nova_webchat.browser import Browser
from nova_webchat.options import BrowserOptions
from tests.webchat.rig import Rig
from tests.webchat.stand_in import require_browser


@pytest.fixture(scope="session")
def common_home(tmp_path_factory):
    """A Nova home whose browser stays open, so that tests don't each pay for a start."""
    require_browser()
    home = tmp_path_factory.mktemp("common-home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NOVA_HOME", str(home))
        browser = Browser.shared(BrowserOptions(), home)
    yield home
    browser.release(home)


@pytest.fixture
def rig(common_home, private_home, monkeypatch, tmp_path):
    monkeypatch.setenv("NOVA_HOME", str(common_home))
    with Rig(tmp_path) as rig:
        yield rig


@pytest.fixture
def own_rig(tmp_path):
    """With a browser of its own, for tests that start and stop it."""
    require_browser()
    with Rig(tmp_path) as rig:
        yield rig


@pytest.fixture
def hurried(monkeypatch):
    """Shortens the waits for things that, in the test, will never come."""
    for module in ("visit", "chat", "composer", "check"):
        monkeypatch.setattr(f"nova_webchat.{module}.CONTROL_SECONDS", 0.5)
    for module in ("visit", "check"):
        monkeypatch.setattr(f"nova_webchat.{module}.APPEAR_SECONDS", 2.0)
    for state, (situation, task, grace) in states._HANDOVERS.items():
        monkeypatch.setitem(states._HANDOVERS, state, (situation, task, grace / 10))
    monkeypatch.setattr("nova_webchat.watch.UNSENT_SECONDS", 0.5)
    monkeypatch.setattr("nova_webchat.watch.UNMARKED_SECONDS", 0.5)
    monkeypatch.setattr("nova_webchat.watch.NOTICE_SECONDS", 0.2)
