"""Review of a person's changes and of Nova's patches, with a human gate."""

from nova_core.api import Command, PatchCheck, hookimpl

NOVA_API = 1

_COMMANDS = {
    "Review": {
        "stages:review": "Have a model review your changes or your branch.",
        "check:check": "Look for secrets and risky changes, with no model.",
        "stages:run": "Have one model write a patch and another review it.",
        "gate:gate": "Approve or block a patch that a review has held back.",
        "reports:reviews": "List past reviews, or show what one found.",
    },
    "Review, one stage at a time": {
        "stages:ask": "State a task's goal, scope and risks, with no model.",
        "stages:plan": "Get acceptance criteria for a task.",
        "stages:team": "Get opinions on a task, such as an architect's.",
        "stages:work": "Have a model write a task's patch, for review.",
        "stages:verify": "Test and review a prepared patch, and have it fixed.",
        "stages:ship": "Say whether a patch is ready, and draft its pull request.",
        "roles:roles": "List the review roles, or export them to other tools.",
    },
}
_UNFINISHED = {
    "review": "nova_review.cli.unfinished:reviews",
    "run": "nova_review.cli.unfinished:runs",
}


@hookimpl
def nova_commands() -> list[Command]:
    return [
        Command(
            name,
            summary,
            f"nova_review.cli.{target}",
            group=group,
            in_shell="--uncommitted" if name == "review" else None,
            unfinished=_UNFINISHED.get(name, ""),
        )
        for group, commands in _COMMANDS.items()
        for target, summary in commands.items()
        for name in target.split(":")[1:]
    ]


@hookimpl
def nova_patch_checks() -> list[PatchCheck]:
    from nova_review.guard import ReviewCheck

    return [ReviewCheck()]
