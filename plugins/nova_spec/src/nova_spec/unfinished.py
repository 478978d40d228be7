"""The features that `nova sessions` lists, and how `nova resume` goes on with each."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime
from functools import partial

from nova_core.api import Work, Workspace
from nova_spec import checkpoints, overview, workflow
from nova_spec.agent import USAGE
from nova_spec.contracts import REQUEST
from nova_spec.features import Features, advice_aimed_at
from nova_spec.implementing import ALL, ALL_RECORD, implement
from nova_spec.registry.registry import Registry
from nova_spec.registry.rows import Decision, Transition
from nova_spec.tasks import Progress, progress, task_list
from nova_spec.trace import Trace

_INTERRUPTED = (Progress.UNDER_WAY, Progress.PREPARED)


def unfinished(workspace: Workspace) -> Iterator[Work]:
    for registry in Features(workspace).own:
        if checkpoints.current(registry):
            yield _documents(registry)
        yield from _implementations(registry)


def _documents(registry: Registry) -> Work:
    usage = registry.place.load(USAGE)
    # A registry without that record still names the provider as each version's author.
    authors = " ".join(each.author for each in registry.among(registry.contracts.outputs))
    provider = usage.get("provider") or ["", *re.findall(r"agent:\w+ \((.+?)\)", authors)][-1]
    work = _work(registry, "", partial(workflow.run, request=None), provider)
    return replace(work, waits_for=overview.waits_for(registry), messages=usage.get("messages", 0))


def _implementations(registry: Registry) -> Iterator[Work]:
    trace, run = Trace(registry), registry.place.load(ALL_RECORD)
    paused = {
        name: tasks[-1].key
        for name, tasks in trace.implementations.items()
        if not tasks[-1].session and progress(trace, name) in _INTERRUPTED
    }
    left = [e for e in task_list(registry, trace) if not e.progress.is_built] if run else []
    if left:
        work = _work(
            registry, ALL, partial(implement, name=ALL, apply=run["apply"]), run["provider"]
        )
        waits_for = "nova apply" if left[0].progress is Progress.PREPARED else ""
        yield replace(work, waits_for=waits_for, task_keys=list(paused.values()))
        return
    for name, key in paused.items():  # such a task knows its own provider
        work = _work(registry, name, partial(implement, name=name, apply=True), "")
        yield replace(work, task_keys=[key])


def _work(registry: Registry, task: str, action: Callable[[Registry], None], provider: str) -> Work:
    def resume() -> None:
        with advice_aimed_at(feature := Features(registry.workspace).open(registry.name)):
            if provider:  # unless --provider moves it, the work goes on in the chat where it waits
                feature.provider = registry.workspace.provider(default=provider).name
            action(feature)

    title = registry.document(REQUEST).title
    changes = registry.db.select(Transition), registry.db.select(Decision)
    times = [each.at for rows in changes for each in rows[-1:]]
    times += [each.modified_at for each in registry.among([REQUEST])]
    times += filter(None, [registry.place.load(USAGE).get("at")])
    return Work(
        id=f"spec-{registry.name}-{task}".rstrip("-"),
        title=f"Implement {task} of {title}" if task else f"Specify {title}",
        updated_at=max(map(datetime.fromisoformat, times)),
        resume=resume,
        provider=provider,
    )
