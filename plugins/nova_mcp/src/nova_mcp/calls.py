"""Answering each call in time. Its work goes on in a thread, and a ticket leads back to it."""

import asyncio
import json
import os
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from nova_core.api import FrontEnd, ToolResult, Tools
from nova_mcp.catalogue import OFFERS
from nova_mcp.relay import Relay

Value = TypeVar("Value")

_KEPT_TICKETS = 100
_MOST_UNFINISHED = 30
_NEXT = 'call get_result with {{"ticket": "{}"}}'
_MORE = f"More follows. If you need it, {_NEXT}."
_WAITING = (
    "Not finished: it waits for a command, or for the user's answer in `nova mcp watch`."
    f" Don't repeat the call. To wait for it, {_NEXT}."
)
_EARLIER = "This is the result of the same call, made earlier. It was not carried out again."
_NO_TICKET = (
    "There is no such ticket: its result has been given in full, or the server has restarted."
    " A read can simply be repeated. Before you repeat a patch or a command, check what it did."
)
_UNKNOWN = "This tool has no argument {}. It takes only: {}."
_BUSY = "Too many calls are unfinished. Wait for them with get_result first."


class Reply(NamedTuple):
    text: str
    failed: bool = False
    remark: str = ""


@dataclass
class _Job:
    call: str | None
    """The tool and its arguments, until the first part of the result has been given."""
    work: Future[ToolResult]
    part: Future[str] | None = None
    taking: asyncio.Lock = field(default_factory=asyncio.Lock)


class Calls:
    def __init__(self, tools: Tools, root: Path, wait: float) -> None:
        self._tools, self._root, self._wait = tools, root, wait
        self._jobs: dict[str, _Job] = {}
        self._closing = threading.Event()
        self._threads = ThreadPoolExecutor(2 * _MOST_UNFINISHED)
        self._in_order = ThreadPoolExecutor(1)

    async def answer(self, name: str, given: Mapping[str, Any]) -> Reply:
        offer = OFFERS[name]
        if not (unknown := ", ".join(map(json.dumps, offer.unknown_in(given)))[:200]):
            return await self._answer(name, offer.taken_from(given))
        remark = _UNKNOWN.format(unknown, ", ".join(offer.arguments))
        if not offer.read_only:  # it may have been meant to narrow the change or the command
            return Reply(f"Nothing was done. {remark}", failed=True)
        reply = await self._answer(name, offer.taken_from(given))
        return reply._replace(remark=f"{remark} {reply.remark}".strip())

    async def _answer(self, name: str, arguments: Mapping[str, Any]) -> Reply:
        offer = OFFERS[name]
        if not offer.status and not all(isinstance(each, str) for each in arguments.values()):
            return Reply(f"{', '.join(arguments)} must be a string.", failed=True)
        if name == "get_result":
            return await self._collect(arguments.get("ticket", "").strip())
        call = json.dumps([name, arguments], sort_keys=True)
        for ticket, job in self._jobs.items():
            if job.call == call and not (offer.read_only and job.work.done()):
                remark = _EARLIER if job.work.done() else ""
                return (await self._collect(ticket))._replace(remark=remark)
        if sum(not job.work.done() for job in self._jobs.values()) >= _MOST_UNFINISHED:
            return Reply(_BUSY, failed=True)
        work = partial(self._tools.call, {"status": offer.status, **arguments})
        if name == "overview":
            work = partial(self._tools.overview, arguments.get("task", ""))
        threads = self._threads if offer.read_only else self._in_order
        return await self._collect(self._keep(_Job(call, threads.submit(self._watched, work))))

    def close(self) -> None:
        """Returns once every command is stopped, and no file is being written."""
        self._tools.close()
        self._closing.set()
        for threads in (self._in_order, self._threads):
            threads.shutdown(cancel_futures=True)

    def _keep(self, job: _Job) -> str:
        finished = [ticket for ticket, each in self._jobs.items() if each.work.done()]
        for ticket in finished[:-_KEPT_TICKETS]:
            del self._jobs[ticket]
        self._jobs[ticket := os.urandom(4).hex()] = job
        return ticket

    async def _collect(self, ticket: str) -> Reply:
        if (job := self._jobs.get(ticket)) is None:
            return Reply(_NO_TICKET, failed=True)
        try:
            async with asyncio.timeout(self._wait):
                result = await _finished(job.work)
                async with job.taking:
                    return await self._next_part(ticket, job, result)
        except TimeoutError:
            return Reply(_WAITING.format(ticket))

    async def _next_part(self, ticket: str, job: _Job, result: ToolResult) -> Reply:
        """It is taken only now that a caller is there for it, since that enters the ledger."""
        if job.part is None and result.has_more:
            take = partial(result.take, more_follows=_MORE.format(ticket))
            job.part = self._threads.submit(self._watched, take)
        elif job.part is None:
            return Reply("Another call has just been given the end of this result.")
        text = await _finished(job.part)
        job.call, job.part = None, None
        if not result.has_more:
            self._jobs.pop(ticket, None)
        return Reply(text, result.failed)

    def _watched(self, work: Callable[[FrontEnd], Value]) -> Value:
        with closing(Relay(self._root, self._closing)) as relay:
            return work(relay)


async def _finished(future: Future[Value]) -> Value:
    """A caller that gives up doesn't cancel the work."""
    await asyncio.wait([waited := asyncio.wrap_future(future)])
    return waited.result()
