"""The names of encodings that a person may state."""

import codecs
import string

_ALIASES = {"utf-8-bom": "utf-8-sig"}


def is_wide(codec: str) -> bool:
    return codec.startswith(("utf-16", "utf-32"))


def codec_named(name: str) -> str | None:
    """Python's name for an encoding of source files, or None if `name` is not one.

    Python also has codecs that scramble ASCII. Text read with those would hide its secrets.
    """
    sample = string.printable.replace("\\", "") + r"\u0041 +AEE- ~{"
    try:
        codec = codecs.lookup(_ALIASES.get(name.lower(), name)).name
        return codec if is_wide(codec) or sample.encode().decode(codec) == sample else None
    except (LookupError, ValueError):
        return None
