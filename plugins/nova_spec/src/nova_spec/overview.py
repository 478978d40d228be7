"""Two lists: the project's features, and one feature's tasks."""

from nova_spec import checkpoints, questions
from nova_spec.agent import is_escalated
from nova_spec.contracts import REQUEST
from nova_spec.exports import news
from nova_spec.features import Features
from nova_spec.registry.registry import HOW_TO_START, Registry
from nova_spec.reports import Report, table
from nova_spec.tasks import task_list
from nova_spec.trace import Trace


def waits_for(registry: Registry) -> str:
    """The command by which the person lets the documents go on, if they must."""
    if not registry.store.trusted or news.untaken(registry):
        return "nova trust"
    if questions.waiting(registry):
        return "nova spec answer"
    if any(is_escalated(registry, each) for each in registry.among(registry.contracts.outputs)):
        return "nova spec amend"
    checkpoint = checkpoints.current(registry)
    status = checkpoints.status(registry, checkpoint) if checkpoint else ""
    return {"open": "nova spec approve", "rejected": "nova spec amend"}.get(status, "")


def _stage(registry: Registry) -> str:
    checkpoint = checkpoints.current(registry)
    if command := waits_for(registry):
        return f"waits for {command}"
    if checkpoint:
        return f"on its way to {checkpoint.name}"
    tasks = task_list(registry, Trace(registry))
    return f"{sum(each.progress.is_built for each in tasks)} of {len(tasks)} tasks built"


def features(found: Features) -> Report:
    data = [
        {
            "name": each.name,
            "title": each.document(REQUEST).title,
            "chosen": each is found.chosen,
            "stage": _stage(each),
        }
        for each in found.all
    ]
    rows = [
        ("*" if each["chosen"] else "", *(str(each[key]) for key in ("name", "stage", "title")))
        for each in data
    ]
    return Report(data, table(rows) or f"There is no feature yet. {HOW_TO_START}")


def tasks(registry: Registry) -> Report:
    found = task_list(registry, Trace(registry))
    first = next((each for each in found if not each.progress.is_built), None)
    data = [
        {
            "requirement": each.requirement.id,
            "title": each.requirement.title,
            "priority": each.requirement.priority,
            "dependsOn": each.after,
            "status": each.progress,
            "next": each is first,
        }
        for each in found
    ]
    rows = [
        (
            f"{number}.",
            each.requirement.id,
            each.progress,
            each.requirement.priority,
            each.requirement.title + (f" (after {', '.join(each.after)})" if each.after else ""),
        )
        for number, each in enumerate(found, 1)
    ]
    closing = "No task is left."
    if checkpoint := checkpoints.current(registry):
        closing = f"{checkpoint.name} is not approved yet, so the list may still change."
    elif first:
        closing = registry.aimed(f"`nova spec implement next` takes on {first.requirement.id}.")
    return Report(data, "\n".join(filter(None, [table(rows), closing])))
