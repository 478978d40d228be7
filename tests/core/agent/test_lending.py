"""Dependencies and neighbours: lent by the person, read-only, and never their private files."""

import pytest

from nova_core.testing import ScriptedProvider
from nova_core.testing.sandbox import write_files
from tests.core.driver import edit, need, patch, reply, token

PARSE = "node_modules/qs/lib/parse.js"
SITE = ".venv/lib/python3.12/site-packages"


def search(pattern, *paths):
    return reply("SEARCH", patterns=[pattern], paths=list(paths))


@pytest.fixture(autouse=True)
def packages(nova, monkeypatch):
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        monkeypatch.delenv(name, raising=False)
    nova.write(
        {
            ".gitignore": "dist\nlib\nlocal.txt\n",
            ".novaignore": "customers/\nnode_modules/\n",
            "local.txt": "ignored text\n",
            "customers/vendor/a/list.txt": "hidden text\n",
            PARSE: "parse text\n",
            "node_modules/qs/dist/qs.js": "built text\n",
            "node_modules/qs/.env": "hidden text\n",
            "node_modules/@types/node/fs.d.ts": "types text\n",
            "node_modules/@types/jest/a.d.ts": "jest text\n",
            ".venv/pyvenv.cfg": "",
            f"{SITE}/astroid/nodes.py": "nodes = 'astroid text'\n",
            f"{SITE}/six.py": "six = 'six text'\n",
        }
    )
    other = {"main.py": "main = 'other text'\n", "b.py": "b = 'second text'\n"}
    other |= {
        ".novaignore": "own/\n",
        "nova.toml": 'exclude = ["*.csv"]\n',
        ".gitignore": "*.log\n",
    }
    other |= dict.fromkeys((".env", "own/a.txt", "a.csv", "a.log", ".aws/config"), "hidden text\n")
    write_files(nova.root.parent / "other", other)


def test_the_first_message_names_the_folders_to_ask_for(nova):
    assert f"Dependencies, not listed: .venv/{SITE[6:]}/, node_modules/." in nova.fix().sent[0]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (PARSE, "parse text"),
        (f"{SITE}/astroid/nodes.py", "astroid text"),
        ("site-packages/six.py:1-1", "six text"),
        ("../other/main.py", "other text"),
    ],
)
def test_a_mention_lends_that_file_alone(nova, name, text):
    wanted = need(
        "qs:/dist/qs.js", "other:/b.py", "../other/b.py", "site-packages:/astroid/nodes.py"
    )
    result = nova.fix(wanted, task=f"See @{name}")
    assert (text in result.sent[0], " text" in result.sent[1]) == (True, False)


def test_the_person_is_asked_once_for_each_package(nova):
    replies = [
        need(PARSE, "node_modules/@types/node/fs.d.ts"),
        need("node_modules/qs/dist/*.js", "node_modules/qs/.env", "node_modules/@types/node/"),
        search("text", "qs:/", "node_modules/@types/jest"),
    ]
    result = nova.fix(*replies, answers=["y", "n", "n"])
    assert result.err.count("asks for a package") == 3
    assert ("parse text" in result.sent[1], "built text" in result.sent[2]) == (True, True)
    assert "qs:/lib/parse.js (1 line)" in result.sent[3]
    assert not any(f"{each} text" in result.all_sent for each in ("hidden", "types", "jest"))
    assert "qs:/lib/parse.js" in nova.run("sent").out


def test_a_model_need_not_know_the_python_version(nova):
    result = nova.fix(need(".venv/lib/python3.9/site-packages/astroid/nodes.py"), answers=["y"])
    assert "astroid text" in result.sent[1]


def test_the_model_alone_gets_nothing(nova):
    result = nova.fix(need(PARSE), search("text", "node_modules/qs"), flags=("--approve", "all"))
    assert ("has not lent node_modules/qs" in result.sent[1], "parse text" in result.all_sent) == (
        True,
        False,
    )


def test_what_is_no_package_is_not_even_asked_about(nova):
    names = ["../other/main.py", "local.txt", "customers/vendor/a/list.txt", "node_modules/"]
    names += ["node_modules/qs/../../local.txt", "node_modules/*/lib/parse.js", "node_modules/no/a"]
    result = nova.fix(need(*names), answers=["y"] * 9)
    assert ("Let scripted read" in result.err, " text" in result.sent[1]) == (False, False)


def test_a_neighbour_is_lent_by_its_own_rules(nova):
    private = [f"other:/{each}" for each in (".env", "own/a.txt", "a.csv", "a.log", "../x")]
    replies = [need("../other/main.py", *private), search("text", "other:/")]
    result = nova.fix(*replies, task="As in @../other/")
    assert ("b.py" in result.sent[0], "other text" in result.sent[1]) == (True, True)
    assert ("second text" in result.sent[2], "hidden text" in result.all_sent) == (True, False)


@pytest.mark.parametrize(
    "name",
    [
        *(f"../other/{each}" for each in (".env", "own/", "own/a.txt", "a.csv", ".aws/config")),
        *("node_modules/qs/.env", "customers/vendor/a/list.txt"),
    ],
)
def test_a_private_file_is_never_lent(nova, name):
    result = nova.fix(need(name), task=f"See @{name}", answers=["y"] * 3)
    assert ("is private" in result.err, "hidden text" in result.all_sent) == (True, False)


def test_what_git_ignores_needs_a_yes(nova):
    assert "ignored text" not in nova.fix(task="See @local.txt").all_sent
    assert "ignored text" in nova.fix(task="See @local.txt", answers=["y"]).all_sent


def test_a_loan_passes_the_gate_and_takes_no_patch(nova):
    nova.write({PARSE: f"key = '{token()}'\nold\n"})
    changes = [patch(edit(name, "old", "new")) for name in (PARSE, "qs:/lib/parse.js")]
    result = nova.fix(need(PARSE), *changes, answers=["y", "mask", "y", "y"])
    assert ("NOVA_SECRET" in result.sent[1], token() in result.all_sent) == (True, False)
    assert (nova.history(), "old" in nova.read(PARSE)) == ([], True)


def test_a_loan_outlasts_the_process_and_the_chat(nova):
    nova.shell("/add ../other/", "Look")
    other = nova.providers["second"] = ScriptedProvider([need("other:/b.py")], "second")
    nova.shell("/resume", "/model second", "More")
    assert ("as other:/" in other.sent[0], "second text" in other.sent[1]) == (True, True)


def test_a_plugins_words_lend_nothing(nova):
    model = ScriptedProvider()
    app = nova.app()
    app.providers.stand_ins = {model.name: model}
    app.workspace.run_task(f"See @../other/main.py and @{PARSE}", provider=model.name)
    assert not any(text in model.sent[0] for text in ("other text", "parse text"))


@pytest.mark.posix
def test_a_linked_package_is_judged_by_where_it_leads(nova):
    nova.write(
        {"node_modules/.pnpm/ms@2/node_modules/ms/a.js": "ms text\n", "ui/a.js": "ui text\n"}
    )
    links = {"ms": ".pnpm/ms@2/node_modules/ms", "ui": "../ui", "list": "../customers/vendor/a"}
    for name, target in (links | {"qs/out.txt": "../../local.txt"}).items():
        (nova.root / "node_modules" / name).symlink_to(target)
    wanted = (f"node_modules/{x}" for x in ("ms/a.js", "ui/a.js", "list/list.txt", "qs/out.txt"))
    result = nova.fix(need(*wanted), answers=["y"] * 4)
    found = [each for each in ("ms", "ui", "hidden", "ignored") if f"{each} text" in result.sent[1]]
    assert found == ["ms", "ui"]


def test_a_pattern_that_re2_cannot_take_is_refused_with_the_reason(nova):
    told = nova.fix(search("(?<!x)(a|e|r)")).sent[1]
    assert ("RE2 can't take it (invalid" in told, "return 41" in told) == (True, False)


def test_files_come_before_search_hits(nova):
    told = nova.fix([search("answer"), need("app.py")]).sent[1]
    assert told.index("FILE app.py") < told.index("Search for")
