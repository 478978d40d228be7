"""Nova as an editor's agent, through the Agent Client Protocol."""

from nova_core.api import Command, hookimpl

NOVA_API = 1


@hookimpl
def nova_commands() -> list[Command]:
    summary = "Be the agent of JetBrains IDEs, Zed or another editor."
    return [Command("acp", summary, "nova_acp.cli:acp", group="Chats and models")]
