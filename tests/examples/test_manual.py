"""The manual agrees with the program: its links, commands, messages, figures and examples."""

import ast
import inspect
import re
import shlex
import subprocess
import sys
import textwrap
import tomllib
from pathlib import Path

import click
import pytest

from nova_core import api, testing
from nova_core.cli.app import nova as root_command

ROOT = Path(__file__).parents[2]
DISTRIBUTIONS = sorted(
    [*ROOT.glob("nova_*/pyproject.toml"), *ROOT.glob("plugins/*/pyproject.toml")]
)
READMES = [path.with_name("README.md") for path in DISTRIBUTIONS]
PAGES = sorted(
    [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("examples/*/*.md"), *READMES]
)
FENCED = re.compile(r"^ *(`{3,})(\w*)\n(.*?)^ *\1$", re.DOTALL | re.MULTILINE)
BASKET = "def total(prices, discount=0):\n    subtotal = sum(prices)\n    return subtotal\n"


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def prose(page):
    return FENCED.sub("", text_of(page))


def blocks(page, language):
    return [body for _, kind, body in FENCED.findall(text_of(page)) if kind == language]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def leads_somewhere(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def links(page):
    return re.findall(r"\]\((?!https?:)([^)\s]+)\)", re.sub(r"`[^`]*`", "", prose(page)))


@pytest.fixture(scope="module")
def strings_of_the_code():
    sources = [file for each in DISTRIBUTIONS for file in each.parent.glob("src/**/*.py")]
    nodes = (node for file in sources for node in ast.walk(ast.parse(file.read_bytes())))
    return "\n".join(str(node.value) for node in nodes if isinstance(node, ast.Constant))


def test_the_generated_pages_are_up_to_date():
    check = [sys.executable, ROOT / "scripts" / "reference.py", "--check"]
    done = subprocess.run(check, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


def test_the_page_of_the_api_has_every_public_name():
    shown = set(re.findall(r"`(\w+)[`(]", text_of("docs/reference/api.md")))
    methods = [name for name in vars(api.Workspace) if not name.startswith("_")]
    assert {*api.__all__, *testing.__all__, *methods} - shown == set()


def test_every_public_class_and_function_has_a_docstring():
    public = [getattr(module, name) for module in (api, testing) for name in module.__all__]
    written = [each for each in public if inspect.isclass(each) or inspect.isfunction(each)]
    nodes = [ast.parse(textwrap.dedent(inspect.getsource(each))).body[0] for each in written]
    assert len(nodes) > 80
    assert [node.name for node in nodes if not ast.get_docstring(node)] == []


def test_every_link_leads_somewhere():
    broken = [(page, x) for page in PAGES for x in links(page) if not leads_somewhere(x, page)]
    assert broken == []


def test_the_readme_leads_to_every_page():
    linked = {ROOT / link.partition("#")[0] for link in links(ROOT / "README.md")}
    assert set(ROOT.glob("docs/**/*.md")) - linked == set()


def test_every_distribution_ships_its_readme():
    assert {tomllib.loads(text_of(x))["project"]["readme"] for x in DISTRIBUTIONS} == {"README.md"}


def test_the_pages_that_the_code_names_exist(strings_of_the_code):
    named = re.findall(r"See (docs/[\w/-]+\.md)", strings_of_the_code)
    assert named
    assert [page for page in named if not (ROOT / page).exists()] == []


def test_troubleshooting_quotes_real_messages(strings_of_the_code):
    quotes = re.findall(r"^> (.*)", text_of("docs/troubleshooting.md"), re.MULTILINE)
    assert quotes
    assert [quote for quote in quotes if quote not in strings_of_the_code] == []


def test_the_readmes_figures_are_those_of_the_benchmarks():
    figures = re.findall(r"\d+ of \d+", text_of("README.md"))
    assert figures
    assert [each for each in figures if each not in text_of("docs/benchmarks.md")] == []


def exists(line):
    command, words = root_command, shlex.split(line, comments=True)[1:]
    while words and isinstance(command, click.Group) and words[0][0].islower():
        command = command.get_command(click.Context(command), words.pop(0))
    if command is None:
        return False
    known = {"--help", *(x for each in command.params for x in each.opts + each.secondary_opts)}
    return words[:1] == ["COMMAND"] or all(x in known for x in words if x.startswith("--"))


def test_every_command_and_option_that_is_shown_exists(nova):
    shown = set()
    for page in PAGES:
        shown.update(re.findall(r"`(nova [^`]*)`", prose(page)))
        shown.update(re.findall(r"(?m)^ *(nova .*)", "".join(blocks(page, "powershell"))))
    assert len(shown) > 100
    assert sorted(line for line in shown if not exists(line)) == []


@pytest.mark.parametrize(
    "page",
    [
        "guides/larger-change",
        "reference/configuration",
        "reference/files",
        "reference/programs",
        "reference/review",
        "reference/secrets",
    ],
)
def test_the_examples_of_nova_toml_are_accepted(nova, page):
    examples = blocks(f"docs/{page}.md", "toml")
    assert examples
    for example in examples:
        nova.write({"nova.toml": example})
        result = nova.run("status")
        assert result.status == 0, result.err


def test_the_untidy_patch_is_repaired_as_shown(nova):
    page = "docs/reference/patches.md"
    nova.write({"shop/basket.py": BASKET, "reply.md": blocks(page, "diff")[0]})
    result = nova.run("apply", "--patch", "reply.md", "--yes")
    printed = (result.out + result.err).splitlines()
    shown = blocks(page, "text")[0].splitlines()
    assert [line for line in shown if line not in printed] == []
    assert nova.read("shop/basket.py").endswith("    return subtotal - discount\n")


def test_the_other_formats_of_a_patch_land(nova):
    app = "def start():\n    run(debug=True)\n"
    nova.write({"shop/basket.py": BASKET, "app.py": app, "old.py": "", "README.md": "Old\n"})
    *_, search_and_replace, envelope = blocks("docs/reference/patches.md", "text")
    for example in (search_and_replace, envelope):
        nova.fix(example, flags=("--file", "README.md", "--approve", "write"))
    assert nova.read("shop/basket.py").endswith("    return subtotal - discount\n")
    assert nova.read("main.py") == "def start():\n    run()\n"
    assert nova.read("README.md") == "# The whole new text\n"
