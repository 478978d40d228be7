"""Telling a chat's reply from the person's own words, where either may be entered."""

import re
from typing import Literal

from nova_core.protocol.parsing import NoObject
from nova_core.protocol.replies import ECHO, BadReply
from nova_core.tools.table import parse_requests

_SIGNED = re.compile(rf'"protocol"\s*:\s*"nova-agent/|"{ECHO}"\s*:\s*"nova-')
_OWN_BLOCK = re.compile(r'^\s*\[?\s*\{\s*"', re.MULTILINE)


def likeness(text: str) -> Literal["reply", "perhaps", "words"]:
    """A bare diff is only `perhaps` a reply, since a person may paste one to talk about it."""
    if _SIGNED.search(text):
        return "reply" if _OWN_BLOCK.search(text) else "perhaps"
    return "words" if problem_with(text) is not None else "perhaps"


def problem_with(text: str) -> BadReply | None:
    try:
        parse_requests(text, None)
    except BadReply as error:
        return error
    return None


def is_prose(text: str) -> bool:
    return isinstance(problem_with(text), NoObject)


def has_patch(text: str) -> bool:
    requests = [] if problem_with(text) else parse_requests(text, None)
    return any(each.status == "PATCH_READY" for each in requests)
