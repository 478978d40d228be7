"""JSON-RPC messages as lines. A bad line is answered with an error, and the next is read."""

import asyncio
import json
import os
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, BinaryIO

from acp import RequestError

Message = dict[str, Any]

MAX_MESSAGE_BYTES = 32 * 1024 * 1024  # two of the largest images, in Base64
_ID = re.compile(rb'"id"\s*:\s*(-?[1-9]\d{0,17}|0|"[ !#-\[\]-~]*")\s*[,}]')
_EDGE = 200


class Wire:
    """The SDK's `Transport`. Its own would end at a long line, and on Windows set no limit."""

    def __init__(self, incoming: BinaryIO, outgoing: BinaryIO) -> None:
        self._incoming, self._outgoing = incoming, outgoing
        self._queue: asyncio.Queue[tuple[bytes, bool] | None] = asyncio.Queue()
        self._reader: threading.Thread | None = None

    @classmethod
    def on_stdio(cls) -> "Wire":
        """From now on, no stray print and no child process can reach the editor or read from it."""
        sys.stdout.flush()
        wire = cls(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        return wire

    async def send(self, message: Message) -> None:
        try:
            self._outgoing.write(json.dumps(message).encode() + b"\n")
            self._outgoing.flush()
        except (OSError, ValueError):  # the editor has gone
            self._queue.put_nowait(None)

    async def receive(self) -> Message | None:
        if self._reader is None:
            loop = asyncio.get_running_loop()
            self._reader = threading.Thread(target=self._read, args=(loop,), daemon=True)
            self._reader.start()
        while (received := await self._queue.get()) is not None:
            try:
                return _parsed(*received)
            except RequestError as error:
                line = received[0]
                found = _ID.search(line[:_EDGE]) or _ID.search(line[-_EDGE:])
                refusal = {"jsonrpc": "2.0", "id": None, "error": error.to_error_obj()}
                if found and b'"method"' not in line and b'"result"' in line:
                    return refusal | {"id": json.loads(found[1])}  # a question gets no answer
                await self.send(refusal | {"id": found and json.loads(found[1])})
        return None

    async def close(self) -> None:
        with suppress(OSError):
            self._outgoing.close()

    def _read(self, loop: asyncio.AbstractEventLoop) -> None:
        with suppress(RuntimeError):  # the loop has ended
            with suppress(OSError):
                for line in _lines(self._incoming):
                    loop.call_soon_threadsafe(self._queue.put_nowait, line)
            loop.call_soon_threadsafe(self._queue.put_nowait, None)


def _lines(stream: BinaryIO) -> Iterator[tuple[bytes, bool]]:
    """Each line and whether it is whole. Of one that is too long, only the two ends are kept."""
    while line := stream.readline(MAX_MESSAGE_BYTES):
        start, is_whole = line[:_EDGE], True
        while not line.endswith(b"\n") and (more := stream.readline(MAX_MESSAGE_BYTES)):
            line, is_whole = line[-_EDGE:] + more, False
        if line.strip():
            yield (line if is_whole else start + line[-_EDGE:]), is_whole


def _parsed(line: bytes, is_whole: bool) -> Message:
    if not is_whole:
        limit = f"{MAX_MESSAGE_BYTES // 2**20} MiB"
        raise RequestError(-32600, f"The message is over {limit}, and was dropped. Attach less.")
    try:
        message = json.loads(line.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise RequestError(-32700, f"The message is not JSON in UTF-8: {error}") from error
    if isinstance(message, dict):
        is_answer = "method" not in message and bool({"result", "error"} & message.keys())
        if isinstance(message.get("method"), str):
            return message
        if is_answer and "id" in message:
            is_sound = isinstance(message.get("error", {}), dict)
            return message if is_sound else message | {"error": {}}
    raise RequestError(-32600, "The message is no request, notification or response of JSON-RPC.")
