import json
import re
import shutil
import socket
import ssl
import stat
import subprocess
import threading
import time
import webbrowser
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx
import pytest

from nova_core import api
from nova_core.testing import ScriptedPerson
from nova_provider_chatgpt_plan import callback, signin
from nova_provider_chatgpt_plan.provider import PlanProvider
from tests.chatgpt_plan.stand_in import Raw, whole
from tests.core.driver import command, need

FIX = ("fix", "Is all well?", "--provider", "chatgpt-plan")


def stored(home):
    return "".join(path.read_text() for path in home.rglob("*") if path.is_file())


def is_signed_in(nova):
    return PlanProvider().is_signed_in(nova.app().settings)


def test_login_needs_no_terminal_and_leaves_the_project_alone(nova, openai):
    assert "nova login" in nova.run(*FIX, "--project", ".").err
    result = nova.run("login")
    assert result.status == 0
    for words in ("Continue with ChatGPT", f"{openai.url}/authorize?", "ada@example", "/usage"):
        assert words in result.err
    assert nova.run("fix", "Is all well?").out == "Fine\n"
    assert "/usage" not in nova.run("login").text


def test_logout_revokes_and_the_registration_outlasts_it(nova, signed_in, private_home):
    assert nova.run("logout").out == "Signed out.\n"
    assert not signed_in.refresh
    assert not [token for token in signed_in.issued if token in stored(private_home)]
    assert "not signed in" in nova.run("logout").out
    assert (nova.run(*FIX).status, nova.run("login").status) == (3, 0)
    first, second = signed_in.authorisations
    assert second["client_id"].startswith("oaiapp_")
    assert second["ext_agent_host_id"] == first["ext_agent_host_id"]
    assert "prompt" not in second


def test_a_revocation_that_is_not_confirmed_is_said(nova, signed_in):
    signed_in.instead["post_revoke"] = [Raw([], 503)] * 2
    assert "could not confirm" in nova.run("logout").err
    assert not is_signed_in(nova)


def test_a_refused_consent_says_how_to_go_on(nova, openai, browser):
    browser.choice = "deny"
    result = nova.run("login")
    assert (result.status, "didn't allow" in result.err, "paste" in result.err) == (1, True, True)
    assert not openai.issued


def test_a_sign_in_without_the_plan_is_asked_for_consent_again(nova, openai):
    granted, openai.granted = openai.granted, "openid email"
    assert "didn't allow" in nova.run("login").err
    assert not is_signed_in(nova)
    openai.granted = granted
    assert (nova.run("login").status, nova.run("login").status) == (0, 0)
    assert [each.get("prompt") for each in openai.authorisations] == [None, "consent", None]


def test_a_free_account_is_told_and_registers_only_once(nova, openai):
    openai.eligible = False
    result = nova.run("login")
    assert (result.status, "Plus or Pro" in result.err) == (1, True)
    openai.eligible = True
    assert nova.run("login").status == 0
    assert openai.authorisations[1]["client_id"].startswith("oaiapp_")


@pytest.mark.parametrize(
    "claims",
    [{"iss": "https://elsewhere.example"}, {"aud": "other"}, {"exp": 1}, {"nonce": "old"}, {}],
    ids=["issuer", "audience", "expiry", "nonce", "signature"],
)
def test_an_identity_that_fails_a_check_is_not_kept(nova, openai, claims):
    openai.claims, openai.signer = claims, "openai" if claims else "another"
    result = nova.run("login")
    assert (result.status, "not valid" in result.err, is_signed_in(nova)) == (1, True, False)


def test_another_account_needs_asking_for_and_ends_the_first(nova, signed_in):
    signed_in.callback = {"client_id": "oaiapp_other"}
    assert "--another-account" in nova.run("login").err
    (first,), signed_in.callback, signed_in.user = signed_in.refresh, {}, "bob"
    assert "registered for ada@example.com" in nova.run("login").err
    assert nova.run(*FIX).status == 0
    assert "bob@example.com" in nova.run("login", "--another-account").err
    assert first not in signed_in.refresh


def test_a_stray_request_does_not_end_the_sign_in(nova, browser, monkeypatch):
    statuses = []

    def open_with_an_old_tab(address):
        back = browser.consent(address)
        for url in (re.sub(r"state=\w+", "state=é", back), back.replace("/auth", ""), back):
            statuses.append(httpx.get(url, trust_env=False).status_code)
        return True

    monkeypatch.setattr(webbrowser, "open", open_with_an_old_tab)
    assert (nova.run("login").status, statuses[:2]) == (0, [400, 400])


def test_a_busy_port_gives_way_to_another(nova, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        monkeypatch.setattr(callback, "USUAL_PORT", taken.getsockname()[1])
        result = nova.run("login")
    assert (result.status, "is busy, so this sign-in uses" in result.err) == (0, True)


def test_with_no_browser_the_address_is_carried_by_hand(nova, browser, monkeypatch):
    opened = []
    monkeypatch.setattr(webbrowser, "open", opened.append)
    result = nova.run("login", answers=["nonsense", lambda: browser.consent(opened[0])])
    assert result.status == 0
    assert all(words in result.err for words in ("no browser", "ssh -L", "not this sign-in's"))


def test_a_sign_in_that_nobody_finishes_ends(nova, monkeypatch):
    monkeypatch.setattr(webbrowser, "open", lambda _: False)
    monkeypatch.setattr(signin, "WAIT_SECONDS", 0.3)
    result = nova.run("login")
    assert (result.status, "not finished in time" in result.err) == (3, True)


def test_a_front_end_signs_in_through_the_api(nova):
    person = ScriptedPerson(interactive=False)
    with api.open_workspace(nova.root, nova.app().ui, person) as workspace:
        provider = workspace.provider("chatgpt-plan")
        assert not provider.is_signed_in(workspace.settings)
        provider.sign_in(workspace.settings, person)
        assert provider.is_signed_in(workspace.settings)


def test_a_withdrawn_sign_in_pauses_the_task_until_the_next(nova, signed_in):
    signed_in.withdraw()
    result = nova.run(*FIX)
    assert (result.status, "withdrawn" in result.err, is_signed_in(nova)) == (3, True, False)
    assert nova.run("resume", answers=[]).out == "Fine\n"


def test_a_token_that_is_refused_early_is_renewed(nova, signed_in):
    signed_in.access.clear()
    assert (nova.run(*FIX).status, signed_in.refreshes) == (0, 1)


@pytest.mark.parametrize(
    "fault", [Raw([], 503), Raw([b"<html>"], 403), Raw([b"<html>"]), whole({"error": "busy"}, 400)]
)
def test_a_fault_in_renewing_keeps_the_sign_in(nova, openai, fault):
    openai.lifetime = 1
    nova.run("login")
    openai.instead["post_token"] = [fault]
    assert (nova.run(*FIX).status, nova.run("resume").status) == (1, 0)


def test_two_novas_renewing_at_once_keep_the_sign_in(nova, openai, nova_sandbox, private_home):
    openai.lifetime, openai.before_refresh = 1, lambda: time.sleep(1)
    nova.run("login")
    nova_sandbox.env["NOVA_HOME"] = str(private_home)
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: nova_sandbox.run("chatgpt", "models"), range(2)))
    assert ([each.status for each in runs], openai.refreshes) == ([0, 0], 1)


@pytest.mark.posix
def test_no_token_reaches_a_log_the_project_a_command_or_the_model(nova, signed_in, private_home):
    account = private_home / "chatgpt-plan" / "account.json"
    assert [stat.S_IMODE(x.stat().st_mode) for x in (account, account.parent)] == [0o600, 0o700]
    echo = whole({"error": {"message": f"Bad header {signed_in.issued[0]}"}}, 400)
    signed_in.replies += [command(f"env; cat {account}"), echo]
    result = nova.run(*FIX, "--approve", "command")
    assert ("hostId" in signed_in.received[1], "Bad header [token]" in result.err) == (True, True)
    reports = [nova.run(name).text for name in ("doctor", "status", "sent")]
    seen = json.dumps([signed_in.requests, nova.stored_text(), reports])
    assert not [token for token in signed_in.issued if token[-30:] in seen]


def test_a_nova_home_inside_the_project_shows_no_token(nova, openai, private_home, monkeypatch):
    monkeypatch.setenv("NOVA_HOME", str(shutil.copytree(private_home, nova.root / "mine")))
    nova.run("login")
    openai.replies.append(need("mine/chatgpt-plan/account.json"))
    assert nova.run(*FIX, "--approve", "read").status == 0
    assert not [token for token in openai.issued if token in json.dumps(openai.requests)]


def test_a_project_cannot_say_where_tokens_go(nova, signed_in):
    elsewhere = f"{signed_in.url}/elsewhere"
    toml = f'[providers.chatgpt-plan]\nissuer = "{elsewhere}"\nbaseUrl = "{elsewhere}"'
    nova.write({"nova.toml": toml})
    assert (nova.run("trust", "--yes").status, nova.run(*FIX).out) == (0, "Fine\n")
    nova.configure(providers={"chatgpt-plan": signed_in.settings | {"issuer": elsewhere}})
    assert not is_signed_in(nova)


@pytest.mark.parametrize("address", ["http://openai.invalid", "openai", "http://127.0.0.1:x"])
def test_an_address_that_could_leak_is_refused(nova, openai, address):
    nova.configure(providers={"chatgpt-plan": openai.settings | {"baseUrl": address}})
    assert "baseUrl must be an https address" in nova.run("login").err


def test_the_policy_and_a_models_command_cannot_sign_in(nova, openai, monkeypatch):
    nova.write({"nova.toml": 'policy.allowedProviders = ["paste"]'})
    assert "forbids" in nova.run("login").err
    monkeypatch.setenv("NOVA_INSIDE_COMMAND", "1")
    assert all("inside a command" in nova.run(name).err for name in ("login", "logout"))
    assert not openai.authorisations


def test_a_damaged_file_is_named_and_not_quoted(nova, signed_in, private_home):
    account = private_home / "chatgpt-plan" / "account.json"
    account.write_text(account.read_text()[:-9])
    result = nova.run(*FIX)
    assert (f"{account} is damaged" in result.err, "rt_" in result.text) == (True, False)


class Proxy(BaseHTTPRequestHandler):
    def do_CONNECT(self):
        self.send_error(407)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def company():
    with HTTPServer(("127.0.0.1", 0), Proxy) as server:
        yield server
        server.shutdown()


def serve(server):
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    return f"127.0.0.1:{server.server_port}"


def test_a_proxy_that_wants_a_password_is_named(nova, company, monkeypatch):
    for name in ("https_proxy", "HTTPS_PROXY"):
        monkeypatch.setenv(name, f"http://127.0.0.1:{company.server_port}")
    address = f"https://{serve(company)}"
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("nova_provider_chatgpt_plan.network.is_loopback", lambda _: False)
    nova.configure(providers={"chatgpt-plan": {"issuer": address, "baseUrl": address}})
    result = nova.run("login")
    assert all(words in result.err for words in ("A proxy refused", "407", "HTTPS_PROXY"))


@pytest.mark.posix
def test_a_proxys_own_certificate_is_named(nova, company, tmp_path):
    pem = tmp_path / "proxy.pem"
    request = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=proxy".split()  # noqa: SIM905
    subprocess.run([*request, "-keyout", pem, "-out", pem], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    company.socket = context.wrap_socket(company.socket, server_side=True)
    address = f"https://{serve(company)}"
    nova.configure(providers={"chatgpt-plan": {"issuer": address, "baseUrl": address}})
    assert "root certificate" in nova.run("login").err
