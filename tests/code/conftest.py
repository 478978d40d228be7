import os

import pytest

from tests.code.shop import filler


@pytest.fixture
def shop(nova):
    """Too large to go whole, and old enough to be indexed."""
    nova.finders = None
    nova.write({f"pkg/part{n}.py": filler(f"step{n}") for n in range(120)})
    for path in nova.root.rglob("*.py"):
        os.utime(path, (1e9, 1e9))
    return nova
