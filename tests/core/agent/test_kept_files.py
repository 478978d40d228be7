"""A refusal keeps the good files, and the model resends only the others."""

import json

import pytest

from nova_core.api import QuotaReached
from nova_core.plugins import Plugins
from tests.core.agent.test_settled_locally import WRITE, NoOops, saving
from tests.core.driver import edit, need, patch, reply, token

NAMES = ("a.py", "b.py", "c.py")
PAUSE = QuotaReached("None left.")


def good(name, text="new"):
    return edit(name, "old", text)


def bad(name):
    return edit(name, "absent", "new")


REFUSED = patch(good("a.py"), bad("b.py"), good("c.py"))


@pytest.fixture(autouse=True)
def files(nova):
    nova.write(dict.fromkeys(NAMES, "old\n"))


def texts(nova):
    return "".join(map(nova.read, NAMES)).split()


def test_only_the_failed_file_is_resent_and_the_whole_is_shown(nova):
    result = nova.fix(REFUSED, patch(good("b.py")), answers=["approve"])
    assert all(x in result.sent[1] for x in ("changes to a.py, c.py", "again (b.py)", '"afresh"'))
    assert result.out.count("+new") == 3
    mark = "Carried over from an earlier reply: a.py, c.py"
    assert result.err.index(mark) < result.err.index("Apply it?")
    assert "Carried over" in nova.stored_text("diff")
    assert texts(nova) == ["new"] * 3
    assert not list(nova.state.glob("output/*.kept.json"))


def test_with_no_good_file_the_whole_patch_is_asked_for(nova):
    assert "whole patch again" in nova.fix(patch(bad("a.py"))).sent[1]


def test_a_model_that_resends_everything_gets_that(nova):
    result = nova.fix(REFUSED, patch(*(good(name, "newer") for name in NAMES)), flags=WRITE)
    assert (texts(nova), "Carried" in result.err) == (["newer"] * 3, False)


@pytest.mark.parametrize(
    "fields",
    [
        {"afresh": True, "summary": "Toinen tapa"},
        {"summary": "Starting afresh: only b needs to change"},
        {"summary": "One file", "reason": "Please disregard my previous patch."},
        {"summary": "重新开始"},
    ],
)
def test_a_model_that_starts_afresh_gets_that_and_the_person_is_told(nova, fields):
    result = nova.fix(REFUSED, patch(good("b.py"), **fields), flags=WRITE)
    assert texts(nova) == ["old", "new", "old"]
    assert "earlier changes to a.py, c.py are not part" in result.err


@pytest.mark.parametrize(
    "fields",
    [
        {"afresh": False, "summary": "Make the counter start over"},
        {"summary": "No need to start over."},
        {"summary": "Ignore my previous patch for b.py"},
    ],
)
def test_other_words_drop_nothing(nova, fields):
    nova.fix(REFUSED, patch(good("b.py"), **fields), flags=WRITE)
    assert texts(nova) == ["new"] * 3


def test_a_failed_file_that_is_left_out_needs_a_person(nova):
    result = nova.fix(
        patch(good("a.py"), bad("b.py"), bad("c.py")), patch(good("b.py")), flags=WRITE
    )
    assert (texts(nova), "only part of the change: c.py" in result.err) == (["old"] * 3, True)
    assert "only part of the change: c.py" in nova.run("apply", "--yes").err


def test_they_outlast_a_pause_and_a_new_chat_is_told_of_them(nova):
    assert nova.fix(REFUSED, PAUSE).status == 3
    result = nova.run("resume", *WRITE, replies=[patch(good("b.py"))])
    assert all(text in result.sent[0] for text in ("again (b.py)", "+++ b/c.py"))
    assert texts(nova) == ["new"] * 3


def test_kept_files_that_were_tampered_with_are_not_acted_on(nova):
    nova.fix(REFUSED, PAUSE)
    (path,) = nova.state.glob("output/*.kept.json")
    path.write_bytes(path.read_bytes().replace(b"+new", b"+odd"))
    result = nova.run("resume", *WRITE, replies=[patch(good("b.py"))])
    assert (result.status, "nova trust" in result.err, texts(nova)) == (1, True, ["old"] * 3)


def test_a_masked_value_is_kept_as_its_placeholder(nova):
    nova.write({"a.py": f"key = '{token()}'\n"})
    shown = nova.fix(need("a.py"), answers=["mask"]).sent[1]
    line = next(line for line in shown.split("\n") if line.startswith("key ="))
    refused = patch(edit("a.py", line, f"{line}  # new"), bad("b.py"))
    nova.fix(need("a.py"), refused, PAUSE, answers=["later"])
    assert token() not in nova.stored_text("output")
    result = nova.run("resume", *WRITE, replies=[patch(good("b.py"))])
    assert token() not in result.all_sent
    assert nova.read("a.py") == f"key = '{token()}'  # new\n"


def test_a_kept_file_that_the_person_edits_keeps_that_edit(nova):
    resend = saving(nova, {"a.py": "mine\n\nold\n"}, patch(good("b.py")))
    nova.fix(need("a.py"), REFUSED, resend, flags=WRITE)
    assert texts(nova) == ["mine", "new", "new", "new"]


def test_a_file_that_fails_a_later_check_is_the_only_one_resent(nova):
    first = patch(good("a.py"), good("b.py", "NOVA_SECRET_0123abcd"))
    result = nova.fix(first, patch(good("b.py")), flags=WRITE)
    assert ("again (b.py)" in result.sent[1], texts(nova)) == (True, ["new", "new", "old"])


def test_nothing_is_carried_past_the_persons_feedback(nova):
    replies = [REFUSED, patch(good("b.py")), patch(good("c.py", "other"))]
    nova.fix(*replies, answers=["reject Only c, please", "approve"])
    assert texts(nova) == ["old", "old", "other"]


def test_nothing_stays_kept_once_the_model_is_done(nova):
    nova.fix(REFUSED, reply("DONE", summary="No change is needed."))
    assert not list(nova.state.glob("output/*.kept.json"))


def test_files_without_faults_are_kept_too(nova, monkeypatch):
    monkeypatch.setattr(Plugins, "checks", lambda _: {"oops": NoOops()})
    rename = "diff --git a/c.py b/z.py\nrename from c.py\nrename to z.py\n"
    first = patch(good("a.py"), rename, good("z.py", "oops").replace("a/z.py", "a/c.py"))
    result = nova.fix(first, patch(good("c.py")), answers=["send", "approve"])
    assert "again (c.py, z.py)" in result.sent[1]
    assert texts(nova) == ["new", "old", "new"]


def test_the_first_format_of_kept_files_still_opens(nova):
    nova.fix(PAUSE)
    session = json.loads((nova.state / "session.json").read_bytes())["id"]
    record = {
        "version": 1,
        "replies": [{"reply": good("a.py"), "good": ["a.py"], "missing": ["b.py"]}],
    }
    (nova.state / "output").mkdir(exist_ok=True)
    (nova.state / "output" / f"{session}.kept.json").write_text(json.dumps(record))
    nova.run("trust", "--yes")
    nova.run("resume", *WRITE, replies=[patch(good("b.py"))])
    assert texts(nova) == ["new", "new", "old"]
