import json

import pytest

from tests.core.driver import create, edit, patch, token
from tests.review.script import answer, commit, git

DROP = "DROP TABLE users;"
GIT = (
    "diff --git a/db/m.sql b/db/m.sql\n--- a/db/m.sql\n+++ b/db/m.sql\n"
    f"@@ -7,2 +7,3 @@\n SELECT 1;\n+{DROP}\n SELECT 2;\n"
)


def check(nova, content):
    file = nova.root.parent / "change.diff"
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return nova.run("check", "--patch", file, "--json")


@pytest.mark.parametrize(
    ("diff", "verdict", "status"),
    [
        (edit("app.py", "    return 41", "    return 42"), "allow", 0),
        ("", "allow", 0),
        (create("requirements.txt", "flask"), "warn", 0),
        (GIT, "needs_human", 3),
        (create(".env", f"KEY={token()}"), "block", 1),
    ],
)
def test_verdicts_and_exit_statuses(nova, private_home, diff, verdict, status):
    result = check(nova, diff)
    assert (result.json()["verdict"], result.status) == (verdict, status)
    assert token() not in result.text
    assert [path.name for path in nova.root.iterdir()] == ["app.py"]
    assert not list(private_home.iterdir())


@pytest.mark.parametrize(
    "content",
    [
        GIT,
        GIT.replace("\n", "\r\n").encode("utf-16"),
        GIT.encode("utf-8-sig"),
        GIT.replace("SELECT 1", "-- café").encode("cp1252"),
        GIT.replace("-7,2 +7,3", "-7,90 +7,1"),
        f"Here it is:\n\n```diff\n{GIT}```\n- it drops a table\n",
        "".join(f"   {line}\n" for line in GIT.splitlines()),
        json.dumps(patch(GIT)),
        f"From 1 Mon\nSubject: x\n\n---\n db/m.sql | 1 +\n\n{GIT}-- \n2.40\n",
    ],
    ids=["git", "utf-16", "bom", "cp1252", "counts", "chat", "indented", "json", "mail"],
)
def test_a_diff_is_read_without_its_files(nova, content):
    (finding,) = check(nova, content).json()["findings"]
    assert (finding["file"], finding["line"], finding["tag"]) == ("db/m.sql", 8, "destructive")


@pytest.mark.parametrize(
    "content",
    [
        f"db/m.sql\n```\n<<<<<<< SEARCH\nSELECT 1;\n=======\n{DROP}\n>>>>>>> REPLACE\n```\n",
        f"*** Begin Patch\n*** Update File: db/m.sql\n@@\n SELECT 1;\n+{DROP}\n*** End Patch\n",
    ],
)
def test_other_forms_are_read_whether_or_not_they_fit(nova, content):
    assert check(nova, content).json()["findings"][0]["file"] == "db/m.sql"
    nova.write({"db/m.sql": "\n" * 30 + "SELECT 1;\n"})
    assert check(nova, content).json()["findings"][0]["line"] > 30


def test_lines_that_look_like_a_header_hide_nothing(nova):
    diff = (
        "diff --git a/m.sql b/m.sql\n--- a/m.sql\n+++ b/m.sql\n@@ -1,1 +1,2 @@\n"
        f"--- a/README.md\n+++ b/README.md\n+{DROP}\n"
    )
    assert check(nova, diff).json()["verdict"] == "needs_human"


def test_a_prepared_patch_is_checked_by_default_or_by_id(nova):
    assert "No patch is prepared" in nova.run("check").err
    nova.fix(patch(create("m.sql", DROP)))
    nova.fix(patch(create("b.py", "x = 1")))
    assert nova.run("check").out.endswith("(prepared): b.py\nVerdict: allow\n")
    result = nova.run("check", nova.history()[0]["id"])
    assert (result.status, "m.sql:1" in result.out) == (3, True)


@pytest.mark.parametrize("content", ["just words\n", b"\x00\x01\x02\xff" * 50])
def test_what_is_no_patch_is_not_allowed(nova, content):
    result = check(nova, content)
    assert (result.status, result.out) == (1, "")
    assert "change.diff" in result.err


def test_a_diff_in_colour_reads_like_a_plain_one(nova):
    rows = [(1, "--- a/a.sh"), (1, "+++ b/a.sh"), (36, "@@ -1,0 +2 @@"), (32, "+git push")]
    nova.write({"c.diff": "".join(f"\x1b[{colour}m{row}\x1b[m\n" for colour, row in rows)})
    [found] = nova.run("check", "--patch", "c.diff", "--json").json()["findings"]
    assert (found["tag"], found["file"], found["line"]) == ("auto-push", "a.sh", 2)


@pytest.mark.git
def test_each_flag_checks_its_own_changes_and_names_the_rest(nova):
    commit(nova)
    git(nova, "switch", "-c", "feature")
    commit(nova, {"m.sql": DROP})
    nova.write({".env": f"KEY={token()}\n", "new.sh": "git push\n", "logo.png": b"\x89PNG\0\0"})
    git(nova, "add", ".env")
    for flags, found, left_out in [
        (["--uncommitted"], {".env", "new.sh"}, {"logo.png"}),
        (["--staged"], {".env"}, {"new.sh", "logo.png"}),
        (["--base", "main"], {".env", "m.sql"}, {"new.sh", "logo.png"}),
        (["main..feature"], {"m.sql"}, {".env", "new.sh", "logo.png"}),
    ]:
        facts = nova.run("check", *flags, "--json").json()
        assert {each["file"] for each in facts["findings"]} == found
        assert set(facts["checked"]["files"]) == found
        assert {each["file"] for each in facts["notChecked"]} == left_out
    assert nova.run("check", "--staged").out.startswith("Checked your staged changes: .env\n")
    assert nova.run("check", "--staged", "--patch", "x.diff").status == 2
    assert not nova.state.exists()


@pytest.mark.git
def test_bare_check_tells_a_persons_changes_from_novas_own(nova):
    def left_out():
        return {x["file"]: x["why"] for x in nova.run("check", "--json").json()["notChecked"]}

    commit(nova, {"old.py": "x = 1\n"})
    nova.fix(answer(42), flags=["--approve", "write"])
    assert left_out() == {}
    commit(nova)
    nova.land(edit("app.py", "    return 42", "    return 43"), create("b.py", "y = 1"))
    assert left_out() == {}
    nova.land("diff --git a/old.py b/new.py\nrename from old.py\nrename to new.py\n")
    assert left_out() == dict.fromkeys(["app.py", "b.py"], "earlier patches of Nova's")
    nova.write({"app.py": nova.read("app.py") + f'key = "{token()}"\n'})
    result = nova.run("check")
    assert "Not checked (uncommitted changes): app.py\n" in result.out
    assert "nova check --uncommitted" in result.out
