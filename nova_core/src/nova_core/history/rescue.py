"""Keeping the history through a program that deletes `.nova_agents/`, as `git clean -ffdx` does."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from nova_core.history.history import History
from nova_core.history.setup import CONTEXT, Setup
from nova_core.system.files import open_to_read, write_atomic

_REPLACED_AT_TIMES = ("steps/timeline.json", "config.json", "decisions.json", CONTEXT)


@contextmanager
def kept_through_deletion(history: History, setup: Setup) -> Iterator[None]:
    """A file that is open can still be read once it is deleted. Windows refuses to delete it."""
    state, held = history.state, dict[Path, BinaryIO]()
    with ExitStack() as stack:
        for path in (history.store.path, state.path("sent.jsonl")):
            with suppress(OSError):
                held[path] = stack.enter_context(open_to_read(path))
        for path in map(state.path, _REPLACED_AT_TIMES):  # which Windows would refuse too
            with suppress(OSError):
                held[path] = BytesIO(path.read_bytes())
        try:
            yield
        finally:
            if gone := [path for path in held if not path.exists()]:
                with state.lock():
                    for path in gone:
                        write_atomic(path, iter(partial(held[path].read, 2**22), b""), mode=0o600)
                    setup.ensure(leave_alone=(".gitignore", ".novaignore"))
                    for patch in history.timeline.own("patch"):
                        history.views.copy_patch(patch)
                        if patch.order:
                            history.views.copy_files(patch, "before")
