"""How much of the model's context is used. Some servers drop the excess without a word."""

import math
import re
from dataclasses import dataclass

_CHARACTERS_PER_TOKEN = 3.2
_SMALLEST_CONTEXT = 1000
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


def was_truncated(prompt: str, counted: int, counted_before: int) -> bool:
    """Whether the server's count of the prompt's tokens shows that it left some out."""
    fewest = len(re.findall(r"[A-Za-z]+|[0-9]+", prompt)) * 0.9  # a word takes at least one token
    return counted >= _SMALLEST_CONTEXT and counted < max(fewest, counted_before)
