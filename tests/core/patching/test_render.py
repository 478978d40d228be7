import random
import subprocess

import pytest
from unidiff import PatchSet

from nova_core.patching.changes import FileChange
from nova_core.patching.line_diff import differences
from nova_core.patching.render import FileStat, diff_stats, diff_text, render_diff
from tests.core.patching.helpers import landed

CHANGES = [
    FileChange("a b/é.txt", b"caf\xe9\r\nx\r\n", b"caf\xe9\r\ny\r\nz"),
    FileChange("old name.py", b"a\nb\n", None),
    FileChange("new name.py", None, b"a\nc\n", "old name.py"),
    FileChange("logo.png", b"\0\1", None),
    FileChange("img/logo.png", None, b"\0\1", "logo.png"),
    FileChange("gone.sql", b"-- a\n\x0c\n", None),
    FileChange("empty", None, b""),
    FileChange("run.sh", None, b"ls\n", executable=True),
]
BEFORE = {change.path: change.before for change in CHANGES if change.before is not None}


def test_the_diff_lands_again():
    after = {change.path: change.after for change in CHANGES if change.after is not None}
    assert landed(BEFORE, render_diff(CHANGES)) == after


@pytest.mark.git
def test_git_accepts_the_diff(tmp_path):
    for path, data in BEFORE.items():
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_bytes(diff_text(data).encode())
    patch = render_diff(CHANGES).encode()
    subprocess.run(["git", "apply", "--check"], input=patch, cwd=tmp_path, check=True)


def test_unidiff_reads_the_diff():
    assert PatchSet(render_diff(CHANGES)).added == 4


def test_stats():
    assert diff_stats(render_diff([*CHANGES, FileChange('q"x', b"a\n", b"b\n")])) == [
        FileStat("a b/é.txt", "modified", 2, 1),
        FileStat("new name.py", "renamed", 1, 1, "old name.py"),
        FileStat("img/logo.png", "renamed", 0, 0, "logo.png"),
        FileStat("gone.sql", "deleted", 0, 2),
        FileStat("empty", "added", 0, 0),
        FileStat("run.sh", "added", 1, 0),
        FileStat('q"x', "modified", 1, 1),
    ]


def test_differences_turn_old_into_new():
    rng = random.Random(1)
    for _ in range(200):
        kinds = rng.choice((2, 5, 300))
        old, new = ([str(rng.randrange(kinds)) for _ in range(rng.randrange(200))] for _ in "ab")
        result = list(old)
        for start, end, new_start, new_end in reversed(differences(old, new)):
            result[start:end] = new[new_start:new_end]
        assert result == new


def test_a_large_repetitive_file_gets_a_small_diff():
    old = ["a", "b"] * 10_000
    new = ["x" if row % 100 == 0 else line for row, line in enumerate(old)]
    assert sum(d.end - d.start + d.new_end - d.new_start for d in differences(old, new)) <= 800


def test_any_amount_of_context_gives_a_diff_that_lands():
    chance = random.Random(1)

    def more(path, text, at):
        return at.new_start - chance.randrange(30), at.new_end + chance.randrange(30)

    for _ in range(50):
        old = [f"line {n}\n" for n in range(120)]
        new = [chance.choices([line, "", f"{line}new\n"], [40, 1, 1])[0] for line in old[1:]]
        before, after = ("".join(lines).encode() for lines in (old, new))
        diff = render_diff([FileChange("a.txt", before, after)], more)
        assert len(PatchSet(diff)) == 1
        assert landed({"a.txt": before}, diff) == {"a.txt": after}
