"""The stages as commands, alone and together."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, redirect_stdout
from typing import Any, get_args

import click

from nova_core.api import UsageError, Workspace, json_option, pass_workspace, show_json
from nova_review import handoffs, lookup, policy
from nova_review.case import Case
from nova_review.cli import Function, together, views
from nova_review.stages import planning, shipping, verifying, writing


def _flag(name: str, summary: str) -> Function:
    return click.option(name, is_flag=True, help=summary)


_common = together(
    click.option("--session", metavar="ID", help="The run to go on with, or a name for a new one."),
    click.option(
        "--profile",
        type=click.Choice(get_args(policy.Profile)),
        help="Roles and strictness. The patch is then applied only once it is found ready.",
    ),
    _flag("--human-always", "Open the human gate whatever is found."),
    json_option,
)
_with_task = together(
    click.argument("task", required=False),
    click.option("--file", multiple=True, metavar="PATH", help="Send a file along with the task."),
    click.option("--criterion", multiple=True, metavar="TEXT", help="An acceptance criterion."),
    _flag("--new", "Start a new run, though one with this task is unfinished."),
    _common,
)
_with_id = together(click.argument("name", metavar="[ID]", required=False), _common)
_economy = _flag("--economy", "Smaller models where there is a choice, and a team of one.")
_strict = _flag("--strict-quality", "Make missing evidence a required fix.")
_reviewing = together(
    click.option("--reviewer", metavar="NAME", help="The provider that reviews."),
    _flag("--secure", "Add an adversarial challenge."),
    _strict,
    _flag("--no-fix", "Stop at the findings, and spend no message on a fix."),
    _economy,
)
_apply = _flag("--apply", "Apply the patch if it is ready.")


@click.command()
@_with_task
@pass_workspace(model=True)
def ask(workspace: Workspace, /, **flags: Any) -> None:
    """State a task's goal, scope, risk and success criteria, with no model."""
    case = _task_case(workspace, flags)
    planning.ask(case)
    _show_handoffs(case, flags, "ask")


@click.command()
@_with_task
@_economy
@pass_workspace(model=True)
def plan(workspace: Workspace, /, **flags: Any) -> None:
    """Get acceptance criteria for TASK, or for the latest run."""
    case = _task_case(workspace, flags)
    with _announced(case, flags, int(not planning.is_planned(case))):
        planning.plan(case)
    _show_handoffs(case, flags, "plan")


@click.command()
@_with_task
@click.option(
    "--roles", "--workers", "--role", multiple=True, metavar="A,B", help="The roles to ask."
)
@_economy
@pass_workspace(model=True)
def team(workspace: Workspace, /, **flags: Any) -> None:
    """Get read-only opinions on TASK, or on the latest run: one message a role."""
    case = _task_case(workspace, flags)
    roles = planning.team_roles(case, " ".join(flags["roles"]).replace(",", " ").split())
    with _announced(case, flags, len(planning.not_yet_asked(case, roles))):
        planning.team(case, roles)
    _show_handoffs(case, flags, "team")


@click.command()
@_with_task
@_economy
@pass_workspace(model=True)
def work(workspace: Workspace, /, **flags: Any) -> None:
    """Have the single writer prepare a patch. With --session, a new TASK is a follow-up."""
    case = _task_case(workspace, flags)
    with _announced(case, flags, int(writing.is_due(case))):
        writing.work(case)
    _show_status(case, flags)


@click.command()
@_with_id
@_reviewing
@pass_workspace(model=True)
def verify(workspace: Workspace, /, **flags: Any) -> None:
    """Test and review a run's patch, or any prepared patch, and have it fixed.

    ID is a run's or a patch's; by default the latest. Here --provider names the reviewer.
    """
    case = lookup.existing(workspace, flags["session"] or flags["name"], adopt=True)
    case.pending_patch()
    case.run.reviewer = _given_provider() or case.run.reviewer
    _take_flags(case, flags)
    with _announced(case, flags, verifying.least_messages(case, fix=not flags["no_fix"])):
        verifying.verify(case, fix=not flags["no_fix"])
    _conclude(case, flags)


@click.command()
@_with_id
@_strict
@_apply
@pass_workspace(model=True)
def ship(workspace: Workspace, /, **flags: Any) -> None:
    """Say whether a patch is ready, and draft its pull request. It sends no message."""
    case = lookup.existing(workspace, flags["session"] or flags["name"])
    _take_flags(case, flags)
    with _quiet(flags):
        _ship(case, flags)
    _conclude(case, flags)


@click.command()
@_with_task
@_reviewing
@_apply
@pass_workspace(model=True)
def run(workspace: Workspace, /, **flags: Any) -> None:
    """Work, verify and ship: two messages, if the first patch is right.

    With no TASK it goes on with the latest run; with an ID, with that run or patch.
    Exit status: 0 ready, 1 not ready, 3 waiting for a person.
    """
    _cycle(_task_case(workspace, flags), flags, planned=False)


@click.command()
@_with_task
@_reviewing
@_flag("--fast", "Skip the ideas and the plan.")
@_flag("--no-ship", "Stop after the review.")
@_apply
@pass_workspace(model=True)
def review(workspace: Workspace, /, **flags: Any) -> None:
    """The whole cycle: ideas and a plan in one message, then work, verify and ship."""
    if flags["no_ship"] and flags["apply"]:
        raise UsageError("Only a patch that ship found ready is applied. Drop one of the flags.")
    _cycle(_task_case(workspace, flags), flags, planned=not flags["fast"])


def _cycle(case: Case, flags: dict[str, Any], *, planned: bool) -> None:
    must_plan = planned and not planning.is_planned(case) and not case.run.rounds
    case.run.verifying = True
    least = must_plan + verifying.least_messages(case, fix=not flags["no_fix"])
    with _announced(case, flags, least):
        if must_plan:
            planning.plan(case, ideas=True)
        verifying.verify(case, fix=not flags["no_fix"])
        if not flags.get("no_ship"):
            _ship(case, flags)
    _conclude(case, flags)


def _ship(case: Case, flags: dict[str, Any]) -> None:
    shipping.ship(case)
    if flags["apply"] and case.judgement.ready:
        shipping.apply(case)


def _task_case(workspace: Workspace, flags: dict[str, Any]) -> Case:
    case = lookup.for_task(workspace, flags["task"], flags["session"], fresh=flags["new"])
    run = case.run
    if run.rounds:
        case.pending_patch()
    run.add_criteria([workspace.redact(x.strip()) for x in flags["criterion"] if x.strip()])
    run.attached = list(flags["file"]) or run.attached
    if provider := _given_provider():
        run.writer = workspace.provider(provider).name
    _take_flags(case, flags)
    return case


def _take_flags(case: Case, flags: dict[str, Any]) -> None:
    """Flags add to those given earlier in the run, so a later command can't loosen it."""
    run = case.run
    switches = {key: flags.get(key, False) for key in ("secure", "strict_quality", "human_always")}
    asked = policy.Options(profile=flags["profile"], **switches).strictness()
    run.strictness = policy.strictest([run.strictness, asked])
    run.economy = run.economy or flags.get("economy", False)
    if reviewer := flags.get("reviewer") or run.reviewer:
        run.reviewer = case.workspace.provider(reviewer).name


def _given_provider() -> str | None:
    context = click.get_current_context()
    name: str | None = context.params.get("provider") or context.find_root().params.get("provider")
    return name


def _quiet(flags: dict[str, Any]) -> AbstractContextManager[object]:
    """The core shows each patch on stdout, where only the JSON may be."""
    return redirect_stdout(sys.stderr) if flags["as_json"] else nullcontext()


@contextmanager
def _announced(case: Case, flags: dict[str, Any], least: int) -> Iterator[None]:
    """Say how many messages the work needs, and save the run before any is sent."""
    case.cast.roles(case.policy.lenses)  # a wrong name must fail before any message is spent
    need = f"at least {least} message{'s' * (least != 1)}" if least else "no further message"
    case.person.tell(f"Run {case.run.id} needs {need}.")
    if least and "reviewer" in flags:
        case.person.tell(verifying.pairing(case))
    case.save()
    with _quiet(flags):
        yield


def _show_handoffs(case: Case, flags: dict[str, Any], stage: str) -> None:
    if not flags["as_json"]:
        for name, handoff in case.run.handoffs.items():
            if handoff.stage == stage:
                case.person.show(handoffs.markdown(name, handoff), markdown=True)
                case.person.show("")
        for number, criterion in enumerate(case.run.criteria if stage == "plan" else (), 1):
            case.person.show(f"Criterion {number}: {criterion}")
    _show_status(case, flags)


def _show_status(case: Case, flags: dict[str, Any]) -> None:
    if flags["as_json"]:
        show_json(case.person, views.as_json(case))
    else:
        case.person.show(views.describe(case))


def _conclude(case: Case, flags: dict[str, Any]) -> None:
    _show_status(case, flags)
    raise click.exceptions.Exit(views.exit_status(case.judgement))
