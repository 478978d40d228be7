"""What a program's complaint means for Nova. None of them has error codes, so this reads words."""

import re

from nova_core.api import (
    ChatLost,
    MessageTooLong,
    ProviderBroken,
    ProviderError,
    ProviderPaused,
    QuotaReached,
)
from nova_provider_cli.vendors import Vendor

_OLD = r"(unknown|unexpected|unrecognized) (option|argument|feature)"
_GONE = r"no (saved |previous )?(conversation|session|rollout)|(session|thread).{0,60}not found"
_TOO_LONG = r"(prompt|input) is too long|context (window|length)|token count.{0,40}exceeds"
_QUOTA = r"(usage|rate).?limit|limit reached|hit your.{0,20}limit|quota|exhausted|\b429\b|credit"
_SIGN_IN = r"\blog(ged)? ?in\b|\bsign(ed)? ?in\b|authenticat|auth method|unauthorized|\b401\b"


def explain(vendor: Vendor, complaint: str, *, resumed: bool) -> ProviderError:
    def says(pattern: str) -> bool:
        return bool(re.search(pattern, complaint, re.IGNORECASE))

    words = " ".join(complaint.split()).rstrip(".") or "the reply was empty"
    text = (
        f"{vendor.product}: {words if len(words) <= 600 else f'{words[:300]} ... {words[-300:]}'}."
    )
    if says(_OLD):
        advice = "Update it: Nova won't run it without the options that turn its tools off."
        return ProviderBroken(f"{text} {advice}", delivered=False)
    if resumed and (says(_GONE) or says("invalid session")):
        return ChatLost(text, delivered=False)
    if says(_TOO_LONG):
        return ChatLost(text) if resumed else MessageTooLong(text)
    if says(_QUOTA):
        return QuotaReached(f"{text} Wait for the reset, or use another provider.", delivered=False)
    if says(_SIGN_IN):
        return ProviderPaused(f"{text} {vendor.sign_in}", delivered=False)
    return ProviderError(f"{text} Check that `{vendor.program}` works in a terminal.")
