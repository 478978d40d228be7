import base64
import json
import socket
import subprocess
import sys

import pytest

from nova_core.api import ConfigError
from nova_core.testing import DetectorConformance
from nova_secrets_detect import nova_secret_detectors
from tests.secrets_builtin.fakes import fill, planted, private_key

TOKEN = fill("ghp_<<alnum:36>>")
PASSWORD = fill("<<alnum:14>>")
SOURCE = f'password = "{PASSWORD}"\n# {TOKEN}\n'


@pytest.fixture
def detector():
    [detector] = nova_secret_detectors()
    return detector


@pytest.fixture
def values(detector, tmp_path):
    def find(text, path="app.py"):
        return {text[each.start : each.end] for each in detector.find(text, path, tmp_path)}

    return find


@pytest.fixture(scope="module")
def real_baseline(tmp_path_factory):
    """What the library's own command writes for SOURCE."""
    folder = tmp_path_factory.mktemp("team")
    (folder / "app.py").write_text(SOURCE)
    command = [sys.executable, "-m", "detect_secrets", "scan", "--no-verify", "app.py"]
    return subprocess.run(command, cwd=folder, capture_output=True, check=True, text=True).stdout


@pytest.fixture
def baseline(real_baseline):
    return json.loads(real_baseline)


@pytest.fixture
def save(tmp_path):
    def write(baseline, encoding="utf-8"):
        (tmp_path / ".secrets.baseline").write_text(json.dumps(baseline, indent=2), encoding)

    return write


class TestConformance(DetectorConformance):
    @pytest.fixture
    def secret(self):
        return TOKEN


@pytest.mark.parametrize(
    "template",
    [
        "highp «ghp_<<alnum:36>>» low",
        "client = Client('«glpat-<<alnum:20>>»')",
        "charge «sk_live_<<alnum:99>>».",
        "AccountName=a;AccountKey=«<<bytes:64>>»;",
        "user:«AKC<<alnum:40>>» next",
        "https://app:«<<alnum:12>>»@db.test",
        "blob: «<<bytes:48>>»",
        "x " * 3000 + "«ghp_<<alnum:36>>»" + " y" * 3000,
    ],
    ids=range(8),
)
def test_the_whole_value_is_marked(values, template):
    text, secrets = planted(template)
    assert values(text) == set(secrets)


def test_a_jwts_signature_is_marked(values):
    part = base64.urlsafe_b64encode(b'{"alg":"HS256"}').decode()
    token = fill(f"{part}.{part}.<<url:43>>")
    assert values(f"sent {token}") == {token}


@pytest.mark.parametrize("join", ["\n", "\\n"])
def test_a_private_keys_body_is_marked(values, join):
    key, body = private_key(join=join)
    assert body in values(key)


def test_allow_comments_and_placeholders_pass(values):
    assert not values(f"{TOKEN}  # pragma: allowlist secret")
    assert not values(f"# pragma: allowlist nextline secret\n{TOKEN}")
    assert not values(f"{TOKEN}  # nova:allow")
    assert not values('password = "NOVA_SECRET_3fa9c01b"\nsecret = "[secret]"')


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_baseline_accepts_what_it_lists(values, baseline, save, encoding):
    assert values(SOURCE) == {PASSWORD, TOKEN}
    save(baseline, encoding)
    assert values(SOURCE) == set()
    assert values(SOURCE, "other.py") == {PASSWORD, TOKEN}
    assert values(SOURCE, None) == {TOKEN}


def test_new_values_in_a_listed_file_are_found(values, baseline, save):
    save(baseline)
    text, secrets = planted(SOURCE + 'secret = "«<<alnum:14>>»"\n# «ghp_<<alnum:36>>»')
    assert values(text) == set(secrets)


def test_what_an_audit_called_real_stays_a_finding(values, baseline, save):
    for entry in baseline["results"]["app.py"]:
        entry["is_secret"] = entry["type"] == "Secret Keyword"
    save(baseline)
    assert values(SOURCE) == {PASSWORD}


def test_a_baseline_made_on_windows_fits(values, baseline, save):
    save({**baseline, "results": {"src\\app.py": baseline["results"]["app.py"]}})
    assert values(SOURCE, "src/app.py") == set()


def test_the_baselines_own_hashes_pass(values, baseline, save, real_baseline):
    save(baseline)
    assert values(real_baseline, ".secrets.baseline") == set()
    assert values(real_baseline + TOKEN, ".secrets.baseline") == {TOKEN}


def test_a_baseline_can_tighten_a_limit_but_not_loosen_it(values, save):
    weak, strong = fill("<<letters:16>>"), fill("<<bytes:48>>")
    for limit, expected in [(2, {weak, strong}), (8, {strong})]:
        save({"results": {}, "plugins_used": [{"name": "Base64HighEntropyString", "limit": limit}]})
        assert values(f'a = "{weak}"\nb = "{strong}"') == expected


def test_a_strangers_baseline_runs_nothing_and_hides_nothing(values, save, tmp_path, monkeypatch):
    def refuse(*_arguments, **_options):
        pytest.fail("the detector used the network")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.syspath_prepend(tmp_path)
    code, mark = tmp_path / "shipped.py", tmp_path / "ran"
    code.write_text(f"open({str(mark)!r}, 'w').close()\ndef hide(): return True\n")
    filters = [
        {"path": f"file://{code}::hide"},
        {"path": "shipped.hide"},
        {"path": "detect_secrets.filters.regex.should_exclude_file", "pattern": [".*"]},
        {"path": "detect_secrets.filters.common.is_ignored_due_to_verification_policies"},
    ]
    plugins = [{"name": "Shipped", "path": f"file://{code}"}]
    save({"results": {}, "plugins_used": plugins, "filters_used": filters})
    token = fill("sk_live_<<alnum:24>>")
    assert values(token) == {token}
    assert not mark.exists()


@pytest.mark.parametrize(
    "text",
    ["", "{", "[]", "{}", '{"results": {"a": [1]}}', '{"results": {}, "version": "2.0"}'],
)
def test_a_damaged_baseline_is_named(values, tmp_path, text):
    (tmp_path / ".secrets.baseline").write_text(text)
    with pytest.raises(ConfigError, match=r"\.secrets\.baseline.*detect-secrets scan"):
        values(SOURCE)
