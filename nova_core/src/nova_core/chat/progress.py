"""Noticing a model that goes round in circles, before it has spent the user's messages."""

from collections import Counter
from collections.abc import Sequence

from nova_core.errors import NovaError
from nova_core.protocol.replies import Request

MOST_CORRECTIONS = 3
MOST_REFUSED_PATCHES = 3
MOST_REPEATS = 2
MOST_FRUITLESS = 4
MOST_LOST_CHATS = 2


class Stuck(NovaError):
    """The task is getting nowhere, and ends."""


class Progress:
    def __init__(self) -> None:
        self._unreadable = 0
        self._refused = 0
        self._fruitless = 0
        self._lost_chats = 0
        self._requests = Counter[object]()

    def unreadable(self, problem: str) -> None:
        self._unreadable += 1
        if self._unreadable > MOST_CORRECTIONS:
            raise Stuck(
                f"After {MOST_CORRECTIONS} corrections the reply is still unusable: {problem}."
            )

    def readable(self, requests: Sequence[Request]) -> None:
        self._unreadable = 0
        if any(asked := tuple(each.identity() for each in requests)):
            self._requests[asked] += 1
            if self._requests[asked] > MOST_REPEATS + 1:
                raise Stuck(f"The model keeps repeating the same {requests[0].status} request.")

    def refused(self) -> None:
        self._lost_chats = 0
        self._refused += 1
        if self._refused > MOST_REFUSED_PATCHES:
            raise Stuck(f"The model's last {self._refused} patches were all refused.")

    def answered(self, *, with_news: bool) -> None:
        self._fruitless = 0 if with_news else self._fruitless + 1
        if self._fruitless >= MOST_FRUITLESS:
            raise Stuck("The model keeps asking again for what it already has, or can't have.")

    def may_replace_lost_chat(self) -> bool:
        """A chat that fills up before any patch would do so again, and again."""
        self._lost_chats += 1
        return self._lost_chats <= MOST_LOST_CHATS
