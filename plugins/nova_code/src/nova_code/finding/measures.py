"""The arithmetic of matching words."""

import math
from collections.abc import Mapping
from typing import TypeVar

Key = TypeVar("Key")


def rarity(having: int, among: int) -> float:
    return math.log(1 + (max(among - having, 0) + 0.5) / (having + 0.5))


def saturated(count: int, length: float) -> float:
    """BM25's worth of `count` uses in a text that is `length` times the usual size."""
    return count * 2.2 / (count + 1.2 * (0.25 + 0.75 * length))


def scaled(scores: Mapping[Key, float], best: float | None = None) -> dict[Key, float]:
    best = best or max(scores.values(), default=0) or 1
    return {key: min(score / best, 1.2) for key, score in scores.items()}
