import webbrowser

import httpx
import keyring.core
import pytest
from keyring.backends.fail import Keyring as NoKeyring

from nova_provider_chatgpt_plan import callback, session
from nova_provider_openai import client
from tests.chatgpt_plan.stand_in import OpenAI


class Browser:
    """Goes through the stand-in's consent page as a person would."""

    choice = "allow"

    def __init__(self, openai):
        self._openai = openai

    def consent(self, address):
        """The address to which the browser is then sent."""
        httpx.get(address, trust_env=False).raise_for_status()
        form = {"n": len(self._openai.authorisations) - 1, "choice": self.choice}
        sent_on = httpx.post(f"{self._openai.url}/consent", data=form, trust_env=False)
        return sent_on.headers["Location"]

    def open(self, address):
        return httpx.get(self.consent(address), trust_env=False).is_success


@pytest.fixture
def openai(nova, monkeypatch):
    """Nova's settings name it. There is no keyring, and no pause between attempts."""
    server = OpenAI()
    nova.configure(providers={"chatgpt-plan": server.settings})
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    monkeypatch.setattr(keyring.core, "_keyring_backend", NoKeyring())
    monkeypatch.setattr(callback, "USUAL_PORT", 0)
    monkeypatch.setattr(client, "FIRST_PAUSE", 0)
    monkeypatch.setattr(session, "_PAUSES_BEFORE_REVOKING", (0, 0))
    yield server
    server.stop()
    assert not server.faults


@pytest.fixture(autouse=True)
def browser(openai, monkeypatch):
    browser = Browser(openai)
    monkeypatch.setattr(webbrowser, "open", browser.open)
    return browser


@pytest.fixture
def signed_in(nova, openai):
    result = nova.run("login")
    assert result.status == 0, result.text
    return openai
