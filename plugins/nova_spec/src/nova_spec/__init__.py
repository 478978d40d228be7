"""Requirements, specifications and architecture for Nova, traced to the patch."""

from nova_core.api import Command, hookimpl

NOVA_API = 1


@hookimpl
def nova_commands() -> list[Command]:
    summary = "Turn a request into approved requirements, specifications and architecture."
    return [Command("spec", summary, "nova_spec.cli:spec")]
