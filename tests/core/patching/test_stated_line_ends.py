"""A patch that states how files are saved is obeyed by its own new files."""

import pytest

from tests.core.driver import create, edit

RULES = [
    (".editorconfig", "[*.bat]\nend_of_line = crlf"),
    pytest.param(".gitattributes", "*.bat eol=crlf", marks=pytest.mark.git),
]


@pytest.mark.parametrize(("name", "rule"), RULES)
def test_new_rules_hold_for_the_new_files_beneath_them(nova, name, rule):
    nova.write({"win/old.bat": "a\n"})
    new = ["win/x/a.bat", "win/a.sh", "b.bat"]
    stating = create(f"win/{name}", *rule.split("\n"))
    nova.land(*(create(path, "a") for path in new), stating, edit("win/old.bat", "a", "b"))
    assert [nova.read(x) for x in (*new, "win/old.bat")] == ["a\r\n", "a\n", "a\n", "b\n"]


@pytest.mark.parametrize(("name", "rule"), RULES)
def test_the_rules_above_a_new_one_still_hold(nova, name, rule):
    nova.write({name: f"{rule}\n"})
    nova.land(create(f"win/{name}", "# none"), create("win/a.bat", "a"))
    assert nova.read("win/a.bat") == "a\r\n"


@pytest.mark.parametrize(("name", "rule"), RULES)
def test_deleted_rules_hold_no_longer(nova, name, rule):
    nova.write({name: f"{rule}\n"})
    nova.land(f"*** Begin Patch\n*** Delete File: {name}\n*** Add File: a.bat\n+a\n*** End Patch\n")
    assert nova.read("a.bat") == "a\n"


def test_a_new_charset_holds_too(nova):
    nova.land(create(".editorconfig", "[*.txt]", "charset = latin1"), create("a.txt", "é"))
    assert (nova.root / "a.txt").read_bytes() == b"\xe9\n"
