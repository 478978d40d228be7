"""The patch that mends a review's findings. Whatever becomes of it, the findings are kept."""

from contextlib import suppress

from nova_core.api import NovaError, Operation, Workspace, read_patch
from nova_review import prompts, store
from nova_review.case import is_pending
from nova_review.check.report import assess
from nova_review.handoffs import clipped
from nova_review.locating import is_on_disk
from nova_review.own.records import OwnReview
from nova_review.replies import Issue
from nova_review.roles.casting import Cast
from nova_review.roles.definitions import WRITER


def patch_of(workspace: Workspace, own: OwnReview) -> Operation | None:
    with suppress(NovaError):  # the user has cleared old patches away
        return workspace.operation(own.patch) if own.patch else None
    return None


def to_mend(own: OwnReview) -> list[Issue]:
    return [each for each in own.issues if each.severity != "info"]


def may_request(workspace: Workspace, own: OwnReview) -> bool:
    """Whether there are findings that no patch, waiting or applied, is meant to mend."""
    patch = patch_of(workspace, own)
    return bool(to_mend(own) or own.unmet) and (not patch or patch.status in ("REJECTED", "UNDONE"))


def take(workspace: Workspace, own: OwnReview, text: str) -> None:
    """Store the patch that came with the review."""
    try:
        _refuse_other_branch(workspace, own)
        patch = workspace.prepare(text, _summary(own))
    except NovaError as error:
        reason = clipped(workspace.redact(str(error).partition("\n")[0]))
        workspace.person.warn(
            f"The reviewer's patch can't be used, but its findings hold: {reason}"
        )
        return
    if patch:
        _keep(workspace, own, patch)


def request(workspace: Workspace, own: OwnReview) -> None:
    """Have the writer mend the findings, or go on waiting for its patch."""
    _refuse_other_branch(workspace, own)
    cast, issues, visible = Cast(workspace, own), to_mend(own), set(workspace.files())
    role = cast.role(WRITER)
    provider = workspace.provider(cast.chosen(role) or own.reviewer).name
    own.fix_requests, own.awaits_fix = own.fix_requests + (not own.awaits_fix), True
    store.save(workspace, own)
    with store.calling(workspace, own, "work", role.name, provider):
        result = workspace.run_task(
            "Mend what the review found, and nothing else.",
            key=own.fix_key,
            context=prompts.own_fix(own, role, issues),
            files=[x for x in dict.fromkeys([y.file for y in issues] or own.files) if x in visible],
            states=role.states,
            provider=provider,
            model=cast.model(role, provider),
            apply=False,
            only_read_files=True,
        )
    own.awaits_fix, own.messages[own.fix_key] = False, result.messages
    if result.operations:
        _keep(workspace, own, result.operations[-1])
    else:
        store.save(workspace, own)
        workspace.person.warn(f"The writer sent no patch, and said: {result.answer}")


def offer(workspace: Workspace, own: OwnReview) -> None:
    patch = patch_of(workspace, own)
    if not patch or not is_pending(patch):
        return
    try:
        if _needs_own_answer(workspace, patch):
            workspace.person.warn(
                "The fix is near a secret or is risky, so it waits for nova apply."
            )
        else:
            workspace.offer(patch.id)
    except NovaError as error:
        workspace.person.warn(str(error))


def _needs_own_answer(workspace: Workspace, patch: Operation) -> bool:
    """Nobody has reviewed the fix itself, so `--approve write` must not land just anything."""
    report = assess(read_patch(workspace.diff(patch.id)), workspace.find_secrets)
    near_secret = any(workspace.find_secrets(workspace.read(x) or "", x) for x in patch.paths)
    return near_secret or report.verdict in ("needs_human", "block")


def _refuse_other_branch(workspace: Workspace, own: OwnReview) -> None:
    if own.selection.base and not own.selection.has_working_files:
        files = read_patch(own.selection.read(workspace, only=own.files).diff)
        if not all(is_on_disk(workspace, each) for each in files):
            raise NovaError(
                f"The working folder doesn't hold the {own.selection}. Check that branch out, then:"
                f" nova review {own.id} --fix"
            )


def _summary(own: OwnReview) -> str:
    """It lists no finding, since the patch may mend only some of them."""
    return f"Fixes from review {own.id} of your {own.selection}"


def _keep(workspace: Workspace, own: OwnReview, patch: Operation) -> None:
    if (earlier := patch_of(workspace, own)) and is_pending(earlier):
        workspace.reject(earlier.id)
    own.patch = patch.id
    store.save(workspace, own)
    store.audit(workspace, own, "patch", patch=patch.id, hash=patch.hash)
