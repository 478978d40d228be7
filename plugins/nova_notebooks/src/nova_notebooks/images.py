"""Leaving out the images that are written into a text, and putting them back."""

import re
from hashlib import sha256

from nova_notebooks.parsing import NotCells

# After a `data:` address or a JSON key. In JSON, the data may be broken up by `\n`.
_IMAGE = re.compile(
    r'(data:image/[\w.+-]{1,20};base64,|"(?:image/\w{1,20}|application/pdf|png|jpeg)": ?")'
    r"((?:[A-Za-z0-9+/=]++|\\[n/])++)"
)
_SHORTEST = 100
_STAND_IN = re.compile(r'(?<=[,"])\[image [0-9a-f]{8} left out\]')


def without_images(text: str) -> str:
    """Every line stays on its line."""
    return _IMAGE.sub(lambda m: m[1] + _stand_in(m[2]) if len(m[2]) >= _SHORTEST else m[0], text)


def with_images(text: str, images: dict[str, str]) -> str:
    def image(match: re.Match[str]) -> str:
        if match[0] not in images:
            raise NotCells(f"{match[0]} stands for no image that it has")
        return images[match[0]]

    return _STAND_IN.sub(image, text)


def images_in(text: str) -> dict[str, str]:
    """Each image's data, by the words that stand in for it."""
    return {_stand_in(match[2]): match[2] for match in _IMAGE.finditer(text)}


def _stand_in(data: str) -> str:
    return f"[image {sha256(data.encode()).hexdigest()[:8]} left out]"
