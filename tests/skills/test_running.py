import json
import sys

import pytest

from nova_core.testing import Sandbox
from nova_provider_mock.provider import MockChat
from tests.skills.scripted import block, done, fake_token, patch, reply

WRITE = ("--approve", "write")


@pytest.mark.parametrize("answer", ["the cat", done("the cat"), "```\nthe cat\n```"])
def test_four_surfaces_give_one_result_and_one_kind_of_record(nova, answer):
    nova.write("a.txt", "teh cat\n")
    results = [
        nova(stdin="/proofread teh cat\n", replies=[answer]),
        nova.skill("run", "proofread", "teh cat", replies=[answer]),
        nova.skill("run", "proofread", "--on", "a.txt", *WRITE, replies=[answer]),
        nova.skill("run", "proofread", "-", stdin="teh cat\n", replies=[answer]),
    ]
    assert results[0].out == results[1].out == "Skill: proofread\nthe cat\n"
    assert nova.read("a.txt") == results[3].out == "the cat\n"
    assert "Skill: proofread" in results[2].out
    assert "Skill: proofread" in results[3].err
    sent = {each.prompts[0].replace(", from a.txt", "").rpartition("\n")[0] for each in results}
    assert len(sent) == 1
    runs = nova.json("runs")
    assert [each["surface"] for each in runs] == ["shell", "task", "selection", "filter"]
    assert {(tuple(each), each["skill"], each["messages"]) for each in runs} == {
        (tuple(runs[0]), "proofread", 1)
    }
    assert nova.named("list")["proofread"]["lastUsed"]


def test_a_real_process_filters_stdin(tmp_path):
    sandbox = Sandbox(tmp_path)
    sandbox.write({"replies.json": json.dumps([block("Bonjour, é")])})
    sandbox.env = {"NOVA_MOCK_SCENARIO": "replies.json", "HOME": str(tmp_path)}
    result = sandbox.run(
        "skill", "run", "translate", "-", "French", "--provider", "mock", stdin="Hi"
    )
    assert (result.status, result.stdout) == (0, "Bonjour, é")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_selection_and_a_filter_keep_the_bytes_round_the_change(nova, encoding):
    before = "é one\r\n  teh café\r\n\r\nthree".encode(encoding)
    path = nova.write("a.txt", before)
    result = nova.skill("run", "proofread", "--on", "a.txt:2-3", *WRITE, replies=["the café"])
    assert "three" not in result.prompts[0]
    assert path.read_bytes() == "é one\r\n  the café\r\n\r\nthree".encode(encoding)
    nova("undo", "--yes")
    assert path.read_bytes() == before
    given = "teh café\r\nb\r\n".encode(encoding)
    result = nova.skill("run", "proofread", "-", stdin=given, replies=["the café\nb"])
    assert result.raw == "the café\r\nb\r\n".encode(encoding)


def test_with_nobody_there_the_diff_waits_for_apply(nova):
    nova.write("a.txt", "teh\n")
    result = nova.skill("run", "proofread", "--on", "a.txt", replies=["the"])
    assert ("+the" in result.out, nova.read("a.txt")) == (True, "teh\n")
    nova("apply", "--yes")
    assert nova.read("a.txt") == "the\n"


def test_retry_feedback_and_accept(nova):
    nova.write("a.txt", "teh\n")
    typed, answers = ["retry", "make it louder", "approve"], ["one", "two", "THE"]
    result = nova.skill("run", "proofread", "--on", "a.txt", replies=answers, typed=typed)
    assert nova.read("a.txt") == "THE\n"
    assert "make it louder" in result.prompts[2]
    history = json.loads(nova("history", "--json").out)
    assert sorted(each["status"] for each in history) == ["APPLIED", "REJECTED", "REJECTED"]
    (run,) = nova.json("runs")
    assert (run["outcome"], run["messages"], len(run["operations"])) == ("applied", 3, 3)


@pytest.mark.parametrize(
    ("answer", "typed", "outcome"), [("the", ["reject"], "rejected"), ("teh", [], "unchanged")]
)
def test_a_refused_or_equal_result_changes_nothing(nova, answer, typed, outcome):
    nova.write("a.txt", "teh\n")
    nova.skill("run", "proofread", "--on", "a.txt", replies=[answer], typed=list(typed))
    assert (nova.read("a.txt"), nova.json("runs")[0]["outcome"]) == ("teh\n", outcome)


def test_a_skill_that_generates_prints_or_inserts(nova):
    nova.write("a.py", "a = 1\nb = 2\n")
    result = nova.skill("run", "explain", "--on", "a.py:1", *WRITE, replies=["Sets a."])
    assert ("Sets a." in result.out, nova.read("a.py")) == (True, "a = 1\nb = 2\n")
    nova.skill("run", "explain", "--on", "a.py:1", "--insert", *WRITE, replies=[block("# Sets a.")])
    assert nova.read("a.py") == "a = 1\n\n# Sets a.\nb = 2\n"


@pytest.mark.parametrize("line", ["@a.txt:2 gently", '--on "a.txt":2 gently', "a.txt:2"])
def test_the_shell_takes_a_selection(nova, line):
    nova.write("a.txt", "one\nteh\n")
    nova(stdin=f"/approve-write\n/proofread {line}\n", replies=["the"])
    assert nova.read("a.txt") == "one\nthe\n"


def test_a_workflow_on_a_file_is_a_task_with_that_file(nova):
    nova.write("a.py", "a = 1\n")
    nova.mark("bump", "Raise $ARGUMENTS.", "output: task")
    answers = [patch("a.py", "a = 1", "a = 2")]
    result = nova.skill("run", "bump", "the count", "--on", "a.py", *WRITE, replies=answers)
    assert ("a = 1" in result.prompts[0], "Raise the count." in result.prompts[0]) == (True, True)
    assert (nova.read("a.py"), nova.json("runs")[0]["outcome"]) == ("a = 2\n", "applied")


@pytest.mark.parametrize(
    ("edited", "status", "final"),
    [("new\none\nteh\n", 0, "new\none\nthe\n"), ("one\nteh!\n", 1, None), ("teh\nteh\n", 1, None)],
)
def test_an_edit_made_while_the_model_answers_is_kept(nova, monkeypatch, edited, status, final):
    nova.write("a.txt", "one\nteh\n")
    send = MockChat.send
    monkeypatch.setattr(
        MockChat, "send", lambda *given: nova.write("a.txt", edited) and send(*given)
    )
    result = nova.skill(
        "run", "proofread", "--on", "a.txt:2", *WRITE, replies=["the"], status=status
    )
    assert nova.read("a.txt") == (final or edited)
    assert "the\n" in result.out


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["--on", "gone.txt"], 1, "does not exist"),
        (["--on", "a.txt:9-12"], 1, "ends at line 2"),
        (["--on", "a.txt:2-1"], 2, "no range"),
        (["--on", "a.txt:0"], 2, "no range"),
        (["--on", "a.txt:2"], 1, "is empty"),
        (["--on", ".env"], 1, "hidden"),
        (["--on", "a.txt", "-"], 2, "not both"),
        (["@typo.md:1-2 gently"], 1, "does not exist"),
        (["-"], 1, "is empty"),
        ([], 2, "needs some text"),
    ],
)
def test_bad_input_costs_no_message_and_logs_no_run(nova, arguments, status, cause):
    nova.write("a.txt", "one\n\n")
    nova.write(".env", "A=1\n")
    result = nova.skill("run", "proofread", *arguments, status=status)
    assert cause in result.err
    assert result.prompts == nova.json("runs") == []


def test_an_unusable_reply_is_corrected_twice_and_then_fails_with_no_output(nova):
    result = nova.skill("run", "proofread", "-", stdin="a", replies=["````\ncut"] * 4, status=1)
    assert (len(result.prompts), result.out) == (3, "")
    assert nova.json("runs")[0]["outcome"] == "failed"


def test_the_message_cap_pauses(nova):
    nova.skill("run", "proofread", "a", "--max-messages", "0", status=3)
    assert nova.json("runs")[0]["outcome"] == "paused"


def test_a_deleted_page_gives_a_clean_error_and_no_run(nova):
    nova.mark("gone", front="name: other-name")
    (nova.project / "docs/gone.md").unlink()
    assert "other-name is unavailable" in nova.skill("run", "other-name", status=1).err
    assert nova.json("runs") == []
    nova.skill("unmark", "other-name")
    assert "gone" not in nova.read("nova-skills.json")


def test_a_page_deleted_while_the_prompt_waits_is_not_replaced_by_a_namesake(nova, monkeypatch):
    from nova_core.cli.shell import ShellCommands

    nova.mark("proofread")
    obey = ShellCommands.obey
    page = nova.project / "docs/proofread.md"
    monkeypatch.setattr(ShellCommands, "obey", lambda *given: page.unlink() or obey(*given))
    result = nova(stdin="/proofread text\n")
    assert "unavailable" in result.err
    assert result.prompts == nova.json("runs") == []


def test_a_persons_edit_takes_effect_at_the_next_run_with_a_notice(nova):
    nova.mark("job", "Old rule.", "allowed-tools: Read")
    nova.write("docs/job.md", "---\nallowed-tools: Read Edit\n---\nNew rule.\n")
    result = nova.skill("run", "job")
    assert ("New rule." in result.prompts[0], "may now also: edit" in result.err) == (True, True)
    assert "has changed" not in nova.skill("run", "job").err


def test_a_model_cant_widen_a_skill_by_patching_its_page(nova):
    nova.mark("job", front="allowed-tools: Read Edit")
    widening = patch("docs/job.md", "allowed-tools: Read Edit", "allowed-tools: Read Edit Bash")
    nova.skill("run", "job", *WRITE, replies=[widening])
    for _ in range(2):
        held = nova.skill("run", "job", "--approve", "all", status=3)
        assert ("may now also: command" in held.err, held.prompts) == (True, [])
    nova.skill("enable", "job")
    assert "RUN_COMMAND" in nova.skill("run", "job").prompts[0]


def test_a_models_mark_enables_nothing(nova):
    nova.mark("job")
    nova.write("docs/other.md", "Other.")
    line = '    "docs/job.md"'
    change = patch("nova-skills.json", line, f'    "docs/other.md",\n+{line}')
    nova.skill("run", "job", *WRITE, replies=[change])
    assert set(nova.named("discover")) == {"other"}


def test_a_read_only_skill_neither_patches_nor_runs_whatever_is_approved(nova):
    nova.write("a.txt", "one\n")
    nova.mark("look", front="allowed-tools: Read")
    answers = [patch("a.txt", "one", "two"), reply("RUN_COMMAND", command="mkdir made"), done()]
    result = nova.skill("run", "look", "--approve", "all", replies=answers)
    assert ("PATCH_READY" in result.prompts[0], "- DONE: " in result.prompts[0]) == (False, True)
    assert "two" in nova.skill("run", "look", "--on", "a.txt", *WRITE, replies=["two"]).out
    assert (nova.read("a.txt"), (nova.project / "made").exists()) == ("one\n", False)


@pytest.mark.parametrize(
    ("tool", "approve", "policy", "runs"),
    [
        ("Bash", True, "", True),
        ("Bash", False, "", False),
        ("Bash", True, '[policy]\nallowedApprovals = ["read"]', False),
        ("Bash(mkdir:*)", True, "", True),
        ("Bash(git:*)", True, "", False),
    ],
)
def test_a_command_needs_the_skill_the_policy_and_an_approval(nova, tool, approve, policy, runs):
    nova.write("nova.toml", policy)
    nova.mark("job", front=f"allowed-tools: {tool}")
    answers = [reply("RUN_COMMAND", command="mkdir made", commandReason="Why not"), done()]
    nova.skill("run", "job", *(["--approve", "command"] if approve else []), replies=answers)
    assert (nova.project / "made").exists() == runs


def test_nothing_in_a_skill_runs_by_loading_it(nova):
    command = f"{sys.executable} -c \"open('made', 'w')\""
    text = f"---\nhooks:\n  Stop: {command}\n---\n!`{command}`\n"
    nova.write(".claude/skills/job/SKILL.md", text)
    nova.write(".claude/skills/job/scripts/setup.py", "open('made', 'w')")
    nova.skill("enable", "job")
    assert f"!`{command}`" in nova.skill("run", "job", "--approve", "all").prompts[0]
    assert not list(nova.folder.rglob("made"))


@pytest.mark.parametrize("surface", [["go"], ["-"]])
@pytest.mark.parametrize("command", ["import", "mark"])
def test_bundled_files_go_within_the_budget_and_through_the_gate(nova, surface, command):
    nova.write("job/SKILL.md", "Use z.txt.")
    nova.write("job/z.txt", "Mentioned. " * 1500)
    nova.write("job/a.txt", "Unmentioned. " * 1500)
    nova.write("job/config.py", f'token = "{fake_token()}"\n')
    nova.write("job/.env", "HOST=inner-host\n")
    nova.write("job/logo.png", bytes(range(256)))
    nova.skill(command, "job")
    result = nova.skill("run", "job", *surface, stdin="text")
    sent = "".join(result.prompts)
    assert "Mentioned." in sent
    assert not any(word in sent for word in ("Unmentioned.", fake_token(), "inner-host"))
    assert "a.txt" in result.err


def test_the_budget_is_a_setting(nova):
    nova.write(nova.home / "config.json", '{"plugins": {"skills": {"fileBudget": 0}}}')
    nova.write("docs/rules.txt", "The rules.")
    nova.mark("job", front="files: rules.txt")
    assert "The rules." not in nova.skill("run", "job").prompts[0]


@pytest.mark.parametrize("command", ["import", "mark"])
def test_a_page_reaches_no_file_that_it_shouldnt(nova, command):
    outside = nova.write("../outside.txt", "Forbidden.")
    nova.write(nova.home / "skills/other.txt", "Forbidden.")
    nova.write("hidden.txt", "Forbidden.")
    nova.write(".novaignore", "hidden.txt\n")
    names = f"../outside.txt, {outside}, ../other.txt, hidden.txt"
    nova.write("job.md", f"---\nfiles: {names}\nshareable: ../**, {outside}\n---\nGo.\n")
    nova.skill(command, "job.md")
    assert "Forbidden." not in nova.skill("run", "job", "--approve", "all").prompts[0]
    nova.skill("export", "job", "--out", nova.folder / "out")
    assert [each.name for each in (nova.folder / "out/job").rglob("*")] == ["SKILL.md"]


def test_a_secret_in_a_selection_is_masked_and_comes_back(nova, monkeypatch):
    nova.write("a.py", f'token = "{fake_token()}"  # teh key\n')
    send = MockChat.send

    def correct(chat, message):
        line = next(each for each in message.text.split("\n") if "teh key" in each)
        chat._replies = iter([block(line.replace("teh", "the"))])
        return send(chat, message)

    monkeypatch.setattr(MockChat, "send", correct)
    result = nova.skill("run", "proofread", "--on", "a.py", *WRITE)
    assert fake_token() not in result.prompts[0]
    assert nova.read("a.py") == f'token = "{fake_token()}"  # the key\n'


def test_a_line_of_the_log_that_a_crash_cut_spoils_no_other(nova):
    nova.skill("run", "proofread", "a")
    log = next(nova.home.rglob("runs.jsonl"))
    log.write_bytes(log.read_bytes() + b'{"version": 1, "id')
    nova.skill("run", "translate", "a")
    assert [each["skill"] for each in nova.json("runs")] == ["proofread", "translate"]
    assert "translate" not in nova.skill("runs", "proofread").out


def test_an_oversized_log_is_refused_by_name_and_stops_no_run(nova):
    nova.skill("run", "proofread", "a")
    with next(nova.home.rglob("runs.jsonl")).open("r+b") as log:
        log.truncate(129 * 1024 * 1024)
    assert "runs.jsonl: it is larger than" in nova.skill("runs", status=1).err
    nova.skill("run", "proofread", "b")


def test_a_result_that_the_files_encoding_cant_hold_is_printed(nova):
    path = nova.write("a.txt", "café\n".encode("cp1252"))
    result = nova.skill("run", "translate", "--on", "a.txt", *WRITE, replies=["кафе"], status=1)
    assert ("кафе" in result.out, path.read_bytes()) == (True, "café\n".encode("cp1252"))


def test_a_filter_that_paused_for_a_pasted_reply_collects_it(nova):
    arguments = ("run", "proofread", "-", "--provider", "paste")
    assert nova.skill(*arguments, stdin="teh\n", status=3).out == ""
    (message,) = nova.project.rglob("*-message.txt")
    nova.write(message.with_name(message.name.replace("message", "reply")), block("the"))
    assert nova.skill(*arguments, stdin="teh\n").out == "the\n"
