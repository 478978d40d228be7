import shutil

import pytest

from nova_webchat.browser import Browser
from nova_webchat.options import BrowserOptions
from tests.webchat.clock import Clock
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
def rig(common_home, private_home, monkeypatch, tmp_path, clock):
    monkeypatch.setenv("NOVA_HOME", str(common_home))
    for folder in ("learned", "sites"):
        shutil.rmtree(common_home / folder, ignore_errors=True)
    with Rig(tmp_path) as rig:
        yield rig


@pytest.fixture
def own_rig(tmp_path, clock):
    """With a browser of its own, for tests that start and stop it."""
    require_browser()
    with Rig(tmp_path) as rig:
        yield rig


@pytest.fixture
def clock(monkeypatch):
    return Clock(monkeypatch)
