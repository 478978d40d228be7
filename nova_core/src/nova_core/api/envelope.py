"""Nova's envelope in a reply that was asked for as plain text."""

import re
from typing import Any

from nova_core.protocol.extraction import extract
from nova_core.protocol.replies import VERSION
from nova_core.tools.table import statuses

_LONGEST_LEAD_IN = 20


def find_envelope(reply: str) -> tuple[dict[str, Any], str] | None:
    """The first object in Nova's protocol and the text after it, or None if there is none.

    An object with a known `status` but no `protocol` counts only at the start of the reply.
    Further down it is more likely a sample in the answer.
    """
    for value, span in extract(reply).objects:
        opens_reply = span.start == reply.find("{") < _LONGEST_LEAD_IN
        has_status = str(value.get("status")) in statuses()
        if value.get("protocol") == VERSION or (opens_reply and has_status):
            before, after = reply[: span.start], reply[span.stop or len(reply) :]
            return value, re.sub(r"\A\s*`{3,}", "", after) if "```" in before else after
    return None
