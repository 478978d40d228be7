"""What a text that the person has copied is, to the message that waits for a reply."""

import re
from typing import Literal

from nova_core.api import find_envelope

Kind = Literal["reply", "empty", "own", "page", "block", "earlier", "no id", "prose", "unrelated"]

ECHO = "acknowledgedMessageId"
_ECHOED = re.compile(rf"{ECHO}\W+(?:message id\W+)?(nova-[0-9a-f]+)", re.IGNORECASE)
_FOOTER = re.compile(r"Message id: nova-[0-9a-f]+\s*\Z")
_PROTOCOL = re.compile(r'nova-agent/|"status"\s*:\s*"[A-Z_]+"')
_PATCH_OR_SENTENCE = re.compile(r"^(```|@@|\*\*\* |<<<<<)|\w \w+ \w+[.?!](\s|$)", re.MULTILINE)


def recognise(text: str, message_id: str, sent: str) -> Kind:
    if not text.strip():
        return "empty"
    if text.strip() == sent.strip():
        return "own"
    echoes = _ECHOED.findall(text)
    # A chat shows the message with other spacing, and without its Markdown.
    if message_id in text and sent and _letters(sent) in _letters(text):
        return "own" if _letters(sent) == _letters(text) else "page"
    if message_id in echoes:
        return "block" if _lacks_its_patch(text) else "reply"
    if echoes:
        return "earlier"
    if _PROTOCOL.search(text):
        return "own" if ECHO in text and _FOOTER.search(text) else "no id"
    return "prose" if _PATCH_OR_SENTENCE.search(text) else "unrelated"


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)


def _lacks_its_patch(text: str) -> bool:
    """A code block's own Copy button gives the JSON alone, without the diff beside it."""
    if not text.lstrip().startswith(("{", "[")):
        return False
    lacking, rest = False, text
    while found := find_envelope(rest):
        fields, rest = found
        changes = fields.get("patch") or fields.get("replace")
        lacking |= fields.get("status") == "PATCH_READY" and not changes
    return lacking and not rest.strip().strip("]")
