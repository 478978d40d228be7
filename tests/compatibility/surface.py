"""The public API and the command line, one promise a line.

After adding to either: python -m tests.compatibility.surface > tests/compatibility/surface.txt
"""

import dataclasses
import inspect

import click

import nova_webchat
from nova_core import api, hookspecs, testing
from nova_core.cli.app import nova


def parameters(name, function):
    yield name
    for position, each in enumerate(inspect.signature(function).parameters.values()):
        place = "keyword" if each.kind is each.KEYWORD_ONLY else f"position {position}"
        if each.name != "self":
            yield f"{name}({each.name}) {place}{' required' * (each.default is each.empty)}"


def members(name, kind):
    bases = [base.__name__ for base in kind.__mro__[1:] if base.__name__ in api.__all__]
    yield f"{name}{f' is a {bases[0]}' if bases else ''}"
    if issubclass(kind, Exception):
        return
    if dataclasses.is_dataclass(kind):
        yield from (f"{name}.{field.name}" for field in dataclasses.fields(kind))
    if kind.__name__ in BUILT_BY_PLUGINS:
        yield from parameters(f"{name}.__init__", kind.__init__)
    abstract = getattr(kind, "__abstractmethods__", ())
    for member, value in (inspect.get_annotations(kind) | vars(kind)).items():
        if not member.startswith(("_", "test_")):
            full = f"{name}.{member}"
            yield from parameters(full, value) if inspect.isfunction(value) else [full]
            yield from [f"{full} must be implemented"] * (member in abstract)


BUILT_BY_PLUGINS = {
    *("Command", "SlashCommand", "Finding", "Diagnosis", "Message", "Reply", "CommandResult"),
    *("TestFailure", "TestResult", "Sandbox", "ScriptedPerson", "ScriptedProvider"),
}


def python_api():
    hooks = [name for name in vars(hookspecs) if name.startswith("nova_")]
    offered = {
        api: api.__all__,
        testing: testing.__all__,
        hookspecs: hooks,
        nova_webchat: ["site_provider"],
    }
    for module, names in offered.items():
        for name in names:
            value, full = getattr(module, name), f"{module.__name__}.{name}"
            if inspect.isclass(value):
                yield from members(full, value)
            else:
                yield from parameters(full, value) if inspect.isfunction(value) else [full]


def command_line(command, context):
    path = context.command_path.split(" [")[0]
    yield path
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    for each in command.params:
        for name in [f"argument {arguments.index(each)}"] if each in arguments else each.opts:
            yield f"{path} {name}{' required' * each.required}"
            yield from (f"{path} {name} {choice}" for choice in getattr(each.type, "choices", ()))
    for name in command.list_commands(context) if isinstance(command, click.Group) else ():
        inner = command.get_command(context, name)
        yield from command_line(inner, click.Context(inner, context, name))


def surface():
    return sorted({*python_api(), *command_line(nova, click.Context(nova, info_name="nova"))})


if __name__ == "__main__":
    print(*surface(), sep="\n")
