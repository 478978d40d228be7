import pytest

from nova_core.project.nearby import near_matches
from nova_core.project.search import MAX_HITS, search
from nova_core.project.tree import render_tree
from tests.core.driver import reply, token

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


@pytest.mark.parametrize("pattern", ["foo(", "a[0]", r"^fo+\(", r"é\)$"])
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


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_every_line_end_counts_alike(project, end):
    files = project(contents={"a.txt": end.join(["one", "two", "three"])})
    assert search(files, ["^two$"], max_file_bytes=99).files[0].lines == [2]


@pytest.mark.parametrize(
    ("places", "notes"),
    [
        ([], ["Not searched: 3 hidden folders (vendor/, web/node_modules/ and 1 more)."]),
        (["web"], ["Not searched: 1 hidden folder (web/node_modules/)."]),
        (["src"], []),
        (["web/a.js"], []),
    ],
)
def test_a_search_says_which_hidden_folders_it_passed(project, places, notes):
    names = "vendor/modules.txt web/node_modules/a web/a.js src/a.py src/__pycache__/a merger/a"
    files = project(f"{names} .ssh/a", {".novaignore": "merger/"})
    result = search(files, ["absent"], places, max_file_bytes=99)
    assert result.notes == ["No match for 'absent'.", *notes]


@pytest.mark.posix
@pytest.mark.parametrize("replaced", ["src", "src/a.py"])
def test_a_link_made_after_the_listing_is_not_searched(project, tmp_path, replaced):
    files = project("top/src/a.py", {"outside/src/a.py": "needle"}, at="top")
    assert files.paths() == ["src/a.py"]
    (tmp_path / "top" / replaced).rename(tmp_path / "moved")
    (tmp_path / "top" / replaced).symlink_to(tmp_path / "outside" / replaced)
    result = search(files, ["needle"], max_file_bytes=99)
    assert result.files == []
    assert "src/a.py" in result.notes[0]


def searched(nova, line, *patterns):
    nova.write({"app.js": line + "\n"})
    return nova.fix(reply("SEARCH", patterns=list(patterns)), reply("DONE")).sent[1]


@pytest.mark.parametrize("filler", ["a=1;", "é=ü;", "x"])
def test_each_hit_in_a_long_line_comes_with_the_text_around_it(nova, filler):
    line = (filler * 3000).join(["", "pay(total)", "refund(total)", "pay(last)"])
    sent = searched(nova, line, r"pay\(", "refund")
    assert f"{filler}pay(total){filler}" in sent
    assert f"{filler}refund(total){filler}" in sent
    assert f"{filler}pay(last)" in sent
    assert len(sent) < 2000


def test_a_long_line_says_when_it_holds_more_hits(nova):
    sent = searched(nova, ("pay();" + "a=1;" * 200) * 50, "pay")
    assert sent.count("pay();") == 3
    assert "[more matches in this line]" in sent


def test_the_cut_in_a_long_line_shows_no_half_of_a_secret(nova):
    secret = token()
    sent = searched(nova, f'{"a=1;" * 500}k="{secret}";{"a=1;" * 31}pay();{"a=1;" * 500}', "pay")
    assert "pay();" in sent
    assert secret[-12:] not in sent
