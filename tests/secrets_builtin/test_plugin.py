"""The detector is a plugin, so it can be off or broken. Then nothing may be sent or logged."""

import secrets

import pytest

from nova_secrets_builtin.detector import BuiltinDetector
from tests.core.driver import edit


def listed(nova):
    return {each["name"]: each for each in nova.run("plugins", "list", "--json").json()}


@pytest.fixture(params=["builtin.secrets", "nova-secrets-builtin", "broken"])
def without_detector(request, monkeypatch):
    if request.param == "broken":
        monkeypatch.setattr(BuiltinDetector, "__init__", lambda self: 1 / 0)
    else:
        monkeypatch.setenv("NOVA_DISABLE_PLUGINS", request.param)


def test_nothing_is_sent_without_it(nova, without_detector):
    result = nova.fix()
    assert (result.status, result.sent) == (1, [])
    assert "'builtin' is missing, off or broken, so nothing is sent" in result.err


def test_no_secret_is_stored_without_it(nova, private_home, without_detector):
    value = secrets.token_hex(8)
    nova.run("fix", f'log in with password = "{value}"', "--provider", "mock")
    nova.land(f'I used password = "{value}".\n' + edit("app.py", "    return 41", "    return 42"))
    stored = [*(nova.root / ".nova_agents").rglob("*"), *private_home.rglob("*")]
    assert not [path for path in stored if path.is_file() and value.encode() in path.read_bytes()]


def test_the_name_builtin_covers_it_in_settings(nova):
    nova.configure(plugins={"disabled": ["builtin"]})
    assert listed(nova)["builtin.secrets"]["hooks"] == []
    nova.write({"nova.toml": "[plugins.builtin]\nkept = true"})
    assert listed(nova)["builtin.secrets"]["hooks"] == ["nova_secret_detectors"]
