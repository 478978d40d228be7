"""Write the manual's reference pages from the code, and the comments of a new site file.

Run it as `python scripts/dev.py docs`. With `--check` it writes nothing, and fails if a file is out
of date. Whatever a page explains must have a description in the code.
"""

import ast
import inspect
import json
import os
import re
import sys
import tempfile
import textwrap
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator
from importlib.resources import files
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import click
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from nova_core import api, hookspecs, testing
from nova_core.cli.app import nova
from nova_core.cli.catalog import BUILT_IN, grouped
from nova_core.config.schema import Rule
from nova_core.lazy import load
from nova_core.plugins import Plugins

ROOT = Path(__file__).resolve().parents[1]
FOLDER = ROOT / "docs" / "reference"
SITE_KEYS = ROOT / "plugins" / "nova_webchat" / "src" / "nova_webchat" / "site_keys.toml"
NOTICE = "<!-- Generated from the code by `python scripts/dev.py docs`. Edit the code. -->"
SHARED_BY = 4
"""An option that so many commands have is described once."""
LARGE_FAMILY = 5
"""So many subcommands are listed under their command, without its name."""

TABLES = {
    "Nova": ("", "nova_core.config.schema:Config"),
    "paste": ("providers.paste.", "nova_provider_paste.options:Options"),
    "ChatGPT plan": ("providers.chatgpt-plan.", "nova_provider_chatgpt_plan.options:PlanOptions"),
    "Local models": ("providers.openai.", "nova_provider_openai.options:Options"),
    "Vendors' programs": ("providers.NAME-cli.", "nova_provider_cli.provider:Options"),
    "Chat sites": ("providers.NAME-web.", "nova_webchat.site:Overrides"),
    "MCP": ("plugins.mcp.", "nova_mcp.options:Options"),
    "Review": ("plugins.review.", "nova_review.policy:Options"),
    "Skills": ("plugins.skills.", "nova_skills.bundle:Options"),
    "Specifications": ("plugins.spec.", "nova_spec.contracts:Options"),
}
NO_KEYS = ("providers",)
"""It only holds the tables above."""
NO_DEFAULT = ("defaultProvider",)
"""Its default holds only for someone who has accepted a chat site's terms."""
RULES = {
    Rule.HARMLESS: "A project may set these without trust",
    Rule.LOWER_IS_SAFER: "It may lower these",
    Rule.TRUE_IS_SAFER: "It may turn these on",
    Rule.FALSE_IS_SAFER: "It may turn this off",
    Rule.ADDS_UP: "The files' lists add up",
    Rule.NARROWS: "A name must be in every file that has the list",
    Rule.TEAM_DECIDES: "`nova.toml` has the last word",
}
TOPICS = {
    "Commands and patches": "api.options contracts.extensions contracts.offers contracts.workspace"
    " contracts.host"
    " api.diffs hookspecs",
    "Providers": "contracts.providers api.envelope",
    "Detectors, scanners and test runners": "contracts.inspection contracts.running",
    "Finders, forms, sandboxes and guides": "contracts.finding contracts.forms contracts.confining"
    " contracts.lending",
    "Front ends and routes": "api.front_ends contracts.front_end contracts.shell contracts.serving"
    " api.other_settings",
}
"""The API's topics, with the modules whose names each lists. The rest are helpers."""


def described(text: str | None, name: str) -> str:
    if not text:
        sys.exit(f"{name} has no description. Give it one in the code.")
    return text


def item(text: str, indent: str = "") -> str:
    return textwrap.fill(
        " ".join(text.split()),
        100,
        initial_indent=f"{indent}- ",
        subsequent_indent=f"{indent}  ",
        break_long_words=False,
        break_on_hyphens=False,
    )


def listed(items: Iterable[str]) -> str:
    return "\n".join(map(item, items))


def quoted(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def summary(text: str | None, name: str) -> str:
    return re.split(r"(?<=\.)\s", described(text, name).strip())[0]


def commands_page(sandbox: testing.Sandbox) -> Iterator[str]:
    yield "# Commands"
    yield (
        "`nova COMMAND --help` explains each option, and what the command prints. `nova-agent` is\n"
        "another name for `nova`, and an `ID` may be shortened to its start or its end."
    )
    added = Plugins(sys.exit).commands()
    groups = {
        title: [each for entry in group for each in _family(nova, entry.name, "nova")]
        for title, group in grouped(c for c in added.values() if c.name not in BUILT_IN).items()
    }
    uses = Counter(
        option for group in groups.values() for each in group for option in _options(*each)
    )
    shared = {option for option, count in uses.items() if count >= SHARED_BY}
    for title, group in groups.items():
        yield f"## {title}"
        yield "\n".join(_commands(group, shared))
    yield "## Options that many commands take"
    yield listed(f"`{flags}`: {text}" for flags, text in sorted(shared))
    yield "## The shell"
    yield "`nova` alone opens it. Tab completes `/commands` and `@paths`. `/help` prints:"
    sandbox.env["NOVA_DISABLE_PLUGINS"] = "skills,review,spec,chatgpt-plan"
    yield f"```text\n{sandbox.run(stdin='/help').stdout.strip()}\n```"
    yield "Plugins add `/login`, `/chatgpt`, `/review`, `/spec`, `/skill`, and one for each skill."


def _family(parent: click.Group, name: str, above: str) -> Iterator[tuple[str, click.Command]]:
    command = parent.get_command(click.Context(parent), name)
    assert command
    if not isinstance(command, click.Group) or command.params:
        yield f"{above} {name}", command
    if isinstance(command, click.Group):
        for child in command.commands:
            yield from _family(command, child, f"{above} {name}")


def _options(name: str, command: click.Command) -> Iterator[tuple[str, str]]:
    for option in command.params:
        if isinstance(option, click.Option) and not option.hidden:
            flags = "|".join([*option.opts, *option.secondary_opts])
            value = "" if option.is_flag else f" {option.make_metavar(click.Context(command))}"
            yield flags + value, described(option.help, f"{name} {flags}")


def _commands(
    group: list[tuple[str, click.Command]], shared: set[tuple[str, str]]
) -> Iterator[str]:
    for first, run in groupby(group, lambda each: " ".join(each[0].split()[:2])):
        family = list(run)
        if len(family) < LARGE_FAMILY:
            yield listed(_command(name, command, shared) for name, command in family)
            continue
        yield item(f"`{first} COMMAND`")
        for name, command in family:
            yield item(_command(name.removeprefix(f"{first} "), command, shared), "  ")


def _command(name: str, command: click.Command, shared: set[tuple[str, str]]) -> str:
    context = click.Context(command)
    arguments = [x.make_metavar(context) for x in command.params if isinstance(x, click.Argument)]
    own = [f"[{option[0]}]" for option in _options(name, command) if option not in shared]
    return f"`{' '.join([name, *arguments, *own])}`: {summary(command.help, name)}"


def settings_page() -> Iterator[str]:
    yield "# Settings"
    yield "Each key, with its default. [Configuration](configuration.md) says where to put it."
    rules: dict[Rule, list[str]] = {rule: [] for rule in RULES}
    for title, (prefix, model) in TABLES.items():
        lines = []
        for key, field, text in _keys(prefix, load(model)):
            default = "" if key in NO_DEFAULT else _default(field)
            shown = f"`{key}` (`{default}`)" if default else f"`{key}`"
            lines.append(f"{shown}: {text} {_choices(field.annotation)}")
            for rule in (each for each in field.metadata if isinstance(each, str)):
                rules[Rule(rule)].append(key)
        yield f"## {title}"
        yield listed(lines)
    yield "## How the files combine"
    yield listed(f"{RULES[rule]}: {quoted(keys)}." for rule, keys in rules.items())
    yield "## Review profiles"
    yield "Each adds these [settings](#review) to yours."
    profiles = tomllib.loads(files("nova_review").joinpath("profiles.toml").read_text("utf-8"))
    yield listed(
        f"`{name}`: " + ("; ".join(map(_chosen, keys.items())) or "none")
        for name, keys in profiles.items()
    )


def _chosen(setting: tuple[str, Any]) -> str:
    key, value = setting
    return f"`{key}`" if value is True else f"`{key}` {', '.join(value)}"


def site_keys() -> Iterator[str]:
    yield "# To set one of these keys, take out the # before it."
    table = ""
    for key, field, text in _keys("", load("nova_webchat.site:Description")):
        within, _, name = key.rpartition(".")
        if within != table:
            table = within
            yield f"[{table}]"  # no comment, or a key could slip into the table above it
        if not field.is_required():
            words = " ".join(f"{text} {_choices(field.annotation)}".split())
            comment = textwrap.fill(words, 100, initial_indent="## ", subsequent_indent="## ")
            empty = "[]" if field.default == () else '""'
            yield f"{comment}\n# {name} = {_default(field) or empty}"


def _keys(prefix: str, model: type[BaseModel]) -> Iterator[tuple[str, FieldInfo, str]]:
    texts = {
        name: text
        for base in reversed(model.__mro__)
        if base.__module__.startswith("nova_")
        for name, text in _attributes(_definition(base))
    }
    for name, field in model.model_fields.items():
        key, kind = prefix + (field.alias or name), field.annotation
        if not texts[name] and isinstance(kind, type) and issubclass(kind, BaseModel):
            yield from _keys(f"{key}.", kind)
        elif key not in NO_KEYS:
            yield key, field, described(texts[name], key)


def _default(field: FieldInfo) -> str:
    is_plain = isinstance(field.default, str | int | float | list | tuple)
    return json.dumps(field.default) if is_plain and field.default not in ("", [], ()) else ""


def _choices(kind: Any) -> str:
    literals = [each for each in (kind, *get_args(kind)) if get_origin(each) is Literal]
    values = [f"`{value}`" for each in literals for value in get_args(each)]
    return (
        f"Values: {', '.join(values)}." if len(values) > 1 and get_origin(kind) is not dict else ""
    )


def api_page() -> Iterator[str]:
    yield "# The plugin API"
    yield "This is an index of `nova_core.api`. Your editor or `help()` shows each name's contract."
    yield "## Hooks"
    yield "Mark each with `hookimpl`, and return any number of objects of its class."
    hooks = {name: each for name, each in vars(hookspecs).items() if name.startswith("nova_")}
    kinds = {name: _definition(hook).returns.slice.value for name, hook in hooks.items()}
    yield listed(
        f"`{name}({', '.join(inspect.signature(hooks[name]).parameters)})`, {_explained(kind)}"
        for name, kind in kinds.items()
    )
    yield "## Workspace"
    yield _explained("Workspace")
    members = _members(api.Workspace)
    yield listed(f"`{name}`: {summary(text, name)}" for name, text in members.items())
    homes = {home: names.split() for home, names in vars(api)["_HOMES"].items()}
    yield "## Errors"
    yield listed(map(_explained, homes.pop("errors")))
    yield "## Other names"
    above = {"hookimpl", "Workspace", *kinds.values()}
    topics = {}
    for title, modules in [*TOPICS.items(), ("Helpers", "")]:
        names = [name for home in modules.split() or list(homes) for name in homes.pop(home)]
        topics[title] = [name for name in names if name not in above]
    topics["In `nova_core.testing`"] = vars(testing)["__all__"]
    yield listed(f"{title}: {quoted(names)}." for title, names in topics.items())


def _explained(name: str) -> str:
    kind = getattr(api, name)
    bases = [each.__name__ for each in kind.__bases__ if issubclass(each, api.NovaError)]
    shown = f"{name}({', '.join(bases)})" if bases else name
    return f"`{shown}`: {summary(ast.get_docstring(_definition(kind)), name)}"


def _members(kind: type) -> dict[str, str | None]:
    node = _definition(kind)
    members: dict[str, str | None] = dict(_attributes(node))
    for method in (each for each in node.body if isinstance(each, ast.FunctionDef)):
        is_property = "property" in map(ast.unparse, method.decorator_list)
        members[method.name + "()" * (not is_property)] = ast.get_docstring(method)
    return members


def _definition(value: Any) -> Any:
    return ast.parse(textwrap.dedent(inspect.getsource(value))).body[0]


def _attributes(node: ast.ClassDef) -> Iterator[tuple[str, str]]:
    """Python keeps no docstring of an attribute, so they are read from the source."""
    for statement, after in pairwise([*node.body, None]):
        if isinstance(statement, ast.AnnAssign):
            text = ast.literal_eval(after.value) if isinstance(after, ast.Expr) else ""
            yield ast.unparse(statement.target), text


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        sandbox = testing.Sandbox(Path(folder))
        # The pages must not depend on which plugins the person who runs this has turned off.
        os.environ.update(NOVA_HOME=str(sandbox.home), NOVA_DISABLE_PLUGINS="")
        parts = {"commands": commands_page(sandbox), "settings": settings_page(), "api": api_page()}
        pages = {
            FOLDER / f"{name}.md": "\n\n".join([NOTICE, *each]) + "\n"
            for name, each in parts.items()
        }
    pages[SITE_KEYS] = "\n\n".join(site_keys()) + "\n"
    stale = [
        path for path, text in pages.items() if not path.exists() or path.read_text("utf-8") != text
    ]
    if stale and "--check" in sys.argv:
        sys.exit(
            f"Out of date: {', '.join(x.name for x in stale)}. Run: python scripts/dev.py docs"
        )
    for path in stale:
        path.write_text(pages[path], "utf-8", newline="\n")


if __name__ == "__main__":
    main()
