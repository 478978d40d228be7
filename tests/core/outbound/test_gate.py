import ast
import json
import re
import sys
from pathlib import Path

import pytest

import nova_core
from nova_core.api import QuotaReached, SecretDetector
from nova_core.outbound.channel import assemble
from nova_core.plugins import Plugins
from nova_core.testing import ScriptedProvider
from tests.core.driver import command, create, edit, need, patch, reply, token

SETTINGS = f'retries = 1\napi_token = "{token()}"  # old\ndebug = False\n'
PLACEHOLDER = re.compile(r"NOVA_SECRET_[0-9a-f]{8}")


def private_key():
    body = [
        f"MIIE{n:02}vQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7x{n:02}Yq8Lw" for n in range(12)
    ]
    edge = "-----{} RSA PRIVATE " + "KEY-----"
    return body, "\n".join([edge.format("BEGIN"), *body, edge.format("END"), ""])


def test_no_route_takes_a_secret_to_the_model_or_to_the_records(nova):
    secrets = {
        name: token(name)
        for name in ("file", "hit", "out", "agents", "notes", "task", "quote", "test", "name")
    }
    printer = {"command": sys.executable, "args": ["show.py", "test.txt"]}
    nova.configure(tests=[printer])
    nova.run("init")
    nova.write(
        {
            f"{name}.txt": f"needle = {secrets[name]}\n"
            for name in ("file", "hit", "out", "quote", "test")
        }
    )
    nova.write(
        {
            "AGENTS.md": f"Use {secrets['agents']}",
            ".nova_agents/project-context.md": f"Use {secrets['notes']}",
            f"{secrets['name']}.txt": "",
            "show.py": "import sys; sys.exit(open(sys.argv[1]).read())",
        }
    )
    result = nova.fix(
        need("file.txt", patterns=["needle"], paths=["hit.txt"]),
        command("python show.py out.txt"),
        patch(edit("quote.txt", "needle = other", "x")),
        patch(create("new.txt", "x")),
        task=f"Log in with {secrets['task']}",
        flags=("--approve", "command", "--approve", "write"),
    )
    assert len(set(PLACEHOLDER.findall(result.all_sent))) == len(secrets) - 1
    records = nova.stored_text(
        "logs", "sessions", "sent.jsonl", "output", "diff", "operations.json"
    )
    assert [name for name, value in secrets.items() if value in result.all_sent + records] == []


def test_only_the_channel_calls_a_provider_and_only_the_gate_clears_text():
    root = Path(nova_core.__file__).parent
    sends, clears = set(), set()
    for path in root.rglob("*.py"):
        room = path.relative_to(root).as_posix()
        for node in (
            ast.walk(ast.parse(path.read_bytes())) if not room.startswith("testing") else ()
        ):
            name = getattr(getattr(node, "func", None), "id", None)
            sends |= {room} if name == "Message" else set()
            clears |= {room} if name == "Cleared" else set()
    assert (sends, clears) == ({"outbound/channel.py"}, {"outbound/gate.py"})
    with pytest.raises(TypeError):
        assemble(["plain text"], "id")


def test_a_finding_is_shown_without_its_value_and_approval_is_tied_to_the_hash(nova):
    nova.write({"s.py": SETTINGS})
    first = nova.fix(need("s.py"), answers=["approve"])
    assert re.search(r"s\.py, line 2: \S+", first.err)
    assert token() not in first.text
    assert token() in first.sent[1]
    assert token() in nova.fix(need("s.py"), answers=[]).sent[1]
    assert token() not in nova.fix(need("s.py")).all_sent
    other = nova.providers["other"] = ScriptedProvider([need("s.py")], "other")
    nova.run("fix", "x", "--provider", "other", answers=["rejected"])
    assert "withheld" in other.sent[1]
    nova.write({"s.py": SETTINGS + "more = 1\n"})
    assert token() not in nova.fix(need("s.py"), answers=["rejected"]).all_sent


def test_nothing_of_a_rejected_file_leaves_by_search_or_refusal(nova):
    nova.write({"s.py": SETTINGS})
    replies = [
        need("s.py"),
        reply("SEARCH", patterns=["retr.es"]),
        patch(edit("s.py", "debug = Fals", "x")),
    ]
    result = nova.fix(*replies, answers=["rejected"])
    assert len(result.sent) == 4
    assert "retries = 1" not in result.all_sent
    assert "debug = False" not in result.all_sent


def test_approve_read_passes_a_flagged_file_with_a_warning_unless_forbidden(nova):
    nova.write({"s.py": SETTINGS})
    result = nova.fix(need("s.py"), flags=("--approve", "read"))
    assert token() in result.sent[1]
    assert result.err.count("reads are approved") == 1
    nova.write({"nova.toml": '[policy]\nallowedApprovals = ["write"]'})
    assert token() not in nova.fix(need("s.py"), flags=("--approve", "read")).all_sent


def test_a_file_is_checked_whole_before_a_range_is_cut(nova):
    body, key = private_key()
    nova.write({"notes.txt": key})
    assert "withheld" in nova.fix(need("notes.txt:5-6")).sent[1]
    replies = [
        reply("SEARCH", patterns=["MIIE05"]),
        patch(edit("notes.txt", "MIIE05v", "x")),
        need("notes.txt:5-6"),
    ]
    result = nova.fix(*replies, answers=["mask"])
    assert "lines 5-6 of 14" in result.sent[3]
    assert not any(line in result.all_sent for line in body)


def test_a_patch_on_masked_lines_lands_with_the_real_value_even_in_a_later_process(nova):
    nova.write({"s.py": SETTINGS})
    (name,) = set(PLACEHOLDER.findall(nova.fix(need("s.py"), answers=["mask"]).all_sent))
    change = edit("s.py", f'api_token = "{name}"  # old', f'API_TOKEN = "{name}"')
    assert nova.land(change).status == 0
    assert nova.read("s.py") == f'retries = 1\nAPI_TOKEN = "{token()}"\ndebug = False\n'
    assert name not in nova.stored_text()
    assert token() not in nova.stored_text("diff")


def test_an_unknown_placeholder_is_never_written(nova):
    result = nova.land(create("t.py", "key = 'NOVA_SECRET_0123abcd'"))
    assert result.status == 1
    assert not (nova.root / "t.py").exists()


def test_copying_a_masked_value_to_another_file_is_pointed_out(nova):
    nova.write({"s.py": SETTINGS})
    (name,) = set(PLACEHOLDER.findall(nova.fix(need("s.py"), answers=["mask"]).all_sent))
    result = nova.fix(need("s.py"), patch(create("README.md", name)), flags=("--approve", "write"))
    assert "copied into README.md" in result.err
    assert not (nova.root / "README.md").exists()


def test_a_model_cannot_silence_the_detector_unseen(nova):
    nova.write({"s.py": SETTINGS})
    (name,) = set(PLACEHOLDER.findall(nova.fix(need("s.py"), answers=["mask"]).all_sent))
    line = f'api_token = "{name}"  #'
    result = nova.fix(
        patch(edit("s.py", f"{line} old", f"{line} nova:allow")), flags=("--approve", "write")
    )
    assert "no longer be recognised" in result.err
    assert nova.read("s.py") == SETTINGS


def test_a_refusal_does_not_quote_a_restored_value(nova):
    nova.write({"s.py": 'DB_PASSWORD = "' + 'Tr0u!"\nx = 1\n'})
    (name,) = set(PLACEHOLDER.findall(nova.fix(need("s.py"), answers=["mask"]).all_sent))
    result = nova.fix(patch(edit("s.py", f'DB_P = "{name}"', "y = 2")))
    assert ("refused" in result.sent[1], "Tr0u!" in result.all_sent) == (True, False)


def test_output_is_masked_by_what_the_projects_files_hold(nova):
    body, key = private_key()
    password = "Zq" + "7!pLw"
    show = "import c; print([c.PASSWORD, c.T[:12] + '...' + c.T[-13:]])"
    nova.write({"c.py": f'PASSWORD = "{password}"\nT = "{token()}"\n', "k.txt": key})
    nova.write({"show.py": f"{show}\nprint(open('k.txt').readlines()[5])"})
    sent = nova.fix(command("python show.py"), flags=("--approve", "command")).sent[1]
    assert "exit status 0" in sent
    assert [text for text in (password, token()[:12], token()[-13:], body[4]) if text in sent] == []


def test_a_rejection_holds_for_searches_in_a_later_run(nova):
    nova.write({"s.py": SETTINGS})
    nova.fix(need("s.py"), answers=["rejected"])
    assert "retries = 1" not in nova.fix(reply("SEARCH", patterns=["."])).all_sent
    assert "retries = 1" in nova.fix(need("s.py"), answers=["mask"]).all_sent


def test_no_stand_in_for_a_value_is_written_unseen(nova):
    replies = [
        command("echo NOVA_SECRET_0123abcd > t.txt"),
        patch(create("t.txt", "t = '[secret]'")),
    ]
    assert "may stand for a value" in nova.fix(*replies, flags=("--approve", "all")).err
    assert not (nova.root / "t.txt").exists()


def test_the_persons_answers_pass_the_gate(nova):
    question = reply("NEED_INFO", question="Token?")
    result = nova.fix(question, answers=[token(), "rejected", f"It is {token('b')}", "mask"])
    assert "It is NOVA_SECRET_" in result.sent[1]
    assert token() not in result.all_sent + nova.stored_text()


def test_a_withheld_task_sends_nothing(nova):
    result = nova.fix(task=token(), answers=["rejected"])
    assert (result.status, result.sent) == (1, [])


class Failing(SecretDetector):
    name = "failing"

    def find(self, text, path, root):
        if "return 41" in text:
            raise RuntimeError("out of memory")
        return []


@pytest.mark.parametrize(("detector", "messages"), [("absent", 0), ("failing", 1)])
def test_a_missing_or_failing_detector_stops_all_sending(nova, monkeypatch, detector, messages):
    installed = Plugins.detectors
    monkeypatch.setattr(Plugins, "detectors", lambda this: installed(this) | {"failing": Failing()})
    nova.write({"nova.toml": f'[secrets]\ndetectors = ["{detector}"]'})
    result = nova.fix(need("app.py"), flags=("--approve", "all"))
    assert (result.status, len(result.sent)) == (1, messages)
    assert detector in result.err.splitlines()[-1]


def test_a_teams_pattern_applies_without_trust(nova):
    nova.write(
        {
            "nova.toml": "[secrets]\npatterns = ['badge (?P<secret>é\\d{4})']",
            "b.txt": "é badge é1234\n",
        }
    )
    assert "badge NOVA_SECRET_" in nova.fix(need("b.txt"), answers=["mask"]).sent[1]


def test_the_ledger_says_what_went_where(nova):
    result = nova.fix(need("app.py:2-2"))
    first, second = nova.run("sent", "--json").json()
    assert [each["characters"] for each in (first, second)] == list(map(len, result.sent))
    (source,) = second["sources"]
    assert (second["provider"], source["path"], source["lines"]) == ("scripted", "app.py", [2, 2])
    assert source["sha256"][:12] in nova.run("sent").out
    with (nova.state / "sent.jsonl").open("a") as ledger:
        ledger.write(
            json.dumps(first | {"messageId": "old", "time": "2020-01-01T00:00:00Z"}) + '\n{"torn'
        )
    nova.fix()
    assert nova.run("usage", "--json").json()["messages"] == 4
    recent = nova.run("usage", "--since", "7d", "--json").json()
    assert [each["messages"] for each in recent["tasks"]] == [2, 1]
    assert nova.run("usage", "--since", "soon").status == 2


def test_the_ledger_has_a_message_that_was_refused_though_it_is_not_counted(nova):
    nova.fix(need("app.py"), QuotaReached("None left.", delivered=False))
    assert [each["delivered"] for each in nova.run("sent", "--json").json()] == [True, False]
    assert "No model had it" in nova.run("sent").out.partition("app.py")[0]
    assert nova.run("usage", "--json").json()["messages"] == 1


def test_secrets_scan_reads_a_named_folder_whole(nova):
    nova.write(
        {
            "build/.env": f"\nKEY={token()}\n".encode("utf-16"),
            "x.bin": b"\0\1\2",
            ".nova_agents/backups/old.txt": f"KEY={token()}\n",
            ".gitignore": "build/",
        }
    )
    result = nova.run("secrets", "scan", ".", "--json")
    (row,) = map(json.loads, result.out.splitlines())
    assert (result.status, row["file"], row["line"]) == (1, "build/.env", 2)
    assert token() not in result.text
    assert nova.run("secrets", "scan").status == 0
