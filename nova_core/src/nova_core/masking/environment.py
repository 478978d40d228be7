"""Secrets in environment variables: which a model's command goes without, and which are masked."""

import os
import re
from collections.abc import Collection, Iterator
from fnmatch import fnmatch
from itertools import pairwise

from nova_core.masking.secrets import Secrets

_TELLING_NAME = re.compile(
    r"(?i)(?:PASSW(?:OR)?D|PASSPHRASE|SECRET|TOKEN|APIKEY|CREDENTIAL)S?(?:_|$)"
    r"|(?:^|_)(?:KEY|PASS|PAT|AUTH|JWT|COOKIE|DSN)$|_PIN$|(?<!^OLD)(?<=.)PWD?$"
    r"|(?<!BY)(?<!COM)(?<!ASK)PASS$|(?<!HOT)(?<!MON)(?<!PUB)(?<!PUBLIC)KEY$"
    r"|(?<!^GIT_CONFIG)_(?:KEY|PAT)_(?!PREFIX$)"
)
_NO_SECRET = re.compile(r"(?i)|\d{1,3}(?:\.\d{1,3}){,2}|true|false|yes|no|on|off")
_ABOUT_A_SECRET = re.compile(
    r"(?i)(?:^|_)MAX_|_(?:FILE|PATH|DIR|URL|NAME|TYPE|TTL|LENGTH|ARN|HASHER|ALGORITHM)$"
    r"|_(?:SIZE|BITS|FORMAT|LIMIT|TIMEOUT|LIFETIME|EXPIRY|SECONDS|MINUTES|HOURS|DAYS)$"
)
_ONLY_IDENTIFIES = re.compile(
    r"(?i)SHA$|SHA1|COMMIT|REVISION|VERSION|HOSTNAME|^CONDA_(?:DEFAULT|PROMPT)"
)
_PLACE = re.compile(r"~?[\\/][^+=]*|[A-Za-z]:[\\/].*")
_RUN = re.compile(r"[A-Za-z0-9+_-]{12,}=*")
_CONSONANTS = re.compile("[b-df-hj-np-tv-xz]{7}", re.IGNORECASE)
_HEX = re.compile(r"(?=.*\d)(?=.*[a-f])[\da-f-]{16,}", re.IGNORECASE)


def secret_variables(secrets: Secrets, passed: Collection[str]) -> list[str]:
    """The names of those that look secret, but for those that match a pattern in `passed`."""
    return [
        name
        for name, value in os.environ.items()
        if not _NO_SECRET.fullmatch(value)
        and not any(fnmatch(name, pattern) for pattern in passed)
        and (_is_named_as_secret(name, value) or _is_flagged(secrets, name, value))
    ]


def learn_variables(secrets: Secrets) -> None:
    variables = "".join(f"{name}={value}\n" for name, value in os.environ.items())
    secrets.learn(variables, ".env", hidden=True)
    for name, value in os.environ.items():
        if _is_named_as_secret(name, value) and not value.isalpha():
            secrets.remember(value)
        elif not (_PLACE.fullmatch(value) or _ONLY_IDENTIFIES.search(name)):
            is_random = re.fullmatch(r"[\w+/=-]{8,}", value) and looks_random(value)
            if is_random or _has_passwords_signs(value):
                secrets.remember(value)
            for run in random_runs(value):
                secrets.remember(run)


def random_runs(value: str) -> Iterator[str]:
    """Such as the end of a webhook's address, which a program may print alone."""
    return filter(looks_random, _RUN.findall(value))


def _has_passwords_signs(value: str) -> bool:
    """A prompt or a pattern has signs too, but spaces, backslashes or no digit."""
    is_one_word = re.fullmatch(r"(?=.*\d)(?=.*[A-Za-z])[^\s\\]{10,}", value)
    return bool(is_one_word) and len(set(value) & set("!#$%^&*@")) >= 3


def looks_random(word: str) -> bool:
    """Words and versions seldom change between small letters, capitals and digits."""
    kinds = [
        "d" if c.isdigit() else "U" if c.isupper() else "l" if c.islower() else "" for c in word
    ]
    changes = sum(a != b and a + b != "Ul" for a, b in pairwise(kinds) if a and b)
    is_unspeakable = len(word) >= 16 and word.isalnum() and _CONSONANTS.search(word)
    return bool(changes >= max(len(word) / 5, 3) or is_unspeakable or _HEX.fullmatch(word))


def _is_named_as_secret(name: str, value: str) -> bool:
    is_place = _PLACE.fullmatch(value) and os.path.exists(os.path.dirname(value))
    is_about = is_place or _ABOUT_A_SECRET.search(name) or _NO_SECRET.fullmatch(value)
    return bool(_TELLING_NAME.search(name)) and not is_about


def _is_flagged(secrets: Secrets, name: str, value: str) -> bool:
    if name in ("PWD", "OLDPWD", "PATH") or name.startswith("GIT_CONFIG_"):  # they must be there
        return False
    return bool(secrets.detect(f"{name}={value}\n", ".env", doubtful=True))
