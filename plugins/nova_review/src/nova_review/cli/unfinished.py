"""The runs and reviews that `nova sessions` lists and `nova resume` goes on with."""

from collections.abc import Iterator
from functools import partial

import click

from nova_core.api import NovaError, Work, Workspace
from nova_review import store
from nova_review.case import Case, is_pending
from nova_review.cli import given_provider, own, stages
from nova_review.own.records import OwnReview
from nova_review.roles.definitions import REVIEWER, WRITER
from nova_review.stages import orders, writing


def reviews(workspace: Workspace) -> Iterator[Work]:
    for each in store.every(workspace, OwnReview, workspace.person.warn):
        if each.is_unfinished:
            yield Work(
                each.id,
                each.title,
                each.updated,
                partial(_resume_review, workspace, each),
                provider=each.reviewer or "",
                messages=sum(each.messages.values()),
                task_keys=[each.fix_key],
            )


def runs(workspace: Workspace) -> Iterator[Work]:
    for run in store.all_runs(workspace, workspace.person.warn):
        case = Case(workspace, run)
        try:
            if _is_unfinished(case):
                yield _as_work(case)
        except NovaError as error:
            workspace.person.warn(f"Skipped the run {run.id}: {error}")


def _is_unfinished(case: Case) -> bool:
    run = case.run
    if not run.rounds:
        return True
    if not is_pending(case.patch()):
        return False
    if run.request is not None:
        return True
    return case.judgement.gate != "blocked" and bool(run.order or case.judgement.obstacles)


def _as_work(case: Case) -> Work:
    run = case.run
    opinions = [f"team/{role}" for role in orders.to_resume(case).roles]
    return Work(
        run.id,
        run.task,
        run.updated,
        partial(_resume_run, case),
        waits_for=_waits_for(case),
        provider=run.writer or "",
        messages=sum(run.messages.values()),
        task_keys=[case.task_key(x) for x in (WRITER, "plan/planner", *opinions, *run.messages)],
    )


def _waits_for(case: Case) -> str:
    """What the person must do first, where resuming would only repeat how the run stands."""
    if case.run.order or writing.is_due(case):
        return ""
    judgement = case.judgement
    if judgement.is_out_of_rounds:
        return "a larger --max-rounds"
    if judgement.gate == "open":
        return "nova gate approve"
    return "" if judgement.missing or judgement.writer_can_fix else "tests, or nova gate approve"


def _resume_review(workspace: Workspace, review: OwnReview) -> None:
    review.reviewer = given_provider(workspace) or review.reviewer
    raise click.exceptions.Exit(own.finish(workspace, review))


def _resume_run(case: Case) -> None:
    order = orders.to_resume(case)
    if provider := given_provider(case.workspace):
        _move(case, provider)
    stages.carry_out(case, order, as_json=False)


def _move(case: Case, provider: str) -> None:
    """The provider takes over from the one that the run stopped at, in each of its roles."""
    writer, reviewer = map(case.cast.provider, case.cast.roles([WRITER, REVIEWER]))
    stopped = reviewer if not writing.is_due(case) and case.judgement.missing else writer
    if stopped != provider:
        case.run.writer = provider if writer == stopped else writer
        case.run.reviewer = provider if reviewer == stopped else reviewer
        del case.cast  # it remembers the writer
