"""How much of a message is free for its content."""

from nova_core.protocol import prompts

_LAST_WORDS = len(prompts.MASKED) + 40
_CLOSING_WORDS = len(prompts.MORE_FOLLOWS) + prompts.LONGEST_LIST + 60 + _LAST_WORDS
LONG_MESSAGE = 16_000
"""From this size on, a message has the protocol in full, and ends with the task again."""


def room_in(limit: int) -> int:
    return limit - _CLOSING_WORDS


def room_in_last(limit: int) -> int:
    """A message that holds all that waits need not say what follows."""
    return limit - _LAST_WORDS


def messages_for(characters: int, limit: int) -> int:
    """About how many messages so much text takes."""
    return -(-characters // room_in(limit))
