"""An agent's one round of questions, and all that the person has answered or remarked."""

from collections.abc import Iterator, Sequence

from nova_core.api import NovaError, Paused, UsageError
from nova_spec import checkpoints, decisions
from nova_spec.checkpoints import AMEND, ANSWER, APPROVE, ASK
from nova_spec.contracts import Agent
from nova_spec.documents import gist
from nova_spec.registry.registry import Registry
from nova_spec.registry.rows import Decision

HOW_TO_ANSWER = (
    'Answer them together: `nova spec answer "1. ... 2. ..."`, or "You choose".'
    " Then `nova spec run` goes on."
)
_LEFT_OPEN = "You choose."


def may_ask(registry: Registry, agent: Agent) -> bool:
    """Once, and only before it has written anything."""
    asked = registry.db.select(Decision, action=ASK, subject=agent.name)
    return not asked and not any(each.version for each in registry.among(agent.ids))


def waiting(registry: Registry) -> Decision | None:
    """The questions that have no answer. An amendment takes the place of one."""
    turns = [each for each in registry.db.select(Decision) if each.action in (ASK, ANSWER, AMEND)]
    return turns[-1] if turns and turns[-1].action == ASK else None


def record(registry: Registry, agent: Agent, asked: Sequence[str]) -> None:
    text = registry.workspace.redact(_numbered(asked))
    checkpoints.log_decision(registry, ASK, agent.name, None, text, who=f"agent:{agent.name}")


def as_text(asked: Decision) -> str:
    return f"The {asked.subject} agent asks:\n{asked.comment}"


def settle(registry: Registry) -> None:
    """Get the answers to the questions that wait, or pause."""
    if not (asked := waiting(registry)):
        return
    person, answers = registry.workspace.person, []
    person.show(as_text(asked))
    for number in range(1, len(asked.comment.split("\n")) + 1):
        if (typed := person.ask(f"Answer {number} (Enter lets the agent choose):")) is None:
            raise Paused(f"The questions are saved. {HOW_TO_ANSWER}")
        answers.append(typed.strip() or _LEFT_OPEN)
    answer(registry, _numbered(answers))


def answer(registry: Registry, text: str) -> None:
    """Without `text`, ask for each answer in turn."""
    registry.workspace.refuse_inside_command("spec answer")
    decisions.require_current(registry)
    if not (asked := waiting(registry)):
        raise NovaError("No question waits. `nova spec status` says what comes next.")
    if not text.strip() and not registry.workspace.person.interactive:
        raise UsageError(f"There is no answer in that. {HOW_TO_ANSWER}")
    if not text.strip():
        settle(registry)
        return
    with registry.store.change():
        loggable = registry.workspace.redact(text.strip())
        checkpoints.log_decision(registry, ANSWER, asked.subject, None, loggable)


def said_so_far(registry: Registry) -> str:
    """For every later agent and task: the answers, and the comments given with an approval."""
    if not (parts := list(_remarks(registry))):
        return ""
    rule = "Follow this. It overrides the documents' assumptions, and the latest word counts."
    return "\n\n".join([rule, *parts])


def _remarks(registry: Registry) -> Iterator[str]:
    for each in registry.db.select(Decision):
        if each.action == ASK:
            yield as_text(each)
        elif each.action == ANSWER:
            yield f"The sponsor answers:\n{each.comment}"
        elif each.action == APPROVE and each.comment:
            lines = [f"On approving {each.checkpoint}, the sponsor said: {each.comment}"]
            if points := _open_points(registry, each):
                lines += ["That may answer these open points:", *(f"- {p}" for p in points)]
            yield "\n".join(lines)


def _open_points(registry: Registry, approval: Decision) -> list[str]:
    """A comment such as "The first one" means nothing without them."""
    approved = (each.partition(" ")[0] for each in approval.subject.split(", "))
    points = (
        p for document in registry.documents(approved) for p in document.points("Open points")
    )
    return [each for each in dict.fromkeys(points) if gist(each) != "none"]


def _numbered(lines: Sequence[str]) -> str:
    return "\n".join(f"{number}. {line}" for number, line in enumerate(lines, 1))
