import os

import pytest

from tests.code.shop import WORDY, filler


@pytest.fixture
def shop(nova):
    """Too large to go whole, and old enough to be indexed."""
    nova.finders = None
    nova.write({f"pkg/part{n}.py": filler(f"step{n}") for n in range(120)})
    for path in nova.root.rglob("*.py"):
        os.utime(path, (1e9, 1e9))
    return nova


@pytest.fixture
def crowded(shop):
    """A small box, which the files with the task's words would fill many times."""
    shop.write({f"billing/invoice_printer{n}.py": WORDY for n in range(16)})
    shop.configure(protocol={"maxContextChars": 6000})
    return shop
