"""Routes that once led round the gate."""

import os
import sys

import pytest

from tests.core.driver import command, edit, need, patch, reply, token

SEARCH = reply("SEARCH", patterns=["retries"])
COMMANDS = ("--approve", "command")


@pytest.fixture
def backend(nova, monkeypatch):
    (nova.root / ".git").mkdir()
    nova.write({"backend/open.py": "open = 1\n", "backend/data/rows.txt": "PRIVATE-ROWS\n"})
    monkeypatch.chdir(nova.root / "backend")
    return nova


@pytest.mark.parametrize("rule", ["backend/data/", "rows.txt", "*/data/**", "backend/"])
def test_a_parents_exclusion_holds_in_a_subfolder(backend, rule):
    backend.write(
        {
            "nova.toml": f'exclude = ["{rule}"]',
            "backend/nova.toml": 'exclude = ["!data/", "!rows.txt"]',
        }
    )
    result = backend.fix(need("data/rows.txt"), reply("SEARCH", patterns=["PRIVATE"]))
    assert "../nova.toml" in result.sent[1]
    assert "PRIVATE-ROWS" not in result.all_sent


def test_a_parents_rule_starts_from_its_own_folder(backend):
    backend.write({"nova.toml": 'exclude = ["/data/"]'})
    assert "PRIVATE-ROWS" in backend.fix(need("data/rows.txt")).sent[1]


def test_a_subfolder_cannot_loosen_its_parents_policy(backend):
    backend.write({"nova.toml": '[policy]\nallowedProviders = ["paste"]'})
    backend.write({"backend/nova.toml": '[policy]\nallowedProviders = ["scripted", "paste"]'})
    backend.run("trust", "--yes")
    result = backend.fix()
    assert (result.sent, "forbids" in result.err) == ([], True)


def test_nothing_above_the_repository_applies(backend):
    (backend.root.parent / "nova.toml").write_text('exclude = ["*"]')
    (backend.root.parent / "AGENTS.md").write_text("OUTSIDE")
    result = backend.fix(need("open.py"))
    assert ("open = 1" in result.all_sent, "OUTSIDE" in result.all_sent) == (True, False)


def test_a_parents_instructions_are_sent_first_unless_it_hides_them(backend):
    backend.write({"AGENTS.md": "ROOT RULE\n", "backend/AGENTS.md": "OWN RULE\n"})
    first = backend.fix().sent[0]
    assert first.index("ROOT RULE") < first.index("OWN RULE")
    backend.write({"nova.toml": 'exclude = ["/AGENTS.md"]'})
    assert "ROOT RULE" not in backend.fix().sent[0]


@pytest.mark.parametrize("real_link", [pytest.param(True, marks=pytest.mark.posix), False])
@pytest.mark.parametrize(
    ("target", "sent"), [("docs/CLAUDE.md", True), (".env", False), ("../out.md", False)]
)
def test_instructions_that_are_a_link_lead_only_to_a_visible_file(nova, real_link, target, sent):
    nova.write({target: "THE RULE\n"})
    if real_link:
        (nova.root / "AGENTS.md").symlink_to(target)
    else:
        nova.write({"AGENTS.md": target})
    result = nova.fix()
    assert ("THE RULE" in result.sent[0], "is not sent" in result.err) == (sent, not sent)


@pytest.mark.posix
def test_linked_instructions_are_found_in_a_subfolder(nova):
    nova.write({"rules.md": "THE RULE\n", "web/page.py": ""})
    (nova.root / "web/AGENTS.md").symlink_to("../rules.md")
    assert "THE RULE" in nova.fix().sent[0]


@pytest.mark.parametrize("edited", [f'retries = 17\nkey = "{token()}"\n\n', "retries = 17\n"])
def test_a_refusal_holds_for_the_path_until_the_person_is_asked_again(nova, edited):
    nova.write({"conf.py": f'retries = 17\nkey = "{token()}"\n'})
    nova.fix(need("conf.py"), answers=["rejected"])
    nova.write({"conf.py": edited})
    misfit = patch(edit("conf.py", "retries = 18", "retries = 1"))
    result = nova.fix(SEARCH, need("conf.py"), misfit, flags=("--approve", "all"))
    assert "retries = 17" not in result.all_sent
    assert "retries = 17" in nova.fix(need("conf.py"), answers=["mask"]).sent[1]
    assert "retries = 17" in nova.fix(SEARCH).sent[1]


def test_a_refusal_follows_the_task_to_another_provider(nova):
    from nova_core.testing import ScriptedProvider

    nova.write({"conf.py": f'retries = 17\nkey = "{token()}"\n'})
    nova.fix(need("conf.py"), answers=["rejected"])
    other = nova.providers["other"] = ScriptedProvider([SEARCH], "other")
    nova.run("fix", "Look", "--provider", "other")
    assert "withheld" in other.sent[1]


def printing(nova, value):
    """A command that prints `value`, which no detector could find in the script."""
    nova.write({"show.py": f"print('it is', bytes.fromhex('{value.encode().hex(' ')}').decode())"})
    return command(f'"{sys.executable}" show.py')


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (".env", "DB_PASSWORD={}\r\n"),
        ("api/.env.local", "DATABASE_URL=postgres://app:{}@db/app\n"),
        ("private/appsettings.json", '{{"Password": "{}"}}'),
    ],
)
def test_a_hidden_files_password_is_masked_in_output(nova, path, text):
    value = "q7Vd" + "2LxWm9Rt"
    nova.write({path: text.format(value), ".gitignore": "private/\n"})
    result = nova.fix(printing(nova, value), flags=COMMANDS)
    assert "it is NOVA_SECRET_" in result.sent[1]
    assert value not in nova.stored_text()


def test_a_secret_from_the_environment_is_masked_in_output(nova, monkeypatch):
    monkeypatch.setenv("SHOP_PASSWORD", value := "q7Vd" + "2LxWm9Rt")
    assert "it is NOVA_SECRET_" in nova.fix(printing(nova, value), flags=COMMANDS).sent[1]


def test_no_number_of_other_passwords_pushes_one_out(nova):
    value = "q7Vd" + "2LxWm9Rt"
    rows = "".join(f'password = "{os.urandom(6).hex()}Zx{n}"\n' for n in range(3000))
    nova.write({"a_conf.py": f'password = "{value}"\n', "z_rows.py": rows})
    assert "it is NOVA_SECRET_" in nova.fix(printing(nova, value), flags=COMMANDS).sent[1]


@pytest.mark.posix
def test_novas_state_is_closed_to_other_users_in_old_projects_too(nova):
    nova.land(edit("app.py", "    return 41", "    return 42"))
    assert not nova.state.stat().st_mode & 0o077
    everything = [nova.state, *nova.state.rglob("*")]
    for path in everything:
        path.chmod(0o755)
    nova.run("status")
    assert [path for path in everything if path.stat().st_mode & 0o077] == []
