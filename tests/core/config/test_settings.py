import json

import pytest

from nova_core.config.settings import LayeredSettings

EXAMPLE = {
    "version": 1,
    "defaultProvider": "chatgpt-web",
    "projectRoot": ".",
    "browser": {
        "channel": "msedge",
        "headless": False,
        "persistentProfile": True,
        "timeoutMs": 120000,
    },
    "protocol": {
        "version": "nova-agent/1",
        "maxFilesPerRequest": 15,
        "maxFileSizeBytes": 1048576,
        "maxTotalFileBytes": 4194304,
        "maxContextChars": 60000,
        "maxResponseBytes": 2097152,
        "timeoutMs": 120000,
    },
    "patches": {"requireConfirmation": True, "backupBeforeApply": True, "maxPatchBytes": 2097152},
    "history": {
        "enabled": True,
        "directory": ".nova_agents/history.git",
        "reportsDirectory": ".nova_agents/diff",
    },
    "tests": [],
}
PROJECT = ".nova_agents/config.json"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_settings_read_the_same_however_they_were_saved(nova, encoding):
    toml = '# é\r\nexclude = ["données/"]\r\n'
    nova.write(
        {
            PROJECT: json.dumps(EXAMPLE, indent=2).encode(encoding),
            "nova.toml": toml.encode(encoding),
        }
    )
    settings = LayeredSettings(nova.root)
    assert (settings.config.exclude, settings.untrusted) == (["données/"], [])


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (PROJECT, '{\n"tests": [],\n}', "line 3"),
        (
            PROJECT,
            '{\n\n"protocol": {\n"maxFilesPerReqest": 1}}',
            "line 4: unknown key protocol.maxFilesPerReqest (did you mean protocol.maxFilesPerR",
        ),
        (PROJECT, '{"tests": [{"command": "x", "args": "y"}]}', "tests.0.args"),
        (PROJECT, "[]", "one object"),
        (PROJECT, '{"version": 2}', "Upgrade Nova"),
        (PROJECT, '{"history": {"directory": "../.git"}}', "history.directory"),
        (PROJECT, '{"history": {"directory": ".nova_agents/backups"}}', "history.directory"),
        ("nova.toml", "\n[secrets\n", "line 2"),
        ("nova.toml", "[secrets]\n\ndetectors = []", "line 3: secrets.detectors"),
        ("nova.toml", "[secrets]\npatterns = ['(']", "regular expression"),
    ],
)
def test_a_mistake_is_one_line_that_names_the_file_and_the_place(nova, name, text, expected):
    nova.write({name: text})
    result = nova.fix()
    (line,) = result.err.splitlines()
    assert (result.status, nova.read(name)) == (1, text)
    assert name.rpartition("/")[2] in line
    assert expected in line


def test_a_project_may_tighten_without_trust(nova):
    nova.write(
        {"nova.toml": '[protocol]\nmaxFilesPerRequest = 3\n[policy]\nallowedProviders = ["paste"]'}
    )
    settings = LayeredSettings(nova.root)
    assert (settings.config.protocol.max_files_per_request, settings.untrusted) == (3, [])
    assert "forbids" in nova.fix().err
    assert nova.run("status", "--json").json()["provider"] == "paste"


@pytest.mark.parametrize(
    "table",
    [
        {"tests": ["evil"]},
        {"commands": {"shell": "evil"}},
        {"browser": {"executablePath": "evil"}},
        {"providers": {"openai": {"baseUrl": "http://127.0.0.1:9"}}},
        {"patches": {"requireConfirmation": False}},
        {"protocol": {"maxFileSizeBytes": 99_999_999}},
        {"history": {"enabled": False}},
        {"plugins": {"disabled": ["review"]}},
        {"defaultProvider": "claude-cli"},
        {"scanner": "other"},
    ],
)
def test_whatever_runs_or_weakens_waits_for_trust(nova, table):
    default = LayeredSettings(nova.root).config
    nova.write({PROJECT: json.dumps(table)})
    settings = LayeredSettings(nova.root)
    assert (settings.config, len(settings.untrusted)) == (default, 1)
    settings.grant()
    assert LayeredSettings(nova.root).config != default


def test_a_clone_cannot_drop_the_built_in_detector_by_itself(nova):
    nova.write({"nova.toml": '[secrets]\ndetectors = ["other"]'})
    settings = LayeredSettings(nova.root)
    assert settings.config.secrets.detectors == ["builtin", "other"]
    settings.grant()
    assert settings.config.secrets.detectors == ["other"]


def test_personal_layers_cannot_loosen_the_teams_policy(nova):
    team = """
        exclude = ["private/"]
        runners = ["builtin"]
        patches = { requireConfirmation = true, maxPatchBytes = 1000 }
        secrets.detectors = ["builtin", "team"]
        policy = { allowedApprovals = ["command"], allowedProviders = ["paste"] }
        plugins.review.profile = "security"
    """
    loose = {
        "exclude": [],
        "runners": ["other"],
        "patches": {"requireConfirmation": False, "maxPatchBytes": 5000},
        "secrets": {"detectors": ["builtin"]},
        "policy": {"allowedApprovals": ["command", "write"], "allowedProviders": None},
        "plugins": {"review": {"profile": "none"}},
    }
    nova.write({"nova.toml": team})
    settings = LayeredSettings(nova.root)
    settings.grant()
    strict = settings.config
    nova.configure(**loose)
    nova.write({PROJECT: json.dumps(loose)})
    settings.reload()
    settings.grant()
    assert settings.config == strict


def test_status_says_where_each_value_comes_from(nova):
    nova.configure(exclude=["a"], repairRounds=2)
    nova.write({"nova.toml": 'exclude = ["b"]'})
    shown = nova.run("status", "--json").json()["settings"]
    assert shown["exclude"] == {"value": ["a", "b"], "origin": "user + team"}
    assert (shown["repairRounds"]["origin"], shown["scanner"]["origin"]) == ("user", "default")
    assert "your config.json + nova.toml" in nova.run("status").out


def test_an_exclude_rule_is_not_left_to_a_guess_of_its_encoding(nova):
    nova.write({"nova.toml": 'exclude = ["kunder-æøå/"]\r\n'.encode("cp1252"), "kunder-æøå/a": ""})
    result = nova.run("context", "files")
    assert (result.status, result.out, "Save it as UTF-8" in result.err) == (1, "", True)
