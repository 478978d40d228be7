"""What a program's complaint means for Nova: by its error code, or else by its words."""

import os
import re

from nova_core.api import (
    ChatLost,
    MessageTooLong,
    ProviderBroken,
    ProviderError,
    ProviderPaused,
    QuotaReached,
)
from nova_provider_cli.vendors import Cause, Outcome, Vendor

_KEY = r"api.?key"
# The first that matches counts: advice on a limit may well speak of signing in.
_WORDS = {
    Cause.OLD: r"(unknown|unexpected|unrecognized) (option|argument|feature)|expected struct",
    Cause.GONE: r"no (saved |previous )?(conversation|session|rollout)|invalid session"
    r"|(session|thread).{0,60}not found",
    Cause.FULL: r"(prompt|input) is too long|context (window|length|limit)"
    r"|token count.{0,40}exceeds|exceeded the token limit|maximum session turns",
    Cause.LIMIT: r"(usage|rate).?limit|limit reached|(hit|reached) your|quota|exhausted|\b429\b"
    r"|credit|(out of|include) (extra )?usage|usage allocation|spend cap|disabled for your org"
    r"|upgrade to plus",
    Cause.SIGN_IN: r"\blog(ged)? ?in\b|\bsign(ed)? ?in\b|authenticat|auth method|unauthorized"
    rf"|\b401\b|{_KEY}",
}


def explain(vendor: Vendor, outcome: Outcome, *, resumed: bool, has_keys: bool) -> ProviderError:
    """`has_keys` is whether the program was given the environment's API keys."""
    words = " ".join(outcome.error.split()).rstrip(".") or "the reply was empty"
    text = (
        f"{vendor.product}: {words if len(words) <= 600 else f'{words[:300]} ... {words[-300:]}'}."
    )
    match outcome.cause or _cause_in(words, resumed=resumed):
        case Cause.OLD:
            advice = "Update it: Nova won't run it without the options that turn its tools off."
            return ProviderBroken(f"{text} {advice}", delivered=False)
        case Cause.GONE:
            return ChatLost(text, delivered=False)
        case Cause.FULL if resumed:
            return ChatLost(f"{text} The chat is full.")
        case Cause.FULL:
            return MessageTooLong(f"{text} The message doesn't fit.")
        case Cause.LIMIT:
            advice = "Wait for the reset, or use another provider."
            return QuotaReached(f"{text} {advice}", delivered=False)
        case Cause.SIGN_IN:
            advice = vendor.sign_in + _key_advice(vendor, words, has_keys=has_keys)
            return ProviderPaused(f"{text} {advice}", delivered=False)
    return ProviderError(f"{text} Check that `{vendor.program}` works in a terminal.")


def _cause_in(words: str, *, resumed: bool) -> Cause:
    for cause, pattern in _WORDS.items():
        if (resumed or cause is not Cause.GONE) and re.search(pattern, words, re.IGNORECASE):
            return cause
    return Cause.OTHER


def _key_advice(vendor: Vendor, words: str, *, has_keys: bool) -> str:
    """The program asks for a key that the user may well have set, unaware that Nova took it out."""
    if not re.search(_KEY, words, re.IGNORECASE) and not os.environ.get(vendor.key_variable):
        return ""
    if has_keys:
        return f" Or put a valid key in the environment variable {vendor.key_variable}."
    return (
        " Nova keeps API keys from it, since their use can be billed. To use yours, set"
        f" providers.{vendor.program}-cli.useApiKey to true in your own settings."
    )
