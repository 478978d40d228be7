"""Reading a patch file's bytes, which may be in several encodings at once."""

import re
from collections.abc import Callable
from contextlib import suppress

from nova_core.errors import NovaError
from nova_core.patching.plan import named_paths
from nova_core.system.text import decode

_SECTION = re.compile(rb"^(?=diff --git |--- .*\n\+\+\+ )", re.MULTILINE)


def decode_patch(data: bytes, encoding_of: Callable[[str], str]) -> str:
    """`git diff` copies each file's own bytes, so each part is decoded in its file's encoding."""
    whole = decode(data)
    if whole.encoding.startswith("utf"):
        return whole.text
    parts = _SECTION.split(data.removeprefix(whole.bom))
    return "".join(_decode_part(part, whole.encoding, encoding_of) for part in parts)


def _decode_part(part: bytes, guess: str, encoding_of: Callable[[str], str]) -> str:
    with suppress(UnicodeDecodeError):
        return part.decode()
    names = named_paths(part.decode(errors="replace"))
    for name in [*names, *(each[2:] for each in names if each[1:2] == "/")]:
        with suppress(NovaError, UnicodeDecodeError):
            encoding = encoding_of(name)
            if not encoding.startswith("utf"):
                return _with_header(part, encoding)
    return _with_header(part, guess)


def _with_header(part: bytes, encoding: str) -> str:
    """Git writes the names in its headers as UTF-8, whatever the file holds."""
    header, mark, hunks = part.partition(b"\n@@")
    with suppress(UnicodeDecodeError):
        return header.decode() + (mark + hunks).decode(encoding)
    return part.decode(encoding)
