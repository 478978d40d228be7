"""Keeping the store within its bound. A pruned step keeps its row, so that the gap is known."""

from nova_core.history.snapshot import entries_of
from nova_core.history.step import Step
from nova_core.history.store import Store
from nova_core.history.timeline import Timeline


def prune_to_bound(store: Store, timeline: Timeline, bound: int) -> list[Step]:
    """Prune the oldest steps, and more than just enough, so that this is seldom needed."""
    if store.size <= bound:
        return []
    with store.opened():
        sizes, folders = store.sizes(), store.snapshot().values()
        wanted = {each.sha256 or "" for folder in folders for each in entries_of(folder).values()}
        wanted |= _needed_by_patches(timeline)
        room = bound * 3 // 4 - sum(sizes.get(digest, 0) for digest in wanted)
        steps = _prunable(timeline)
        for kept, step in enumerate(timeline.whole(reversed(steps))):
            room -= sum(sizes.get(digest, 0) for digest in step.contents - wanted)
            if kept and room < 0:
                break
            wanted |= step.contents
            steps.pop()
        _forget(timeline, steps)
        store.keep_only(wanted)
    return steps


def prune_all(store: Store, timeline: Timeline) -> None:
    """This also mends a store that is damaged."""
    _forget(timeline, _prunable(timeline))
    store.rebuild(_needed_by_patches(timeline))


def _prunable(timeline: Timeline) -> list[Step]:
    steps = (step for step in timeline.own() if not (step.belongs_to_patch or step.pruned))
    return sorted(steps, key=lambda step: step.order)


def _needed_by_patches(timeline: Timeline) -> set[str]:
    return {digest for step in timeline.all("patch", "format") for digest in step.contents}


def _forget(timeline: Timeline, steps: list[Step]) -> None:
    for step in steps:
        step.pruned, step.listing, step.sources = True, None, {}
    if steps:
        timeline.save(*steps)
