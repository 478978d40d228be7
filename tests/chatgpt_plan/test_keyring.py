"""The sign-in with a real keyring: a private GNOME Keyring, or Windows' Credential Manager."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import closing

import keyring.core
import pytest

from nova_provider_chatgpt_plan.account import registration
from nova_provider_chatgpt_plan.options import read_options
from tests.chatgpt_plan.test_signing_in import FIX, stored

SESSION = """
printf password | gnome-keyring-daemon --foreground --unlock --components=secrets >/dev/null &
until dbus-send --session --print-reply --dest=org.freedesktop.DBus / \
    org.freedesktop.DBus.GetNameOwner string:org.freedesktop.secrets >/dev/null; do sleep 0.05; done
echo "$DBUS_SESSION_BUS_ADDRESS"
wait
"""
secret_service = pytest.mark.skipif(sys.platform != "linux", reason="needs a Secret Service")


@pytest.fixture(autouse=True)
def real_keyring(openai, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHON_KEYRING_BACKEND")
    monkeypatch.setattr(keyring.core, "_keyring_backend", None)
    if sys.platform == "win32":
        yield
        return
    if not (shutil.which("gnome-keyring-daemon") and shutil.which("dbus-run-session")):
        pytest.skip("needs gnome-keyring and dbus")
    (home := tmp_path / "home").mkdir(0o700)
    with subprocess.Popen(
        ["dbus-run-session", "--", "sh", "-c", SESSION],
        env={"PATH": os.environ["PATH"], "HOME": str(home), "XDG_RUNTIME_DIR": str(home)},
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
        start_new_session=True,
    ) as session:
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", session.stdout.readline().strip())
        yield
        os.killpg(session.pid, signal.SIGKILL)


def lock():
    """With no screen to ask on, each attempt to unlock is then dismissed."""
    import secretstorage

    with closing(secretstorage.dbus_init()) as bus:
        secretstorage.get_default_collection(bus).lock()


def unlock():
    from secretstorage import dbus_init, get_default_collection, util

    with closing(dbus_init()) as bus:
        interface = "org.gnome.keyring.InternalUnsupportedGuiltRiddenInterface"
        service = util.DBusAddressWrapper("/org/freedesktop/secrets", interface, bus)
        password = util.format_secret(util.open_session(bus), b"password", "text/plain")
        path = get_default_collection(bus).collection_path
        service.call("UnlockWithMasterPassword", "o(oayays)", path, password)


def in_files(openai, home):
    return [token for token in openai.issued if token in stored(home)]


def entry(nova):
    return "nova-agent chatgpt-plan", registration(read_options(nova.app().settings).issuer).host_id


def key(nova):
    return keyring.get_password(*entry(nova))


def test_no_file_holds_a_token_and_the_keyring_holds_only_a_short_key(nova, openai, private_home):
    openai.lifetime = 1
    assert (nova.run("login").status, nova.run(*FIX).status, openai.refreshes) == (0, 0, 1)
    assert (in_files(openai, private_home), len(key(nova))) == ([], 43)
    assert (nova.run("logout").out, key(nova)) == ("Signed out.\n", None)


@secret_service
def test_a_locked_keyring_pauses_the_task_and_keeps_the_sign_in(nova, signed_in):
    lock()
    paused = nova.run(*FIX)
    assert (paused.status, "Unlock it" in paused.err) == (3, True)
    unlock()
    assert nova.run("resume").status == 0


@secret_service
def test_locking_during_a_renewal_puts_no_token_in_a_file(nova, openai, private_home):
    openai.lifetime, openai.before_refresh = 1, lock
    nova.run("login")
    nova.run(*FIX)
    assert (openai.refreshes, in_files(openai, private_home)) == (1, [])
    unlock()
    assert nova.run("chatgpt", "models").status == 0


@secret_service
def test_a_locked_keyring_is_not_taken_for_none(nova, openai, private_home):
    lock()
    refused = nova.run("login")
    assert (refused.status, "Unlock it" in refused.err, openai.issued) == (3, True, [])
    unlock()
    assert (nova.run("login").status, in_files(openai, private_home)) == (0, [])


@secret_service
def test_the_way_past_a_keyring_that_cannot_be_unlocked(nova, openai, monkeypatch):
    lock()
    openai.lifetime = 1
    with monkeypatch.context() as for_login:
        for_login.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.null.Keyring")
        for_login.setattr(keyring.core, "_keyring_backend", None)
        assert "private file" in nova.run("login").err
    assert (nova.run(*FIX).status, openai.refreshes) == (0, 1)


@secret_service
def test_signing_out_with_a_locked_keyring_says_what_is_left(nova, signed_in):
    lock()
    assert "disconnect Nova" in nova.run("logout").err


def test_a_lost_key_is_mended_by_signing_in(nova, signed_in):
    keyring.delete_password(*entry(nova))
    assert "nova login" in nova.run(*FIX).err
    assert (nova.run("login").status, nova.run("resume").status) == (0, 0)
    nova.run("logout")
