"""Serving one editor until it goes away."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, cast

from acp import Agent
from acp.agent.connection import AgentSideConnection

from nova_acp.agent import NovaAgent
from nova_acp.wire import Wire


def serve(options: Mapping[str, Any]) -> None:
    agent = NovaAgent(options)
    with suppress(KeyboardInterrupt):  # how an editor's request to end arrives
        asyncio.run(converse(agent, Wire.on_stdio()))


async def converse(agent: NovaAgent, wire: Wire) -> None:
    connection = AgentSideConnection(
        cast(Agent, agent), wire, listening=False, observers=[agent.observe]
    )
    try:
        await connection.listen()
    finally:
        await agent.close_all()
        await connection.close()
