"""A ChatGPT Plus or Pro plan for Nova, by OpenAI's "Sign in with ChatGPT"."""

from typing import TYPE_CHECKING

from nova_core.api import hookimpl

if TYPE_CHECKING:
    from nova_core.api import Command, Provider

NOVA_API = 1


@hookimpl
def nova_providers() -> list["Provider"]:
    from nova_provider_chatgpt_plan.provider import PlanProvider

    return [PlanProvider()]


@hookimpl
def nova_commands() -> list["Command"]:
    from nova_core.api import Command

    commands = {
        "login": ("Continue with ChatGPT: let Nova use your Plus or Pro plan.", ""),
        "logout": ("Sign out of your ChatGPT plan.", None),
        "chatgpt": ("List your ChatGPT plan's models, or choose one and its effort.", "models"),
    }
    return [
        Command(name, summary, f"{__name__}.commands:{name}", "Chats and models", in_shell)
        for name, (summary, in_shell) in commands.items()
    ]
