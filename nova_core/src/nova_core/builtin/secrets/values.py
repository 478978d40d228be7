"""Tells a secret value from a placeholder, a reference or a piece of ordinary text."""

import base64
import re
from itertools import pairwise

from nova_core.builtin.secrets.rules import words

# A value is judged by its start, so that no length makes the work grow faster than the text.
_JUDGED = 200

_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_UNSPEAKABLE = re.compile(r"[^aeiouy]{5}|^[^aeiouy]+$|q[^ul]|[jvx][^aeiouyptc]")
_HEX = re.compile(r"(?:0x)?[0-9a-fA-F-]{12,}")
_FILLER = re.compile(r"(?i:x{5}|^x+$)|\*{3}|\.{3}|#{4}|_{4}|0{12}|EXAMPLE|^(.)\1*$")
_REFERENCE = re.compile(
    r"""
      \$\{[\w.\s{] | \$\([\w\s] | \{\{ | \{% | <% | \#\{\w | %\(\w+\) | \\\(\w+\)
    | ^\{[\w.\[\]'"()!: ]*\} | \{[A-Za-z_.]*\}$ | ^<.*>$ | ^<[a-z]+$ | ^\[[\w\ .:-]*\]$
    | ^\\?\$(?:[A-Z_][A-Z0-9_]*|[a-z_]+\d?|[a-z]+(?:[A-Z][a-z]+)+|(?:[A-Z][a-z]+)+|\d)(?:$|[\s./:\[-])
    | ^%[\w.()]+%$ | ^%[sdvqr](?![A-Za-z0-9]) | ^@\w+@$ | ^__\w+__$ | ^[@:][a-z_]+$ | ^\(\(.*\)\)$
    | ^ENC[\[(] | ^(?:vault|arn|env|file|ref|secret|ssm|classpath|urn|sha\d+): | ^[a-z][\w+]*://
    | ^(?:~|\.\.?)/ | ^[A-Z]:[\\/] | ^/[a-z_.-]+(?:/|$) | ^projects/ | ^-----BEGIN | ^--?[a-z-]+$
    | ^[\w./\\-]+\.(?:pem|key|crt|json|txt|ya?ml|p12|pfx|jks|py|js|ts|html?|php|env|com|org|io)$
    | ^\$(?:2[aby]|argon2\w*|pbkdf2[\w-]*|[156])\$ | ^pbkdf2_ | ^[~^<>=v]*\d+\.\d+[\w.*+-]*$
    | ^\^.*[\[(\\] | \[[aA0]-[zZ9] | \\[dswb][+*{] | \(\?[:=!iP<] | ^\#[0-9a-fA-F]{3,8}$
    | ^pk_(?:live|test)_ | ^ssh-(?:rsa|ed25519)
    """,
    re.VERBOSE,
)
_NAME_LIKE = re.compile(r"[A-Za-z_][\w./:-]*")
_PHRASE = re.compile(r"[a-z]+(?:[ .-][a-z]+){2,}|[a-z]{6,}|[A-Z][a-z]+(?:-?[A-Z][a-z]+){2,}")


def pieces(text: str) -> list[str]:
    """The words and numbers of `dbPassword2` or `DB_PASSWORD_2`, in lower case."""
    return [piece.lower() for piece in _PIECE.findall(text)]


def is_random(value: str) -> bool:
    """Whether a program seems to have made this up, rather than a person."""
    value = value[:_JUDGED]
    if _HEX.fullmatch(value):
        return not value.isdigit()
    parts = pieces(value)
    letters = sum(len(part) for part in parts if not part.isdigit())
    spoken = sum(len(part) for part in parts if _is_word(part))
    numbers = sum(part.isdigit() for part in parts)
    return spoken < letters * (0.9 if numbers > 2 else 0.65)


def is_vendor_token(value: str) -> bool:
    """Whether something in a vendor's format is more than a sample."""
    value = value[:_JUDGED]
    if re.search(r"(?i:x{8}|example)|0{16}", value) or _is_counting(value[-24:]):
        return False
    return len(set(value[-24:])) > 5 and (is_random(value) or not _has_ordinary_word(value))


def is_token(value: str, shortest: int = 12) -> bool:
    """Whether this could be a generated key."""
    value = value[:_JUDGED]
    return (
        len(value) >= shortest
        and " " not in value
        and value.isascii()
        and len(set(value)) > 5
        and is_random(value)
        and not _is_counting(value)
        and not _is_stand_in(value)
    )


def is_password(value: str) -> bool:
    """Whether this could be a real password, given that one is expected here."""
    value = value[:_JUDGED]
    if len(value) < 4 or _is_stand_in(value):
        return False
    parts = pieces(value)
    if value.isdigit():
        return len(value) >= 6 and not _is_counting(value)
    if " " in value:
        return bool(_PHRASE.fullmatch(value)) and not _has_ordinary_word(value)
    if not parts or all(map(_is_stock, parts)):
        return any(part.isdigit() for part in parts) and _is_dressed_up(value)
    if is_random(value) and len(value) >= 6:
        return any(char.isascii() and char.isalpha() for char in value)
    if any(char.isdigit() for char in value):
        return not (_NAME_LIKE.fullmatch(value) and len(parts) > 2 and _has_ordinary_word(value))
    if re.search(r"[!@#$%^&*+]", value):
        return len(value) >= 6
    return bool(_PHRASE.fullmatch(value)) and not _has_ordinary_word(value)


def is_basic_login(value: str) -> bool:
    """Whether this is `user:password` in base64."""
    try:
        login = base64.b64decode(value.rstrip("=") + "==").decode()
    except ValueError:
        return False
    user, colon, password = login.partition(":")
    return bool(colon) and login.isprintable() and (is_password(password) or is_token(user))


def _is_word(part: str) -> bool:
    if part.isdigit():
        return False
    return part in words("ordinary") or (len(part) > 2 and not _UNSPEAKABLE.search(part))


def _is_stand_in(value: str) -> bool:
    if _FILLER.search(value) or _REFERENCE.search(value):
        return True
    found = words("placeholders").intersection(pieces(value))
    return bool(found) and (max(map(len, found)) > 4 or not is_random(value))


def _is_stock(part: str) -> bool:
    if part.isdigit():
        return len(part) == 1 or "1234567890".startswith(part) or part in ("256", "64", "32")
    return any(part in words(group) for group in ("samples", "ordinary", "password", "token"))


def _is_dressed_up(value: str) -> bool:
    """Whether stock words were made to pass a password policy, as in `Admin@123`."""
    return len(value) >= 8 and bool(re.search(r"[!@#$%&*]", value)) and value.lower() != value


def _has_ordinary_word(value: str) -> bool:
    parts = pieces(value)
    groups = ("ordinary", "password", "token", "placeholders")
    return any(not words(group).isdisjoint(parts) for group in groups)


def _is_counting(value: str) -> bool:
    """Whether most of it runs through the alphabet or the digits."""
    steps = sum(ord(second) - ord(first) == 1 for first, second in pairwise(value.lower()))
    return steps > len(value) * 0.6
