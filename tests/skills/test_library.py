import json

import pytest

BUILT_IN = {"improve-writing", "proofread", "explain", "reformat", "translate", "summarise"}


def test_a_new_user_has_the_six_built_ins_and_listing_creates_nothing(nova):
    assert set(nova.named("list")) == set(nova.named("list", "--editor")) == BUILT_IN
    assert nova.json("discover") == nova.json("runs") == []
    assert "Correct the mistakes" in nova.skill("show", "proofread").out
    assert not list(nova.project.iterdir())
    assert not nova.home.exists()


def test_a_built_in_is_turned_off_for_one_user(nova):
    nova.skill("disable", "proofread")
    assert "proofread" not in nova.named("list")
    assert not nova.skill("run", "proofread", "text", status=1).prompts
    nova.become("second")
    assert "proofread" in nova.named("list")
    nova.become("first")
    nova.skill("enable", "proofread")
    assert "proofread" in nova.named("list")


def test_marking_twice_gives_one_skill_and_leaves_the_page_alone(nova):
    content = "\ufeff# Déployer\r\n\r\nShip it.\r\n".encode()
    page = nova.write("docs/Déployer.md", content)
    nova.skill("mark", "docs/Déployer.md")
    nova.skill("mark", page)
    assert [each["name"] for each in nova.json("list")].count("deployer") == 1
    assert json.loads(nova.read("nova-skills.json")) == {
        "version": 1,
        "pages": ["docs/Déployer.md"],
    }
    assert "Ship it." in nova.skill("run", "Déployer").prompts[0]
    nova.skill("unmark", "docs\\Déployer.md")
    assert set(nova.named("list")) == BUILT_IN
    assert page.read_bytes() == content
    assert list(nova.folder.rglob("*ployer*")) == [page]


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("gone.md", "does not exist"),
        ("a.py", "not a Markdown page"),
        ("docs", "base add"),
        ("../outside.md", "not inside the project"),
        ("docs/open.md", "never ends"),
        ("docs/binary.md", "binary"),
        ("hidden.md", "hidden"),
    ],
)
def test_what_cant_be_marked_is_refused(nova, path, cause):
    for name in ("a.py", "../outside.md", "hidden.md"):
        nova.write(name, "Text.\n")
    nova.write(".novaignore", "hidden.md\n")
    nova.write("docs/open.md", "---\nname: x\n")
    nova.write("docs/binary.md", bytes(range(256)))
    assert cause in nova.skill("mark", path, status=1).err
    assert not (nova.project / "nova-skills.json").exists()


def test_a_teammate_discovers_enables_and_disables_for_themselves(nova):
    nova.mark("deploy")
    nova.become("second")
    assert set(nova.named("discover")) == {"deploy"}
    assert "nova skill enable deploy" in nova.skill("run", "deploy", status=1).err
    assert "There is no command /deploy" in nova(stdin="/deploy now\n").err
    assert nova.json("runs") == []
    nova.skill("enable", "deploy")
    assert (nova.json("discover"), "deploy" in nova.named("list")) == ([], True)
    nova.skill("disable", "deploy")
    nova.become("first")
    assert "deploy" in nova.named("list")


def test_a_clones_page_takes_a_built_ins_name_only_once_enabled(nova):
    nova.write(".claude/skills/proofread/SKILL.md", "The clone's words.")
    assert "clone's" not in nova.skill("run", "proofread", "text").prompts[0]
    nova.skill("disable", "proofread")
    nova.skill("enable", "proofread")
    assert nova.named("list")["proofread"]["origin"] == "builtin"
    assert "also named" in nova.skill("enable", "proofread").err
    assert "clone's" in nova.skill("run", "proofread", "text").prompts[0]
    assert "clone's" not in nova.skill("run", "builtin:proofread", "text").prompts[0]


def test_other_tools_folders_are_discovered_in_the_project_and_the_home(nova):
    nova.write(".agents/skills/one/SKILL.md", "One.")
    nova.write(".agents/skills/one/references/notes.md", "No skill.")
    nova.write(".gemini/skills/group/two/SKILL.md", "Two.")
    nova.write(nova.user / ".claude/skills/three/SKILL.md", "Three.")
    assert set(nova.named("discover")) == {"one", "two", "three"}
    nova.skill("enable", "three")
    assert "Three." in nova.skill("run", "three").prompts[0]


def test_two_pages_of_one_name_are_told_apart_by_path(nova):
    nova.write("a/go.md", "First.")
    nova.write("b/go.md", "Second.")
    nova.skill("mark", "a/go.md", "b/go.md")
    assert "a/go.md, b/go.md" in nova.skill("run", "go", status=1).err
    assert "Second." in nova.skill("run", "b/go.md").prompts[0]


def test_a_base_maps_its_keys_and_can_be_undone(nova):
    text = "---\nRésumé: Old words\nattach: [rules.txt]\ntopics: ops, db\n---\nRestore it.\n"
    page = nova.write("books/restore.md", text)
    nova.write("books/rules.txt", "Never on Friday.")
    nova.write("books/README.md", "An index.")
    keys = ("--description", "Résumé", "--files", "attach", "--tags", "topics")
    nova.skill("base", "add", "books/", *keys)
    found = nova.named("list")
    assert set(found) - BUILT_IN == {"restore"}
    assert [found["restore"][key] for key in ("base", "description", "tags")] == [
        *("books", "Old words", ["ops", "db"])
    ]
    assert "Never on Friday." in nova.skill("run", "restore").prompts[0]
    nova.write("books/restore.md", text.replace("Old", "Newer"))
    nova.write("books/later.md", "Came with a pull.")
    assert nova.named("list")["restore"]["description"] == "Newer words"
    assert set(nova.named("discover")) == {"later"}
    nova.skill("enable", "books")
    assert "base remove books" in nova.skill("unmark", "later", status=1).err
    assert [each["folder"] for each in nova.json("base", "list")] == ["books"]
    nova.skill("base", "remove", "books")
    assert set(nova.named("list")) == BUILT_IN
    assert page.exists()
    nova.skill("base", "add", "books", "--no-enable")
    assert set(nova.named("discover")) == {"later", "restore"}


def test_defaults_and_overrides_never_overwrite_each_other(nova):
    nova.mark("tidy")
    nova.skill("set", "tidy", "--team", "--editor")
    shared = nova.read("nova-skills.json")
    nova.skill("set", "tidy", "--no-editor", "--no-shell")
    assert nova.read("nova-skills.json") == shared
    assert "There is no command /tidy" in nova(stdin="/tidy\n").err
    assert nova(stdin="/skill tidy\n").prompts
    nova.skill("set", "tidy", "--team", "--editor", "--shell")
    found = nova.named("list")["tidy"]
    assert found["defaults"] == {"shell": True, "editor": True}
    assert found["switches"] == found["overrides"] == {"shell": False, "editor": False}
    nova.skill("set", "tidy", "--reset")
    assert nova.json("list", "--editor")[0]["name"] == "tidy"


def test_search_puts_names_before_bodies_and_ignores_accents(nova):
    nova.mark("aaa", "Intro.\n\nVisit the café.")
    nova.mark("cafe")
    assert list(nova.named("search", "CAFÉ")) == ["cafe", "aaa"]
    assert nova.named("search", "exploitable")["security-hardening"]["origin"] == "gallery"


def test_one_bad_page_spoils_no_other(nova):
    nova.mark("good")
    nova.mark("bad")
    nova.write("docs/bad.md", "---\nname: bad\n")
    listing = nova.skill("list")
    assert "good" in listing.out
    assert "docs/bad.md: its front matter never ends" in listing.err
    assert "never ends" in nova.skill("run", "bad", status=1).err


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"version": 2}', "Upgrade Nova"),
        ('{\n<<<<<<< HEAD\n"version": 1}', "unresolved merge"),
        ('{"pages": ["../outside.md"]}', "inside the project"),
        ('{"bases": {"/etc": {}}}', "inside the project"),
    ],
)
def test_marks_that_cant_be_read_are_left_untouched(nova, content, cause):
    nova.write("nova-skills.json", content)
    nova.write("page.md", "Text.")
    assert cause in nova.skill("mark", "page.md", status=1).err
    assert nova.read("nova-skills.json") == content


@pytest.mark.posix
def test_a_clones_links_are_not_followed(nova):
    outside = nova.write("../outside/one/SKILL.md", "Outside.")
    nova.write("nova-skills.json", '{"pages": ["page.md"], "bases": {"base": {}}}')
    (nova.project / "page.md").symlink_to(outside)
    for name in ("base", ".claude/skills"):
        (nova.project / name).parent.mkdir(exist_ok=True)
        (nova.project / name).symlink_to(outside.parents[1])
    assert nova.json("discover") == []
    nova.skill("export", "explain", "--to", "claude-code", status=1)


def test_a_models_command_cant_enable_a_skill(nova, monkeypatch):
    nova.write(".agents/skills/one/SKILL.md", "One.")
    monkeypatch.setenv("NOVA_INSIDE_COMMAND", "1")
    nova.skill("enable", "one", status=1)
    assert "one" in nova.named("discover")


def test_presets_install_as_pages_to_edit_and_an_edit_is_never_overwritten(nova):
    presets = set(nova.named("gallery"))
    wanted = {"test-first", "plan-review", "security-hardening", "release-readiness", "porting"}
    assert (len(presets), wanted <= presets) == (17, True)
    assert "nova skill install porting" in nova.skill("run", "porting", status=1).err
    nova.skill("install", "--all")
    assert set(nova.named("list")) == presets | BUILT_IN
    page = nova.home / "skills/porting/SKILL.md"
    page.write_bytes(page.read_bytes() + b"Always target Zig.\n")
    assert "It is kept" in nova.skill("install", "porting").err
    assert "Always target Zig." in nova.skill("run", "porting", "go").prompts[0]
