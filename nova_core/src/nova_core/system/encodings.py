"""The names of encodings that a person may state."""

import codecs
import string

_ALIASES = {"utf-8-bom": "utf-8-sig"}


def is_wide(codec: str) -> bool:
    return codec.startswith(("utf-16", "utf-32"))


def codec_named(name: str) -> str | None:
    """Python's name for an encoding of source files, or None if `name` is not one.

    Python also has codecs that scramble ASCII, so that text read with them would hide its secrets,
    and codecs for other things than files, such as `idna`.
    """
    sample = string.printable.replace("\\", "") + r"\u0041 +AEE- ~{"
    try:
        codec = codecs.lookup(_ALIASES.get(name.lower(), name)).name
        keeps_ascii = sample.encode().decode(codec, "replace") == sample
        return codec if keeps_ascii or is_wide(codec) else None
    except (LookupError, ValueError):
        return None
