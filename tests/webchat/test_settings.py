"""Site files, overrides, consent and finding a browser. No browser starts here."""

import json
import re
import subprocess
import sys

import pytest

import nova_webchat
from nova_core.api import ConfigError, NovaError, ProviderBroken, ProviderPaused
from nova_core.config.settings import LayeredSettings
from nova_core.testing import ScriptedPerson, chat_context
from nova_webchat import programs
from nova_webchat.consent import require_consent
from nova_webchat.options import BrowserOptions
from nova_webchat.profiles import profile_folder
from tests.webchat.rig import provider_of

SITE = """\
title = "Caf\u00e9"
aliases = ["c"]
url = "http://127.0.0.1:1/"
[selectors]
composer = "textarea"
assistant = [".bot"]
stop = ".stop"
"""


@pytest.fixture
def settings(tmp_path):
    return lambda **config: chat_context(tmp_path, settings=config).settings


def described(home, text, encoding="utf-8"):
    (home / "sites").mkdir(exist_ok=True)
    (home / "sites" / "cafe.toml").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    return nova_webchat.nova_providers()[0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_site_file_as_people_save_it(private_home, settings, encoding):
    provider = described(private_home, SITE, encoding)
    site = provider.site(settings())
    assert (provider.name, provider.aliases, site.title) == ("cafe", ("c",), "Caf\u00e9")
    assert site.selectors.composer == ("textarea",)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("url = ", "not valid TOML"),
        ("", "url: Field required"),
        (f"version = 2\n{SITE}", "Upgrade Nova"),
        (SITE.replace("stop =", "halt ="), "selectors.halt: no such key"),
        (SITE.replace("http:", "file:"), "url: give an address"),
        (SITE.replace('["c"]', "3"), "aliases"),
        (f"{SITE}[phrases]\nquota = '('", "phrases.quota.0: not a regular expression"),
    ],
)
def test_a_broken_site_file_names_its_fault_and_harms_no_other(private_home, settings, text, words):
    broken = described(private_home, text)
    (private_home / "sites" / "good.toml").write_text(SITE, encoding="utf-8")
    with pytest.raises(ConfigError, match=f"cafe.toml.*{words}"):
        broken.site(settings())
    assert words in next(iter(broken.diagnose(settings()))).remedy
    assert nova_webchat.nova_providers()[1].site(settings()).name == "good"


def test_an_override_replaces_one_list_and_keeps_the_rest(settings):
    provider = provider_of("claude")
    own = {"selectors": {"send": "#go", "copy": ["#copy"]}, "messageLimit": 9000}
    site, stock = provider.site(settings(providers={"claude-web": own})), provider.site(settings())
    assert (site.selectors.send, site.selectors.copy_) == (("#go",), ("#copy",))
    assert (site.selectors.composer, site.message_limit) == (stock.selectors.composer, 9000)


@pytest.mark.parametrize(
    "own", [{"selectors": {"sned": "a"}}, {"acceptedTerms": "no"}, {"url": "claude.ai"}]
)
def test_a_wrong_override_names_its_key(settings, own):
    with pytest.raises(ConfigError, match=next(iter(own))):
        provider_of("claude").site(settings(providers={"claude-web": own}))


def test_a_project_cannot_choose_the_address_the_selectors_or_the_consent(settings):
    claims = {"url": "http://127.0.0.1:1/", "acceptedTerms": True, "selectors": {"send": "a"}}

    class TrustedProject:
        def user(self, key):
            return {}

        def parse(self, key, model):
            return model.model_validate(claims)

    assert provider_of("claude").site(TrustedProject()) == provider_of("claude").site(settings())


def test_consent_is_asked_once_for_each_site(settings, tmp_path):
    current, person = settings(), ScriptedPerson(["yes"])
    for _ in range(2):
        require_consent(provider_of("claude").site(current), current, person)
    notice, _question = person.transcript
    assert "Anthropic's terms" in notice
    assert "--provider paste" in notice
    saved = json.loads((tmp_path / "user-config.json").read_text())
    assert saved["providers"] == {"claude-web": {"acceptedTerms": True}}
    assert not provider_of("chatgpt").site(current).accepted_terms


@pytest.mark.parametrize(("answers", "outcome"), [(["no"], ProviderBroken), ([], ProviderPaused)])
def test_without_consent_no_browser_starts(tmp_path, private_home, answers, outcome):
    config = {"providers": {"claude-web": {"url": "http://127.0.0.1:1/"}}}
    context = chat_context(tmp_path, settings=config, person=ScriptedPerson(answers))
    with pytest.raises(outcome, match="paste") as refusal:
        provider_of("claude").open(context)
    assert not refusal.value.delivered
    assert not list(private_home.glob("edge-profile*"))


@pytest.mark.parametrize("argument", ["--user-data-dir=x", "--remote-debugging-port=0"])
def test_arguments_that_expose_logins_are_refused(settings, argument):
    with pytest.raises(ConfigError, match=argument):
        BrowserOptions.read(settings(browser={"extraArgs": [argument]}))


def test_a_project_may_make_the_browser_safer_without_trust(nova):
    table = {"timeoutMs": 900_000, "temporaryChat": True, "assisted": True, "channel": "msedge"}
    nova.write({".nova_agents/config.json": json.dumps({"browser": table | {"headless": True}})})
    settings = LayeredSettings(nova.root)
    assert BrowserOptions.read(settings) == BrowserOptions(**table)
    assert [claim.key for claim in settings.untrusted] == [("browser", "headless")]


def test_personal_layers_cannot_turn_off_the_teams_temporary_chat(nova):
    loose = {"browser": {"temporaryChat": False}}
    nova.configure(**loose)
    team = "browser.temporaryChat = true"
    nova.write({"nova.toml": team, ".nova_agents/config.json": json.dumps(loose)})
    settings = LayeredSettings(nova.root)
    settings.grant()
    assert BrowserOptions.read(settings).temporary_chat


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("headles = true", "unknown key browser.headles (did you mean browser.headless?)"),
        ("timeoutMs = 0", "browser.timeoutMs: Input should be greater than 0"),
    ],
)
def test_a_mistake_in_the_browser_table_is_found_before_any_browser_is_needed(nova, line, words):
    nova.write({"nova.toml": f"[browser]\n{line}"})
    assert f"nova.toml, line 2: {words}" in nova.run("status").err


def test_the_core_gets_the_browser_model_even_if_the_driver_is_imported_first():
    # An import circle between the two would leave the table unchecked, and raise nothing.
    script = (
        "from nova_webchat.options import BrowserOptions; from nova_core.config import schema;"
        " print(schema.Browser is BrowserOptions)"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b"True"


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["--provider", "mock"], 2, "uses no browser"),
        (["--json"], 2, "nova browser check"),
        (["check", "--url", "http://127.0.0.1:2/"], 2, "must be a chat at"),
        (["add", "mine"], 2, "add NAME URL"),
        (["add", "../mine", "http://127.0.0.1:1/"], 2, "can't name a site"),
        (["add", "mine", "chat.example"], 2, "starts with https://"),
        (["add", "mine", "http://["], 2, "not a chat's address"),
        (["add", "Claude", "http://127.0.0.1:1/"], 1, "belongs to the provider claude-web"),
        (["teach", "--report", "page.txt"], 2, "nova browser check"),
        (["teach"], 3, "acceptedTerms"),
        (["check"], 3, "acceptedTerms"),
    ],
)
def test_what_nova_browser_refuses(nova, arguments, status, words):
    nova.configure(providers={"chatgpt-web": {"url": "http://127.0.0.1:1/"}})
    done = nova.run("browser", *arguments)
    assert (done.status, words in done.err) == (status, True), done.err


def test_add_writes_the_address_and_never_replaces_a_file(nova, private_home, settings):
    url = 'http://127.0.0.1:1/caf\u00e9?q="a\\b"'
    assert nova.run("browser", "add", "Mine", url).status == 0
    assert "exists already" in nova.run("browser", "add", "mine", "http://127.0.0.1:2/").err
    (provider,) = nova_webchat.nova_providers()
    assert (provider.name, provider.site(settings()).url) == ("mine", url)


def test_a_new_site_file_shows_keys_that_can_be_set(nova, private_home, settings):
    assert nova.run("browser", "add", "mine", "http://127.0.0.1:1/").status == 0
    path = private_home / "sites" / "mine.toml"
    text = path.read_text(encoding="utf-8").replace("# stop = []", 'stop = ["#halt"]')
    path.write_text(re.sub(r'(?m)^# (\w+ = (?!""))', r"\1", text), encoding="utf-8")
    (provider,) = nova_webchat.nova_providers()
    assert provider.site(settings()).selectors.stop == ("#halt",)


def test_nova_browser_reports_a_browser_that_fails(nova):
    nova.configure(
        providers={"chatgpt-web": {"url": "http://127.0.0.1:1/"}},
        browser={"executablePath": sys.executable},  # which refuses a browser's arguments
    )
    done = nova.run("browser")
    assert (done.status, "ended with status 2" in done.err) == (1, True), done.err


@pytest.mark.posix
def test_the_sign_in_window_neither_joins_the_windows_account_nor_relaunches(nova, tmp_path):
    edge = tmp_path / "edge"
    edge.write_text('#!/bin/sh\nprintf "%s\\n" "$@" > "$0.arguments"\n')
    edge.chmod(0o700)
    nova.configure(
        providers={"chatgpt-web": {"url": "http://127.0.0.1:1/"}},
        browser={"executablePath": str(edge), "extraArgs": ["--disable-features=Translate"]},
    )
    assert nova.run("browser").status == 0
    given = edge.with_suffix(".arguments").read_text().split()
    assert {"--disable-sync", "--edge-skip-compat-layer-relaunch", "--do-not-de-elevate"} < {*given}
    features = [each for each in given if each.startswith("--disable-features")]
    assert features == ["--disable-features=msImplicitSignin,Translate"]


def test_a_profile_is_a_name_and_never_a_path(private_home):
    assert profile_folder(None) == private_home / "edge-profile"
    assert profile_folder("work") == private_home / "edge-profile-work"
    with pytest.raises(ConfigError, match="everyday"):
        profile_folder("../Edge/User Data")


@pytest.mark.posix
def test_a_link_to_the_everyday_profile_is_refused(private_home, tmp_path):
    (private_home / "edge-profile").symlink_to(tmp_path / ".config" / "microsoft-edge")
    with pytest.raises(ConfigError, match="everyday"):
        profile_folder(None)


def test_edge_comes_first_then_chrome_then_a_downloaded_chromium(tmp_path, monkeypatch):
    edge = tmp_path / "Microsoft/Edge/Application/msedge.exe"
    chrome = tmp_path / "Google/Chrome/Application/chrome.exe"
    download = tmp_path / "ms-playwright/chromium-1/chrome-win64/chrome.exe"
    for path in (edge, chrome, download):
        path.parent.mkdir(parents=True)
        path.touch()
    monkeypatch.setenv("LOCALAPPDATA", str(tmp_path))
    is_file = programs.Path.is_file
    monkeypatch.setattr(programs.Path, "is_file", lambda p: tmp_path in p.parents and is_file(p))
    assert programs.find_browser(BrowserOptions(channel="chrome")) == chrome
    for expected in (edge, chrome, download):
        assert programs.find_browser(BrowserOptions()) == expected
        expected.unlink()
    with pytest.raises(NovaError, match="playwright install chromium"):
        programs.find_browser(BrowserOptions())
    with pytest.raises(NovaError, match="executablePath"):
        programs.find_browser(BrowserOptions(executablePath=str(edge)))


def test_listing_the_providers_loads_no_heavy_library():
    script = (
        "import sys, nova_provider_claude as p; print(p.nova_providers()[0].aliases,"
        " {'playwright', 'pydantic'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b"('claude',) set()"
