"""What a setting's name says about its value."""

from enum import Enum
from functools import lru_cache

from nova_core.builtin.secrets.rules import words
from nova_core.builtin.secrets.values import pieces


class Holds(Enum):
    PASSWORD = "password"
    TOKEN = "token"
    MAYBE_TOKEN = "key"


@lru_cache(maxsize=4096)
def held_by(name: str) -> Holds | None:
    """None if the name does not suggest a secret."""
    parts = [part for part in pieces(name) if not part.isdigit()]
    while len(parts) > 1 and parts[-1] in words("neutral_endings"):
        parts.pop()
    if not parts or is_harmless(parts[-1]):
        return None
    if not words("harmless_names").isdisjoint(parts[-3:]):
        return None
    last = parts[-1]
    if last == "pass" and not words("other_passes").isdisjoint(parts[-2:]):
        return None
    if last in words("password") or last.endswith(("password", "passwd", "secret")):
        return Holds.PASSWORD
    if last in words("token") or last.endswith(("token", "apikey")):
        return Holds.TOKEN
    if last.endswith(("key", "keys")):
        return _held_by_key(parts)
    telling = {"password", "passwd", "secret", "token", "apikey"}
    return None if telling.isdisjoint(parts) else Holds.MAYBE_TOKEN


def is_harmless(name: str) -> bool:
    """Whether the name is that of something kept beside a secret, such as a user or a host."""
    return not words("harmless_endings").isdisjoint(pieces(name)[-1:])


def _held_by_key(parts: list[str]) -> Holds | None:
    stem = parts[-1].removesuffix("s").removesuffix("key")
    kind = stem or (parts[-2] if len(parts) > 1 else "")
    if kind == "secret":
        return Holds.PASSWORD
    if kind in words("key_kinds"):
        return Holds.TOKEN
    return None if stem or kind in words("plain_keys") else Holds.MAYBE_TOKEN
