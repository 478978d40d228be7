"""Independent review of Nova's patches, with a human gate."""

from nova_core.api import Command, PatchCheck, hookimpl

NOVA_API = 1

_COMMANDS = {
    "check": {"check": "Read a patch for risks, with no model."},
    "stages": {
        "run": "Have one model write a patch and another review it.",
        "review": "The same, starting from ideas and a plan.",
        "ask": "State a task's goal, scope, risk and criteria, with no model.",
        "plan": "Get acceptance criteria for a task.",
        "team": "Get read-only opinions from chosen roles.",
        "work": "Have the single writer prepare a patch.",
        "verify": "Test and review a prepared patch, and have it fixed.",
        "ship": "Say whether a patch is ready, and draft its pull request.",
    },
    "gate": {"gate": "Show, approve or block a patch that waits for a person."},
    "reports": {"reviews": "List the review runs, their audit log or their memory."},
    "roles": {"roles": "List the review roles, or export them to other tools."},
}


@hookimpl
def nova_commands() -> list[Command]:
    return [
        Command(name, summary, f"nova_review.cli.{module}:{name}")
        for module, commands in _COMMANDS.items()
        for name, summary in commands.items()
    ]


@hookimpl
def nova_patch_checks() -> list[PatchCheck]:
    from nova_review.guard import ReviewCheck

    return [ReviewCheck()]
