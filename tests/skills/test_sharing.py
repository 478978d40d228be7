import json
import re
import stat
import warnings
import zipfile

import pytest
import yaml

from nova_skills import archives
from nova_skills.catalog import Catalog, gallery
from nova_skills.exporting import serialised
from tests.skills.scripted import fake_token

FRONT = f"""\
name: Résumé Helper
description: Use when: {"a long story " * 100}ends
allowed-tools: [Read, "Bash(git add:*)"]
license: MIT
tags:
  - one
  - two
output: print
argument-hint: "[file]"
metadata:
  version: 1.10
files: [private.txt, {{path: logo.png, shareable: true}}]
shareable: refs/*.md, ../top.txt"""


def assert_valid(text, folder):
    fields = yaml.safe_load(text.split("---\n")[1])
    known = {"name", "description", "license", "compatibility", "metadata", "allowed-tools"}
    assert set(fields) <= known
    assert re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", fields["name"])
    assert fields["name"] == folder
    assert 1 <= len(fields["description"]) <= 1024
    assert isinstance(fields.get("allowed-tools", ""), str)
    assert all(isinstance(each, str) for each in fields.get("metadata", {}).values())


def tree(folder):
    files = (each for each in folder.rglob("*") if each.is_file())
    return {each.relative_to(folder).as_posix(): each.read_bytes() for each in files}


def make_zip(path, members):
    with warnings.catch_warnings(), zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        warnings.simplefilter("ignore")
        for name, data in members:
            archive.writestr(name, data)
    return path


def link(name):
    member = zipfile.ZipInfo(name)
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return member


def test_every_shipped_page_exports_validly(nova):
    for skill in [*gallery(), *Catalog(nova.project).skills]:
        assert_valid(serialised(skill.page), skill.path.stem)


@pytest.mark.parametrize("out", ["first", "first.ZIP"])
def test_the_round_trip_loses_nothing_and_takes_only_what_is_shareable(nova, out):
    nova.write("docs/private.txt", "Ours.")
    nova.write("docs/logo.png", bytes(range(256)))
    nova.write("docs/refs/é.md", b"A\r\nB")
    nova.write("top.txt", "Top.")
    nova.mark("page", "Body.\n\n---\n\nMore.", FRONT)
    before = nova.json("show", "resume-helper")
    assert "private.txt" in nova.skill("export", "resume-helper", "--out", nova.folder / out).err
    nova.skill("export", "resume-helper", "--out", nova.folder / "reference")
    nova.become("second")
    nova.skill("import", nova.folder / out)
    after = nova.json("show", "resume-helper")
    for key in ("name", "description", "tags", "allowedTools", "may", "body", "enabled"):
        assert after[key] == before[key]
    nova.skill("export", "resume-helper", "--out", nova.folder / "again/resume-helper")
    files = tree(nova.folder / "again/resume-helper")
    assert files == tree(nova.folder / "reference/resume-helper")
    assert set(files) == {"SKILL.md", "logo.png", "refs/é.md", "references/top.txt"}
    assert files["refs/é.md"] == b"A\r\nB"
    assert_valid(text := files["SKILL.md"].decode(), "resume-helper")
    assert all(each in text for each in ("Résumé Helper", "[file]", "1.10", "MIT", "print"))


@pytest.mark.posix
def test_a_script_stays_executable(nova):
    nova.write("job/SKILL.md", "Go.")
    nova.write("job/scripts/go.sh", "echo").chmod(0o755)
    nova.skill("import", "job")
    nova.skill("export", "job", "--out", "job.zip")
    nova.skill("import", "job.zip", "--name", "copy")
    assert (nova.home / "skills/copy/scripts/go.sh").stat().st_mode & 0o100


@pytest.mark.parametrize(
    ("tool", "folder"),
    [
        ("claude-code", ".claude"),
        ("codex", ".agents"),
        ("cursor", ".cursor"),
        ("gemini", ".gemini"),
    ],
)
def test_an_export_goes_where_the_tool_looks_and_is_not_discovered_again(nova, tool, folder):
    nova.skill("export", "explain", "--to", tool)
    nova.skill("export", "explain", "--to", tool, "--user")
    for top in (nova.project, nova.user):
        assert set(tree(top / folder)) == {"skills/explain/SKILL.md"}
    assert nova.json("discover") == []


@pytest.mark.parametrize("out", ["out", "out.zip"])
@pytest.mark.parametrize("edited", ["docs/job.md", "docs/rules.txt"])
def test_a_copy_is_stale_from_an_edit_until_the_next_export(nova, out, edited):
    nova.write("docs/rules.txt", "Rules.")
    nova.mark("job", front="shareable: rules.txt")
    nova.skill("export", "job", "--out", out)
    assert "stale" not in nova.skill("list").out
    nova.write(edited, "Other words.")
    assert "stale" in nova.skill("list").out
    assert nova.named("list")["job"]["exports"][0]["stale"]
    nova.skill("export", "job", "--out", out)
    assert "stale" not in nova.skill("list").out
    assert (nova.project / "out/job/rules.txt").exists() == (out == "out" and "rules" in edited)


def test_an_export_overwrites_nothing_of_anyone_elses(nova):
    nova.skill("export", "explain", "--out", "out")
    nova.write("out/explain/SKILL.md", "Edited by hand.")
    assert "--force" in nova.skill("export", "explain", "--out", "out", status=1).err
    assert nova.read("out/explain/SKILL.md") == "Edited by hand."
    nova.skill("export", "explain", "--out", "out", "--force")
    assert "Explain the input" in nova.read("out/explain/SKILL.md")
    nova.write(".claude/skills/own/SKILL.md", "Mine.")
    nova.skill("export", "own", "--to", "claude-code", "--force", status=1)
    assert nova.read(".claude/skills/own/SKILL.md") == "Mine."


def test_an_export_points_out_a_secret(nova):
    nova.mark("job", f'Sign in with token = "{fake_token()}".')
    assert "may hold a secret" in nova.skill("export", "job", "--out", "out").err


def test_all_sources_give_the_same_skill(nova):
    text = "---\nname: job\ndescription: Été: hot\nallowed-tools: Read, Grep\n---\nDo it.\n"
    record = {
        "name": "job",
        "description": "Été: hot",
        "prompt": "Do it.",
        "tools": ["Read", "Grep"],
    }
    sources = [
        nova.write("a/SKILL.md", text.encode("utf-16")),
        nova.write("b/SKILL.md", text).parent,
        make_zip(nova.folder / "c.zip", [("SKILL.md", text), ("__MACOSX/._SKILL.md", "")]),
        make_zip(nova.folder / "d.skill", [("top/", ""), ("top\\job\\skill.md", text)]),
        nova.write("fenced.md", f"```markdown\n{text}```\n"),
        nova.write("fenced.json", f"```json\n{json.dumps(record)}\n```\n"),
        nova.write("e.json", json.dumps(record).encode("utf-8-sig")),
        nova.write("f", json.dumps({"format": "wiki-skill", "version": 1, "skill": record})),
    ]
    for number, source in enumerate(sources):
        nova.become(f"user{number}")
        nova.skill("import", source)
        found = nova.json("show", "job")
        facts = [found[key] for key in ("description", "allowedTools", "body", "files", "enabled")]
        assert facts == ["Été: hot", ["Read", "Grep"], "Do it.\n", [], True]


def test_a_lone_page_brings_only_the_files_that_it_names(nova):
    for name in ("guide.md", "scripts/go.py", "unrelated.txt", "../above.txt"):
        nova.write(f"job/{name}", "Text.")
    nova.write("job/SKILL.md", "See [it](guide.md), [that](../above.txt) and `scripts/go.py`.")
    nova.skill("import", "job/SKILL.md")
    assert set(tree(nova.home / "skills/job")) == {"SKILL.md", "guide.md", "scripts/go.py"}


def test_importing_again_is_harmless_and_a_namesake_needs_another_name(nova):
    nova.write("job.md", "First.")
    nova.skill("import", "job.md")
    nova.skill("import", "job.md")
    nova.write("job.md", "Second.")
    assert "--name" in nova.skill("import", "job.md", status=1).err
    nova.skill("import", "job.md", "--name", "Job Two")
    assert [nova.json("show", name)["body"] for name in ("job", "job-two")] == [
        *("First.\n", "Second.\n")
    ]


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ([("job/../../escaped", "x")], "outside"),
        ([("..\\escaped", "x")], "outside"),
        ([("/escaped", "x")], "outside"),
        ([("C:/escaped", "x")], "every system"),
        ([("job/nul.txt", "x")], "every system"),
        ([(link("job/link"), "../target")], "link"),
        ([("job/a", "x"), ("job/A", "x")], "twice"),
        ([("job/a", "x"), ("job/a/b", "x")], "file and a folder"),
        ([("job/big", bytes(archives.MAX_BYTES))], "at most"),
        ([(f"job/{number}", "") for number in range(archives.MAX_FILES)], "at most"),
    ],
)
def test_a_bad_zip_is_refused_with_nothing_written(nova, members, cause):
    source = make_zip(nova.folder / "bad.zip", [("job/SKILL.md", "Go."), *members])
    assert cause in nova.skill("import", source, status=1).err
    assert set(tree(nova.folder)) == {"bad.zip", "scenario.json", "prompts.jsonl"}


def test_a_zip_that_understates_a_size_is_refused(nova):
    source = make_zip(nova.folder / "bad.zip", [("SKILL.md", "Go. " * 5000)])
    source.write_bytes(source.read_bytes().replace((20_000).to_bytes(4, "little"), b"\x08\0\0\0"))
    assert "damaged" in nova.skill("import", source, status=1).err
    assert not nova.home.exists()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.zip", "Not one.", "damaged"),
        ("a.md", "---\nname: a\n---\n", "no instructions"),
        ("a.md", bytes(range(256)), "binary"),
        ("a.json", "{", "not valid JSON"),
        ("a.json", "[]", "one JSON object"),
        ("a.json", '{"name": "a"}', "`prompt`"),
        ("a.json", '{"prompt": "a", "tools": 3}', "list of names"),
        ("a.json", '{"format": "x", "version": 2, "prompt": "a"}', "version 2"),
    ],
)
def test_a_bad_source_gets_one_clear_error(nova, name, content, cause):
    assert cause in nova.skill("import", nova.write(name, content), status=1).err
    assert not nova.home.exists()


@pytest.mark.posix
def test_a_folder_with_a_link_is_refused(nova):
    nova.write("job/SKILL.md", "Go.")
    (nova.project / "job/notes").symlink_to(nova.write("../outside.txt", "Outside."))
    assert "is a link" in nova.skill("import", "job", status=1).err
