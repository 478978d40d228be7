"""Nova's tools as a local MCP server."""

from nova_core.api import Command, hookimpl

NOVA_API = 1


@hookimpl
def nova_commands() -> list[Command]:
    return [
        Command(
            "mcp",
            "Serve a project to Claude Desktop, or another MCP client.",
            "nova_mcp.cli:mcp",
            group="Chats and models",
            diagnose="nova_mcp.desktop:diagnose",
            routes={
                "claude": "MCP, with no pasting: you chat in Claude Desktop, and it calls Nova."
                " In your project, run `nova mcp install --to claude-desktop`."
            },
        )
    ]
