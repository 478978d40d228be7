"""The MCP server, on stdin and stdout."""

import asyncio
import os
import re
import sys
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import closing, suppress
from hashlib import sha256
from importlib.metadata import version
from json import dumps, loads
from pathlib import Path
from typing import Any, BinaryIO, cast

from mcp import MCPError, types
from mcp.server import Server
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage

from nova_core.api import Cancelled, Tools
from nova_mcp.calls import Calls
from nova_mcp.catalogue import INSTRUCTIONS, OFFERS

MAX_REQUEST_BYTES = 8 * 1024 * 1024
_ID = re.compile(rb'"id"\s*:\s*(-?[1-9]\d{0,17}|0|"[ !#-\[\]-~]*")\s*[,}]')
_END = 4096


def build(calls: Calls, root: Path) -> Server[Any]:
    # A client may take two servers of one name for the same, and send a patch to either.
    own_name = f"nova-{sha256(os.fsencode(root)).hexdigest()[:8]}"
    project = f"{dumps(root.name, ensure_ascii=False)} ({own_name})"

    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        tools = [each.as_tool(name, project) for name, each in OFFERS.items()]
        return types.ListToolsResult(tools=tools)

    async def call_tool(
        context: object, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if params.name not in OFFERS:
            raise MCPError(types.INVALID_PARAMS, f"No such tool. There are: {', '.join(OFFERS)}.")
        reply = await calls.answer(params.name, params.arguments or {})
        is_named = params.name == "overview" or not OFFERS[params.name].read_only
        texts = filter(None, (reply.remark, reply.text, f"Project: {project}" * is_named))
        content: list[Any] = [types.TextContent(type="text", text=text) for text in texts]
        return types.CallToolResult(content=content, is_error=reply.failed)

    return Server(
        own_name,
        version=version("nova-mcp"),
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def serve(tools: Tools, root: Path, wait: float) -> None:
    try:
        asyncio.run(_serve(Calls(tools, root, wait), root))
    except* (KeyboardInterrupt, Cancelled, OSError):  # the client has gone, or stopped reading
        pass


async def _serve(calls: Calls, root: Path) -> None:
    async def refuse(error: types.JSONRPCError) -> None:
        await outgoing.send(SessionMessage(error))

    server, requests = build(calls, root), _requests(_claim_stdin(), refuse)
    # The SDK points stdout at stderr meanwhile, so that no stray print reaches the client.
    async with stdio_server(stdin=cast(Any, requests)) as (incoming, outgoing):
        try:
            with closing(calls):
                await server.run(incoming, outgoing, server.create_initialization_options())
        finally:
            sys.stdout.flush()


def _claim_stdin() -> BinaryIO:
    """Any other reader of stdin then finds it empty."""
    private = os.dup(0)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    return open(private, "rb")


async def _requests(
    stream: BinaryIO, refuse: Callable[[types.JSONRPCError], Awaitable[None]]
) -> AsyncIterator[str]:
    """The SDK's own reader takes any size, mends bad UTF-8 by guessing, and ignores bad JSON."""
    loop, queue = asyncio.get_running_loop(), asyncio.Queue[str | types.JSONRPCError | None](1)

    def read() -> None:
        with suppress(Exception, asyncio.CancelledError):  # the loop may end first
            for each in _lines(stream):
                asyncio.run_coroutine_threadsafe(queue.put(each), loop).result()

    threading.Thread(target=read, daemon=True).start()
    while (request := await queue.get()) is not None:
        if isinstance(request, str):
            yield request
        else:
            await refuse(request)


def _lines(stream: BinaryIO) -> Iterator[str | types.JSONRPCError | None]:
    """Each request or its refusal, and then None."""
    with suppress(OSError):
        while line := stream.readline(MAX_REQUEST_BYTES + 1):
            if len(line) > MAX_REQUEST_BYTES:
                end = line[-_END:]
                while not end.endswith(b"\n") and (more := stream.readline(MAX_REQUEST_BYTES)):
                    end = (end + more)[-_END:]
                why = f"is over {MAX_REQUEST_BYTES:,} bytes. Split the change"
                yield _refusal(line[:_END] + end, types.INVALID_REQUEST, why)
            elif line.strip():
                yield _checked(line)
    yield None


def _checked(line: bytes) -> str | types.JSONRPCError:
    try:
        if isinstance(loads(text := line.decode("utf-8-sig")), dict):
            return text
        return _refusal(b"", types.INVALID_REQUEST, "is not one JSON object")
    except UnicodeError:
        return _refusal(line, types.PARSE_ERROR, "is not valid UTF-8")
    except (ValueError, RecursionError):
        return _refusal(line, types.PARSE_ERROR, "is not valid JSON")


def _refusal(line: bytes, code: int, why: str) -> types.JSONRPCError:
    """With the request's id if that can be made out, so that the client doesn't wait in vain."""
    found = _ID.search(line)
    error = types.ErrorData(code=code, message=f"Nothing was done: the request {why}.")
    return types.JSONRPCError(jsonrpc="2.0", id=loads(found[1]) if found else None, error=error)
