import os

import pytest

from nova_core.contracts.inspection import Scanner
from nova_core.errors import NovaError, PathRefused
from nova_core.visibility.paths import normalize


@pytest.mark.parametrize(
    "raw",
    [
        *("/etc/x", r"C:\x", "c:x", r"\\host\x", "a/../b", "~/x", "nul", "a/COM1.txt", "a."),
        *("a:b", "GIT~1/x", "a*b", ".", "a ", "", "a\nb", "a\u202eb", "a\ud800"),
        *("x" * 256, "x/" * 600),
    ],
    ids=lambda raw: ascii(raw[:12]),
)
def test_the_guard_refuses(raw):
    with pytest.raises(PathRefused):
        normalize(raw)


def test_the_guard_accepts_ordinary_names():
    assert normalize(".\\src\\console é~.py") == "src/console é~.py"


@pytest.mark.parametrize("path", [".ENV", "a/.env.local", "k/ID_RSA", "a.PEM", ".g\u200cit/x"])
def test_nothing_overrides_a_safety_exclusion(project, path):
    files = project(f"{path} .env.example id_rsa.pub id_rsa_test.go", {".novaignore": "!*"})
    assert files.paths() == [".env.example", ".novaignore", "id_rsa.pub", "id_rsa_test.go"]
    for attempt in (files.resolve, files.protected):
        with pytest.raises(PathRefused, match="safety"):
            attempt(path)


def test_layers(project):
    names = "build/a vendor/a gen/a gen/b team/a src/build/__init__.py e/pyvenv.cfg node_modules/a"
    rules = {".gitignore": "\ngen/", ".novaignore": "!vendor/\n!gen/a\n!team/\n!node_modules/"}
    files = project(names, rules, exclude=["team/"])
    assert files.paths()[2:] == ["gen/a", "src/build/__init__.py", "vendor/a"]
    assert [n for n in sorted(names.split()) if not files.why(n)] == files.paths()[2:]
    assert ".gitignore, line 2" in files.why("gen/b")
    assert files.protected("gen/b").is_file()


@pytest.mark.parametrize(
    "data",
    [
        *("a\r\ncafé\r\n".encode(code) for code in ("utf-8-sig", "utf-16", "cp1252")),
        b"a\n" + "café\r\n".encode("utf-16-le"),
        "café\r\n".encode("utf-16") + b"a\n",
    ],
    ids=["bom", "utf-16", "cp1252", "utf-16 added", "added to utf-16"],
)
def test_ignore_files_as_people_save_them(project, data):
    assert project("a café b", {".gitignore": data}).paths() == [".gitignore", "b"]


def test_malformed_and_hostile_rules(project, warnings):
    files = project("a" * 60 + " b", {".gitignore": "!\nx\\\n[x\nb\n" + "*a" * 40 + "c"})
    assert files.paths() == [".gitignore", "a" * 60]
    assert [text.split(":")[0] for text in warnings] == [f".gitignore, line {n}" for n in "123"]


@pytest.mark.posix
def test_links_pipes_and_unportable_names(project, tmp_path, warnings):
    files = project("d/a nul")
    (tmp_path / "link").symlink_to("d")
    os.mkfifo(tmp_path / ".gitignore")
    assert files.paths() == ["d/a"]
    assert "Windows device" in warnings[0]
    for path in ("link/a", ".gitignore", "d/a/b", "d"):
        with pytest.raises(NovaError):
            files.read(path, 9)


def test_reading(project):
    files = project(contents={"a": "123"})
    assert (files.read("a", 3), files.read("b", 3)) == (b"123", None)
    with pytest.raises(NovaError, match="larger"):
        files.read("a", 2)


def test_the_spelling_on_disk_is_given(project, tmp_path):
    files = project("Src/Main.py")
    ignores_case = (tmp_path / "SRC").exists()
    assert files.resolve("src/main.py") == ("Src/Main.py" if ignores_case else "src/main.py")


def test_another_scanner_can_only_narrow(project):
    class Greedy(Scanner):
        name = "greedy"

        def scan(self, root):
            return ["d/a", ".env", "../x", "absent"]

    assert project("d/a d/b .env", scanner=Greedy).paths() == ["d/a"]


def test_a_subfolder_obeys_its_parents_even_when_they_ignore_it(project):
    files = project(".git/HEAD s/a s/b.log", {".gitignore": "*.log\n*"}, at="s")
    assert files.paths() == ["a"]


def test_nested_repositories_are_entered(project):
    assert project("n/a n/b", {"n/.git/info/exclude": "/b"}).paths() == ["n/a"]
