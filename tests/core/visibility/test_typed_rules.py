"""Rules as people type them hide what was meant, except in Git's own files."""

import json

import pytest

from nova_core.project.files import ProjectFiles

PRIVATE = "data/private/staff.txt"
OTHERS = ["app.py", "data/open.txt", "data/private_notes.txt"]
NAMES = " ".join([PRIVATE, *OTHERS])
MISREAD_BY_GIT = [
    *("./data/private/", "data\\private", ".\\data\\private\\", "data\\private\\*"),
    *("  data/private", "\tdata/private/\t", "data/private\xa0", "\u200bdata/private"),
    *("data/private/ # staff", "data/private\t#staff", "data/private // staff", "data//private"),
    *('"data/private"', "'./data/private/',", "`data/private`", "- data/private"),
    *("logs/, data/private/", "*.log data/private/", "data/{private,secret}/", "Data/PRIVATE"),
    "  .\\data\\private\\  # staff",
]


def listed(files):
    return [path for path in files.paths() if not path.endswith("ignore")]


@pytest.mark.parametrize("rule", MISREAD_BY_GIT, ids=ascii)
def test_a_typed_rule_hides_what_was_meant_and_no_more(project, tmp_path, warnings, rule):
    assert listed(project(NAMES, exclude=[rule])) == OTHERS
    from_above = ProjectFiles(tmp_path / "data", exclude=[(tmp_path, [rule])], warn=warnings.append)
    assert from_above.paths() == ["open.txt", "private_notes.txt"]
    files = project(contents={".novaignore": f"# mine\r\n{rule}\r\n"})
    assert listed(files) == OTHERS
    assert ".novaignore, line 2" in files.why(PRIVATE)
    assert warnings == []


@pytest.mark.parametrize("rule", MISREAD_BY_GIT, ids=ascii)
def test_gitignore_stays_as_git_reads_it(project, tmp_path, rule):
    paths = project(NAMES, {".gitignore": rule}).paths()
    # Git ignores letter case where the disk does.
    assert (PRIVATE not in paths) == (rule == "Data/PRIVATE" and (tmp_path / rule).exists())


def test_a_path_copied_from_the_file_manager(project, tmp_path):
    rule = f'"{tmp_path / "data" / "private"}"'
    assert listed(project(NAMES, {".novaignore": rule})) == OTHERS


def test_a_backslash_that_the_settings_file_took_for_an_escape(project):
    files = project("data/temp/a data/new/a data/b", exclude=["data\temp", "data\new"])
    assert files.paths() == ["data/b"]


def test_one_entry_with_several_lines(project):
    assert project("a/x b/x c/x", exclude=["a/\nb/\n"]).paths() == ["c/x"]


def test_a_dot_and_slash_mean_this_folder_only(project):
    files = project("a/out/x a/b/out/x out/x", {"a/.novaignore": "./out"})
    assert listed(files) == ["a/b/out/x", "out/x"]


@pytest.mark.parametrize("name", ["notes #1.txt", "a, b.txt", "My Documents", "[id].tsx", "#a"])
def test_an_odd_name_is_still_hidden_by_itself(project, name):
    rule = "\\#a" if name == "#a" else name
    assert listed(project("My b.py", {name: "", ".novaignore": rule})) == ["My", "b.py"]


def test_a_guess_never_brings_a_file_back(project, warnings):
    files = project("logs/a.log", {".novaignore": "*.log\n!.\\logs\\a.log"})
    assert listed(files) == []
    assert "line 2: this rule may bring nothing back" in warnings[0]


@pytest.mark.parametrize("rule", ["../data/private", "Q:\\other\\data"])
def test_a_rule_that_leads_out_gets_a_warning(project, warnings, rule):
    assert PRIVATE in project(NAMES, {".novaignore": rule}).paths()
    assert "hides nothing" in warnings[0]


def test_the_team_s_typed_rule_holds_in_a_subfolder(nova, monkeypatch):
    policy = f"exclude = {json.dumps(['  ./data/private/ # staff'])}\n"
    nova.write({".git/HEAD": "ref: refs/heads/main\n", "nova.toml": policy})
    nova.write(dict.fromkeys([PRIVATE, "data/open.txt"], "text\n"))
    monkeypatch.chdir("data")
    assert nova.run("context", "files").out.split() == ["open.txt"]


@pytest.mark.parametrize("file", [".novaignore", ".gitignore"])
@pytest.mark.parametrize(
    ("name", "page"),
    [
        *[(name, "cp1252") for name in ("è", "naïve", "thé 1", "£", "µs", "crème")],
        ("секретные данные", "cp1251"),
    ],
)
def test_a_rule_in_a_code_page_hides_what_it_names(project, file, name, page):
    rules = f"*.txt\r\n!*.txt\r\n{name}.txt\r\n".encode(page)
    files = project("other.txt", {file: rules, f"{name}.txt": ""})
    assert files.paths() == [file, "other.txt"]
    assert "line 3" in files.why(f"{name}.txt")
