"""Checking a person's changes locally, and having them reviewed in one message."""

import re
from collections.abc import Sequence
from hashlib import sha256

from nova_core.api import FileDiff, NovaError, ProviderError, Workspace, read_patch
from nova_review import memory, policy, prompts, store
from nova_review.check.report import assess
from nova_review.locating import is_on_disk
from nova_review.own import fixing, unchecked
from nova_review.own.records import OwnReview
from nova_review.records import ReviewStage
from nova_review.replies import Review, ReviewWithPatch
from nova_review.reviewer import Reviewer, for_storing, roles_for
from nova_review.roles.casting import Cast

_LATE = "changed after the review was sent"
_BY_A_TOOL = re.compile(r"(?:\.lock|[-.]lock\.json|-lock\.yaml|\bgo\.sum|\.min\.\w+|\.map)$")
_LONGEST_BY_A_TOOL = 4000


def review(workspace: Workspace, own: OwnReview) -> None:
    """Goes on from what is stored. With nothing to send, it stores nothing."""
    if not _survey(workspace, own):
        own.reviewed = True
        if own.revision:
            store.save(workspace, own)
        return
    demands = policy.strictest([own.strictness, policy.required(workspace.settings)])
    Cast(workspace, own).roles(demands.lenses)  # a wrong name must fail before anything is stored
    if not own.revision:
        store.save(workspace, own)
        _survey(workspace, own)  # setting the project up may have added a line to .gitignore
    if "review" not in own.reviews:
        _ask(workspace, own, "review", demands.lenses)
    if demands.secure and own.reviews["review"].verdict == "approve":
        _ask(workspace, own, "challenge", demands.lenses)
    own.reviewed = True
    store.save(workspace, own)


def _survey(workspace: Workspace, own: OwnReview) -> bool:
    """Check the changes as they are now, and say whether a model may be shown any of them."""
    change = own.selection.read(workspace)
    files = read_patch(change.diff)
    own.check = assess(files, workspace.find_secrets)
    left_out = {file.path: unchecked.GENERATED for file in files if _is_long_and_generated(file)}
    left_out |= dict.fromkeys(change.hidden, unchecked.HIDDEN)
    left_out |= unchecked.unread(change)
    now = {x.path: sha256(repr(x).encode()).hexdigest() for x in files if x.path not in left_out}
    if (own.prompt or own.reviews) and own.files.items() <= now.items():
        left_out |= {path: _LATE for path in now if path not in own.files}
    else:
        if own.prompt or own.reviews:
            workspace.person.warn("The files have changed since they were sent. Starting afresh.")
        own.files, own.prompt, own.reviews = now, None, {}
    own.left_out = unchecked.beside_selection(workspace, own.selection, change) | left_out
    return bool(own.files)


def _is_long_and_generated(file: FileDiff) -> bool:
    size = sum(len(line.text) for line in file.lines("+- "))
    return size > _LONGEST_BY_A_TOOL and _BY_A_TOOL.search(file.path) is not None


def _ask(workspace: Workspace, own: OwnReview, stage: ReviewStage, lenses: Sequence[str]) -> None:
    cast, change = Cast(workspace, own), own.selection.read(workspace, only=own.files)
    roles = roles_for(cast, stage, lenses, own.check.tags)
    role, provider = roles[0], cast.provider(roles[0])
    reviewer = Reviewer(workspace, role, provider, cast.model(role, provider), f"{stage} {own.id}")
    on_disk = all(is_on_disk(workspace, each) for each in read_patch(change.diff))
    was_sent, visible = own.prompt is not None, set(workspace.files())
    unshown = [
        x for x, why in own.left_out.items() if why in (unchecked.GENERATED, unchecked.UNREAD)
    ]
    unshown = [path for path in unshown if path in visible]
    # The core knows a paused chat by its question, so that is asked again word for word.
    text = own.prompt or workspace.redact(
        prompts.own_review(own, roles, memory.recall(workspace), unshown, on_disk=on_disk)
    )
    own.prompt = text
    store.save(workspace, own)
    try:
        with store.calling(workspace, own, stage, role.name, provider):
            reply = reviewer.ask(text, change, ReviewWithPatch if own.fix else Review, own.attached)
    except NovaError as error:
        waits = isinstance(error, ProviderError) and error.delivered
        own.prompt = text if was_sent or waits or reviewer.messages else None
        unanswered = waits and (reviewer.messages > 0 or not was_sent)
        own.messages[stage] = own.messages.get(stage, 0) + reviewer.messages + unanswered
        store.save(workspace, own)
        raise
    # After Ctrl+C the message that this reply answers has not been counted.
    own.messages[stage] = max(own.messages.get(stage, 0) + reviewer.messages, 1)
    own.reviews[stage], own.prompt = for_storing(workspace, reply), None
    own.reviewed = stage == "challenge"
    store.save(workspace, own)
    store.audit(workspace, own, "verdict", stage=stage, verdict=reply.verdict)
    if isinstance(reply, ReviewWithPatch) and reply.patch.strip():
        fixing.take(workspace, own, reply.patch)
