"""Keeping the store of steps within its bound."""

from nova_core.history.snapshot import entries_of
from nova_core.history.store import open_store, store_path
from nova_core.history.timeline import Timeline
from nova_core.state.folder import StateFolder

MAX_STEPS = 200


def stored_bytes(state: StateFolder) -> int:
    path = store_path(state)
    return path.stat().st_size if path.exists() else 0


def prune_to_bound(state: StateFolder, timeline: Timeline, bound: int) -> None:
    """Forget the oldest steps, and more than just enough, so that this is seldom needed."""
    if stored_bytes(state) <= bound and timeline.count() <= MAX_STEPS:
        return
    with open_store(state) as store:
        sizes, folders = store.sizes(), store.snapshot().values()
        wanted = {each.sha256 or "" for folder in folders for each in entries_of(folder).values()}
        room = bound * 3 // 4 - sum(sizes.get(digest, 0) for digest in wanted)
        steps = timeline.own()
        kept = 0
        for step in reversed(steps):
            room -= sum(sizes.get(digest, 0) for digest in step.contents - wanted)
            if kept and (room < 0 or kept >= MAX_STEPS * 3 // 4):
                break
            wanted |= step.contents
            kept += 1
        for step in steps[: len(steps) - kept]:  # oldest first: a rewind must outlive its commands
            timeline.forget(step)
        store.keep_only(wanted)


def prune_all(state: StateFolder, timeline: Timeline) -> None:
    """This never opens the store, so it also clears one that is damaged."""
    for step in timeline.own():
        timeline.forget(step)
    for name in ("store.sqlite", "store.sqlite-journal", "store.json"):
        state.path("steps", name).unlink(missing_ok=True)
