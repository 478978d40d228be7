"""Reaching the editor about one session, from any thread."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import Future
from typing import Any

from acp import Client
from acp import schema as s


class Link:
    """Make it on the event loop. What is sent arrives in the order of the calls."""

    def __init__(self, client: Client, session_id: str, *, offers_buffers: bool) -> None:
        self.session_id, self.offers_buffers = session_id, offers_buffers
        self._client, self._loop = client, asyncio.get_running_loop()

    def send(self, update: Any) -> None:
        if not self._loop.is_closed():
            sending = self._client.session_update(session_id=self.session_id, update=update)
            asyncio.run_coroutine_threadsafe(sending, self._loop)

    def ask(
        self, call: s.ToolCallUpdate, options: Sequence[s.PermissionOption]
    ) -> Future[s.RequestPermissionResponse]:
        """Cancelling the future withdraws the question."""
        asking = self._client.request_permission(
            session_id=self.session_id, tool_call=call, options=list(options)
        )
        return asyncio.run_coroutine_threadsafe(asking, self._loop)

    def read(self, path: str) -> Future[s.ReadTextFileResponse]:
        reading = self._client.read_text_file(session_id=self.session_id, path=path)
        return asyncio.run_coroutine_threadsafe(reading, self._loop)


def text_block(text: str) -> s.TextContentBlock:
    return s.TextContentBlock(type="text", text=text)
