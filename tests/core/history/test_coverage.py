"""What a step covers, what is said of the rest, and what a rewind won't delete."""

import os
import subprocess

import pytest

from nova_core.history import snapshot as camera
from tests.core.driver import command, edit, need
from tests.core.history.rig import a_command, rewind, shell, tree

pytestmark = pytest.mark.posix
MARK = "a row that exists only here\n"
FIX = edit("app.py", "    return 41", "    return 42")


@pytest.fixture
def project(nova):
    nova.write({".gitignore": "out/\n*.db\n", ".novaignore": "private/\n", ".env.example": "A=\n"})
    hidden = (".env", "dev.db", "out/results.csv", "private/list.csv", "build/x", "id_rsa", "a:b")
    nova.write({name: f"{name}: {MARK}" for name in hidden})
    (nova.root / "uploads").mkdir()
    (nova.root / "uploads").chmod(0o777)
    os.symlink("app.py", "link")
    nova.run("init")
    return nova


@pytest.mark.parametrize(
    "line",
    [
        "cp .env.example .env && rm dev.db",
        "rm -r out private build id_rsa a:b",
        "mv out/results.csv . && gzip dev.db",
        "rmdir uploads",
        "chmod 700 uploads out; chmod 555 build; mkdir -m 770 new",
        "rm link",
        "ln -sf .env link; ln -s nowhere dangling",
        "cp -a out copy; touch .env.local",
        "tar cf ../all.tar out; mkdir x; cp app.py x/y; mkfifo pipe; rm pipe",
    ],
)
def test_what_no_model_sees_is_taken_back_exactly(project, line):
    before = tree(project.root)
    assert "cover" not in shell(project, line).err
    after = tree(project.root)
    for action, expected in [("rewind", before), ("redo", after)]:
        result = project.run(action, "--yes")
        assert (result.status, tree(project.root)) == (0, expected), result.text


def test_a_file_of_many_pieces_comes_back(project):
    project.write({"data.bin": (data := os.urandom(9 * 2**20))})
    shell(project, "echo x > data.bin")
    rewind(project)
    assert (project.root / "data.bin").read_bytes() == data


@pytest.mark.parametrize(
    "line", ["rm -r private .env", "mv .env public.txt", "rm .novaignore private/list.csv"]
)
def test_covering_a_file_shows_it_nowhere(project, line):
    project.land(FIX)
    ran = shell(project, line)
    step = project.run("history").out.splitlines()[-1].split()[0]
    texts = [ran.text, project.run("diff", step).text, rewind(project).text]
    told = project.shell("/resume", "Go on", replies=[need("app.py")]).all_sent
    assert ("rewound" in told, "list.csv" in told) == (True, False)
    for text in (*texts, told, project.stored_text("diff", "backups", "operations.json", "logs")):
        assert MARK.strip() not in text
    if (project.state / "history.git").exists():
        log = ["git", "--git-dir=.nova_agents/history.git", "log", "--name-only", "--format="]
        assert set(subprocess.check_output(log).split()) == {b"app.py"}


def test_caches_and_dependencies_are_neither_copied_nor_named(project):
    left_out = ["node_modules/p/i.js", "src/__pycache__/a.pyc", ".mypy_cache/a", "env/pyvenv.cfg"]
    project.write(dict.fromkeys(left_out, "one"))
    line = "python ../touch.py"
    code = f"for name in {left_out}: open(name, 'a').write('more')"
    project.write({"../touch.py": code})
    assert "cover" not in shell(project, line).err
    assert "nothing to rewind" in project.run("rewind").err
    assert "Rewind won't cover: node_modules/" in shell(project, "rm -r node_modules").err


def test_a_folder_with_a_caches_name_is_covered_if_a_model_may_see_it(project):
    project.write({".novaignore": "!.cache/\n", ".cache/mine.txt": MARK})
    shell(project, "rm .cache/mine.txt")
    rewind(project)
    assert project.read(".cache/mine.txt") == MARK


@pytest.fixture
def crowded(project):
    project.configure(history={"maxStoreBytes": 600_000})
    sizes = {"seen.bin": 200_000, "big.db": 400_000} | {f"out/{n}": 40_000 + n for n in range(9)}
    project.write({name: os.urandom(size) for name, size in sizes.items()})
    return project


def test_the_visible_and_the_small_come_first_and_the_rest_is_named_before_the_question(crowded):
    before = tree(crowded.root)
    said = shell(crowded, "rm seen.bin .env out/0 out/1", answers=["y"]).err
    warning = "Rewind won't cover: big.db, out/ (7 files)\n"
    assert (said.count(warning), said.index(warning) < said.index("Run it")) == (1, True)
    rewind(crowded)
    assert tree(crowded.root) == before
    assert crowded.app().history.store.size < 600_000


def test_a_hidden_folder_of_very_many_files_is_named_and_not_entered(project, monkeypatch):
    monkeypatch.setattr(camera, "_MOST_ENTRIES", 5)
    project.write({"src/a.py": "a"})
    assert "won't cover: build/, out/, private/" in shell(project, "rm src/a.py").err
    rewind(project)
    assert project.read("src/a.py") == "a"


def test_a_file_that_outgrows_the_store_is_left_until_it_is_moved_away(crowded):
    original = crowded.read("app.py")
    shell(crowded, "truncate -s 2G app.py")
    refused = crowded.run("rewind", "--yes", "--set-aside")
    assert (refused.status, "Too large" in refused.err) == (1, True)
    os.remove("app.py")
    rewind(crowded)
    assert crowded.read("app.py") == original


@pytest.mark.parametrize("flags", [(), ("--merge",)])
def test_undo_of_a_file_that_has_grown_huge_is_a_plain_refusal(nova, flags):
    nova.land(FIX)
    os.truncate("app.py", 2**31)
    refused = nova.run("undo", *flags, "--yes")
    assert (refused.status, "app.py" in refused.err, os.path.getsize("app.py")) == (1, True, 2**31)


def test_a_command_may_nest_folders_without_end(project):
    project.write({"../nest.py": "import os\nfor _ in range(1100): os.mkdir('d'); os.chdir('d')"})
    try:
        assert "Not covered by rewind" in shell(project, "python ../nest.py; rm .env").err
        assert "Not covered by rewind" in rewind(project).err
        assert (project.read(".env"), shell(project, "rm .env").status) == (f".env: {MARK}", 0)
    finally:
        subprocess.run(["rm", "-rf", "d"], check=True)


@pytest.mark.parametrize(
    ("lines", "copy"),
    [
        (["mv ../notes.txt ."], "notes.txt"),
        (["mv ../notes.txt app.py"], "app.py"),
        (["python ../move.py"], "notes.txt"),
        (["cat ../notes.txt > mine.txt && rm ../notes.txt"], "mine.txt"),
        (["(cd .. && cat notes.txt && rm notes.txt) > mine.txt"], "mine.txt"),
        (["cp ../notes.txt .", "rm ../notes.txt; touch more"], "notes.txt"),
        (["mv node_modules/patched.js ."], "patched.js"),
        (["python ../shrink.py"], "short.txt"),
    ],
)
def test_what_may_be_an_only_copy_is_left_or_set_aside(crowded, lines, copy):
    crowded.write({"../notes.txt": MARK, "node_modules/patched.js": MARK})
    crowded.write({"../move.py": "import os; os.rename('../notes.txt', 'notes.txt')"})
    shrink = f"import os; open('short.txt', 'w').write({MARK!r}); os.remove('big.db')"
    crowded.write({"../shrink.py": shrink})
    crowded.fix(*map(command, lines), flags=["--approve", "command"])
    result = crowded.run("rewind", len(lines), "--yes")
    assert ("may be the only copy" in result.err, crowded.read(copy)) == (True, MARK)
    crowded.run("redo", "--yes")
    rewind(crowded, len(lines), "--set-aside")
    (kept,) = crowded.state.glob(f"backups/*/{copy}.mine")
    assert kept.read_text() == MARK


@pytest.mark.parametrize("line", ["cp -p ../notes.txt .", "tar xf ../notes.tar"])
def test_a_copy_whose_original_is_still_there_is_deleted(project, line):
    project.write({"../notes.txt": MARK})
    subprocess.run(["tar", "cf", "notes.tar", "notes.txt"], cwd="..", check=True)
    before = tree(project.root)
    shell(project, line)
    rewind(project)
    assert tree(project.root) == before


def test_what_the_configured_tests_do_is_a_step(nova):
    nova.write({"notes.txt": MARK, "t.sh": "echo new > notes.txt"})
    nova.configure(tests=["sh t.sh"])
    assert "changed 1 file" in nova.land(FIX).err
    rewind(nova)
    assert (nova.read("notes.txt"), nova.statuses()) == (MARK, ["APPLIED"])


def test_a_rewind_of_very_many_files_shows_a_summary_and_its_progress(project, monkeypatch):
    monkeypatch.setattr("nova_core.history.journal._FILES_BETWEEN_REPORTS", 100)
    with a_command(project):
        project.write({f"made/{n}.txt": f"{n}\n" for n in range(250)})
    result = rewind(project)
    assert "deleted 250 files in made/" in result.out
    assert ("200 of 250 files" in result.err, result.text.count("\n") < 12) == (True, True)


def test_what_a_hidden_file_held_is_in_no_diff_under_another_name(project):
    project.write({".env": MARK})
    moving = command("mv .env old.txt; echo new > .env; touch empty")
    shown = project.fix(moving, flags=["--approve", "command"]).text
    assert "old.txt" in shown
    assert MARK not in shown + project.run("rewind", "--yes").text


@pytest.mark.parametrize(
    ("line", "is_named"),
    [
        ("git branch -D old", True),
        ("git -C . stash drop", True),
        ("git stash list", False),
        ("git diff add.py", False),
    ],
)
def test_the_repository_is_named_before_a_command_that_changes_it(project, line, is_named):
    project.write({".git/HEAD": "ref: refs/heads/main\n"})
    assert ("Rewind won't cover: .git/" in shell(project, line).err) == is_named
