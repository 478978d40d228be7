"""Write the manual's reference pages from the code: commands, settings and the plugin API.

Run it as `python scripts/dev.py docs`. With `--check` it writes nothing, and fails if a page is out
of date. An option, a setting or a public name that has no description is an error.
"""

import ast
import inspect
import json
import os
import sys
import tempfile
import textwrap
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator
from importlib.resources import files
from itertools import pairwise
from pathlib import Path
from types import ModuleType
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

FOLDER = Path(__file__).resolve().parents[1] / "docs" / "reference"
NOTICE = "<!-- Generated from the code by `python scripts/dev.py docs`. Edit the code. -->"
SHARED_BY = 4
"""An option that so many commands have is described once."""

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
    "Site files": ("", "nova_webchat.site:Description"),
}
NO_KEYS = ("providers",)
"""It only holds the tables above."""
NO_DEFAULT = ("defaultProvider",)
"""Its default holds only for someone who has accepted a chat site's terms."""
RULES = {
    Rule.ADDS_UP: "The files' lists add up.",
    Rule.NARROWS: "A name must be in every file that has the list.",
    Rule.LOWER_IS_SAFER: "Lower is stricter.",
    Rule.TRUE_IS_SAFER: "True is stricter.",
    Rule.FALSE_IS_SAFER: "False is stricter.",
    Rule.HARMLESS: "It needs no trust.",
    Rule.TEAM_DECIDES: "`nova.toml` has the last word.",
}
UNTYPED = {
    "hookimpl": "The decorator that marks a plugin's function as one of the [hooks](#hooks).",
    "Account": "The chat that a person has, where `chatgpt` is a Plus or Pro plan.",
    "Tone": "What kind of text a `Display` is given.",
    "events": "A module with a dataclass for each thing that Nova reports, such as `PatchShown`.",
    "questions": "The same for what Nova asks, such as `ApplyPatch`. Each names its answer's type.",
}
"""Public names that can't carry a docstring for plugins' authors."""


def described(text: str | None, name: str) -> str:
    if not text:
        sys.exit(f"{name} has no description. Give it one in the code.")
    return text


def item(text: str) -> str:
    words = " ".join(text.split())
    return textwrap.fill(
        f"- {words}", 100, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )


def listed(items: Iterable[str]) -> str:
    return "\n".join(map(item, items))


def commands_page(sandbox: testing.Sandbox) -> Iterator[str]:
    yield "# Commands"
    yield (
        "`nova COMMAND --help` prints the same. `nova-agent` is another name for `nova`, and an\n"
        "`ID` may be shortened to its start or its end. See also [scripts](scripts.md)."
    )
    added = Plugins(sys.exit).commands()
    groups = {
        title: [each for entry in group for each in _family(nova, entry.name, "nova")]
        for title, group in grouped(c for c in added.values() if c.name not in BUILT_IN).items()
    }
    uses = Counter(
        option for group in groups.values() for each in group for option in _options(*each)
    )
    shared = {flags: text for (flags, text), n in reversed(uses.most_common()) if n >= SHARED_BY}
    for title, group in groups.items():
        yield f"## {title}"
        for name, command in group:
            yield from _command(name, command, shared)
    yield "## Shared options"
    yield listed(f"`{flags}`: {text}" for flags, text in sorted(shared.items()))
    yield "## The shell"
    yield "`nova` alone opens it. Tab completes `/commands` and `@paths`, and `/help` prints this:"
    yield f"```text\n{sandbox.run(stdin='/help').stdout.strip()}\n```"


def _family(parent: click.Group, name: str, above: str) -> Iterator[tuple[str, click.Command]]:
    command = parent.get_command(click.Context(parent), name)
    assert command
    yield f"{above} {name}", command
    if isinstance(command, click.Group):
        for child in command.commands:
            yield from _family(command, child, f"{above} {name}")


def _options(name: str, command: click.Command) -> Iterator[tuple[str, str]]:
    for option in command.params:
        if isinstance(option, click.Option) and not option.hidden:
            flags = " / ".join([*option.opts, *option.secondary_opts])
            value = "" if option.is_flag else f" {option.make_metavar(click.Context(command))}"
            yield flags + value, described(option.help, f"{name} {flags}")


def _command(name: str, command: click.Command, shared: dict[str, str]) -> Iterator[str]:
    context = click.Context(command)
    arguments = [x.make_metavar(context) for x in command.params if isinstance(x, click.Argument)]
    yield f"### `{' '.join([name, *arguments])}`"
    for paragraph in inspect.cleandoc(described(command.help, name)).split("\n\n"):
        yield f"```text{paragraph[1:]}\n```" if paragraph.startswith("\b") else paragraph
    options = list(_options(name, command))
    lines = [f"`{flags}`: {text}" for flags, text in options if shared.get(flags) != text]
    if common := [f"`{flags.split()[0]}`" for flags, text in options if shared.get(flags) == text]:
        lines.append(f"[Shared](#shared-options): {', '.join(common)}")
    if lines:
        yield listed(lines)


def settings_page() -> Iterator[str]:
    yield "# Settings"
    yield (
        "Each key, with its default. [Configuration](configuration.md) says which file to put it\n"
        "in. The keys of [site files](#site-files) go in a file of their own."
    )
    for title, (prefix, model) in TABLES.items():
        yield f"## {title}"
        yield listed(_keys(prefix, load(model)))
    yield "## Review profiles"
    yield "Each adds these [settings](#review) to yours."
    profiles = tomllib.loads(files("nova_review").joinpath("profiles.toml").read_text("utf-8"))
    yield listed(
        f"`{name}`: " + (", ".join(f"`{k} = {json.dumps(v)}`" for k, v in keys.items()) or "none")
        for name, keys in profiles.items()
    )


def _keys(prefix: str, model: type[BaseModel]) -> Iterator[str]:
    texts = {
        name: text
        for base in reversed(model.__mro__)
        if base.__module__.startswith("nova_")
        for name, _, text in _attributes(_definition(base))
    }
    for name, field in model.model_fields.items():
        key, kind = prefix + (field.alias or name), field.annotation
        if not texts[name] and isinstance(kind, type) and issubclass(kind, BaseModel):
            yield from _keys(f"{key}.", kind)
        elif key not in NO_KEYS:
            rules = [RULES[Rule(each)] for each in field.metadata if isinstance(each, str)]
            default = "" if key in NO_DEFAULT else _default(field)
            text = described(texts[name], key)
            yield " ".join([f"`{key}`{default}: {text}", _choices(kind), *rules])


def _default(field: FieldInfo) -> str:
    is_plain = isinstance(field.default, str | int | float | list | tuple)
    return (
        f" = `{json.dumps(field.default)}`"
        if is_plain and field.default not in ("", [], ())
        else ""
    )


def _choices(kind: Any) -> str:
    literals = [each for each in (kind, *get_args(kind)) if get_origin(each) is Literal]
    values = [f"`{value}`" for each in literals for value in get_args(each)]
    return (
        f"Values: {', '.join(values)}." if len(values) > 1 and get_origin(kind) is not dict else ""
    )


def api_page() -> Iterator[str]:
    yield "# The plugin API"
    yield "[Plugins](plugins.md) shows how these fit together, and what you may rely on."
    yield "## Hooks"
    hooks = (each for name, each in vars(hookspecs).items() if name.startswith("nova_"))
    yield listed(_function(_definition(each)) for each in hooks)
    for module in (api, testing):
        yield from _module(module)


def _module(module: ModuleType) -> Iterator[str]:
    public = {name: getattr(module, name) for name in vars(module)["__all__"]}
    classes = {name: each for name, each in public.items() if inspect.isclass(each)}
    yield f"## `{module.__name__}`"
    yield listed(_value(name, each) for name, each in public.items() if name not in classes)
    for name, each in classes.items():
        node = _definition(each)
        bases = ", ".join(base.__name__ for base in each.__bases__ if base in classes.values())
        yield f"### `{name}({bases})`" if bases else f"### `{name}`"
        if text := ast.get_docstring(node):
            yield text
        if members := listed(_members(node)):
            yield members


def _value(name: str, value: Any) -> str:
    if name in UNTYPED:
        return f"`{name}`: {UNTYPED[name]} {_choices(value)}"
    described(value.__doc__, name)
    return _function(_definition(value))


def _members(node: ast.ClassDef) -> Iterator[str]:
    for name, statement, text in _attributes(node):
        if not name.startswith("_"):
            shown = f"`{ast.unparse(statement)}`".replace("'", '"')
            yield f"{shown}: {text}" if text else shown
    # Of overloads, the last is the whole of it.
    methods = {each.name: each for each in node.body if isinstance(each, ast.FunctionDef)}
    for name, method in methods.items():
        if name == "__init__" or not name.startswith(("_", "test_")):
            yield _function(method)


def _function(node: ast.FunctionDef) -> str:
    marks = [ast.unparse(each) for each in node.decorator_list]
    arguments = ast.unparse(node.args).removeprefix("self").removeprefix(", ").replace("=", " = ")
    returns = ast.unparse(node.returns) if node.returns else "None"
    if "contextmanager" in marks:
        returns = returns.replace("Iterator", "ContextManager")
    if "property" in marks:
        shown = f"{node.name}: {returns}"
    else:
        shown = f"{node.name}({arguments})" + (f" -> {returns}" if returns != "None" else "")
    shown = f"`{shown}`".replace("'", '"') + " (abstract)" * ("abstractmethod" in marks)
    text = ast.get_docstring(node)
    return f"{shown}: {text}" if text else shown


def _definition(value: Any) -> Any:
    return ast.parse(textwrap.dedent(inspect.getsource(value))).body[0]


def _attributes(node: ast.ClassDef) -> Iterator[tuple[str, ast.AnnAssign, str]]:
    """Python keeps no docstring of an attribute, so they are read from the source."""
    for statement, after in pairwise([*node.body, None]):
        if isinstance(statement, ast.AnnAssign):
            text = ast.literal_eval(after.value) if isinstance(after, ast.Expr) else ""
            yield ast.unparse(statement.target), statement, text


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
