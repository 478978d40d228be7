import shutil
import zipfile

import pytest

from nova_skills import archives, sources
from tests.skills.test_sharing import link, make_zip, tree

REPOSITORY = {
    "README.md": "About these skills.",
    "skills/pdf/SKILL.md": "Fill forms.",
    "skills/pdf/scripts/fill.py": "print(1)",
    "skills/pdf/examples/tiny/SKILL.md": "An example, not a skill.",
    "plugins/office/skills/deep/sheets/skill.md": "---\nname: Sheets\n---\nSum.",
    ".claude/skills/pdf/SKILL.md": "Fill forms.",
    ".claude/skills/pdf/scripts/fill.py": "print(1)",
    ".claude/skills/pdf/examples/tiny/SKILL.md": "An example, not a skill.",
    "skills/.curated/notes/SKILL.md": "Take notes.",
    "node_modules/other/SKILL.md": "A dependency's.",
    "docs/what?.txt": "No skill needs this name.",
}


def installed(nova):
    return sorted(each.name for each in (nova.home / "skills").iterdir())


@pytest.mark.parametrize("zipped", [False, True])
def test_a_repository_is_imported_whole_and_again_harmlessly(nova, zipped):
    if zipped:
        members = [(f"repo-main/{name}", text) for name, text in REPOSITORY.items()]
        source = make_zip(nova.folder / "repo.zip", [*members, (link("repo-main/CLAUDE.md"), "x")])
    else:
        source = nova.project / "repo"
        for name, text in REPOSITORY.items():
            nova.write(f"repo/{name.replace('?', '')}", text)
        nova.write("repo/.venv/pyvenv.cfg", "")
        nova.write("repo/.venv/lib/package/SKILL.md", "A package's.")
    lines = nova.skill("import", source).out.splitlines()
    assert [line.split()[1] for line in lines] == ["sheets", "pdf", "notes", "3"]
    assert "0 of 3 skills. You already had 3." in nova.skill("import", source).out
    assert installed(nova) == ["notes", "pdf", "sheets"]
    files = {"SKILL.md", "scripts/fill.py", "examples/tiny/SKILL.md"}
    assert set(tree(nova.home / "skills/pdf")) == files
    assert {"notes", "pdf", "sheets"} <= set(nova.named("list"))
    assert "holds 4" in nova.skill("import", source, "--name", "x", status=2).err


@pytest.mark.parametrize(
    ("page", "members", "cause"),
    [
        ("---\nname: bad\n---\n", [], "no instructions"),
        (bytes(range(256)), [], "binary"),
        ("---\nname: a\n---\nAnother a.", [], "different skill a"),
        ("Go.", [(link("bad/notes"), "../a/SKILL.md")], "link"),
        ("Go.", [("bad/../../escaped", "x")], "outside"),
        ("Go.", [("bad/nul.txt", "x")], "every system"),
        ("Go.", [("bad/big", bytes(2000))], "at most"),
    ],
    ids=range(7),
)
def test_a_bad_skill_stops_no_other_and_leaves_nothing(nova, monkeypatch, page, members, cause):
    monkeypatch.setattr(archives, "MAX_BYTES", 1000)
    good = [("a/SKILL.md", "A" * 900), ("z/SKILL.md", "Z" * 900)]
    source = make_zip(nova.folder / "all.zip", [*good, ("bad/SKILL.md", page), *members])
    result = nova.skill("import", source, status=1)
    assert all(each in result.err for each in ("bad/SKILL.md", cause, "2 of 3"))
    assert installed(nova) == ["a", "z"]
    assert not list(nova.folder.rglob("escaped"))


@pytest.mark.parametrize("source", ["repo", "repo/a"])
def test_importing_again_leaves_a_disabled_skill_disabled(nova, source):
    for name in "ab":
        nova.write(f"repo/{name}/SKILL.md", "Go.")
    nova.skill("import", "repo")
    nova.skill("disable", "a")
    assert "Unchanged a" in nova.skill("import", source).out
    assert "a" not in nova.named("list")


def test_damage_in_a_zip_costs_only_its_skill(nova):
    with zipfile.ZipFile(source := nova.folder / "all.zip", "w") as archive:
        archive.writestr("a/SKILL.md", "First.")
        archive.writestr("b/SKILL.md", "Second.")
    source.write_bytes(source.read_bytes().replace(b"First.", b"Frist."))
    assert "damaged" in nova.skill("import", source, status=1).err
    assert installed(nova) == ["b"]


def test_a_collection_has_a_limit_of_its_own(nova, monkeypatch):
    monkeypatch.setattr(sources, "MAX_BYTES", 10)
    source = make_zip(nova.folder / "all.zip", [("a/SKILL.md", "First."), ("b/SKILL.md", "Next.")])
    assert "one import takes" in nova.skill("import", source, status=1).err
    assert not nova.home.exists()


@pytest.mark.posix
def test_links_between_skills_are_passed_over_and_scripts_stay_executable(nova):
    nova.write("repo/skills/a/SKILL.md", "Go.")
    nova.write("repo/skills/a/go.sh", "echo").chmod(0o755)
    shutil.copytree(nova.project / "repo/skills/a", nova.project / "elsewhere")
    (nova.project / "repo/again").symlink_to(nova.project / "repo/skills/a")
    (nova.project / "repo/far").symlink_to(nova.project / "elsewhere")
    result = nova.skill("import", "repo", status=1)
    assert ("far is a link" in result.err, "again" in result.err) == (True, False)
    assert (nova.home / "skills/a/go.sh").stat().st_mode & 0o100
