"""The text for the lander: all that a PATCH_READY reply says, inside its object and outside."""

import re
from collections.abc import Mapping
from typing import Any

from nova_core.protocol.extraction import PATCH_START
from nova_core.protocol.replies import BadReply
from nova_core.system.display import fenced

FROM_JSON = "<!-- The patch was a JSON string. -->"
"""Tells the lander that a control character may be a backslash that wasn't doubled."""

_FENCE = re.compile(r"^[ \t]*(?:```|~~~)", re.MULTILINE)
_UNCLOSED_AROUND_OBJECT = re.compile(r"^```json\s*\Z", re.MULTILINE)
_CONTROL = re.compile(r"[^\s+-] *\t|\r(?!\n)|[\0-\b\v\f\x0e-\x1f]")
_NOT_FOR_THE_PERSON = re.compile(r"think|thought|reasoning|scratch", re.IGNORECASE)


def patch_text(
    inside: object, extra: Mapping[str, Any], outside: str, may_be_empty: bool
) -> object:
    """`inside` is the object's patch, and `extra` its unknown fields."""
    if isinstance(inside, list) and all(isinstance(line, str) for line in inside):
        inside = "\n".join(inside)
    if not isinstance(inside, str):
        return inside
    remarks = [_remark(key, extra[key]) for key in extra if not _NOT_FOR_THE_PERSON.search(key)]
    is_patch = PATCH_START.search(inside) or "\n" in inside.strip()
    if PATCH_START.search(outside) or (not inside and _FENCE.search(outside)):
        if is_patch and inside.strip() not in outside:
            raise BadReply('it holds one patch in "patch" and another outside it; send only one')
        return "\n\n".join(filter(None, [*remarks, outside]))
    if not inside.strip():
        if may_be_empty:
            return "\n\n".join(filter(None, [*remarks, outside.strip()]))
        raise BadReply("PATCH_READY needs the patch, as a diff in a code block")
    # A closed string is proof that the patch is whole, which a closed fence tells the lander.
    patch = inside if re.search(r"^(```|~~~)", inside, re.MULTILINE) else fenced(inside, "diff")
    prose = _UNCLOSED_AROUND_OBJECT.sub("", outside).strip()
    origin = FROM_JSON if _CONTROL.search(inside) else ""
    return "\n\n".join(filter(None, [origin, *remarks, prose, patch]))


def _remark(key: str, value: Any) -> str:
    """A field of the model's own, as prose. One that holds code would go unused."""
    items = value if isinstance(value, list) else [value]
    texts = [item for item in items if isinstance(item, str) and item.strip()]
    nested = [item for item in items if isinstance(item, dict | list)]
    if "\\n" in str(nested) or any(PATCH_START.search(text) for text in texts):
        raise BadReply(f'Nova doesn\'t read code from "{key}"; put every change in the patch')
    return f"{key}: {'; '.join(texts)}" if texts else ""
