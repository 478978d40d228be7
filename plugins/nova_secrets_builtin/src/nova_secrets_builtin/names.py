"""What a setting's name says about its value."""

import re
from collections.abc import Callable
from enum import Enum
from functools import lru_cache

from nova_secrets_builtin.languages import foreign_words, in_english
from nova_secrets_builtin.rules import words
from nova_secrets_builtin.values import is_chosen, is_password, is_strong, is_token, pieces

_CHOSEN_TOKEN = re.compile(r"[A-Za-z][\w-]*+[!@#$%&*][\w!@#$%&*-]*+")
# Under a vague name, a PGP fingerprint, a UUID or a key that starts with words only identifies.
_BARE_KEY = re.compile(r"(?![0-9A-F]{40}$)(?![0-9a-f-]{36}$|[a-z]+-[a-z]+-)(?=\D*+\d)[\w+/=-]++")


class Holds(Enum):
    PASSWORD = "password"
    TOKEN = "token"
    MAYBE_TOKEN = "key"
    MAYBE_PASSWORD = "password?"

    @property
    def kind(self) -> str:
        return self.value.rstrip("?")

    def fits(self, value: str) -> bool:
        """Whether the value can be what the name promises."""
        if self is Holds.PASSWORD:
            return is_password(value)
        if self is Holds.MAYBE_PASSWORD:
            return is_chosen(value)
        if self is Holds.TOKEN:
            chosen = is_strong(value) and _CHOSEN_TOKEN.fullmatch(value)
            return is_token(value) or (bool(chosen) and is_password(value))
        return bool(_BARE_KEY.fullmatch(value)) and is_token(value, 20)


Judge = Callable[[Holds, str], bool]
"""Says whether a value can be what its name promises."""


@lru_cache(maxsize=4096)
def held_by(name: str) -> Holds | None:
    """None if the name does not suggest a secret."""
    parts = _without_endings(pieces(name))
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
    if parts[0] in ("password", "passwd", "pwd") and parts[-1] not in words("ordinary"):
        return Holds.MAYBE_PASSWORD
    telling = {"password", "passwd", "secret", "token", "apikey"}
    return None if telling.isdisjoint(parts) else Holds.MAYBE_TOKEN


@lru_cache(maxsize=4096)
def held_by_foreign(name: str) -> Holds | None:
    """The same for a name in another language, whose telling word may come first."""
    if (english := in_english(name)) is None:
        return None
    parts = _without_endings(re.findall(r"[^\W\d_]+", english))
    harmless = words("harmless_names") | foreign_words("harmless")
    if is_harmless(parts[-1]) or not harmless.isdisjoint(parts):
        return None
    if "password" in parts:
        return Holds.PASSWORD if parts[-1] == "password" else Holds.MAYBE_PASSWORD
    if "doubtful" in parts:
        return Holds.MAYBE_PASSWORD
    kinds = words("key_kinds") | foreign_words("secret_kinds") | {"token"}
    return Holds.MAYBE_TOKEN if kinds.isdisjoint(parts) else Holds.TOKEN


def held_by_any(name: str) -> Holds | None:
    """The same for a name in any language."""
    return held_by_foreign(name) or held_by(name)


def is_harmless(name: str) -> bool:
    """Whether the name is that of something kept beside a secret, such as a user or a host."""
    return not words("harmless_endings").isdisjoint(pieces(name)[-1:])


def is_public(name: str) -> bool:
    """Whether a word of the name says that the value is a sample, a hash or meant to be seen."""
    return not words("harmless_names").isdisjoint(pieces(name))


def _without_endings(parts: list[str]) -> list[str]:
    parts = [part for part in parts if not part.isdigit()]
    while len(parts) > 1 and parts[-1] in words("neutral_endings"):
        parts.pop()
    return parts


def _held_by_key(parts: list[str]) -> Holds | None:
    stem = parts[-1].removesuffix("s").removesuffix("key")
    kind = stem or (parts[-2] if len(parts) > 1 else "")
    if kind == "secret":
        return Holds.PASSWORD
    if kind in words("key_kinds"):
        return Holds.TOKEN
    return None if stem or kind in words("plain_keys") else Holds.MAYBE_TOKEN
