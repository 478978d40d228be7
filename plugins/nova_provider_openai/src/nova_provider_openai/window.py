"""How much of the model's context is used. Some servers drop the excess without a word."""

import math
import re
from dataclasses import dataclass

_CHARACTERS_PER_TOKEN = 3.2
_USUAL_STEP = 2048
SMALLEST_CONTEXT = 1000
IMAGE_TOKENS = 1000  # a guess, since models differ widely. The server's own count then replaces it


@dataclass
class Window:
    """`tokens` is the size of the model's context, None while it is unknown."""

    tokens: int | None
    reply_tokens: int = 2048

    @property
    def room(self) -> float:
        """Tokens for the prompt, with space left for a reply."""
        if self.tokens is None:
            return math.inf
        return self.tokens - min(self.tokens // 4, self.reply_tokens)

    def message_limit(self, most: float = math.inf) -> int:
        """A message may take two thirds of the room, so that a chat holds more than one."""
        return int(min(most, self.room * _CHARACTERS_PER_TOKEN * 2 / 3))


def estimate(text: str) -> int:
    """A little above what usual tokenizers make of source code."""
    return math.ceil(len(text.encode(errors="replace")) / _CHARACTERS_PER_TOKEN)


def fewest(text: str) -> int:
    """A word takes at least one token."""
    return int(len(re.findall(r"[A-Za-z]+|[0-9]+", text)) * 0.9)


def size_filled_by(counted: int) -> int | None:
    """The usual size of a context at which this count of a prompt stops, as a cut one's does."""
    return next((x for x in (counted, counted + 1) if counted and not x % _USUAL_STEP), None)
