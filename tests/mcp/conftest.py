from contextlib import ExitStack

import pytest

from tests.mcp.rig import Process, connected


@pytest.fixture
def serve(nova):
    """Starts a server in this process, and gives the SDK's client for it."""
    with ExitStack() as stack:
        yield lambda *approve, wait=45: stack.enter_context(connected(nova, approve, wait))


@pytest.fixture
def process(nova):
    """Starts the real `nova mcp serve`, to be spoken to in raw bytes."""
    with ExitStack() as stack:
        yield lambda *flags, **options: stack.enter_context(Process(nova.root, *flags, **options))
