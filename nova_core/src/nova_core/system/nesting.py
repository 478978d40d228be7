"""Telling whether this Nova was started by a command that another Nova runs."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from nova_core.errors import NovaError
from nova_core.system.home import nova_home


def _marker_name(pid: int) -> str:
    import psutil

    return f"{pid}-{psutil.Process(pid).create_time():.0f}"


@contextmanager
def running_command() -> Iterator[None]:
    """Mark this process, since a command can clear the variable that it inherits."""
    marker = nova_home() / "running" / f"{_marker_name(os.getpid())}.{os.urandom(4).hex()}"
    marker.parent.mkdir(parents=True, exist_ok=True)
    marker.touch()
    try:
        yield
    finally:
        marker.unlink(missing_ok=True)


def _below_a_marked_process() -> bool:
    markers = {path.stem for path in (nova_home() / "running").glob("*")}
    if not markers:
        return False
    import psutil

    with suppress(psutil.Error):
        return any(_marker_name(parent.pid) in markers for parent in psutil.Process().parents())
    return False


def is_inside_command() -> bool:
    return bool(os.environ.get("NOVA_INSIDE_COMMAND")) or _below_a_marked_process()


def refuse_inside_command(action: str) -> None:
    if is_inside_command():
        raise NovaError(
            f"`nova {action}` doesn't run inside a command that Nova started."
            " Run it yourself, in your own terminal."
        )
