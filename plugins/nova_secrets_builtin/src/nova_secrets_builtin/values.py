"""Tells a secret value from a placeholder, a reference or a piece of ordinary text."""

import base64
import re
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import pairwise
from operator import add
from typing import TypeVar

from nova_secrets_builtin.languages import foreign_words, in_english
from nova_secrets_builtin.rules import words

JUDGED = 200
"""A value is judged by this many characters, so that a long one costs no more than a short one."""

_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_UNSPEAKABLE = re.compile(r"[^aeiouy]{5}|^[^aeiouy]+$")
_ODD_CASE = re.compile(r"[A-Z]{2}[a-z]|[a-z][A-Z][a-z][A-Z]")
_ONE_WORD = re.compile(r"[A-Z]?[a-z]{,15}|[A-Z]{,23}")
_HEX = re.compile(r"(?:0x)?[0-9a-fA-F-]{12,}")
_TOKEN = re.compile(r"[\w+/=.~:|%!@#$^&*?-]+", re.ASCII)
_STAND_IN = re.compile(
    r"""
    # Filler
      (?i:x{5}|^x+$) | \*{3} | \.{3} | \#{4} | _{4} | 0{12} | EXAMPLE | ^(.)\1*$
    | [_-]x{3,}$ | [._-]fake[._-] | ^(?:\w+,){8}
    # Templates and variables
    | ^\$[{(]\w*$ | ^\$\([a-z] | \$\([\w.]+\) | \{\{.*\}\} | ^(?:\{\{|\{%|<%|<\?|\[%|%>)
    | ^[\#%@]\{.+\}$ | \$\{[\w.\s{].*\} | \#\{[\w.@\[\]:]+\} | [%\\]\([\w:/|]+\)
    | ^\{[\w.]*?[a-z_]\d?[\[(!:].*\}
    | ^\{[A-Za-z_.\ ]*\d?\} | \{[A-Za-z_.]{3,}\}$ | \{\d?\}$ | ^\{[A-Z][A-Z0-9.-]+\}$
    | ^@(?:[A-Z][a-z]+)+(?:\.(?:[A-Z][a-z]+)+\d?)+(?:\(|$) | ^\[[a-z][A-Za-z]{3,}\(.*\)\]$
    | ^\$[a-z_]{3,}[${] | [_./-]\$[A-Z_]{4,}$ | ^[a-z_-]{3,}%[sd](?:$|[a-z_-]+$)
    | ^<.*>$ | ^<[a-z_-]+$ | ^&(?:lt|\#x3C|\#60); | ^\[[\w\ .:-]*\]$ | ^\(\(.*\)\)$
    | ^\\?\$(?:[A-Z_][A-Z0-9_]*|[a-z_]+\d?|[a-z]*(?:[A-Z][a-z]+)+\d?|\d)(?:$|[\s./:\[-])
    | ^%[\w.():]+%$ | <%[=-]?$ | ^![A-Z_]+!$ | ^%[sdvqr](?![A-Za-z0-9]) | ^@\w+@$ | ^__\w+__$
    | ^[@:*&!][a-z_-]+$ | ^[a-z]+(?:_[a-z]+)+=[a-z]+$
    | ^\{[a-z_.]+(?:![rs])?$ | ^[a-z_]{4,}\(\w*\)$ | ^\d+&[a-z]+$
    # Pointers to where the secret is kept
    | ^(?:vault|arn|env|file|ref|secret|ssm|classpath|urn|data|unix):
    | ^(?:npm|workspace|catalog|github|link|patch|portal): | ^[a-z][\w+]*:// | ^projects/
    | ^(?:~|\.\.?)/ | ^[A-Z]:[\\/] | ^/(?:[a-z_.-]+|Users|Volumes|Library)(?:/[^+=]*)?$
    | ^[\w./\\-]+\.(?:pem|key|crt|json|txt|ya?ml|p12|pfx|jks|py|js|ts|html?|php|env|com|org|io)$
    # Already encrypted or hashed, or public
    | ^ENC[\[(] | ^\{cipher\} | ^\$ANSIBLE_VAULT | ^(?i:sha\d+[:-]) | ^pbkdf2[_:] | ^-----BEGIN
    | ^pk_(?:live|test)_ | ^(?:MFkwEwYH|MIIBIjAN|MIGfMA0G) | ^ssh-(?:rsa|ed25519)
    # Escapes, entities and styles
    | ^(?:\\[uxU]?[0-9a-fA-F]{2,8})+$ | &nbsp; | [a-z\]]\{[a-z-]{3,}: | ^\[\[.*\]\]$
    # Options, versions, dates, sizes, colours, flags, ports, constants and regular expressions
    | ^--?[a-z-]+$ | ^[~^<>=v]*(?:\d:)?\d+\.\d+[\w.*+~-]*$ | ^\d{4}-\d\d-\d\d
    | ^\d+(?:[a-z]{1,2}|days?)$
    | ^\#[0-9a-fA-F]{3,8}$ | ^0x[0-9a-fA-F]{1,8}[uUlL]*$ | ^\d+\?
    | ^[A-Z]+\d*(?:_[A-Z0-9]{1,12}){2,}$
    | ^\^.*[\[(\\].*\$$ | \[[aA0]-[zZ9] | \\[dswb][+*{] | \(\?[:=!<].*\)
    """,
    re.VERBOSE,
)
# The start of an expression inside a string, in whichever language, and the first name in it.
_INTERPOLATION = re.compile(
    r"""
    (?: [$#%@]\{\{? | \{[{%$#] | [$@\\]\( | <%[=-]? | <\?(?:php|=) | ^[{`] | ^["'`]\ ?[+.] )
    [ $@:!(*-]{0,3}+ ([A-Za-z_]\w*+) (?= [ .(\[|:?,})%+-] | $ )
    """,
    re.VERBOSE,
)
# One of a validator's rules, as in `required|min:8`, `required,min=8` or `trim|min_length[8]`.
_RULE = re.compile(
    r"""
    ((?:not_)?regex(?:_match)?(?=[:\[]/) | [A-Za-z][A-Za-z_]*+)
    (?: (?<=regex):/.* | \[/.* | :[a-z\d_.,]*+ | =[A-Za-z_]*+\d*+ | [(\[][\w.,\ ]*+[)\]] )?
    (?:[|,;]\ ?|$)
    """,
    re.VERBOSE,
)
_LONE_RULE = re.compile(r"[a-z_]+[:=\[](?:/.*|[a-z_,]*|[\d,]{1,3}|\d\d?,\d{1,3})\]?")
_WORD_AND_NUMBER = re.compile(r"[A-Za-z]{4,}(?:[_-][A-Za-z]{3,})*[_#!@$*-]?\d{2,}[!@#$%&*]*")
_ADDRESS = re.compile(
    r"[\w.+-]+@(?:[a-z]{4,}|[\w.-]+\.[a-z]{2,})|(?:[\w-]+\.)+[a-z]{2,}(?:[:/].*)?"
    r"|(?:[a-z_]{2,}\.){2,}\w+|/[{<:a-z][a-z_]{2,}.*"
)
_SIGN = re.compile(r"[!@#$%^&*]")
_PASSWORD_HASH = re.compile(r"\$(?:2[aby]|argon2\w*|pbkdf2[\w-]*|[156])\$")
_IDENTIFIER = re.compile(r"[A-Za-z]+\d{0,4}(?:[_./:-]+(?:[A-Za-z]+\d{0,4}|\d{1,4}))+")
_PHRASE = re.compile(r"[a-z]+(?: [a-z0-9]+){2,}")
_WORDS = re.compile(r"[A-Za-z]+(?:-[A-Za-z]+){2,}|[a-z]+(?:[._][a-z]+){2,}|[a-z]{6,}")
_FEW_WORDS = re.compile(r"[A-Za-z][a-z]{2,15}[_-]?[A-Za-z][a-z]{2,15}")
_JOINED_WORDS = re.compile(r"(?:[A-Z][a-z]{2,}){3,}")
_ABOUT_SECRETS = re.compile(r"(?i)passw|secret|token|pass$|key$|pwd")


Answer = TypeVar("Answer")


def remembered(judge: Callable[[str], Answer]) -> Callable[[str], Answer]:
    """A program repeats its names and values, so keep the answers for those that are short."""
    kept = lru_cache(maxsize=4096)(judge)
    return lambda text: kept(text) if len(text) <= JUDGED else judge(text)


@remembered
def pieces(text: str) -> list[str]:
    """The lower-case words and numbers of `dbPassword2` or `DB_PASSWORD_2`, as a shared list."""
    return [piece.lower() for piece in _PIECE.findall(text)]


@remembered
def is_random(value: str) -> bool:
    """Whether a program seems to have made this up, rather than a person."""
    value = value[:JUDGED]
    if _HEX.fullmatch(value):
        return not value.isdigit()
    parts = pieces(value)
    letters = [part for part in parts if not part.isdigit()]
    spoken = sum(len(part) for part in letters if _is_word(part))
    is_jumbled = len(parts) - len(letters) > 2 or len(_ODD_CASE.findall(value)) > 1
    return spoken < sum(map(len, letters)) * (0.9 if is_jumbled else 0.65)


def is_vendor_token(value: str) -> bool:
    """Whether something in a vendor's format is more than a sample."""
    tail = value[-24:]
    if re.search(r"(?i:x{8}|example)|0{16}|[._-]fake[._-]", value[:JUDGED]) or _is_published(value):
        return False
    if len(set(tail)) < 6 or _is_counting(tail):
        return False
    return is_random(tail) or not any(len(word) > 3 for word in _ordinary_words(tail))


def is_token(value: str, shortest: int = 12) -> bool:
    """Whether this could be a generated key."""
    if len(value) < shortest or _is_published(value):
        return False
    value = value[:JUDGED]
    if len(set(value)) < 6 or not _TOKEN.fullmatch(value) or _is_identifier(value):
        return False
    if _ONE_WORD.fullmatch(value):
        return False
    last = re.split(r"[_-]", value)[-1]
    random = is_random(value) or (len(last) >= 12 and is_random(last))
    return random and not _is_counting(value) and not _is_stand_in(value)


@remembered
def is_password(value: str) -> bool:
    """Whether this could be a real password, given that one is expected here."""
    if len(value) < 5 or _is_published(value):
        return False
    value = value[:JUDGED]
    if _is_stand_in(value) or _PASSWORD_HASH.match(value) or _is_counting(value):
        return False
    if value.isdigit():
        return len(value) >= 6 and not value.endswith("000")
    if " " in value:
        return bool(_PHRASE.fullmatch(value)) and not _ordinary_words(value)
    parts = pieces(value)
    if sum(map(len, parts)) < len(value) * 0.3 or not re.search(r"[A-Za-z]", value):
        return False
    if all(map(_is_stock, parts)):
        is_account = parts[0] in words("accounts") and value[-3:].isdigit()
        return is_account or (is_strong(value) and bool(re.search(r"[!@#$%&*]", value)))
    if is_plain(value):
        return _is_made_of_own_words(value)
    return not (_is_identifier(value) and _is_mostly_ordinary(value))


@remembered
def is_chosen(value: str) -> bool:
    """Whether this looks like a password or a token even where other things may stand."""
    value = value[:JUDGED]
    if " " in value or _ADDRESS.fullmatch(value) or not is_password(value):
        return False
    if is_token(value):
        return True
    if _is_identifier(value) and not is_strong(value):
        return bool(_WORD_AND_NUMBER.fullmatch(value)) and not _ordinary_words(value)
    is_short_token = is_token(value, 8) and not value.isalpha()
    if not (is_strong(value) or is_short_token or _WORD_AND_NUMBER.fullmatch(value)):
        return False
    return is_random(value) or not _is_mostly_ordinary(value) or bool(_SIGN.search(value))


@remembered
def is_own_words(value: str) -> bool:
    """Whether this is a word or two that programs don't use, such as a pet's name."""
    if not _FEW_WORDS.fullmatch(value) or _is_stand_in(value) or _is_about_secrets(value):
        return False
    return not any(map(_is_stock, _unglued(value))) and not _is_counting(value)


def is_basic_login(value: str) -> bool:
    """Whether this is `user:password` in base64."""
    try:
        login = base64.b64decode(value.rstrip("=") + "==").decode()
    except ValueError:
        return False
    user, colon, password = login.partition(":")
    if not colon or not login.isprintable() or _is_published(value):
        return False
    return is_password(password) or is_token(user)


@remembered
def is_reference(value: str) -> bool:
    """Whether this is filler, a template, a path or an address, whatever name it is given to."""
    value = value[:JUDGED]
    if value.isalnum():
        return value.lower() == "x" * max(len(value), 3)
    if _STAND_IN.search(value) or _PASSWORD_HASH.match(value) or _is_rules(value):
        return True
    return any(_reads_as_code(match, value) for match in _INTERPOLATION.finditer(value))


@remembered
def is_plain(value: str) -> bool:
    """Whether this is only words, which need a better reason to be taken for a password."""
    return not re.search(r"[\d!@#$%^&*+]", value) and not is_token(value, 8)


def is_strong(value: str) -> bool:
    """Whether this was made to pass a password policy."""
    has_digit, has_sign = re.search(r"\d", value), _SIGN.search(value)
    mixed = value not in (value.lower(), value.upper())
    return len(value) >= 8 and bool(has_digit) and (mixed or bool(has_sign))


def _is_word(part: str) -> bool:
    if part in words("ordinary"):
        return True
    if len(part) < 3 or _UNSPEAKABLE.search(part):
        return False
    rare = words("rare_pairs").intersection(map(add, part, part[1:]))
    return len(rare) <= len(part) // 7


def _is_identifier(value: str) -> bool:
    """Whether it reads like `tls_aes_128_ccm`: short words, each in one case or capitalised."""
    if not _IDENTIFIER.fullmatch(value):
        return False
    groups = re.findall(r"[A-Za-z]+", value)
    if (
        value.count("-") > 2
        and len(value) > 18
        and len({len(group) for group in value.split("-")}) == 1
    ):
        return False  # Equal groups are how licence keys and app passwords are written.
    return all(
        (len(group) < 9 and len(pieces(group)) == 1) or not is_random(group) for group in groups
    )


def _is_stand_in(value: str) -> bool:
    if _STAND_IN.search(value) or _is_rules(value):
        return True
    if any(_reads_as_code(match, value) for match in _INTERPOLATION.finditer(value)):
        return True
    found = words("placeholders").intersection(pieces(value))
    if not re.search(r"\d", value):  # With a number, "Climatechange24" is a password.
        found |= (words("placeholders") | foreign_words("placeholders")) & {*_unglued(value)}
    return bool(found) and (max(map(len, found)) > 4 or not is_random(value))


def _is_rules(value: str) -> bool:
    """Whether it tells a validator what a password must be like."""
    names, at = [], 0
    while rule := _RULE.match(value, at):
        names.append(pieces(rule[1])[0])
        at = rule.end()
    if not names or at < len(value) or (len(names) == 1 and not _LONE_RULE.fullmatch(value)):
        return False
    return names[0] == "required" or sum(name in words("rules") for name in names) * 2 > len(names)


def _reads_as_code(opening: re.Match[str], value: str) -> bool:
    """Whether an interpolation's signs are more than chance in a random password."""
    if len(opening[1]) > 3:
        return not is_random(opening[1])
    rest = value[opening.start(1) :]
    return opening.start() == 0 and not is_random(rest) and bool(re.search(r"[.(]\w", rest))


def _unglued(value: str) -> list[str]:
    """Its pieces, with those that are only stock words run together taken apart."""
    return [word for piece in pieces(value) for word in _stock_words(piece) or [piece]]


@lru_cache(maxsize=4096)
def _stock_words(piece: str) -> tuple[str, ...]:
    """`newpassword` as `new` and `password`. Nothing if some of it is no stock word."""
    if piece in _gluable():
        return (piece,)
    for cut in range(min(len(piece) - 2, 14), 1, -1) if len(piece) < 40 else ():
        if piece[:cut] in _gluable() and (rest := _stock_words(piece[cut:])):
            return (piece[:cut], *rest)
    return ()


@cache
def _gluable() -> frozenset[str]:
    stock = words("ordinary") | words("samples") | words("password") | words("placeholders")
    return frozenset(word for word in stock if len(word) > 2) | {"my", "to", "be", "me", "db"}


def _is_about_secrets(value: str) -> bool:
    return bool(_ABOUT_SECRETS.search(value) or in_english(value))


def _is_published(value: str) -> bool:
    return value[:8] in words("published_starts") or value[-8:] in words("published_ends")


def _is_stock(part: str) -> bool:
    if part.isdigit():
        return len(part) == 1 or "1234567890".startswith(part) or part in ("256", "64", "32", "20")
    is_listed = part in words("samples") or part in words("ordinary") or part in words("password")
    return is_listed or in_english(part) == " password "


def _is_made_of_own_words(value: str) -> bool:
    if not (_WORDS.fullmatch(value) or _JOINED_WORDS.fullmatch(value)):
        return False
    return not _is_about_secrets(value) and not _is_mostly_ordinary(value)


def _is_mostly_ordinary(value: str) -> bool:
    letters = [part for part in pieces(value) if not part.isdigit()]
    return len(_ordinary_words(value)) * 2 >= len(letters)


def _ordinary_words(value: str) -> list[str]:
    groups = words("ordinary"), words("password"), words("placeholders")
    return [part for part in pieces(value) if any(part in group for group in groups)]


def _is_counting(value: str) -> bool:
    """Whether most of it runs through the alphabet or the digits."""
    steps = sum(ord(second) - ord(first) == 1 for first, second in pairwise(value.lower()))
    return steps > len(value) * 0.6
