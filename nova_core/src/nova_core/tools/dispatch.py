"""The one dispatcher, for tasks, plugins' conversations and served calls alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from nova_core.chat.items import Note
from nova_core.chat.thread import Handled
from nova_core.contracts import events
from nova_core.protocol.replies import Request, Unusable
from nova_core.tools.base import Job, Result, Rules, Tool

_NEEDS_NO_ANSWER = ("nothing new", "prepared", "finished")


@dataclass
class Dispatcher:
    tools: Sequence[Tool[Any]]
    """In the order in which the model is told of them."""
    stop_if_cancelled: Callable[[], None]

    def described(self, rules: Rules, *, short: bool = False) -> list[str]:
        offered = (tool for tool in self.tools if rules.offers(tool.schema.statuses[0]))
        texts = (tool.short_prompt() if short else tool.prompt() for tool in offered)
        return list(filter(None, texts))

    def dispatch(self, requests: Sequence[Request], job: Job) -> Handled | None:
        """Go on from the thread's cursor, to the end or to a patch that has yet to be applied.

        Each answer is saved together with the cursor, so a later process repeats no request.
        """
        cursor = job.thread.cursor
        if cursor.latest is None:
            job.progress.readable(requests)
            if any(each.ends_task for each in requests):
                job.outbox.drop_transfers()
        while cursor.done < len(requests) and cursor.latest not in ("prepared", "refused"):
            self.stop_if_cancelled()
            result = self._handle(requests[cursor.done], job)
            _record(result, requests[cursor.done + 1 :], job)
            job.save()
        if cursor.latest == "refused":
            job.drop_waiting_requests()
            job.progress.refused()
        elif requests and all(each.only_looks or isinstance(each, Unusable) for each in requests):
            job.progress.answered(with_news=job.outbox.transferring)
        return cursor.latest

    def _handle(self, request: Request, job: Job) -> Result:
        if isinstance(request, Unusable):
            why, meant = request.reason, "" if request.quoted else request.status
        elif not job.rules.allows(request.status):
            why, meant = f"{request.status} is not allowed in this task", request.status
        else:
            tool = next(each for each in self.tools if isinstance(request, each.schema))
            return tool.handle(request, job)
        text = f"Not done: {request.name or 'a part of the reply'}, since {why}."
        job.sender.ui.report(events.Trouble(text, once=False))
        job.thread.cursor.command_missed |= meant == "RUN_COMMAND"
        return Result("refused" if meant == "PATCH_READY" else "answered", [Note(text=text)])


def _record(result: Result, left: Sequence[Request], job: Job) -> None:
    if job.served:  # `add` would store them for a later process
        job.outbox.items.extend(result.items)
    else:
        job.outbox.add(*result.items)
    if result.operation:
        job.thread.operations[result.operation.id] = ""
    cursor, redact = job.thread.cursor, job.sender.storage.secrets.redact
    cursor.done, cursor.latest = cursor.done + 1, result.how
    cursor.waiting = [redact(each.name) for each in left if not each.ends_task]
    cursor.owes_answer |= result.how not in _NEEDS_NO_ANSWER
