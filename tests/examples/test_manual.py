"""The manual's links lead somewhere, it leaves no command out, and its examples work."""

import re
from pathlib import Path

import pytest

from nova_core.cli.catalog import BUILT_IN

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
FENCED = re.compile(r"^(`{3,})(\w*)\n(.*?)^\1$", re.DOTALL | re.MULTILINE)
BASKET = "def total(prices, discount=0):\n    subtotal = sum(prices)\n    return subtotal\n"


def prose(page):
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def blocks(name, language):
    text = (ROOT / "docs" / name).read_text(encoding="utf-8")
    return [body for _, kind, body in FENCED.findall(text) if kind == language]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def leads_somewhere(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page)))
    assert [link for link in links if not leads_somewhere(link, page)] == []


def test_every_command_of_the_core_is_listed():
    listed = re.findall(r"`nova (\w+)", prose(ROOT / "docs" / "commands.md"))
    assert set(BUILT_IN) - set(listed) == set()


@pytest.mark.parametrize("page", ["getting-started", "files", "limits", "settings", "tests"])
def test_the_examples_of_nova_toml_are_accepted(nova, page):
    examples = blocks(f"{page}.md", "toml")
    assert examples
    for example in examples:
        nova.write({"nova.toml": example})
        result = nova.run("status")
        assert result.status == 0, result.err


def test_the_untidy_patch_is_repaired_as_shown(nova):
    nova.write({"shop/basket.py": BASKET, "reply.md": blocks("patches.md", "diff")[0]})
    result = nova.run("apply", "--patch", "reply.md", "--yes")
    printed = (result.out + result.err).splitlines()
    shown = blocks("patches.md", "text")[0].splitlines()
    assert [line for line in shown if line not in printed] == []
    assert nova.read("shop/basket.py").endswith("    return subtotal - discount\n")


def test_the_other_formats_of_a_patch_land(nova):
    app = "def start():\n    run(debug=True)\n"
    nova.write({"shop/basket.py": BASKET, "app.py": app, "old.py": "", "README.md": "Old\n"})
    *_, search_and_replace, envelope = blocks("patches.md", "text")
    for example in (search_and_replace, envelope):
        nova.fix(example, flags=("--file", "README.md", "--approve", "write"))
    assert nova.read("shop/basket.py").endswith("    return subtotal - discount\n")
    assert nova.read("main.py") == "def start():\n    run()\n"
    assert nova.read("README.md") == "# The whole new text\n"
