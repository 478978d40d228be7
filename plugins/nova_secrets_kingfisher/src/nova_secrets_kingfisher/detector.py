"""Runs Kingfisher's scanner. Its validator and revoker, which use the network, are never made."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from nova_core.api import Finding, SecretDetector

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

# Kingfisher hides the second half of a pair. Most are ids, but some are the secret itself.
_HIDDEN_SECRET = re.compile(r"(?:secret|secret-access-key|security-token|passphrase)(?:\.\d+)?$")
# Some rules report a whole URL or key, of which only a part needs masking.
_SECRET_PART = re.compile(
    r"[\w+]+://[^\s:/]*:([^\s/]+)@[^\s@,]+"
    r"|-----BEGIN[^-]+-----(?:\s|\\[nr])*+([^-]*[^-\s\\])(?<!\\[nr])(?:\s|\\[nr])*+-----END[^-]+-*"
)
_MASKED = re.compile(r"NOVA_SECRET_[0-9a-fA-F]{8}|\[secret\]")


class KingfisherDetector(SecretDetector):
    name = "kingfisher"

    def find(self, text: str, path: str | None, root: Path) -> Iterator[Finding]:
        # NULs would make Kingfisher take the bytes for UTF-16, and move every offset.
        data = text.replace("\0", " ").encode(errors="replace")
        found = [
            (each.location["start_offset"], each.location["end_offset"], each.rule_id)
            for each in _scanner().scan(data)
            if each.visible or _HIDDEN_SECRET.search(each.rule_id)
        ]
        characters = _character_offsets(data, {at for each in found for at in each[:2]})
        for first_byte, last_byte, rule in sorted(found):
            start, end = characters[first_byte], characters[last_byte]
            if part := _SECRET_PART.fullmatch(text, start, end):
                start, end = part.span(part.lastindex or 0)
            if not _MASKED.fullmatch(text, start, end):
                yield Finding(re.sub(r"^\w+\.(?:secrets/)?|\.\d+$", "", rule), start, end)


@cache
def _scanner() -> "Scanner":
    # Imported here, because every installed detector is made on each task, chosen or not.
    from kingfisher_sdk import DetectionPolicy, Scanner

    return Scanner(policy=DetectionPolicy(ignore_comments=["nova:allow"]))


def _character_offsets(data: bytes, byte_offsets: set[int]) -> dict[int, int]:
    offsets, previous = {0: 0}, 0
    for offset in sorted(byte_offsets):
        starts = sum(byte & 0xC0 != 0x80 for byte in data[previous:offset])
        offsets[offset], previous = offsets[previous] + starts, offset
    return offsets
