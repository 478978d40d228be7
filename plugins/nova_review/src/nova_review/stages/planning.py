"""The stages in which a model prepares the work: plan and team."""

import re
from collections.abc import Sequence
from contextlib import suppress

from nova_core.api import NovaError
from nova_review import handoffs, memory, prompts
from nova_review.case import Case
from nova_review.records import Handoff
from nova_review.replies import bullets, sections
from nova_review.roles.definitions import WRITER, Role

_PATH = re.compile(r"[\w.-]+(?:[/\\][\w.-]+)*")
_DEFAULT_TEAM = ("architect", "test-engineer")
_MOST_CRITERIA = 20
_MOST_ATTACHED = 8


def is_planned(case: Case) -> bool:
    return handoffs.name_of("plan") in case.run.handoffs


def plan(case: Case, *, ideas: bool = False) -> None:
    """With `ideas`, the same message also asks the researcher for ideas."""
    if is_planned(case):
        return
    run = case.run
    roles = case.cast.roles(["planner", "research"] if ideas else ["planner"])
    context = prompts.plan(run, roles, memory.recall(case.workspace), ideas=ideas)
    handoff, answer = _consult(case, "plan", roles[0], context)
    found = sections(answer)
    criteria = found.get("criteria") or ([] if len(found) > 1 else bullets(answer))
    if not criteria:
        case.person.warn("The plan names no criteria. Add your own with --criterion.")
    run.add_criteria(criteria[:_MOST_CRITERIA])
    if ideas:
        weighed = {"stage": "ideate", "role": "research", "decided": found.get("ideas", [])}
        case.hand_off(handoff.model_copy(update=weighed | {"remaining": ["plan"]}))
    case.hand_off(handoff, criteria=run.goals, answer=answer)


def team_roles(case: Case, names: Sequence[str]) -> list[Role]:
    usual = (case.policy.team or list(_DEFAULT_TEAM))[: 1 if case.cast.economy else None]
    roles = case.cast.roles(names or usual)
    if any(role.name == WRITER for role in roles):
        raise NovaError("The executor writes, and gives no opinion. Use nova work for that.")
    return roles


def not_yet_asked(case: Case, roles: Sequence[Role]) -> list[Role]:
    asked = {each.role for each in case.run.handoffs.values() if each.stage == "team"}
    return [role for role in roles if asked.isdisjoint((role.name, role.id))]


def team(case: Case, roles: Sequence[Role]) -> None:
    """Each role has its own chat, so that no opinion echoes another."""
    for role in not_yet_asked(case, roles):
        context = prompts.opinion(case.run, role, memory.recall(case.workspace))
        handoff, answer = _consult(case, "team", role, context)
        case.hand_off(handoff, role.name, answer=answer)


def named_files(case: Case, text: str) -> list[str]:
    """The words of `text` that are files which a model may read."""
    words = (word.replace("\\", "/").rstrip(".") for word in _PATH.findall(text))
    found = []
    for word in dict.fromkeys(words):
        with suppress(NovaError, OSError):
            if (case.workspace.root / word).is_file() and case.workspace.read(word) is not None:
                found.append(word)
    return found[:_MOST_ATTACHED]


def _consult(case: Case, stage: str, role: Role, context: str) -> tuple[Handoff, str]:
    run, provider = case.run, case.cast.provider(role)
    with case.calling(stage, role.name, provider):
        result = case.workspace.run_task(
            run.task,
            key=case.task_key(f"{stage}/{role.id}"),
            context=context,
            files=run.attached if role.may("Read") else (),
            states=role.states,
            provider=provider,
            model=case.cast.model(role, provider),
            apply=False,
        )
    run.messages[f"{stage}/{role.id}"] = result.messages
    answer = case.workspace.redact(result.answer)
    found = sections(answer)
    fields = {field: found.get(field, []) for field in handoffs.FIELDS}
    fields["decided"] = fields["decided"] or found[""]
    return Handoff(stage=stage, role=role.name, provider=provider, **fields), answer
