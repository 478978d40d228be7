import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from nova_core.api import NovaError
from nova_skills import frontmatter, tools
from nova_skills.exporting import serialised
from nova_skills.page import Page, slug
from nova_skills.skill import parse_page

CLEAN = """\
---
name: cafe-notes
description: "Use when: the café's notes mention issue #12"
allowed-tools: Read Grep
---

Résumé the notes.
"""
QUOTED = '"Use when: the café\'s notes mention issue #12"'


def page(front, body="Body."):
    return Page.parse(f"---\n{front}\n---\n{body}\n", "default")


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        *(
            CLEAN.replace(old, new).encode()
            for old, new in [
                ("\n", "\r\n"),
                ("\n", "\r"),
                ("---\nname", "\n\n--- \nname"),
                ("cafe-notes", "cafe-notes  # the name"),
                ("name: ", "Name:"),
                ("name: ", "'name' :\t"),
                (QUOTED, QUOTED[1:-1]),
                (QUOTED, ">\n  Use when: the café's notes\n  mention issue #12"),
                (QUOTED, "Use when: the café's notes\nmention issue #12"),
                (QUOTED, f"\n  {QUOTED}"),
                ("Read Grep", "Read, Grep"),
                ("Read Grep", '[Read, "Grep"]'),
                ("Read Grep", "[Read, Grep"),
                ("Read Grep", "\n  - Read\n  - Grep"),
                ("Read Grep", "\n- Read\n# - Bash\n- Grep"),
                ("Read Grep", "\n\t- Read\n\t- Grep"),
                ("allowed-tools", "allowedTools"),
                ("allowed-tools", "tools"),
                (" Read Grep", "\n\xa0\xa0-\xa0Read\n\xa0\xa0-\xa0Grep"),
                ("Grep\n---", "Grep\n..."),
            ]
        ),
    ],
)
def test_a_page_as_people_save_it_reads_like_a_clean_one(data):
    assert serialised(parse_page(data, "x")) == serialised(Page.parse(CLEAN, "x"))


def test_the_clean_page_reads_as_written():
    read = Page.parse(CLEAN, "x")
    assert (read.name, read.description) == ("cafe-notes", QUOTED[1:-1])
    assert (tools.allowed_tools(read), read.body) == (["Read", "Grep"], "Résumé the notes.\n")


def test_without_front_matter_the_file_names_it_and_the_first_paragraph_describes_it():
    read = Page.parse("# Title\n\nCheck the\nlogs.\n\nMore.\n", "On Call")
    assert (read.name, read.description) == ("on-call", "Check the logs.")


def test_a_horizontal_rule_is_no_front_matter():
    text = "---\nJust some words.\n---\nMore.\n"
    assert Page.parse(text, "x").body == text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("---\nallowed-tools: Read\nBody", "never ends"),
        ("---\nallowed-tools: Read\nallowed_tools: Bash\n---\nBody", "twice"),
    ],
)
def test_front_matter_with_no_single_reading_is_refused(text, cause):
    with pytest.raises(NovaError, match=cause):
        Page.parse(text, "x")


@pytest.mark.parametrize("value", ["no", "1.10", "2026-01-01", "[WIP] draft", '"a" and b', "*x*"])
def test_values_stay_the_words_that_they_are(value):
    assert page(f"description: {value}").description == value


def test_deep_nesting_and_tags_are_harmless(tmp_path):
    made = (tmp_path / "made").as_posix()
    read = page(f"a: {'[' * 5000}\nb:\n  !!python/object/apply:os.mkdir ['{made}']\nname: ok")
    assert read.name == "ok"
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Été  Œuvre!", "ete-oeuvre"),
        ("--a__b--", "a-b"),
        ("요약", "요약"),
        ("a" * 63 + " b", "a" * 63),
    ],
)
def test_names_follow_the_specification(text, name):
    assert slug(text) == name


@pytest.mark.parametrize(
    ("front", "may"),
    [
        ("name: x", "read search edit command"),
        ("allowed-tools: []", "read search edit command"),
        ("allowed-tools: none", ""),
        ("allowed-tools: WebFetch mcp__db__drop", ""),
        ("allowed-tools: [[Bash]]", ""),
        ("allowed-tools: Read Edit(docs/**)", "read"),
        ("allowed-tools: {Read: true, Bash: false}", "read"),
        ("allowed-tools: Bash(git add:*), Bash(ls)", "command `git add *` command `ls`"),
        ("allowed-tools: Bash(git:*) Bash", "command"),
        ("disallowed-tools: Write, Bash(rm:*)", "read search"),
    ],
)
def test_tools_only_narrow_and_an_export_keeps_them(front, may):
    for read in (page(front), Page.parse(serialised(page(front)), "x")):
        assert " ".join(tools.rights(read).names) == may


@settings(max_examples=60, deadline=None)
@given(st.text(st.sampled_from("aé:#-'\"[]{}|>&*!% \n\t\\"), min_size=1).filter(str.strip))
def test_any_description_survives_an_export(text):
    source = page(yaml.safe_dump({"description": text}))
    assert source.description == text.strip()
    assert Page.parse(serialised(source), "x").description == text.strip()


@pytest.mark.parametrize(
    "text",
    [
        ' "a: b # c"',
        r' "a\\tb"',
        " 'it''s'",
        " [a-b, \"c, d\",'e', f/g.md]",
        " [two words, b]",
        '\n  - a-1\n  - "- b"',
        "\n- a b\n- c",
    ],
)
def test_the_forms_that_are_read_without_yaml_mean_what_yaml_says(text):
    assert frontmatter.read_value(text) == yaml.safe_load(f"key:{text}")["key"]
