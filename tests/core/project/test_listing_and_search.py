import pytest

from nova_core.project.search import MAX_HITS, search
from nova_core.project.tree import near_matches, render_tree

PATHS = ["README.md", "my notes", "src/app/core.py", "src/app/utils/__init__.py"]


def test_tree():
    assert render_tree(PATHS[:3]) == './: README.md "my notes"\nsrc/app/: core.py'
    assert render_tree(PATHS, folder="src/app/utils") == "src/app/utils/: __init__.py"


def test_a_folded_tree_stays_within_budget_and_shows_the_small_folders():
    paths = PATHS + [f"flat/{n}" for n in range(300)] + [f"d/{n}/e/f" for n in range(90)]
    for budget in range(0, 2500, 7):
        assert len(render_tree(paths, budget)) <= budget
    assert "src/app/: core.py" in render_tree(paths, 900)


@pytest.mark.parametrize(
    ("wanted", "index"), [("core.py", 2), ("src/app/croe.py", 2), ("readme", 0), ("utils.py", 3)]
)
def test_near_matches(wanted, index):
    assert near_matches(PATHS, wanted)[0] == PATHS[index]


@pytest.mark.parametrize("pattern", ["foo(", "a[0]", r"^fo+\(", r"é\)$", "bar(|foo("])
def test_text_and_expressions(project, pattern):
    text = "x\r\nfoo(a[0], é)\r\n".encode("utf-16")
    files = project(contents={"s/a.py": text, "b.md": text, "c.pem": text})
    result = search(files, [pattern], ["*.{py,pem}"], max_file_bytes=99)
    assert [(hit.path, hit.lines) for hit in result.files] == [("s/a.py", [2])]


def test_a_common_pattern_leaves_room_for_a_rare_one(project):
    files = project(contents={f"f{n}": "x\n" * 50 for n in range(30)} | {"z": "rare"})
    result = search(files, ["x", "rare", "absent"], max_file_bytes=999)
    assert sum(len(hit.lines) for hit in result.files) == MAX_HITS
    assert result.files[-1].path == "z"
    assert "more matches" in result.notes[0]
    assert result.notes[1] == "No match for 'absent'."
