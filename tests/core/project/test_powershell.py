"""Windows PowerShell reads a script that has no byte order mark as ANSI."""

import pytest

from tests.core.driver import create, edit

MARK = "\ufeff"


@pytest.mark.parametrize(
    ("name", "start", "mark"),
    [
        ("a.ps1", "# x\r\n", MARK),
        ("A.PSM1", "", MARK),
        ("a.ps1", MARK, ""),
        ("a.ps1", "# é, so it is for PowerShell 7\r\n", ""),
        ("a.ps1", "#!/usr/bin/env pwsh\r\n", ""),
        ("a.py", "", ""),
    ],
)
def test_a_script_gets_a_mark_with_its_first_dash(nova, name, start, mark):
    nova.write({name: f"{start}echo a\r\n"})
    landed = nova.land(edit(name, "echo a", "echo 'a — b'"))
    assert nova.read(name) == f"{mark}{start}echo 'a — b'\r\n"
    assert ("byte order mark" in landed.text) == bool(mark)
    assert (nova.run("undo", "--yes").status, nova.read(name)) == (0, f"{start}echo a\r\n")


def test_a_new_script_gets_one_unless_it_is_ascii_or_the_project_says_otherwise(nova):
    nova.write({".editorconfig": "[c.ps1]\ncharset = utf-8\n"})
    nova.land(create("a.ps1", "echo —"), create("b.ps1", "echo -"), create("c.ps1", "echo —"))
    assert [nova.read(f"{name}.ps1")[0] for name in "abc"] == [MARK, "e", "e"]
