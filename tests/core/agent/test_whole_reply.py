"""What comes with a patch reaches the person."""

import json

import pytest

from tests.core.agent.test_settled_locally import ELSEWHERE, FIX, WRITE, saving
from tests.core.driver import create, edit, patch, reply, token

ADVICE = "Run the migration before you deploy."
ENVELOPE = f"```json\n{json.dumps(reply('PATCH_READY', summary='a change'))}\n```"
CHATTY = (
    f"````diff\n{FIX}{create('new.py', 'x')}````\n{ADVICE}\n```sh\nmake migrate\n```\n{ENVELOPE}"
)


@pytest.mark.parametrize(
    "said",
    [
        CHATTY,
        f"{ADVICE}\n{json.dumps(patch(FIX))}",
        patch(FIX, notes=[ADVICE]),
        patch(FIX, reason=ADVICE),
    ],
)
def test_prose_is_shown_at_the_approval_and_in_the_report(nova, said):
    result = nova.fix(said, answers=["later"])
    assert result.err.index(ADVICE) < result.err.index("Apply it?")
    assert ADVICE in nova.run("apply", "--yes").err
    assert ADVICE in nova.stored_text("diff")


def test_a_bare_patch_has_no_prose(nova):
    assert "also says" not in nova.fix(patch(FIX)).err + nova.land(FIX).err


def test_prose_stays_with_a_refitted_patch_and_with_a_part(nova):
    answers = [saving(nova, {"app.py": ELSEWHERE}, "approve"), "only app.py"]
    assert nova.fix(CHATTY, answers=answers).err.count("| make migrate") == 2
    assert ADVICE in nova.run("diff").err


def test_prose_is_stored_without_secrets(nova):
    assert ADVICE in nova.land(f"{ADVICE} Set KEY={token()} too.\n```diff\n{FIX}```\n").err
    assert token() not in nova.stored_text()


def test_an_absolute_path_lands_only_inside_the_project(nova):
    inside, outside = (
        FIX.replace("a/", f"{x}/").replace("b/", f"{x}/") for x in (nova.root, nova.root.parent)
    )
    assert len(nova.fix(patch(outside), patch(inside), flags=WRITE).sent) == 2
    assert "42" in nova.read("app.py")


def test_vendored_code_takes_a_persons_patch_and_not_a_models(nova):
    nova.write({"vendor/lib/x.c": "old\n", "vendor/lib/.env": "old\n"})
    change = edit("vendor/lib/x.c", "old", "new")
    assert "hidden" in nova.fix(patch(change), flags=WRITE).sent[1]
    assert nova.land(edit("vendor/lib/.env", "old", "new")).status == 1
    assert "vendored code" in nova.land(change).err
    assert nova.read("vendor/lib/x.c") == "new\n"
    assert nova.run("undo", "--yes").status == 0
    nova.write({".novaignore": "vendor/\n"})
    assert nova.land(change).status == 1


@pytest.mark.parametrize(
    ("settings", "said"),
    [({}, "only a guess"), ({".editorconfig": "[*]\ncharset = utf-8\n"}, "line 2 is not valid")],
)
def test_new_text_in_a_file_of_two_encodings_is_never_written_in_silence(nova, settings, said):
    nova.write({"f.py": "# für\n".encode() + b"# caf\xe9\nx = 1\n", **settings})
    result = nova.land(edit("f.py", "x = 1", "x = 'é'"))
    assert (said in result.err, result.status) == (True, 1)
