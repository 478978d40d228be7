"""What Nova can settle by itself costs no message."""

import io
import sys

import pytest

from nova_core.api import PatchCheck
from nova_core.plugins import Plugins
from tests.core.agent.test_continuity import Site
from tests.core.driver import create, edit, need, patch, reply

FIX = edit("app.py", "    return 41", "    return 42")
WRITE = ("--approve", "write")
ALL = ("--approve", "all")
ELSEWHERE = "# mine\ndef answer():\n    return 41\n"
SAME_LINE = "def answer():\n    return 41  # mine\n"


def saving(nova, files, then):
    return lambda: nova.write(files) or then


def test_an_edit_elsewhere_while_the_model_thinks_is_kept(nova):
    result = nova.fix(need("app.py"), saving(nova, {"app.py": ELSEWHERE}, patch(FIX)), flags=WRITE)
    assert (len(result.sent), nova.read("app.py")) == (2, ELSEWHERE.replace("41", "42"))
    assert "those edits are kept" in result.err
    assert nova.run("undo", "--yes").status == 0
    assert nova.read("app.py") == ELSEWHERE


def test_the_change_goes_where_the_model_meant_though_a_twin_has_appeared(nova):
    twin = "def other():\n    return 41\n\n\ndef answer():\n    return 41\n"
    nova.fix(need("app.py"), saving(nova, {"app.py": twin}, patch(FIX)), flags=WRITE)
    assert nova.read("app.py") == "def other():\n    return 41\n\n\ndef answer():\n    return 42\n"


def test_a_whole_file_does_not_wipe_out_an_edit(nova):
    whole = patch(
        "*** Begin Patch\n*** Replace File: app.py\n+def answer():\n+    return 42\n*** End Patch\n"
    )
    nova.fix(need("app.py"), saving(nova, {"app.py": ELSEWHERE}, whole), flags=WRITE)
    assert nova.read("app.py") == ELSEWHERE.replace("41", "42")


@pytest.mark.parametrize("change", [FIX, "--- a/app.py\n+++ /dev/null\n"])
def test_an_edit_to_the_same_lines_goes_back_to_the_model(nova, change):
    result = nova.fix(
        need("app.py"), saving(nova, {"app.py": SAME_LINE}, patch(change)), flags=WRITE
    )
    assert all(text in result.sent[2] for text in ("changed on disk", "# mine"))
    assert nova.read("app.py") == SAME_LINE


@pytest.mark.parametrize(("second", "number"), [("approve", "42"), ("reject", "41")])
def test_an_edit_during_the_approval_is_shown_again_and_needs_a_new_yes(nova, second, number):
    answers = [saving(nova, {"app.py": ELSEWHERE}, "approve"), second]
    result = nova.fix(need("app.py"), patch(FIX), answers=answers)
    assert (result.status, len(result.sent), result.out.count("+    return 42")) == (0, 2, 2)
    assert nova.read("app.py") == ELSEWHERE.replace("41", number)


def test_a_clashing_edit_during_the_approval_is_not_overwritten(nova):
    result = nova.fix(
        need("app.py"), patch(FIX), answers=[saving(nova, {"app.py": SAME_LINE}, "approve")]
    )
    assert ("# mine" in result.sent[2], nova.read("app.py")) == (True, SAME_LINE)


def test_a_patch_kept_for_later_is_fitted_when_the_person_is_there_to_see_it(nova):
    nova.fix(patch(FIX))
    nova.write({"app.py": ELSEWHERE})
    assert nova.run("apply", "--yes").status == 1
    assert nova.run("apply", answers=["approve"]).status == 0
    assert nova.read("app.py") == ELSEWHERE.replace("41", "42")


def test_a_file_that_undo_has_put_back_counts_as_read(nova, monkeypatch):
    lines = b"one\ntwo\n/undo\n/undo\nthree\n"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(lines)))
    monkeypatch.setattr("nova_core.terminal.console.Terminal.choose", lambda *_: "yes")
    whole = patch("*** Begin Patch\n*** Replace File: app.py\n+x = 1\n*** End Patch\n")
    replies = [
        need("app.py"),
        patch(FIX),
        patch(edit("app.py", "    return 42", "    return 43")),
        whole,
    ]
    result = nova.run("--provider", "scripted", *WRITE, replies=replies)
    assert (len(result.sent), nova.read("app.py")) == (4, "x = 1\n")
    assert "read again" not in result.sent[3]


@pytest.mark.parametrize(
    "change",
    [
        create(".gitignore", "node_modules/"),
        "--- a/.gitignore\n+++ b/.gitignore\n@@ -0,0 +1 @@\n+node_modules/\n",
    ],
)
def test_a_patch_may_create_or_add_to_the_gitignore_that_nova_made(nova, change):
    result = nova.fix(patch(change, create("index.js", "1")), answers=["approve"])
    assert len(result.sent) == 1
    assert sorted(nova.read(".gitignore").split()) == [".nova_agents/", "node_modules/"]


def test_the_persons_own_gitignore_is_not_taken_for_novas(nova):
    nova.write({".gitignore": "*.log\n"})
    assert "refused" in nova.fix(patch(create(".gitignore", "dist/")), answers=[]).sent[1]


@pytest.mark.parametrize("question", ["Which **format?** I can do both.", "要用哪种格式\uff1f"])
def test_a_plain_question_goes_to_the_person(nova, question):
    result = nova.fix(question, answers=["The short one"])
    assert (question in result.out, "The short one" in result.sent[1]) == (True, True)
    assert nova.fix(question).status == 3


@pytest.mark.parametrize(
    "prose", ["Use `a ? b : c`.", "See http://x.test/?q=1", "OK?\n```\nx\n```"]
)
def test_other_prose_is_no_question(nova, prose):
    assert "could not use" in nova.fix(prose, answers=["unasked"]).sent[1]


class NoOops(PatchCheck):
    name = "oops"

    def objections(self, workspace, operation):
        return ()

    def faults(self, path, before, after):
        return [
            (n, "a syntax error") for n, line in enumerate(after.split("\n"), 1) if "oops" in line
        ]


@pytest.fixture
def faulty(monkeypatch):
    monkeypatch.setattr(Plugins, "checks", lambda _: {"oops": NoOops()})
    return edit("app.py", "    return 41", "    return oops")


def test_under_a_standing_approval_faults_go_back_once(nova, faulty):
    result = nova.fix(patch(faulty), patch(faulty), flags=WRITE)
    assert all(text in result.sent[1] for text in ("line 2", "syntax error", "return oops"))
    assert (len(result.sent), nova.statuses()) == (2, ["REJECTED", "PREPARED"])
    assert (result.status, "oops" in nova.read("app.py")) == (3, False)


def test_a_faulty_patch_that_the_model_does_not_mend_stays_prepared(nova, faulty):
    result = nova.fix(patch(faulty), reply("DONE"), flags=WRITE)
    assert (result.status, nova.statuses()) == (3, ["PREPARED"])
    assert "oops" not in nova.read("app.py")


@pytest.mark.parametrize("mends", [False, True])
def test_a_later_process_knows_that_the_faults_went_back(nova, faulty, mends):
    site = Site([patch(faulty), patch(faulty) if mends else reply("DONE")], ("after", 2))
    nova.providers["site"] = site
    assert nova.run("fix", "Fix it", "--provider", "site", *WRITE).status == 130
    assert (nova.run("resume", *WRITE).status, nova.statuses()[-1]) == (3, "PREPARED")
    assert len(site.received) == 2


def test_a_patch_that_was_mended_is_not_offered_again(nova, faulty):
    result = nova.fix(patch(faulty), patch(FIX, lastCommand="exit 1"), reply("DONE"), flags=ALL)
    assert (len(result.sent), result.status, nova.statuses()) == (3, 0, ["REJECTED", "APPLIED"])


def test_without_an_approval_a_faulty_patch_is_prepared_like_any(nova, faulty):
    assert (nova.fix(patch(faulty)).status, nova.statuses()) == (0, ["PREPARED"])


def test_the_person_sees_faults_and_can_send_them_back(nova, faulty):
    result = nova.fix(patch(faulty), patch(FIX), answers=["send", "approve"])
    assert result.err.index("syntax error") < result.err.index("Apply it?")
    assert ("syntax error" in result.sent[1], "42" in nova.read("app.py")) == (True, True)


def test_a_yes_covers_faults_only_once_they_were_shown(nova, faulty):
    result = nova.land(faulty)
    assert (result.status, "syntax error" in result.err) == (3, True)
    assert (nova.statuses(), "oops" in nova.read("app.py")) == (["PREPARED"], False)
    assert "syntax error" in nova.stored_text("diff")
    assert (nova.run("apply", "--yes").status, "oops" in nova.read("app.py")) == (0, True)
