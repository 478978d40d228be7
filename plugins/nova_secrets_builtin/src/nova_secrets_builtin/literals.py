"""Whether a literal under a telling name is a value, however weak, or a label or a reference."""

import re
from functools import lru_cache

from nova_secrets_builtin.languages import in_english
from nova_secrets_builtin.names import Holds
from nova_secrets_builtin.rules import words
from nova_secrets_builtin.values import (
    JUDGED,
    is_chosen,
    is_random,
    is_reference,
    is_token,
    pieces,
)

_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_NO_VALUE = re.compile(
    r"""
      ^\s | \s$ | ^(?:\\[a-z])+$ | \*{3} | [:=]$(?<![\w+/]{8}=)(?<!==)
    | %\(\w+\) | %[sd](?![a-zA-Z\d]) | \{\w*\}
    # An address, a path, a selector, a dotted name, a variable's name, a date's format
    | ^[\w.+-]+@[\w-]+\.[a-z.]{2,}$ | ^[a-z_.-]*(?:/[a-zA-Z_.:-]*)+$ | ^[\#.][a-zA-Z_-]+$
    | ^[A-Za-z_][A-Za-z_-]*(?:(?:\.|::?|\\+)[A-Za-z_][A-Za-z_-]*)+(?:\(\))?$ | ^(?:[a-z]\w*\.){2}
    | ^_*[A-Z]+(?:_[A-Z]+\d?)+$ | ^[a-z_]+(?:[|,][a-z_]+(?::[\w,]+)?)+$ | ^[a-z]+\[[^\]]*\]
    | \.(?:png|svg|jpe?g|md|xml|toml|ini|conf|cfg|sh|rb|go|java|gpg|db)$ | ^<[a-z/!?]
    | ^_[a-z_]+$ | ^0x0[0-9a-fA-F]*$
    # An icon
    | ^(?:fa[a-z-]*\ )?(?:mdi|fa|bi|pi|ri|ti|lucide|(?:el-|glyph)?icon)
      -(?:(?:un)?lock|key|eye|shield)(?:-[a-z]+)*$
    """,
    re.VERBOSE,
)
_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0e7f\u3040-\ud7ff]")
_SIGN_OF_A_CHOICE = re.compile(r"\d|[!@#$%^&*]")


def is_literal(holds: Holds, value: str, name: str = "") -> bool:
    """`name` is what governs the value. Without one, its place has said what it is."""
    return _is_literal(holds, value[:JUDGED], name)


@lru_cache(maxsize=4096)
def _is_literal(holds: Holds, value: str, name: str) -> bool:
    if not _LETTER_OR_DIGIT.search(value) or is_reference(value) or _NO_VALUE.search(value):
        return False
    if value.lower() in words("keywords") or _is_instruction(value):
        return False
    if holds in (Holds.MAYBE_TOKEN, Holds.MAYBE_PASSWORD):
        return _stands_out(value, name)
    if _SIGN_OF_A_CHOICE.search(value) and " " not in value and not value.isdigit():
        return True
    return not _is_about_a_secret(name) and not _is_label(value, name) and _fits(holds, value, name)


def _stands_out(value: str, name: str) -> bool:
    """Under a name such as `key`, words only find something."""
    if " " in value or not value.isascii():
        return False
    if name.lower().endswith(("key", "keys")) and len(pieces(name)) > 1:
        kinds = set(pieces(name)[:-1])
        is_vendors = name.isupper() and kinds.isdisjoint(words("ordinary") | words("plain_keys"))
        if is_vendors and value.isalnum() and not value.isalpha() and not value.isdigit():
            return True
        return is_chosen(value) and is_random(value)
    return is_token(value, 16) and is_chosen(value) and value.isalnum()


def _is_instruction(value: str) -> bool:
    """Such as `your-key-here`."""
    parts = pieces(value)
    return len(parts) > 1 and not words("instructions").isdisjoint(parts)


def _is_about_a_secret(name: str) -> bool:
    """Such as `forgotPassword` or `MAX_TOKENS`."""
    return not words("about").isdisjoint(pieces(name.rpartition(".")[2])[:-1])


def _is_label(value: str, name: str) -> bool:
    parts, named = pieces(value), pieces(name.rpartition(".")[2])
    telling = words("password") | words("token") | {"key"}
    english = in_english(value)
    if " " in value:
        is_sentence = value[0].isupper() or value[-1] in ".?!\u2026" or not value.isascii()
        known = sum(part in words("ordinary") or part in telling for part in parts)
        speaks_of_one = bool(english) or not telling.isdisjoint(parts)
        is_sample = not words("samples").isdisjoint(parts)
        is_constant = name.isupper() and not speaks_of_one
        return not is_constant and (
            is_sentence or (not is_sample and (speaks_of_one or known * 2 >= len(parts)))
        )
    if english:
        return english.strip() in ("password", "token", "key", "doubtful") or (
            not name.isupper() and (bool(_UNSPACED_SCRIPT.search(value)) or value.istitle())
        )
    if not words("samples").isdisjoint(parts) and not set(parts) <= set(named):
        return False
    if parts == named:  # a constant for the word itself, or a field's label
        return value != name or len(parts) > 1 or name.isupper()
    if len(parts) == 1:
        return value.istitle() and parts[0] in telling and not name.isupper()
    is_ordinary = all(
        x in words("ordinary") or x in telling or x in named or x == "x" for x in parts
    )
    if is_ordinary and named[-2:] == ["token", "key"] and parts[-1:] == ["token"]:
        return "secret" not in parts  # the key under which a token is stored
    restates = bool(named) and set(named) <= set(parts)
    return bool(parts) and (
        restates or (is_ordinary and not set(parts) <= telling | {"new", "old"})
    )


def _fits(holds: Holds, value: str, name: str) -> bool:
    """A parser has tokens, a request has `auth` and a cache has a session's key."""
    if holds is Holds.PASSWORD:
        return True
    named = pieces(name.rpartition(".")[2])
    if value.isdigit():
        return len(value) > 3 and named[-1:] != ["tokens"]
    is_vague = len(named) == 1 or not words("vague").isdisjoint(named[-2:])
    return not (is_vague and (len(value) < 3 or value.isupper() or _is_programs_word(value)))


def _is_programs_word(value: str) -> bool:
    parts = pieces(value)
    is_sample = not words("samples").isdisjoint(parts) or "secret" in parts
    return (
        not is_sample
        and (len(parts) > 1 or value.lower() in words("ordinary"))
        and not is_random(value)
    )
