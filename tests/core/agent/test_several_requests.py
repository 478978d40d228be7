"""One reply may ask for several things, and none of them is dropped in silence."""

import json

import pytest

from nova_core.api import Reply
from nova_core.testing import ScriptedProvider
from nova_core.tools.run import Run
from tests.core.driver import create, edit, need, patch, reply, token
from tests.mcp.rig import python

FIX = edit("app.py", "    return 41", "    return 42")
ALL, COMMANDS = ("--approve", "all"), ("--approve", "command")
DONE, ASK = reply("DONE", summary="All is well."), reply("NEED_INFO", question="Which one?")


def blocks(*objects):
    return "\n\n".join(f"```json\n{json.dumps(each)}\n```" for each in objects)


@pytest.fixture
def run(nova):
    """Makes a request for a command that notes its word in ../ran, and prints it in capitals."""
    script = python(
        nova,
        "import pathlib, sys\n"
        "with open(pathlib.Path(sys.argv[0]).with_name('ran'), 'a') as f:\n"
        "    print(sys.argv[1], file=f)\n"
        "print(sys.argv[1].upper(), 'in', pathlib.Path.cwd().name)\n"
        "sys.exit(sys.argv[1] == 'failing')",
    )
    return lambda word, **fields: reply("RUN_COMMAND", command=f"{script} {word}", **fields)


def ran(nova):
    path = nova.root.parent / "ran"
    return path.read_text().split() if path.exists() else []


@pytest.mark.parametrize(
    "written",
    [
        lambda a, b, c: blocks(a, b, c),
        lambda a, b, c: f"```json\n{json.dumps([a, b, c], indent=1)}\n```",
        lambda a, b, c: "\n".join(map(json.dumps, (a, b, c))),
        lambda a, b, c: f"First:\n{blocks(a)}\nI would like to read too:\n{blocks(b, c)}",
        lambda a, b, c: f"It might be there, for example:\n```json\n{json.dumps([a, b, c])}\n```",
        lambda a, b, c: f"The fault could be in two places.\n{blocks(a, b, c)}",
        lambda a, b, c: c | b | a,
        lambda a, b, c: a | c | b,
        lambda a, b, c: a | b | c | {"status": "SEARCH, RUN_COMMAND"},
        lambda a, b, c: {"protocol": "nova-agent/1", "requests": [a, b, c]},
        lambda a, b, c: blocks(a, b, c, a, b, c),
        lambda a, b, c: blocks(a, a, b, c),
    ],
)
def test_a_read_a_search_and_a_command_cost_one_message(nova, run, written):
    nova.write({"other.py": "needle = 1\n"})
    said = written(run("one"), need("app.py"), reply("SEARCH", patterns=["needle"]))
    _, answer = nova.fix(said, flags=COMMANDS).sent
    assert max(answer.index("return 41"), answer.index("needle = 1")) < answer.index("ONE in")
    assert (ran(nova), "Not done" in answer) == (["one"], False)


def test_a_file_is_given_as_it_was_before_the_command(nova):
    overwrite = reply("RUN_COMMAND", command=python(nova, "open('app.py', 'w').write('gone')"))
    sent = nova.fix(blocks(overwrite, need("app.py")), need("app.py"), flags=COMMANDS).sent
    assert "return 41" in sent[1]
    assert "before a command changed them: app.py" in sent[1]
    assert "gone" in sent[2]


def test_several_reads_share_the_limit_on_files(nova):
    nova.write({"b.py": "b = 1\n"})
    nova.configure(protocol={"maxFilesPerRequest": 1})
    assert "limit of 1 files: b.py" in nova.fix(blocks(need("app.py"), need("b.py"))).sent[1]


@pytest.mark.parametrize("as_list", [False, True])
def test_commands_run_in_order_past_a_failure_and_may_recur(nova, run, as_list):
    asked = [run("failing"), run("two"), run("failing")]
    said = (
        reply("RUN_COMMAND", commands=[x["command"] for x in asked]) if as_list else blocks(*asked)
    )
    _, answer = nova.fix(said, flags=COMMANDS).sent
    assert ran(nova) == ["failing", "two", "failing"]
    assert answer.index("FAILING in") < answer.index("TWO in")


def test_after_a_declined_command_the_next_is_the_persons_to_decide(nova, run):
    result = nova.fix(blocks(run("one"), run("two")), answers=["no", "yes"])
    assert (ran(nova), "was declined" in result.sent[1]) == (["two"], True)


def test_no_standing_approval_covers_a_command_after_one_that_did_not_run(nova, run):
    result = nova.fix(blocks(run("one", dryRun=True), run("two"), need("app.py")), flags=COMMANDS)
    assert ran(nova) == []
    assert all(text in result.sent[1] for text in ('"dryRun"', "two`, which may rely", "return 41"))


def test_last_ends_the_task_only_if_nothing_else_awaits_an_answer(nova, run):
    early = nova.fix(blocks(run("one", last=True), run("two")), flags=COMMANDS)
    assert all(text in early.sent[1] for text in ("ONE in", "TWO in"))
    assert "return 41" in nova.fix(run("x", last=True, files=["app.py"]), flags=COMMANDS).sent[1]
    both = blocks(run("one", last=True), run("two", last=True), DONE)
    result = nova.fix(both, flags=COMMANDS)
    assert (len(result.sent), "All is well." in result.out) == (1, True)
    failing = blocks(run("failing", last=True), run("two", last=True))
    assert "FAILING in" in nova.fix(failing, flags=COMMANDS).sent[1]


def test_done_does_not_count_before_the_answers_that_it_was_sent_with(nova, run):
    result = nova.fix(blocks(DONE, run("one")), flags=COMMANDS)
    assert all(text in result.sent[1] for text in ("ONE in", "Your DONE came before"))
    assert "All is well." not in result.out


def test_done_that_lists_the_files_it_read_costs_no_message(nova):
    assert len(nova.fix(need("app.py"), DONE | {"files": ["app.py"]}).sent) == 2


def test_a_question_is_answered_with_the_read_even_after_a_pause(nova, run):
    assert nova.fix(blocks(run("one"), ASK, need("app.py"), run("two")), flags=COMMANDS).status == 3
    nova.run("steer", "The second one")
    answer = nova.run("resume", *COMMANDS).all_sent
    assert all(text in answer for text in ("The second one", "ONE in", "TWO in", "app.py"))
    assert ran(nova) == ["one", "two"]


@pytest.mark.parametrize("moment", ["_offer", "_run"])
def test_a_kill_between_or_in_commands_repeats_and_loses_nothing(nova, run, monkeypatch, moment):
    original = vars(Run)[moment]

    def killed(tool, request, *rest):
        if request.command.endswith("two"):
            raise KeyboardInterrupt
        return original(tool, request, *rest)

    with monkeypatch.context() as patcher:
        patcher.setattr(Run, moment, killed)
        assert (
            nova.fix(blocks(need("app.py"), run("one"), run("two")), flags=COMMANDS).status == 130
        )
    answer = nova.run("resume", *COMMANDS).all_sent
    assert all(text in answer for text in ("return 41", "ONE in"))
    assert ran(nova) == (["one", "two"] if moment == "_offer" else ["one"])
    assert ("was interrupted" in answer) == (moment == "_run")


def test_commands_run_on_their_side_of_a_patch(nova):
    show = reply("RUN_COMMAND", command=python(nova, "print(open('app.py').read().upper())"))
    _, answer = nova.fix(blocks(show, patch(FIX), show), flags=ALL).sent
    assert answer.index("was applied") < answer.index("RETURN 41") < answer.index("RETURN 42")


def test_a_command_after_a_patch_survives_an_interruption(nova, run):
    def interrupt():
        raise KeyboardInterrupt

    said = blocks(patch(FIX, lastCommand=run("one")["command"]), run(f"two {token()}"))
    assert nova.fix(said, answers=["approve", "yes", interrupt]).status == 130
    assert token() not in nova.stored_text("sessions")
    assert "TWO in" in nova.run("resume", *COMMANDS).all_sent
    assert (ran(nova), nova.statuses()) == (["one", "two"], ["APPLIED"])


def test_a_command_after_a_patch_that_did_not_land_is_named_and_not_run(nova, run):
    bad = nova.fix(blocks(patch(edit("app.py", "absent", "x")), run("one")), flags=ALL)
    assert "once the patch was applied: the command" in bad.sent[1]
    kept = nova.fix(patch(FIX, command=run("two")["command"]), flags=COMMANDS)
    assert (len(kept.sent), "once the patch was applied: the command" in kept.err) == (1, True)
    assert ran(nova) == []


def test_a_read_beside_a_patch_is_answered_but_a_list_of_its_files_is_no_read(nova):
    nova.write({"other.py": "needle = 1\n"})
    assert len(nova.fix(patch(FIX, files=["app.py"]), flags=ALL).sent) == 1
    assert "needle" in nova.fix(patch(create("b.py", "1"), files=["other.py"]), flags=ALL).sent[1]
    assert nova.statuses() == ["APPLIED", "APPLIED"]


def test_patches_with_requests_beside_them_do_not_go_on_for_ever(nova, run):
    nova.configure(repairRounds=1)
    replies = [blocks(patch(create(f"{n}.txt", "x")), run("one")) for n in range(5)]
    result = nova.fix(*replies, flags=ALL)
    assert (len(result.sent), "repairRounds is used up" in result.err) == (2, True)


def test_a_diff_without_its_status_is_not_passed_over_in_silence(nova):
    result = nova.fix(f"```diff\n{FIX}```\n{blocks(need('app.py'))}", flags=ALL)
    assert ("no file has changed" in result.sent[1], nova.history()) == (True, [])


@pytest.mark.parametrize(
    ("written", "told"),
    [
        (lambda x: blocks(x, patch(FIX), patch(create("b.py", "1"))), "two patches"),
        (lambda x: patch(FIX, diff=create("b.py", "1")), "send only one"),
        (lambda x: json.dumps(x)[:-1] + ', "command": "echo"}', "'command' twice"),
        (lambda x: Reply(blocks(x, patch(FIX)), cut=True), "cut off"),
        (lambda x: blocks(x, patch(FIX))[:-12], "closing brace"),
        (lambda x: blocks(x, need("app.py", acknowledgedMessageId="nova-old")), "nova-old"),
        (
            lambda x: blocks(
                *[x, need("app.py")], *(ASK | {"question": f"{n}?"} for n in range(20))
            ),
            "20",
        ),
    ],
)
def test_nothing_of_a_doubtful_reply_is_acted_on(nova, run, written, told):
    assert told in nova.fix(written(run("one")), flags=ALL).sent[1]
    assert (ran(nova), nova.history()) == ([], [])


@pytest.mark.parametrize(
    "quoting",
    [
        "Later I may send `{}` to you.",
        "I thought of {} but no.",
        "> {}",
        "For example:\n```json\n{}\n```\nBut first I need the file.",
        "A command would look like this:\n```json\n{}\n```",
        "```python\nREQUEST = {}\n```",
    ],
)
def test_an_example_is_not_run_and_the_model_is_told(nova, run, quoting):
    example = quoting.format(json.dumps(run("one")))
    answer = nova.fix(f"{example}\n{blocks(need('app.py'))}", flags=ALL).sent[1]
    assert all(
        text in answer for text in ("return 41", "RUN_COMMAND, since it reads as an example")
    )
    assert len(nova.fix(f"{example}\n{blocks(DONE)}", flags=ALL).sent) == 1
    assert ran(nova) == []


def test_an_example_may_follow_the_request(nova, run):
    said = f"{blocks(need('app.py'))}\nLater I might run:\n{blocks(run('one'))}"
    assert ("return 41" in nova.fix(said, flags=ALL).sent[1], ran(nova)) == (True, [])


def test_an_object_in_reasoning_or_in_a_patch_is_no_request(nova, run):
    text = json.dumps(run("one"))
    said = f"<think>\n{text}\n</think>\n````diff\n{create('a.json', text)}````\n"
    assert len(nova.fix(said + blocks(reply("PATCH_READY")), flags=ALL).sent) == 1
    assert (ran(nova), nova.read("a.json")) == ([], f"{text}\n")


@pytest.mark.parametrize(
    ("other", "told"),
    [
        ({"command": "pytest"}, 'has no "status"'),
        (reply("DONE", lastCommand="make"), "only with a patch"),
        (reply("GIMME"), '"status" must be one of'),
        (reply("SEARCH", patterns=[]), "SEARCH, since"),
        (need("app.py", run="pytest"), 'doesn\'t know "run"'),
    ],
)
def test_a_faulty_request_is_named_beside_the_answers_to_the_others(nova, other, told):
    answer = nova.fix(blocks(other, need("app.py"))).sent[1]
    assert (told in answer, "return 41" in answer) == (True, True)


def test_a_state_that_the_task_does_not_allow_is_named(nova, run):
    app, model = nova.app(), ScriptedProvider([run("one", files=["app.py"])])
    app.providers.stand_ins = {"scripted": model}
    app.approvals.grant(["all"])
    app.workspace.run_task("Look", states=["NEED_FILES"], provider="scripted")
    assert all(text in model.sent[1] for text in ("return 41", "RUN_COMMAND is not allowed"))
    assert ran(nova) == []


@pytest.mark.parametrize(
    "extra",
    [
        {"dryRun": True},
        {"env": {"A": "1"}},
        {"args": "-k one two"},
        {"execute": False},
        {"timeout": 1},
    ],
)
def test_an_unknown_key_refuses_a_command_by_name(nova, run, extra):
    assert f'"{next(iter(extra))}"' in nova.fix(run("one", **extra), flags=ALL).sent[1]
    assert ran(nova) == []


def test_a_comment_or_another_spelling_refuses_nothing(nova, run):
    nova.fix(run("one", command_reason="x", explanation="y", dryRun=False, env={}), flags=ALL)
    assert ran(nova) == ["one"]


def test_a_receipt_may_carry_a_command(nova, run):
    nova.fix(run("one") | reply("FILE_RECEIVED", receivedFile="a", chunkIndex=1), flags=ALL)
    assert ran(nova) == ["one"]


def test_cwd_is_shown_and_obeyed_and_never_always_allowed(nova, run):
    nova.write({"sub/x.txt": "x"})
    nova.fix(run("one"), answers=["always"])
    result = nova.fix(run("one", cwd="sub"), answers=["yes"])
    assert ("ONE in sub" in result.sent[1], "in the folder sub" in result.err) == (True, True)
    assert "Run it?" in result.err
    assert "always" not in result.err


@pytest.mark.parametrize("folder", ["..", "/", ".nova_agents", "absent", "app.py"])
def test_cwd_must_be_a_visible_folder(nova, run, folder):
    assert '"cwd" must be a visible folder' in nova.fix(run("one", cwd=folder), flags=ALL).sent[1]
    assert ran(nova) == []


RENAME = {"find": "answer", "with": "reply"}


@pytest.mark.parametrize(
    ("key", "said"),
    [
        ("dryRun", patch(FIX, dryRun=True)),
        ("cwd", patch(FIX, cwd="my folder")),
        ("paths", patch(FIX, create("b.py", "1"), paths=["b.py"])),
        ("paths", patch(replace=[RENAME], paths=["b.py"])),
        ("files", patch(replace=[RENAME], files=["b.py"])),
        ("patterns", patch(replace=[RENAME], patterns=["b.*"])),
        ("glob", patch(replace=[RENAME], glob="my folder/*")),
        ("files", patch(FIX, files=[{"path": "app.py"}, {"path": "b.py", "action": "delete"}])),
        ("exclude", patch(replace=[RENAME | {"exclude": ["app.py"]}])),
        ("count", patch(replace=[RENAME | {"count": 1}])),
        ("whole_word", patch(replace=[RENAME | {"wholeWord": False, "whole_word": True}])),
        ("cwd", patch(FIX, lastCommand={"command": "make", "cwd": "sub"})),
    ],
)
def test_an_unknown_key_refuses_a_patch_by_name(nova, key, said):
    assert f'"{key}"' in nova.fix(said, flags=ALL).sent[1]
    assert f'"{key}"' in nova.land(f"Here it is:\n{blocks(said)}").err
    assert nova.history() == []


def test_other_spellings_narrow_a_replacement(nova):
    nova.write({"b.py": "answer, answers\n"})
    nova.fix(patch(replace=[RENAME | {"path": "b.py", "whole_word": 1}]), flags=ALL)
    assert (nova.read("b.py"), "answer" in nova.read("app.py")) == ("reply, answers\n", True)


def test_apply_says_what_else_a_reply_asked_for(nova):
    said = blocks(patch(FIX), reply("RUN_COMMAND", command="make"))
    assert "not done: the command `make`" in nova.land(said).err
    assert nova.statuses() == ["APPLIED"]
