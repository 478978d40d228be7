import sys

import pytest
from pydantic import BaseModel

from nova_core.api import NovaError, Paused, QuotaReached, Untrusted
from tests.core.driver import command, create, edit, need, patch, token

FIX = edit("app.py", "    return 41", "    return 42")


class Verdict(BaseModel):
    fine: bool
    notes: list[str] = []


def test_a_chat_is_gated_validated_corrected_and_counted(nova, open_workspace):
    def echo():
        yield {"fine": "perhaps"}
        yield {"fine": True, "notes": [sent[0].split()[1]]}

    workspace, sent = open_workspace()
    workspace.provider()._replies = echo()
    with workspace.chat("review") as chat:
        verdict = chat.ask(f"Check {token()}", schema=Verdict, files=["app.py"])
    assert token() not in "".join(sent)
    assert ("return 41" in sent[0], "fine:" in sent[1]) == (True, True)
    assert (verdict.notes, chat.messages) == ([token()], 2)
    assert nova.run("usage", "--json").json()["tasks"][0]["task"] == "review"


def test_a_prompt_over_the_limit_goes_in_parts(open_workspace):
    workspace, sent = open_workspace("OK", "The answer")
    assert workspace.chat("long").ask("some words\n" * 8000) == "The answer"
    assert max(map(len, sent)) <= 60_000
    assert "".join(sent).count("some words") == 8000


def test_asking_again_after_a_pause_collects_the_reply(nova, open_workspace, monkeypatch):
    monkeypatch.setattr(sys, "stdin", None)
    with pytest.raises(Paused):
        open_workspace()[0].chat("x", provider="paste").ask("Well?")
    (message,) = (nova.state / "output").glob("*-message.txt")
    message.with_name(message.name.replace("message", "reply")).write_text("Yes.")
    assert open_workspace()[0].chat("x", provider="paste").ask("Well?") == "Yes."
    assert nova.run("usage", "--json").json()["messages"] == 1


def test_a_task_can_be_narrowed(nova, open_workspace):
    replies = (patch(FIX), command("echo hi && echo ho"), command("echo hi"), "It returns 41.")
    workspace, sent = open_workspace(*replies, approve=["all"])
    result = workspace.run_task(
        "Explain", context="Be brief.", states=["RUN_COMMAND"], commands=["echo *"]
    )
    assert ("Be brief." in sent[0], "PATCH_READY" in sent[0]) == (True, False)
    assert ("not allowed" in sent[1], "OUTPUT" in sent[2], "OUTPUT" in sent[3]) == (
        True,
        False,
        True,
    )
    assert (result.answer, result.operations) == ("It returns 41.", ())


def test_a_named_task_is_repeated_for_free_and_followed_up_in_its_chat(open_workspace):
    workspace, sent = open_workspace(patch(FIX), need("app.py"), patch(FIX))
    first = workspace.run_task("Fix", key="k", apply=False, only_read_files=True)
    assert "read it before" in sent[1]
    assert workspace.run_task("Fix", key="k") == first
    workspace.run_task("More", key="k")
    assert (len(sent), "More" in sent[3], "nova-agent/1" in sent[3]) == (4, True, False)


def test_a_follow_up_in_a_rebuilt_chat_attaches_its_files_anew(open_workspace):
    open_workspace()[0].run_task("Read", key="k", files=["app.py"])
    workspace, sent = open_workspace()
    workspace.run_task("Again", key="k", files=["app.py"])
    assert all(text in sent[0] for text in ("Read", "Again", "return 41"))


def test_an_objection_blocks_every_route_until_it_is_lifted(nova, open_workspace):
    workspace, _ = open_workspace()
    both = FIX + create("b.py", "1")
    operation = workspace.prepare(both, "two files", objections={"gate": "Needs a person."})
    routes = [
        nova.run("apply", "--yes"),
        nova.land(both),
        nova.land(FIX),
        nova.fix(patch(FIX), flags=("--approve", "all")),
    ]
    assert [(each.status, "Needs a person." in each.err) for each in routes] == [(3, True)] * 4
    workspace.set_objection(operation.id, "gate", None)
    assert workspace.offer(operation.id, confirmed=True).status == "APPLIED"


def test_new_text_keeps_a_files_bytes(nova, open_workspace):
    nova.write({"a.txt": "é\r\nb\r\n".encode("utf-16")})
    workspace, _ = open_workspace(approve=["write"])
    assert workspace.prepare({"a.txt": workspace.read("a.txt")}, "same") is None
    workspace.offer(workspace.prepare({"a.txt": "é\nc\n", "app.py": None}, "new").id)
    assert (nova.root / "a.txt").read_bytes() == "é\r\nc\r\n".encode("utf-16")
    assert workspace.read("app.py") is None


def test_a_new_file_may_begin_with_a_bom(nova, open_workspace):
    workspace, _ = open_workspace(approve=["write"])
    workspace.offer(workspace.prepare({"a.csv": "\ufeffé\n"}, "for a spreadsheet").id)
    assert (nova.root / "a.csv").read_bytes() == "é\n".encode("utf-8-sig")


def test_tests_run_on_a_scratch_copy_and_only_with_consent(nova, open_workspace):
    code = "import app; open('left', 'w'); assert app.answer() == 42"
    nova.configure(tests=[{"command": sys.executable, "args": ["-c", code]}])
    operation = open_workspace()[0].prepare(FIX, "fix")
    assert open_workspace()[0].test(operation.id) is None
    (result,) = open_workspace(approve=["command"])[0].test(operation.id)
    assert result.status == "passed"
    assert ("41" in nova.read("app.py"), (nova.root / "left").exists()) == (True, False)


def test_records_are_signed_for_their_key_and_their_user(
    nova, open_workspace, monkeypatch, tmp_path
):
    workspace, _ = open_workspace()
    workspace.save("mine", "a", {"approved": True})
    records = workspace.storage("mine", "records")
    (records / "b.json").write_bytes((records / "a.json").read_bytes())
    with pytest.raises(NovaError, match="not written by your Nova"):
        workspace.load("mine", "b")
    monkeypatch.setenv("NOVA_HOME", str(tmp_path / "another user"))
    with pytest.raises(NovaError, match="nova trust"):
        open_workspace()[0].load("mine", "a")
    nova.run("trust", "--yes")
    assert open_workspace()[0].load("mine", "a") == {"approved": True}


def test_a_record_that_was_edited_is_untrusted(open_workspace):
    workspace, _ = open_workspace()
    workspace.save("mine", "note", {"text": "mine"})
    path = workspace.storage("mine", "records", "note.json")
    path.write_bytes(path.read_bytes().replace(b'"mine"', b'"theirs"'))
    with pytest.raises(Untrusted):
        workspace.load("mine", "note")


def test_an_error_names_the_task_that_it_interrupted(open_workspace):
    workspace, _ = open_workspace(QuotaReached("No messages left."))
    with pytest.raises(QuotaReached) as caught:
        workspace.run_task("Fix it")
    error = caught.value
    assert error.reason.startswith("No messages left.")
    assert "nova resume" not in error.reason
    assert str(error).endswith(f"nova resume {error.saved_task}")
