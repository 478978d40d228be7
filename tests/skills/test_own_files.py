"""A skill's own files and scripts, wherever the skill lies."""

import json
import os
import shutil
import tempfile

import pytest

from nova_skills.scripts import copying
from tests.skills.scripted import block, done, fake_token, patch, reply

API = "".join(f"Rule {number} of the reference.\n" for number in range(1, 1201))
FILL = """\
import os, sys
from helper import WORD
print(WORD, os.listdir(".").count("in.pdf"), *map(os.path.isfile, sys.argv[1:]), __file__)
"""
PLACES = ["project", "private", "user"]


def install(nova, place="private", front="", **more):
    nova.become("first user")
    folder = {"project": nova.project, "user": nova.user}.get(place, nova.folder)
    folder /= ".claude/skills/pdf"
    files = {
        "SKILL.md": f"---\nname: pdf\n{front}\n---\nRead references/api.md, and fill the form.\n",
        "references/api.md": API,
        "scripts/fill.py": FILL,
        "scripts/helper.py": "WORD = 'filled'\n",
        "README.md": "The skill's readme. " * 1500,
    }
    for name, text in (files | more).items():
        nova.write(folder / name, text)
    nova.write("in.pdf", "A form.")
    nova.skill(*(("import", folder) if place == "private" else ("enable", "pdf")))
    return nova.home / "skills/pdf" if place == "private" else folder


def need(*names, **fields):
    return reply("NEED_FILES", files=list(names), **fields)


def command(line):
    return reply("RUN_COMMAND", command=line, commandReason="The skill says so")


def run(nova, *replies, flags=(), **options):
    return nova.skill("run", "pdf", "Fill it", *flags, replies=[*replies, done()], **options)


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("front", ["", "allowed-tools: Bash"])
def test_every_spelling_of_a_name_gives_the_lines(nova, place, front):
    install(nova, place, front)
    starts = [
        *("", "./", "pdf:/", "{baseDir}/", "${CLAUDE_SKILL_DIR}/", "$SKILL_DIR/", "%SKILL_DIR%\\"),
        *("<skill-root>/", "${CLAUDE_PLUGIN_ROOT}/skills/pdf/", "~/.claude/skills/pdf/"),
        *(".claude/skills/pdf/", "SKILL_DIR/", "pdf/", "pdf:"),
    ]
    names = [f"{start}references/api.md:{n}-{n}" for n, start in enumerate(starts, 1)]
    more = need("references\\API.md:500-501", "scripts/", "references/*.md:700-700", "api.md:9-20")
    first, second, third = run(nova, need(*names), more).prompts
    assert ("Rule 1 " in first, "api.md" in first.partition("Not sent")[2]) == (False, True)
    assert [n for n in range(1, 20) if f"Rule {n} " in second] == list(range(1, 15))
    assert all(
        text in third for text in ("Rule 20 ", "Rule 501 ", "Rule 700 ", "fill.py helper.py")
    )
    assert "references/api.md" in nova("sent", "--json").out
    assert str(nova.user) not in first + second + third


@pytest.mark.parametrize("place", PLACES)
def test_a_skill_that_may_not_read_the_project_reads_only_itself(nova, place):
    install(nova, place, "allowed-tools: Bash")
    nova.write("secret_plan.py", "def plan():\n    return 'Forbidden.'\n")
    names = ["secret_plan.py", "project:/secret_plan.py", "*.py", ".", "secret_plan.py:outline"]
    asks = need(*names, "../../../secret_plan.py", patterns=["Forbid"], definitions=["plan"])
    first, second = run(nova, asks).prompts
    assert "secret_plan" not in first
    assert not any(text in second for text in ("Forbidden.", "def plan", "in.pdf"))


@pytest.mark.posix
@pytest.mark.parametrize("place", PLACES)
def test_nothing_hidden_or_outside_is_sent(nova, place):
    hidden = [".env", "keys/a.pem", "a.jks", ".aws/credentials", ".netrc"]
    folder = install(nova, place, **dict.fromkeys(hidden, "Forbidden."))
    outside = nova.write(folder.parent / "other/notes.txt", "Forbidden.")
    (folder / "link.txt").symlink_to(outside)
    (folder / "linked").symlink_to(outside.parent)
    nova.write(folder / "token.py", f'token = "{fake_token()}"\n' + "#\n" * 20_000)
    names = [*hidden, "../other/notes.txt", "link.txt", "linked/notes.txt", "token.py:1-1"]
    result = run(nova, need(*names, str(outside)), need(*(f"pdf:/{name}" for name in names)))
    assert not any(text in "".join(result.prompts) for text in ("Forbidden.", fake_token()))
    assert "token.py is withheld" in result.prompts[1]


def test_the_projects_rules_hide_the_files_of_its_own_skills(nova):
    install(nova, "project")
    nova.write(".novaignore", "api.md\n")
    result = run(nova, need(*(f"{x}references/api.md" for x in ("", "pdf:/", "project:/pdf:/"))))
    assert "Rule 1 " not in "".join(result.prompts)


def test_a_name_that_both_places_have_gives_both_unless_it_says_which(nova):
    install(nova)
    nova.write("README.md", "The project's readme.")
    for name, wanted in [("", [1, 1]), ("pdf:/", [1, 0]), ("project:/", [0, 1])]:
        sent = run(nova, need(f"{name}README.md")).prompts[1]
        assert [f"The {whose}'s readme" in sent for whose in ("skill", "project")] == wanted


def test_a_folder_of_the_project_named_like_the_skill_stays_the_projects(nova):
    install(nova)
    nova.write("pdf/README.md", "The project's readme.")
    sent = run(nova, need("pdf/README.md")).prompts[1]
    assert ("project's readme" in sent, "skill's readme" in sent) == (True, False)


def test_a_file_that_the_page_mentions_in_another_case_goes_first(nova):
    page = "---\nname: pdf\n---\nSee REFERENCE.md."
    install(nova, **{"SKILL.md": page, "a.txt": "Other. " * 2000, "reference.md": "Meant. " * 2000})
    assert "Meant." in run(nova).prompts[0]


def test_a_search_looks_in_the_skill_where_it_is_named(nova):
    install(nova)
    nova.write("references/ours.md", "Rule 777 of the project.\n")
    sent = run(nova, reply("SEARCH", patterns=["Rule 777"], paths=["references"])).prompts[1]
    assert ("777 of the reference" in sent, "777 of the project" in sent) == (True, True)


def test_the_projects_encoding_is_not_the_skills(nova):
    install(nova, **{"note.txt": "Un café, été."})
    nova.write(".editorconfig", "[*]\ncharset = latin1\n")
    assert "Un café, été." in run(nova).prompts[0]


def test_no_patch_reaches_the_folder(nova):
    folder = install(nova)
    names = ("pdf:/scripts/helper.py", "scripts/helper.py", folder / "scripts/helper.py")
    edits = [patch(name, "WORD = 'filled'", "WORD = 1") for name in names]
    run(nova, *edits, flags=("--approve", "all"))
    assert (folder / "scripts/helper.py").read_text() == "WORD = 'filled'\n"
    assert json.loads(nova("history", "--json").out) == []


@pytest.mark.parametrize("page", ["notes.md", "SKILL.md"])
def test_a_page_among_others_has_no_folder(nova, page):
    nova.write(nova.home / "skills" / page, "---\nname: pdf\n---\nGo.")
    nova.write(nova.home / "skills/other/big.txt", "Forbidden.\n" * 5000)
    result = run(nova, need("other/big.txt:1-1", "{baseDir}/other/big.txt:1-1"))
    assert "Forbidden." not in "".join(result.prompts)


@pytest.mark.parametrize("place", ["project", "private"])
def test_a_run_on_text_reads_the_skills_files_and_no_others(nova, place):
    install(nova, place)
    nova.write("a.txt", "teh\n")
    nova.write("unseen.txt", "")
    answers = [need("references/api.md:9-9", "in.pdf"), block("the")]
    result = nova.skill("run", "pdf", "--on", "a.txt", "--approve", "write", replies=answers)
    assert ("unseen" in result.prompts[0], "WORD = 'filled'" in result.prompts[0]) == (False, True)
    assert ("Rule 9 " in result.prompts[1], "A form." in result.prompts[1]) == (True, False)
    assert (nova.read("a.txt"), nova.json("runs")[0]["messages"]) == ("the\n", 2)


@pytest.mark.parametrize("place", PLACES)
def test_a_script_runs_from_the_project_after_a_yes(nova, place):
    folder = install(nova, place)
    nova.write("scripts/fill.py", "print('the project has one too')")
    ask = command("python scripts/fill.py in.pdf references/api.md README.md")
    assert "did not run" in run(nova, ask).prompts[1]
    result = run(nova, ask, command("python project:/scripts/fill.py"), typed=["yes", "yes"])
    assert str(folder / "scripts/fill.py") in result.err
    assert "filled 1 True True False pdf:/scripts" in result.prompts[1]
    assert "the project has one too" in result.prompts[2]
    assert str(nova.user) not in "".join(result.prompts)
    assert not list(folder.rglob("__pycache__"))


@pytest.mark.posix
def test_the_ways_in_which_pages_start_scripts(nova):
    shell = {"go": "#!/bin/sh\necho went $1\n", "scripts/m.py": "import scripts.helper as h, sys\n"}
    shell["scripts/m.py"] += "print('module', h.WORD, sys.argv[1:])\n"
    install(nova, **shell)
    lines = [
        'python "${CLAUDE_SKILL_DIR}/scripts/fill.py" in.pdf',
        "./go far && scripts/fill.py > out.txt",
        "python -m scripts.m in.pdf",
        "cat > note.txt <<EOF\nscripts/fill.py\nEOF",
    ]
    result = run(nova, *map(command, lines), flags=("--approve", "command"))
    wanted = ["filled 1 True", "went far", "module filled ['in.pdf']"]
    assert all(text in sent for text, sent in zip(wanted, result.prompts[1:], strict=False))
    assert (nova.read("out.txt")[:6], nova.read("note.txt")) == ("filled", "scripts/fill.py\n")


@pytest.mark.parametrize(
    ("pattern", "line", "runs"),
    [
        ("python scripts/*", "python scripts/fill.py", True),
        ("python scripts/*", "python {baseDir}/scripts/fill.py", True),
        ("python ${CLAUDE_SKILL_DIR}/scripts/fill.py:*", "python scripts/fill.py in.pdf", True),
        ("python {baseDir}/scripts/*", "python scripts/ours.py", False),
        ("python scripts/*", "python scripts/fill.py && python scripts/ours.py", False),
    ],
)
def test_patterns_match_the_short_names(nova, pattern, line, runs):
    install(nova, front=f"allowed-tools: Bash({pattern})")
    nova.write("scripts/ours.py", "print('ours')")
    sent = run(nova, command(line), flags=("--approve", "command")).prompts[1]
    assert ("exit status 0" in sent) == runs


def test_always_holds_for_one_script_as_it_is(nova):
    folder, ask = install(nova), command("python scripts/fill.py")
    run(nova, ask, typed=["always"])
    nova.write(folder / "scripts/__pycache__/helper.pyc", "cached")
    assert "filled" in run(nova, ask, typed=[]).prompts[1]
    nova.skill("import", nova.folder / ".claude/skills/pdf")
    shutil.copytree(folder, nova.folder / "twin")
    nova.skill("import", nova.folder / "twin", "--name", "twin")
    nova.skill("run", "twin", replies=[ask, done()], typed=["no"])
    nova.write(folder / "scripts/helper.py", "WORD = 'changed'\n")
    assert "did not run" in run(nova, ask, typed=["no"]).prompts[1]


MAKE = "import sys\nopen(sys.argv[1], 'w').write('made')\n"
WRITING = {"scripts/make.py": MAKE, "assets/report.md": "Template."}


def contents(folder):
    return {path: path.read_bytes() for path in folder.parent.rglob("*") if path.is_file()}


def run_one(nova, line, **fields):
    return run(nova, command(line) | fields, flags=("--approve", "command"))


@pytest.fixture
def temporary(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("temporary")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("last", [False, True])
def test_an_output_named_like_a_skills_file_lands_in_the_project(nova, temporary, place, last):
    folder = install(nova, place, **WRITING)
    before = contents(folder)
    result = run_one(nova, "python scripts/make.py assets/report.md", last=last)
    assert (contents(folder), nova.read("assets/report.md")) == (before, "made")
    for told in [result.err, *result.prompts[1:]]:
        assert "in the project instead: assets/report.md" in told
    assert not list(temporary.iterdir())
    nova("rewind", "--yes")
    assert not (nova.project / "assets/report.md").exists()


@pytest.mark.posix
@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(
    ("line", "written"),
    [
        ("echo made > assets/report.md && cat assets/report.md", "assets/report.md"),
        ("cp made.txt assets/", "assets/made.txt"),
        ("mkdir -p assets/ && cp made.txt assets/new.txt", "assets/new.txt"),
        ("perl -pi -e s/Template./made/ assets/*.md", "assets/report.md"),
        ("python scripts/make.py {baseDir}/assets/report.md", "pdf-output/assets/report.md"),
        ("python scripts/make.py pdf:/SKILL.md", "pdf-output/SKILL.md"),
        ("cd {baseDir} && python scripts/make.py new.txt", "pdf-output/new.txt"),
        ("cp made.txt 'REAL/assets/report.md'", "pdf-output/assets/report.md"),
        ("cp made.txt 'RELATIVE/assets/report.md'", "pdf-output/assets/report.md"),
        ("cp made.txt link/assets/report.md", "pdf-output/assets/report.md"),
        ("python -c \"open('REAL/SKILL.md', 'w').write('made')\"", "pdf-output/SKILL.md"),
        ("cd {baseDir} && echo made > latest", "pdf-output/assets/report.md"),
    ],
)
def test_no_way_of_naming_the_skill_changes_it_or_loses_the_file(nova, place, line, written):
    folder = install(nova, place, **WRITING)
    (folder / "latest").symlink_to(folder / "assets/report.md")
    (nova.project / "link").symlink_to(folder)
    nova.write("made.txt", "made")
    before, relative = contents(folder), os.path.relpath(folder, nova.project)
    result = run_one(nova, line.replace("REAL", str(folder)).replace("RELATIVE", relative))
    assert (contents(folder), nova.read(written).strip()) == (before, "made")
    assert f"instead: {written}" in result.prompts[1]


@pytest.mark.posix
@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("rm -r {baseDir}", "it still has: README.md"),
        ("mv assets/report.md .", "it still has: assets/report.md"),
        ("cd pdf:/ && mkdir node_modules && touch node_modules/a.js", "last for one command"),
    ],
)
def test_what_does_not_last_is_said(nova, line, told):
    folder = install(nova, **WRITING)
    before = contents(folder)
    assert told in run_one(nova, line).prompts[1]
    assert contents(folder) == before


@pytest.mark.posix
def test_nothing_from_the_copy_overwrites_a_file_of_the_project(nova):
    install(nova, **WRITING)
    nova.write("pdf-output/assets/report.md", "Earlier.")
    both = "mkdir assets; echo ours > project:/assets/report.md"
    run_one(nova, f"python scripts/make.py assets/report.md; {both}")
    found = [nova.read(f"{x}assets/report.md") for x in ("", "pdf-output/", "pdf-output-2/")]
    assert found == ["ours\n", "Earlier.", "made"]


def test_a_projects_skill_still_finds_the_project_above_it(nova):
    up = "import pathlib\nprint(pathlib.Path(__file__).parents[4].joinpath('in.pdf').read_text())"
    install(nova, "project", **{"scripts/up.py": up})
    assert "A form." in run_one(nova, "python scripts/up.py").prompts[1]


def test_a_skill_too_large_to_copy_is_not_run(nova, monkeypatch):
    install(nova, **WRITING)
    monkeypatch.setattr(copying, "MAX_BYTES", 1000)
    assert "too many to copy" in run_one(nova, "python scripts/make.py out.txt").prompts[1]
    assert not (nova.project / "out.txt").exists()
