"""`nova review`, when it is given a person's own changes."""

from typing import Any

import click

from nova_core.api import UsageError, Workspace, show_json
from nova_review import lookup, policy, store
from nova_review.cli import given_provider, quiet, selected
from nova_review.own import fixing, reviewing, unchecked, views
from nova_review.own.records import OwnReview
from nova_review.own.selection import Selection, is_range
from nova_review.records import new_id
from nova_review.roles.casting import Cast
from nova_review.roles.definitions import REVIEWER

_FOR_RUNS = ("session", "human_always", "strict_quality", "no_ship", "apply")


def stored(workspace: Workspace, name: str | None) -> OwnReview | None:
    is_id = name and lookup.NAME.fullmatch(name)
    return store.load(workspace, OwnReview, name) if name and is_id else None


def meant(workspace: Workspace, flags: dict[str, Any]) -> OwnReview | None:
    """The review that the command line asks for. None if it asks for a task to be built."""
    selection = selected(flags, flags["task"])
    in_shell = click.get_current_context().find_root().invoked_subcommand is None
    if in_shell and not (selection or flags["task"] or flags["session"]):
        selection = Selection()  # `/review --secure` is `/review`, with an option
    own = _for(workspace, selection, flags) if selection else stored(workspace, flags["task"])
    if own is None:
        if flags["fix"]:
            raise UsageError("--fix goes with --uncommitted, --staged, --base or a review's ID.")
        return None
    for name in (each for each in _FOR_RUNS if flags[each]):
        hint = " --approve write applies a fix." if name == "apply" else ""
        raise UsageError(f"--{name.replace('_', '-')} is for a task, not for your changes.{hint}")
    if flags["fix"] and flags["no_fix"]:
        raise UsageError("Give --fix or --no-fix, not both.")
    asked = policy.Options(profile=flags["profile"], secure=flags["secure"]).strictness()
    own.strictness = policy.strictest([own.strictness, asked])
    if flags["secure"] and own.verdict == "approve" and "challenge" not in own.reviews:
        own.reviewed = False
    own.economy = own.economy or flags["economy"]
    own.reviewer = flags["reviewer"] or given_provider(workspace) or own.reviewer
    return own


def finish(
    workspace: Workspace, own: OwnReview, *, as_json: bool = False, fix: bool = False
) -> int:
    """Review what is not yet reviewed, show the findings, and offer their fix."""
    if not own.reviewed:
        cast = Cast(workspace, own)
        # A person wrote the changes, so the usual provider is independent enough.
        own.reviewer = workspace.provider(cast.chosen(cast.role(REVIEWER))).name
        with quiet(as_json):
            reviewing.review(workspace, own)
        unchecked.tell_of_other_folders(workspace)
    if not as_json:
        workspace.person.show(views.describe(own))
    try:
        with quiet(as_json):
            _mend(workspace, own, wanted=fix, may_ask=not as_json)
    finally:
        if as_json:
            show_json(workspace.person, views.as_json(workspace, own))
    if step := views.next_step(workspace, own):
        workspace.person.tell(step)
    return own.exit_status


def _mend(workspace: Workspace, own: OwnReview, *, wanted: bool, may_ask: bool) -> None:
    person, possible = workspace.person, fixing.may_request(workspace, own)
    wanted = own.awaits_fix or (wanted and possible)
    if not wanted and possible and may_ask and own.fix and own.exit_status and person.interactive:
        question = "Spend a message on a patch that mends the findings?"
        wanted = person.choose(question, ["yes", "no"]) == "yes"
    if wanted:
        fixing.request(workspace, own)
    fixing.offer(workspace, own)


def _for(workspace: Workspace, selection: Selection, flags: dict[str, Any]) -> OwnReview:
    """The unfinished review of these changes, or a new one."""
    words = (flags["task"] or "").strip()
    asked = {
        "selection": selection,
        "task": "" if is_range(words) else workspace.redact(words),
        "criteria": [workspace.redact(x.strip()) for x in flags["criterion"] if x.strip()],
        "attached": list(flags["file"]),
        "fix": not flags["no_fix"],
    }
    for own in store.every(workspace, OwnReview):
        if own.selection == selection and not own.reviewed:
            if flags["new"] or any(getattr(own, key) != value for key, value in asked.items()):
                return own.model_copy(update=asked | {"prompt": None, "reviews": {}})
            return own
    return OwnReview.model_validate({"id": new_id("c"), **asked})
