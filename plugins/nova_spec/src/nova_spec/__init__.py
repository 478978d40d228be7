"""Requirements, specifications and architecture for Nova, traced to the patch."""

from nova_core.api import Command, hookimpl

NOVA_API = 1


@hookimpl
def nova_commands() -> list[Command]:
    spec = Command(
        "spec",
        "Specify a feature, approve it, and implement it task by task.",
        "nova_spec.cli:spec",
        group="Specifications and skills",
        in_shell="status",
        unfinished="nova_spec.unfinished:unfinished",
        to_trust="nova_spec.features:to_trust",
    )
    return [spec]
