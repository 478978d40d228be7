"""The detector that Nova uses unless a team chooses another."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from nova_core.api import Finding, SecretDetector
from nova_core.builtin.secrets import values
from nova_core.builtin.secrets.allow import without_allowed
from nova_core.builtin.secrets.blocks import find_kubernetes_secrets, find_private_keys
from nova_core.builtin.secrets.foreign import find_foreign_settings
from nova_core.builtin.secrets.groups import find_in_groups, find_in_named_file
from nova_core.builtin.secrets.languages import find_labels
from nova_core.builtin.secrets.lists import find_in_lists
from nova_core.builtin.secrets.rows import find_in_sql
from nova_core.builtin.secrets.sources import source_of
from nova_core.builtin.secrets.rules import rules_for
from nova_core.builtin.secrets.settings import find_settings

_JUDGES: dict[str, Callable[[str], bool]] = {
    "vendor": values.is_vendor_token,
    "password": values.is_password,
    "token": values.is_token,
    "basic": values.is_basic_login,
    "key": bool,
}
_MASKS = (re.compile(r"NOVA_SECRET_[0-9a-fA-F]{8}"), re.compile(r"\[secret\]"))
_PUNCTUATION = {
    other: plain
    for plain, others in {
        "'": "\u2018\u2019",
        '"': "\u201c\u201d\u201e\xab\xbb\u300c\u300d",
        " ": "\xa0\u202f\u3000",
        ":": "\uff1a",
        "=": "\uff1d",
        "|": "\u2502\u2503\u2551\uff5c",
    }.items()
    for other in others
}


class BuiltinDetector(SecretDetector):
    name = "builtin"

    def find(self, text: str, path: str | None, root: Path) -> list[Finding]:
        for mask in _MASKS:
            text = mask.sub(lambda match: "*" * len(match[0]), text)
        if not text.isascii():
            for other, plain in _PUNCTUATION.items():
                text = text.replace(other, plain)
        # One byte a character, so that RE2's offsets are the text's.
        data = text.encode("latin-1", "replace")
        source = source_of(path)
        labels = list(find_labels(text))
        found = [
            *find_private_keys(text, data),
            *_find_by_rules(text, data),
            *find_kubernetes_secrets(text, data),
            *find_settings(text, data, source),
            *find_foreign_settings(text, labels, source),
            *find_in_lists(text, data, labels, source),
            *find_in_sql(text, data),
            *find_in_groups(text, data, source),
            *find_in_named_file(text, path, source),
        ]
        return without_allowed(_merged(found), data)


def _find_by_rules(text: str, data: bytes) -> Iterator[Finding]:
    for rule in rules_for(data):
        for start, end in rule.spans(data):
            if text[start] in "\"'" and text[end - 1] == text[start]:
                start, end = start + 1, end - 1
            if _JUDGES[rule.expects](text[start:end]):
                yield Finding(rule.kind, start, end)


def _merged(findings: Iterable[Finding]) -> list[Finding]:
    """Join findings that overlap. Of two that start together, the first given names the kind."""
    merged: list[Finding] = []
    for finding in sorted(findings, key=lambda finding: finding.start):
        if not merged or finding.start >= merged[-1].end:
            merged.append(finding)
        elif finding.end > merged[-1].end:
            merged[-1] = Finding(merged[-1].kind, merged[-1].start, finding.end)
    return merged
