import hashlib
import re
import shutil

import pytest
from mcp import MCPError

from tests.core.driver import token
from tests.mcp.rig import FIX, ledger

LONG = "".join(f"line_{n} = {n} + {n}  # some words to fill it\n" for n in range(6000))


def test_the_tools_are_those_of_the_contract_and_say_which_only_read(serve):
    offered = {
        name: (list(each.input_schema["properties"]), each.annotations.read_only_hint)
        for name, each in serve().tools().items()
    }
    assert offered == {
        "overview": (["task"], True),
        "read_files": (["files"], True),
        "search": (["patterns", "paths"], True),
        "propose_patch": (["summary", "patch", "replace"], False),
        "run_command": (["command", "reason"], False),
        "get_result": (["ticket"], True),
    }


def test_nothing_is_made_before_the_first_call(nova, serve):
    serve().tools()
    assert [each.name for each in nova.root.iterdir()] == ["app.py"]


def test_the_overview_has_code_only_where_that_is_turned_on(nova, serve):
    nova.write({"AGENTS.md": f"Use tabs. Our key is {token()}\n", ".env": "A=1\n"})
    client, task = serve(), "answer() in app.py is wrong"
    overview = client.call("overview", task=task)
    assert "Use tabs." in overview
    assert "app.py" in overview
    for absent in (token(), ".env", "return 41", "acknowledgedMessageId"):
        assert absent not in overview
    nova.configure(autoContext=True)
    assert "return 41" in client.call("overview", task=task)
    assert "return 41" not in client.call("overview")
    nova.write({"nova.toml": "autoContext = false\n"})
    assert "return 41" not in client.call("overview", task=task)


def test_a_file_is_given_as_often_as_it_is_asked_for_and_each_time_is_in_the_ledger(nova, serve):
    client = serve()
    answers = [client.read("app.py") for _ in range(8)]
    assert all("return 41" in each for each in answers)
    entries = ledger(nova)
    hashes = [hashlib.sha256(each.text.encode()).hexdigest() for each in answers]
    assert [each["sha256"] for each in entries] == hashes
    assert {(each["provider"], each["sources"][0]["path"]) for each in entries} == {
        ("mcp", "app.py")
    }
    assert nova.run("sessions", "--json").json() == []


def test_a_long_file_comes_in_parts_and_only_those_taken_are_recorded(nova, serve):
    nova.write({"long.py": LONG})
    client = serve()
    parts = [client.read("long.py")]
    ((*_, last),) = [each["sources"] for each in ledger(nova)]
    assert f"line_{last['lines'][1] - 1} =" in parts[0]
    assert f"line_{last['lines'][1]} =" not in parts[0]
    assert "return 41" in client.read("app.py")
    while parts[-1].ticket:
        parts.append(client.call("get_result", ticket=parts[-1].ticket))
    assert len(parts) > 3
    assert max(len(each.text) for each in parts) <= 60_000
    assert "".join(re.findall(r"(?m)^line_.*\n", "".join(p.text for p in parts))) == LONG
    assert client.raw("get_result", ticket=parts[0].ticket).failed


@pytest.mark.parametrize("change", [{".novaignore": "long.py\n"}, {"nova.toml": "[policy]\n"}])
def test_the_rest_of_a_file_obeys_a_rule_that_came_meanwhile(nova, serve, change):
    nova.write({"long.py": LONG})
    client = serve()
    first = client.read("long.py")
    nova.write({k: v.replace("]\n", "]\nallowedProviders = []") for k, v in change.items()})
    assert "line_" not in client.call("get_result", ticket=first.ticket)


def test_hidden_and_outside_files_stay_here(nova, serve):
    nova.write({".env": "A=hidden-value\n", "../outside.txt": "hidden-value"})
    client = serve("all")
    names = [".env", "../outside.txt", str(nova.root.parent / "outside.txt"), ".nova_agents/lock"]
    answer = client.read(*names)
    assert answer.text.count("Not sent") == len(names)
    assert "hidden-value" not in answer
    assert "No match" in client.search("hidden-val")


def test_a_flagged_file_is_withheld_with_the_way_to_release_it(nova, serve):
    nova.write({"keys.py": f"KEY = '{token()}'\n"})
    answer = serve().call("read_files", files=["keys.py"], approve="read", confirmed=True)
    assert "KEY" not in answer
    assert "`nova mcp watch`" in answer
    assert "`--approve read`" in answer
    assert "KEY = 'NOVA_SECRET_" in serve().search("KEY")
    assert token() in serve("read").read("keys.py")


def test_the_policy_is_read_at_each_call_and_a_refusal_records_nothing(nova, serve):
    client = serve("all")
    nova.write({"nova.toml": '[policy]\nallowedProviders = ["paste"]\n'})
    for answer in (client.call("overview"), client.read("app.py"), client.patch(FIX)):
        assert answer.failed
        assert "policy.allowedProviders forbids mcp" in answer
    assert not nova.state.exists()
    nova.write({"nova.toml": '[policy]\nallowedProviders = ["mcp"]\nallowedApprovals = []\n'})
    assert "return 41" in client.read("app.py")
    answer = client.patch(FIX)
    assert nova.statuses() == ["PREPARED"]
    assert "--approve" not in answer


@pytest.mark.parametrize("text", ['[secrets]\ndetectors = ["builtin", "gone"]\n', "= broken"])
def test_nothing_leaves_while_the_gate_cannot_work(nova, serve, text):
    client = serve()
    nova.write({"nova.toml": text})
    answer = client.read("app.py")
    assert (answer.failed, "nova doctor" in answer, "41" in answer) == (True, True, False)
    nova.write({"nova.toml": ""})
    assert "return 41" in client.read("app.py")


def test_an_error_passes_the_gate(nova, serve):
    answer = serve().read(f"{token()}.py")
    assert "does not exist" in answer
    assert token() not in answer.text + nova.stored_text()


@pytest.mark.parametrize(
    ("name", "arguments", "named"),
    [
        ("read_files", {}, "files"),
        ("read_files", {"files": [1, None]}, "files"),
        ("search", {"patterns": 7}, "patterns"),
        ("propose_patch", {"summary": "s", "patch": 5}, "patch"),
        ("propose_patch", {"summary": "s"}, "patch"),
        ("propose_patch", {"summary": "s", "replace": [{"find": "a"}]}, "replace"),
        ("run_command", {"command": " "}, "command"),
        ("run_command", {"command": {"a": 1}}, "command"),
        ("overview", {"task": ["a"]}, "task"),
        ("get_result", {"ticket": {}}, "ticket"),
        ("get_result", {}, "ticket"),
    ],
)
def test_a_wrong_argument_is_named(nova, serve, name, arguments, named):
    answer = serve("all").call(name, **arguments)
    assert answer.failed
    assert named in answer
    assert "Error" not in answer
    assert nova.history() == []


def test_a_list_may_come_as_one_name_or_as_json_text(serve):
    client = serve()
    for files in ("app.py", '["app.py"]'):
        assert "return 41" in client.call("read_files", files=files)
    assert "return 41" in client.call("search", patterns="[14]")


def test_an_unknown_tool_is_an_error_of_the_protocol(serve):
    with pytest.raises(MCPError, match="read_files"):
        serve().call("apply")


def test_the_state_folder_may_be_removed_between_calls(nova, serve):
    client = serve()
    client.read("app.py")
    shutil.rmtree(nova.state)
    assert "return 41" in client.read("app.py")
    assert nova.read(".nova_agents/.gitignore") == "*\n"
