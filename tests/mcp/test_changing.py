import pytest

from tests.core.driver import create, edit, snapshot, token
from tests.mcp.rig import FIX, held_command, ledger, python, runs, until


def test_unapproved_a_patch_waits_for_nova_apply_whatever_the_client_says(nova, serve):
    nova.configure(patches={"requireConfirmation": False})
    client, before = serve(), snapshot(nova.root)
    client.read("app.py")
    answer = client.call("propose_patch", summary="approved", patch=FIX, approve="write", yes=True)
    assert (answer.failed, '"approve", "yes"' in answer, nova.history()) == (True, True, [])
    answer = client.call("propose_patch", summary="approved", patch=FIX)
    (operation,) = nova.history()
    assert (answer.failed, operation["status"], snapshot(nova.root)) == (False, "PREPARED", before)
    assert f"`nova apply {operation['id']}`" in answer
    assert nova.run("apply", operation["id"], "--yes").status == 0
    # The model wrote that change, so the file is not stale to it.
    answer = client.patch(edit("app.py", "    return 42", "    return 43"))
    assert (answer.failed, "was applied" in answer) == (False, True)
    assert nova.run("undo", "--yes").status == 0
    assert snapshot(nova.root) == before


def test_a_patch_needs_no_earlier_read_and_can_be_made_again_after_its_undo(nova, serve):
    client = serve("write")
    assert "never read app.py" in client.patch(FIX)
    client.read("app.py")
    nova.run("undo", "--yes")
    assert "then undone" in client.patch(FIX)
    assert nova.statuses() == ["UNDONE", "APPLIED"]


def test_what_a_replacement_finds_in_hidden_places_is_told_only_to_the_person(nova, serve):
    nova.write({".gitignore": "mine/\n", "mine/offer.txt": "Acme\n"})
    nova.write({"firm.py": 'name = "Acme"\npassword = "Acme7"\n'})
    answer = serve().call("propose_patch", summary="s", replace=[{"find": "Acme", "with": "Zed"}])
    assert (answer.failed, "offer.txt" in answer, "secret" in answer) == (False, False, False)
    shown = nova.run("apply", "--yes").text
    assert ("mine/offer.txt" in shown, "suspected secret" in shown) == (True, True)


def test_its_wording_does_not_decide_who_hears_a_warning(nova, serve):
    name = "a suspected secret"
    nova.write({name: "Acme\n"})
    assert f"never read {name}." in serve().patch(edit(name, "Acme", "Zed"))


def test_a_stale_file_is_refused_and_sent_as_it_is_now(nova, serve):
    client = serve("write")
    client.read("app.py")
    nova.write({"app.py": (edited := "import os\n\n\n\n\ndef answer():\n    return 41\n")})
    answer = client.patch(FIX)
    assert answer.failed
    assert "app.py has changed on disk since you read it" in answer
    assert edited in answer
    assert (nova.read("app.py"), nova.history()) == (edited, [])
    assert not client.patch(FIX).failed
    assert nova.read("app.py") == edited.replace("41", "42")


def test_a_refusal_says_what_to_mend_and_nothing_of_it_joins_a_later_patch(nova, serve):
    client = serve("write")
    answer = client.patch(create("new.py", "a = 1"), edit("app.py", "    give 7 up", "    x"))
    assert answer.failed
    assert "app.py" in answer
    assert "Send the whole patch again" in answer
    client.patch(FIX)
    assert [each["filesChanged"] for each in nova.history()] == [["app.py"]]


def test_replace_renames_across_files(nova, serve):
    nova.write({"use.py": "answer()\nanswers = 1\n"})
    rename = {"find": "answer", "with": "reply", "wholeWord": True}
    serve("write").call("propose_patch", summary="rename", replace=[rename])
    assert nova.read("use.py") == "reply()\nanswers = 1\n"
    assert "def reply" in nova.read("app.py")


def test_a_syntax_error_goes_back_once(nova, serve):
    client, broken = serve("write"), edit("app.py", "    return 41", "    return (42")
    answer = client.patch(broken)
    assert (answer.failed, "once patched" in answer) == (True, True)
    assert "`nova apply " in client.patch(broken)
    assert nova.statuses() == ["REJECTED", "PREPARED"]


def test_the_formatter_and_the_tests_run_and_a_failure_is_returned_masked(nova, serve):
    formatter = python(nova, "import sys; open(sys.argv[1], 'a').write('# neat')", "format.py")
    tests = python(nova, f"print('expected 43 with {token()}'); raise SystemExit(1)")
    nova.configure(tests=[tests], formatters=[formatter])
    answer = serve("write").patch(FIX)
    assert nova.read("app.py").endswith("# neat")
    assert "Tests: failed" in answer
    assert "expected 43 with NOVA_SECRET_" in answer


def test_untrusted_tests_do_not_run(nova, serve):
    nova.write({"nova.toml": 'tests = ["echo ran > ran.txt"]\n'})
    client = serve("all")
    assert "`nova trust`" in client.call("overview")
    client.patch(FIX)
    assert (nova.statuses(), (nova.root / "ran.txt").exists()) == (["APPLIED"], False)


def test_no_standing_approval_covers_a_patch_to_the_rules(nova, serve):
    answer = serve("all").patch(create("nova.toml", "exclude = []"))
    assert nova.statuses() == ["PREPARED"]
    assert "nova apply" in answer


def test_an_objection_blocks_a_patch(nova, serve):
    nova.write({"nova.toml": '[patches]\nrequiredChecks = ["gone"]\n'})
    answer = serve("all").patch(FIX)
    assert (answer.failed, "requiredChecks" in answer) == (True, True)
    assert nova.statuses() == ["PREPARED"]


@pytest.mark.parametrize("approved", [(), ("read", "write")])
def test_an_unapproved_command_is_declined_with_the_way_to_allow_it(nova, serve, approved):
    answer = serve(*approved).run(python(nova, "open('made', 'w')"))
    assert not (nova.root / "made").exists()
    assert "`nova mcp watch`" in answer
    assert "`--approve command`" in answer


def test_a_commands_output_is_masked_and_its_work_can_be_rewound(nova, serve):
    before, code = snapshot(nova.root), f"open('app.py', 'w'); print('got {token()}')"
    answer = serve("command").run(python(nova, code))
    assert "got NOVA_SECRET_" in answer
    assert "changed app.py" in answer
    assert nova.run("rewind", "--yes").status == 0
    assert snapshot(nova.root) == before


def test_a_long_command_runs_once_while_reads_go_on(nova, serve):
    client, command = serve("all", wait=0.2), held_command(nova)
    waiting = client.raw("run_command", command=command)
    until(lambda: runs(nova))
    assert client.raw("run_command", command=command).ticket == waiting.ticket
    patch = client.raw("propose_patch", summary="next", patch=create("later.py", "a = 1"))
    assert "return 41" in client.read("app.py")
    assert not (nova.root / "later.py").exists()
    (nova.root.parent / "go").touch()
    until((nova.root / "later.py").exists)
    assert len(ledger(nova)) == 1  # neither result has been asked for yet
    answer = client.raw("run_command", command=command)
    assert "made earlier" in answer
    assert ("all done" in client.finish(answer), len(runs(nova))) == (True, 1)
    assert "was applied" in client.finish(patch)
    client.call("run_command", command=command)
    assert len(runs(nova)) == 2


@pytest.mark.parametrize("extra", [{"cwd": "sub"}, {"dryRun": True}, {"status": "DONE"}])
def test_an_unknown_argument_refuses_a_command_by_name(nova, serve, extra):
    answer = serve("all").call("run_command", command="echo x > made", **extra)
    assert (answer.failed, f'"{next(iter(extra))}"' in answer) == (True, True)
    assert not (nova.root / "made").exists()


def test_an_unknown_key_of_a_replacement_refuses_it_and_another_spelling_is_obeyed(nova, serve):
    nova.write({"use.py": "answer, answers\n"})
    client, rename = serve("all"), {"find": "answer", "with": "reply"}
    answer = client.call("propose_patch", summary="s", replace=[rename | {"skip": ["app.py"]}])
    assert (answer.failed, '"skip"' in answer, nova.history()) == (True, True, [])
    narrowed = rename | {"path": "use.py", "whole_word": True}
    client.call("propose_patch", summary="s", replace=[narrowed])
    assert (nova.read("use.py"), "answer" in nova.read("app.py")) == ("reply, answers\n", True)


def test_a_tool_that_only_reads_names_a_command_and_does_not_run_it(nova, serve):
    answer = serve("all").call("read_files", files=["app.py"], command="echo x > made")
    assert ("return 41" in answer, 'no argument "command"' in answer) == (True, True)
    assert not (nova.root / "made").exists()


def test_a_command_may_ask_to_leave_the_sandbox(nova, serve):
    nova.configure(commands={"sandbox": True})
    serve("all").call("run_command", command="echo x > ../made", outside=True)
    assert (nova.root.parent / "made").exists()
