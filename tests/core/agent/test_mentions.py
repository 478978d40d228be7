"""What people point at with `@`: files by name, folders, their own changes and images."""

import subprocess

import pytest

from nova_core.testing import ScriptedProvider
from tests.core.driver import need, token

PNG = b"\x89PNG\r\n\x1a\n" + bytes(40)


def test_a_name_finds_the_one_file(nova):
    nova.write({"src/ui/Button.tsx": "one\ntwo\nthree\n", "src/lib/deep/x.py": "deep = 1\n"})
    sent = nova.fix(task="See @button.tsx:2-2, @deep/ and @property").all_sent
    assert "FILE src/ui/Button.tsx (lines 2-2" in sent
    assert "deep = 1" in sent


@pytest.mark.parametrize(
    "pasted",
    [
        "@property\ndef total(self):",
        "    @property\n    @cache(9)\n    async def total(self):",
        "> @property public int total;",
        "```python\nx = y @property\n@diff\n```",
        "It fails under @app.route and @app.get.",
    ],
)
def test_pasted_code_mentions_nothing(nova, pasted):
    nova.write({"property/notes.txt": "x\n", "bin/cache": "y\n", "b.py": "second = 2\n"})
    result = nova.fix(task=f"This breaks:\n{pasted}\n@b.py def f() has it")
    sent = result.all_sent.partition("has it")[2]
    assert (sent.count("FILE"), "second = 2" in sent, "notes.txt" in sent) == (1, True, False)
    assert "app." not in result.err


def test_namesakes_are_listed_and_not_sent(nova):
    nova.write({"a/index.ts": "first\n", "b/index.ts": "second\n"})
    result = nova.fix(task="See @index.ts")
    assert "a/index.ts, b/index.ts" in result.err
    assert "FILE" not in result.all_sent.partition("TASK")[2]


def test_a_folder_sends_what_fits_one_message(nova):
    files = {f"src/m{n}.py": f"value_{n} = 1\n" * 250 for n in range(30)}
    nova.write(files | {"src/logo.png": PNG, "src/.env": "A=hidden\n"})
    result = nova.fix(task="Tidy @src/")
    (sent,) = result.sent
    assert 10 < sent.count("FILE src/") < 30
    assert not any(text in sent for text in ("More follows", "A=hidden"))
    assert "Left out for lack of room" in result.err


@pytest.fixture
def git(nova):
    def run(*words):
        identity = ["-c", "user.name=a", "-c", "user.email=a@example.org"]
        subprocess.run(["git", *identity, *words], cwd=nova.root, check=True, capture_output=True)

    run("init", "-b", "main")
    nova.write({"old.py": "".join(f"line_{n} = 1\n" for n in range(20)), "gone.py": "bye = 1\n"})
    run("add", ".")
    run("commit", "-m", "first")
    return run


def diff_for(nova, task, *flags):
    return nova.fix(task=task, flags=("--dry-run", *flags)).out.partition("TASK")[2]


@pytest.mark.git
def test_diff_staged_and_since_a_branch(nova, git):
    git("switch", "-c", "feature")
    nova.write({"done.py": "committed = 1\n"})
    git("add", ".")
    git("commit", "-m", "second")
    git("mv", "old.py", "new é.py")
    nova.write({"app.py": "staged = 1\n"})
    git("add", ".")
    (nova.root / "gone.py").unlink()
    nova.write({"app.py": "staged = 1\nunstaged = 1\n", "fresh.py": "untracked = 1\n"})
    marks = ("+committed", "+staged", "rename from old.py", "+unstaged", "+untracked", "-bye")
    for word, expected in {"@staged": marks[1:3], "@diff": marks[1:], "@diff:main": marks}.items():
        sent = diff_for(nova, f"Describe {word}.")
        assert tuple(mark for mark in marks if mark in sent) == expected


@pytest.mark.git
def test_a_diff_passes_the_gate(nova, git):
    nova.write({".env": "A=1\n", "keys.py": f'key = "{token("a")}"\n'})
    git("add", "-f", ".")
    git("commit", "-m", "second")
    nova.write({".env": "A=hidden\n", "keys.py": f'key = "{token("b")}"\n'})
    result = nova.fix(task="Review @diff")
    assert "+key = " in result.all_sent
    assert not any(text in result.all_sent for text in (token("a"), token("b"), "A=hidden"))
    assert "1 hidden file" in result.err
    assert "diff" in nova.run("sent").out


@pytest.mark.git
@pytest.mark.posix
def test_reading_the_repository_runs_and_changes_nothing(nova, git):
    for key in ("core.fsmonitor", "filter.x.clean", "diff.x.textconv", "diff.external"):
        git("config", key, f"touch '{nova.root}/ran'; cat")
    nova.write({".gitattributes": "*.py filter=x diff=x\n", "app.py": "changed = 1\n"})
    (nova.root / "old.py").touch()

    def repository():
        return {p: p.read_bytes() for p in (nova.root / ".git").rglob("*") if p.is_file()}

    before = repository()
    assert "+changed" in diff_for(nova, "@diff")
    assert not (nova.root / "ran").exists()
    assert repository() == before


@pytest.mark.git
def test_converted_line_ends_are_no_change(nova, git):
    nova.write({"old.py": nova.read("old.py").replace("\n", "\r\n"), "app.py": "new = 1\r\n"})
    sent = diff_for(nova, "@diff")
    assert "+new = 1" in sent
    assert "old.py" not in sent


@pytest.mark.git
def test_a_subfolder_sends_only_its_own_changes(nova, git):
    nova.write({"back/a.py": "a = 1\n"})
    git("add", ".")
    git("commit", "-m", "second")
    nova.write({"back/a.py": "a = 2\n", "back/b.py": "b = 1\n", "app.py": "outside = 1\n"})
    sent = diff_for(nova, "@diff", "--project", "back")
    assert all(text in sent for text in ("+++ b/a.py", "+++ b/b.py"))
    assert "outside" not in sent


@pytest.mark.git
def test_a_repository_without_a_commit(nova):
    subprocess.run(["git", "init", "-q"], check=True)
    subprocess.run(["git", "add", "."], check=True)
    assert "+    return 41" in diff_for(nova, "@staged")
    assert "+    return 41" in diff_for(nova, "@diff")


@pytest.mark.git
@pytest.mark.parametrize(
    ("word", "cause"),
    [
        ("@staged", "no staged changes"),
        ("@diff", "no uncommitted changes"),
        ("@diff:nowhere", "no branch or commit"),
        ("@diff:--output=x", "no branch or commit"),
    ],
)
def test_no_message_is_spent_on_a_diff_that_is_not_there(nova, git, word, cause):
    result = nova.fix(task=f"Describe {word}")
    assert (result.status, result.sent) == (1, [])
    assert cause in result.err


class Seeing(ScriptedProvider):
    accepts_images = True

    def __init__(self, *replies):
        super().__init__(replies, "seeing")
        self.images = []

    def send(self, message):
        self.images.append([(each.media_type, each.data) for each in message.images])
        return super().send(message)


def show(nova, task, *flags, answers=None):
    nova.providers["seeing"] = model = Seeing(need("app.py"))
    return nova.run("fix", task, "--provider", "seeing", *flags, answers=answers), model


@pytest.mark.parametrize(
    ("flags", "answers", "goes"),
    [((), ["y"], True), ((), ["n"], False), ((), None, False), (("--approve", "read"), None, True)],
)
def test_an_image_goes_once_and_only_after_a_yes(nova, flags, answers, goes):
    nova.write({"docs/shot.png": PNG})
    _, model = show(nova, "Fix @shot.png", *flags, answers=answers)
    assert model.images == [[("image/png", PNG)] * goes, []]
    assert ("docs/shot.png" in nova.run("sent").out) == goes
    assert ("is attached" in model.sent[0]) == goes


@pytest.mark.parametrize("spelling", ['@"{}"', "'{}'", '"{}"'])
def test_an_image_outside_the_project(nova, tmp_path, spelling):
    (image := tmp_path / "Screen shot.PNG").write_bytes(PNG)
    _, model = show(nova, f"Fix {spelling.format(image)} please", answers=["yes"])
    assert model.images[0] == [("image/png", PNG)]


def test_a_path_in_pasted_text_needs_the_persons_own_yes(nova, tmp_path):
    (image := tmp_path / "private.png").write_bytes(PNG)
    _, model = show(nova, f"The log says '{image}'", "--approve", "all")
    assert model.images[0] == []


@pytest.mark.parametrize(
    ("name", "cause"),
    [("no.png", "does not exist"), ("text.png", "not a PNG"), ("private/a.png", "hidden by")],
)
def test_a_bad_image_costs_no_message(nova, name, cause):
    nova.write({"text.png": "password", "private/a.png": PNG, ".novaignore": "private/\n"})
    result, model = show(nova, f"Fix @{name}", "--approve", "read")
    assert (result.status, model.sent) == (1, [])
    assert cause in result.err


def test_a_provider_without_images_says_so_first(nova):
    nova.write({"shot.png": PNG})
    result = nova.fix(task="Fix @shot.png", flags=("--approve", "read"))
    assert (result.status, result.sent) == (1, [])
    assert "scripted can't take the image" in result.err


def test_a_resumed_task_does_not_claim_an_image_that_it_no_longer_has(nova):
    nova.write({"shot.png": PNG})
    show(nova, "Fix @shot.png", "--approve", "read", "--max-messages", "0")
    nova.providers["seeing"] = model = Seeing()
    nova.run("resume")
    assert model.images == [[]]
    assert "shot.png is not attached" in model.sent[0]
