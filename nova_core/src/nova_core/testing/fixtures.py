"""The pytest fixtures."""

import pytest

from nova_core.testing.sandbox import Sandbox


@pytest.fixture
def nova_sandbox(tmp_path_factory: pytest.TempPathFactory) -> Sandbox:
    """An empty project and an empty Nova home, in which `run` starts the real `nova` command."""
    return Sandbox(tmp_path_factory.mktemp("nova"))
