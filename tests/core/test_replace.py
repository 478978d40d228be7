import json
import re

import pytest

from nova_core.masking.secrets import PLACEHOLDER
from tests.core.driver import create, edit, need, reply, snapshot, token

WRITE = ("--approve", "write")


def swap(find, new, **more):
    return {"find": find, "with": new, **more}


def replacing(*replacements, **fields):
    return reply("PATCH_READY", summary="rename", replace=list(replacements), **fields)


def test_a_rename_across_thirty_files_is_one_message_and_one_undo(nova):
    nova.write({f"src/m{n}.py": "from a import load\nload(reload)\n" for n in range(30)})
    nova.write({"notes.md": "load\n", "src/.env": "load=1\n"})
    before = snapshot(nova.root)
    result = nova.fix(replacing(swap("load", "fetch", paths="src/**", wholeWord=True)), flags=WRITE)
    assert (result.status, len(result.sent)) == (0, 1)
    assert {nova.read(f"src/m{n}.py") for n in range(30)} == {
        "from a import fetch\nfetch(reload)\n"
    }
    assert (nova.read("notes.md"), nova.read("src/.env")) == ("load\n", "load=1\n")
    nova.run("undo", "--yes")
    assert snapshot(nova.root) == before


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["# café déjà\r\nold(1)\r\nold(2)", "old\n\nx = 'été'\r\nold\n"])
def test_every_other_byte_is_kept(nova, encoding, text):
    nova.write({"a.txt": text.encode(encoding), "logo.bin": b"\x89\0\0\1old\xff\0\3"})
    assert nova.land(json.dumps(replacing(swap("old", "new")))).status == 0
    assert (nova.root / "a.txt").read_bytes() == text.replace("old", "new").encode(encoding)
    assert (nova.root / "logo.bin").read_bytes() == b"\x89\0\0\1old\xff\0\3"


def test_all_replacements_are_made_at_once_and_as_plain_text(nova):
    nova.write({"a.txt": "left right User UserId a.b axb\n"})
    pairs = {"left": "right", "right": "left", "User": "Account", "UserId": "Key", "a.b": r"\1"}
    nova.fix(replacing(*(swap(*pair) for pair in pairs.items())), flags=WRITE)
    assert nova.read("a.txt") == "right left Account Key \\1 axb\n"


def test_beside_a_diff_the_added_lines_stay_as_written(nova):
    nova.write({"lib.py": "def get():\n    pass\n# end\n", "old.py": "get()\n"})
    diffs = [
        edit("lib.py", "# end", "get = get_user"),
        "diff --git a/old.py b/new.py\nrename from old.py\nrename to new.py\n",
        "diff --git a/use.py b/use.py\n" + create("use.py", "get_user()"),
    ]
    result = nova.fix(replacing(swap("get", "get_user"), patch="".join(diffs)), flags=WRITE)
    assert nova.read("lib.py") == "def get_user():\n    pass\nget = get_user\n"
    assert nova.read("new.py") == nova.read("use.py") == "get_user()\n"
    assert "lib.py: nothing is replaced in the lines that the diff writes" in result.text


@pytest.mark.parametrize(
    ("wrong", "told"),
    [
        (swap("absent", "x"), "`absent` is not found in 1 file"),
        (swap("answer", "x", paths=["lib/"]), "No file at 'lib/'"),
        (swap("answer", "x", paths=["../*"]), "is not found in 0 files"),
        (swap("", "x"), "replace.0.find"),
        ({"find": "answer"}, "replace.0.with"),
        (swap("answer", "answer"), "changes nothing"),
    ],
)
def test_a_faulty_replacement_goes_back_with_its_cause(nova, wrong, told):
    result = nova.fix(replacing(wrong), replacing(swap("41", "42")), flags=WRITE)
    assert told in result.sent[1]
    assert nova.read("app.py") == "def answer():\n    return 42\n"


def test_a_refused_diff_keeps_no_part_of_a_reply_with_replacements(nova):
    diffs = create("new.py", "x = 1") + edit("app.py", "absent", "x")
    wrong = replacing(swap("answer", "result"), patch=diffs)
    result = nova.fix(need("app.py"), wrong, reply("DONE", summary="no"), flags=WRITE)
    assert "Send the whole patch again" in result.sent[2]
    assert set(snapshot(nova.root)) == {"app.py"}


def test_a_secret_is_neither_altered_nor_probed(nova):
    nova.write({"conf.py": f'KEY = "{token()}"  # Zx81\n'})
    result = nova.fix(replacing(swap("KqLm", "x")), replacing(swap("Zx81", "y")), flags=WRITE)
    assert "`KqLm` is not found" in result.sent[1]
    assert "suspected secret" not in result.sent[1]
    assert nova.read("conf.py") == f'KEY = "{token()}"  # y\n'


HIDDEN = "Qx7vK-m92Lp-Ze4Rt"
IN_YAML = {"a.yml": f"name: app\npassword: {HIDDEN}\n"}
ELSEWHERE = {"b.txt": "Qx7vK Qx8vK\n"}


@pytest.mark.parametrize(
    ("files", "probe"),
    [
        (IN_YAML | ELSEWHERE, lambda x: replacing(swap(x, "y", wholeWord=True), swap("zz", ""))),
        (IN_YAML, lambda x: replacing(swap(x, "y"), patch=edit("a.yml", "name: app", "name: b"))),
        (IN_YAML, lambda x: replacing(swap(f"password: {x}", "y"), swap("password", "y"))),
        ({".gitattributes": "*.yml -diff\n", **IN_YAML}, lambda x: replacing(swap(x, "y"))),
        ({"a.db": b"\0\1\xff\0\0\2" + HIDDEN.encode()}, lambda x: replacing(swap(x, "y"))),
        ({"conf/a.yml": IN_YAML["a.yml"]}, lambda x: replacing(swap(x, "y", paths=["!confs"]))),
        ({**IN_YAML, "log.txt": f"tried {HIDDEN}\n"}, lambda x: replacing(swap(x, "y"))),
    ],
)
def test_a_right_guess_at_a_secret_is_answered_as_a_wrong_one(nova, files, probe):
    nova.write(files)

    def answer(guess):
        sent = nova.fix(need(next(iter(files))), probe(guess)).sent[2:]
        return [re.sub(r"nova-\w+|NOVA_SECRET_\w+", "", each.replace(guess, "")) for each in sent]

    assert answer("Qx7vK") == answer("Qx8vK") != []


def test_a_password_met_on_the_way_does_not_halve_a_rename(nova):
    code = "import shopfront1\n"
    nova.write({"a.py": code, "compose.yml": "POSTGRES_PASSWORD: shopfront1\n", "z.py": code})
    nova.fix(replacing(swap("shopfront1", "store")), flags=("--approve", "write"))
    assert nova.read("a.py") == nova.read("z.py") == "import store\n"
    assert "shopfront1" in nova.read("compose.yml")


@pytest.mark.parametrize("guess", ["Qx7vK", "Qx8vK"])
def test_a_binary_file_that_the_model_names_is_said_to_be_one(nova, guess):
    nova.write({"a.db": b"\0\1\xff\0\0\2" + HIDDEN.encode()})
    assert "It is binary" in nova.fix(replacing(swap(guess, "y", paths=["a.db"]))).sent[1]


def masked_in(nova, path):
    """From another run, so that nothing remembers its value."""
    sent = nova.fix(reply("SEARCH", patterns=["connect"], paths=[path])).sent[1]
    return PLACEHOLDER.search(sent)[0]


def test_a_masked_value_is_found_and_kept_where_it_was_masked(nova):
    nova.write({"db.py": 'connect(password="admin")\nrole = ("admin")\n'})
    mask = masked_in(nova, "db.py")
    nova.fix(replacing(swap(f'"{mask}")', f'"{mask}", ssl=True)')), flags=WRITE)
    assert nova.read("db.py") == 'connect(password="admin", ssl=True)\nrole = ("admin")\n'


def test_a_masked_value_is_neither_copied_nor_quoted_by_a_replacement(nova):
    nova.write({"db.py": 'connect(password="x7Q")\nlog(0)\n'})
    mask = masked_in(nova, "db.py")
    tries = replacing(swap("log(0)", f'log("{mask}")')), replacing(swap(f"absent {mask}", "y"))
    assert "x7Q" not in nova.fix(*tries, flags=WRITE).all_sent
    assert nova.read("db.py") == 'connect(password="x7Q")\nlog(0)\n'


def test_a_notebook_changes_in_its_cells_alone(nova):
    output = {"output_type": "stream", "name": "stdout", "text": ["code\n"]}
    cell = {"cell_type": "code", "metadata": {}, "outputs": [output], "source": ["code = 1"]}
    text = json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4}, indent=1)
    nova.write({"n.ipynb": text})
    nova.fix(replacing(swap("code", "key", paths=["*.ipynb"])), flags=WRITE)
    assert nova.read("n.ipynb") == text.replace("code = 1", "key = 1")


def test_replacements_may_write_no_more_than_a_patch(nova):
    nova.configure(patches={"maxPatchBytes": 2000})
    nova.write({"a.txt": "a\n" * 500})
    result = nova.land(json.dumps(replacing(swap("a", "b" * 10))))
    assert (result.status, nova.read("a.txt")) == (1, "a\n" * 500)
    assert "maxPatchBytes" in result.err


def replaced_in(nova, names, *places):
    nova.write(dict.fromkeys(names, "old\n"))
    nova.fix(replacing(swap("old", "new", paths=list(places))), reply("DONE"), flags=WRITE)
    return [name for name in names if nova.read(name) == "new\n"]


ROUTES = ["app/[id]/a.ts", "app/i/a.ts", "app/[[...all]]/a.ts", "app/[id].ts", "app/d.ts"]


@pytest.mark.parametrize(
    ("place", "meant"),
    [
        ("app/[id]/*.ts", ["app/[id]/a.ts"]),
        ("**/[id]/**", ["app/[id]/a.ts"]),
        (r"app/\[id\]/*.ts", ["app/[id]/a.ts"]),
        ("app/[[]id]/*.ts", ["app/[id]/a.ts"]),
        ("app/[[...all]]/*", ["app/[[...all]]/a.ts"]),
        ("app/[id].{ts,js}", ["app/[id].ts"]),
        ("app/[h-j]/*.ts", ["app/i/a.ts"]),
        ("app/[item]/*.ts", []),
    ],
)
def test_brackets_are_a_name_where_one_is_meant(nova, place, meant):
    assert replaced_in(nova, ROUTES, place) == meant


@pytest.mark.parametrize(
    ("places", "meant"),
    [
        (["src/**", "!src/gen/**"], ["src/a.ts"]),
        (["!src/gen", "src/"], ["src/a.ts"]),
        (["!*.ts"], ["!notes.md"]),
        (["!notes.md"], ["!notes.md"]),
    ],
)
def test_an_exclamation_mark_takes_files_away(nova, places, meant):
    assert replaced_in(nova, ["src/a.ts", "src/gen/b.ts", "!notes.md"], *places) == meant


@pytest.mark.parametrize(
    ("place", "meant"),
    [
        ("./*.ts", ["a.ts"]),
        (r".\*.ts", ["a.ts"]),
        ("./gen", []),
        ("!./a.*", ["src/a.ts", "src/gen/b.ts"]),
    ],
)
def test_a_leading_dot_means_the_top_folder(nova, place, meant):
    assert replaced_in(nova, ["a.ts", "src/a.ts", "src/gen/b.ts"], place) == meant


@pytest.mark.parametrize("place", ["!tests/", "!tests", ":!tests", ":(exclude)tests"])
def test_a_bare_name_is_left_out_at_any_depth_however_that_is_spelled(nova, place):
    assert replaced_in(nova, ["a.ts", "tests/a.ts", "src/tests/a.ts"], place) == ["a.ts"]


@pytest.mark.parametrize("place", ["!test/**", "!(tests)/**", "!lib/tests/**"])
def test_an_exclusion_that_narrowly_misses_is_refused(nova, place):
    nova.write({"a.ts": "old\n", "tests/a.ts": "old\n"})
    result = nova.fix(replacing(swap("old", "new", paths=[place])), reply("DONE"), flags=WRITE)
    assert "say '!tests'" in result.sent[1]
    assert nova.read("tests/a.ts") == nova.read("a.ts") == "old\n"


def test_an_exclusion_that_is_only_a_precaution_costs_no_message(nova):
    places = ["!node_modules/**", "!**/test/**", "!**/tests/**", "!*.min.js"]
    assert replaced_in(nova, ["a.ts", "src/a.ts", "tests/a.ts"], *places) == ["a.ts", "src/a.ts"]


def test_a_space_after_a_comma_in_braces_is_no_part_of_a_name(nova):
    assert replaced_in(nova, ["a/x", "b/x", "c/x"], "!{a, b}/**") == ["c/x"]


def test_accents_match_however_they_are_composed(nova):
    folder = "re\u0301sume\u0301"
    nova.write({f"{folder}/a.md": "cafe\u0301 cafe\n"})
    swaps = swap("caf\xe9", "tea", paths="r\xe9sum\xe9/*.md"), swap("cafe", "bar")
    nova.fix(replacing(*swaps, patch=create("r\xe9sum\xe9/b.md", "b")), flags=WRITE)
    assert (nova.read(f"{folder}/a.md"), nova.read(f"{folder}/b.md")) == ("tea bar\n", "b\n")


@pytest.mark.parametrize(
    ("name", "before", "after", "told"),
    [
        ("a.ts", "user; user$; $user; `${user}`", "x; user$; $user; `${x}`", True),
        ("a.php", "$user; $users;", "$x; $users;", False),
        ("a.txt", "^user$ $user", "^x$ $x", False),
        ("a.css", ".user, .user-name {}", ".x, .user-name {}", True),
        ("a.R", "user$a; user.id; as.user", "x$a; user.id; as.user", True),
        ("a.hs", "user user' (user-1)", "x user' (x-1)", True),
        ("a.vue", "<style>.user, .user-a {}</style>", "<style>.x, .user-a {}</style>", True),
        ("a.vue", "<script>a[user-b]</script>", "<script>a[x-b]</script>", False),
        ("a.jsx", "(all, user) => all-user", "(all, x) => all-x", False),
        ("a.py", 'f"{user-1}"', 'f"{x-1}"', False),
        ("a.yml", "run: echo $((user-1))", "run: echo $((x-1))", False),
        ("a.yml", "user: 1\nuser-agent: 2", "x: 1\nuser-agent: 2", True),
        ("a.tf", "user = var.db-user", "x = var.db-user", True),
        ("a.xml", "<user><user-name/></user>", "<x><user-name/></x>", True),
        ("Makefile", "user: user-test", "x: user-test", True),
        ("a.sh", "$((user-1)) $user-old", "$((x-1)) $x-old", False),
        ("a.rb", "user && user?", "x && user?", True),
        ("a.md", "调用user函数、userを user는", "调用x函数、xを x는", False),
        ("a.py", "user名 = user  # 调用user函数", "user名 = x  # 调用x函数", True),
    ],
)
def test_a_whole_word_is_a_name_of_the_files_language(nova, name, before, after, told):
    nova.write({name: f"{before}\n"})
    result = nova.fix(replacing(swap("user", "x", wholeWord=True)), flags=WRITE)
    assert (nova.read(name), "inside a longer name" in result.err) == (f"{after}\n", told)


@pytest.mark.parametrize("start", ["const key = (a, b) => a + '\0' + b;", "key='\0'"])
def test_source_with_a_nul_is_text(nova, start):
    text = f"{start}\nold();\n"
    nova.write({"keys.js": text})
    result = nova.fix(need("keys.js"), replacing(swap("old", "now")), flags=WRITE)
    assert ("old();" in result.sent[1], nova.read("keys.js")) == (True, text[:-7] + "now();\n")


@pytest.mark.git
def test_every_file_with_a_match_that_is_passed_over_is_named(nova):
    passed = {
        "model.bin": "old\n",
        "doc.pdf": "old\n",
        "logo.png": "\0\0\1old\0",
        "tree/a.py": "old\n",
        ".gitignore": "old\n",
    }
    rules = {".gitattributes": "* -text\n*.bin filter=lfs\n*.pdf binary\n", "quiet.pdf": "x\n"}
    pointers = {"tree/.git": "gitdir: /a/.git/worktrees/tree\n", "a.py": "old\n"}
    nova.write(passed | rules | pointers)
    result = nova.fix(replacing(swap("old", "new")), flags=WRITE)
    assert [name for name in (*passed, "a.py") if "new" in nova.read(name)] == ["a.py"]
    assert [name for name in (*passed, "quiet.pdf") if name in result.err] == list(passed)
    nova.fix(replacing(swap("old", "new", paths=["tree/*.py", "doc.pdf"])), flags=WRITE)
    assert (nova.read("tree/a.py"), nova.read("doc.pdf")) == ("new\n", "new\n")


@pytest.mark.parametrize(
    ("places", "named"), [([], ["local.txt", "gen/b.py"]), (["**/*.py"], ["gen/b.py"])]
)
def test_an_ignored_file_with_a_match_is_named_unless_it_is_private_or_noise(nova, places, named):
    others = ["local.txt", "gen/b.py", "gen/clients.py", "gen/.env", "gen/a.pem", "gen/prod.env"]
    others += ["gen/own/c.py", "node_modules/a/i.py", ".venv/a.py"]
    rules = {".gitignore": "local.txt\ngen/\n", ".novaignore": "clients.py\nown/\n"}
    nova.write(dict.fromkeys(["a.py", *others], "before\n") | rules | {"gen/quiet.py": "x\n"})
    result = nova.fix(replacing(swap("before", "after", paths=places)), flags=WRITE)
    assert [name for name in ("a.py", *others) if "after" in nova.read(name)] == ["a.py"]
    assert [name for name in (*others, "quiet.py") if name in result.text] == named


def test_the_search_of_ignored_files_says_when_it_gives_up(nova, monkeypatch):
    monkeypatch.setattr("nova_core.changes.ignored_matches._SECONDS", -1)
    assert "too many to search" in nova.fix(replacing(swap("41", "42")), flags=WRITE).err


def test_a_replacement_is_held_to_what_a_diff_is(nova):
    conflict = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n"
    nova.write({"a.txt": conflict, "Makefile": "all:\n\tone\n"})
    assert "half of a merge" in nova.land(json.dumps(replacing(swap("<<<<<<< HEAD\n", "")))).err
    nova.land(json.dumps(replacing(swap("one", "one\n    two"))))
    assert (nova.read("a.txt"), nova.read("Makefile")) == (conflict, "all:\n\tone\n\ttwo\n")
