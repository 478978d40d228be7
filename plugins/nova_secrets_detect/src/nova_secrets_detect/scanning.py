"""Applies the library's patterns and filters, and finds where each value stands.

The library's own scan reads one global configuration, can verify over the network, and reports
no positions. So its plugins are used here only for their patterns, which do none of that.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
from detect_secrets.filters import allowlist, heuristic
from detect_secrets.plugins import keyword
from detect_secrets.plugins.base import BasePlugin, RegexBasedDetector
from detect_secrets.plugins.high_entropy_strings import HighEntropyStringsPlugin
from detect_secrets.plugins.private_key import PrivateKeyDetector
from detect_secrets.util.code_snippet import get_code_snippet
from detect_secrets.util.filetype import determine_file_type

from nova_core.api import Finding

Limits = tuple[tuple[str, float], ...]
DEFAULT_LIMITS: Limits = (("Base64HighEntropyString", 4.5), ("HexHighEntropyString", 3.0))

# Some of the patterns take quadratic time, so a long line is read in overlapping windows.
_WINDOW = 4096
_MASKED = re.compile(r"NOVA_SECRET_[0-9a-fA-F]{8}|\[secret\]")
_BARE_SETTING = re.compile(r"[-+\s]*+(?:export )?[\w.-]++ ?[:=] *+([\w+/=-]++)\s*+(?:#.*)?")
_TOKEN_LEAD = re.compile(r"""AccountKey=|[\s=:"]*""")
_TOKEN_REST = re.compile(r"[\w+=-]*+(?:\.[\w+=-]++)*+")
_KEY_BODY = re.compile(
    r"""[^\n\\]{0,40}?(?:-----|(?=\n))(?:\s|\\[nr]|["'+,](?=[\s"'])|["'])*+"""
    r"(?:(.{1,20000}?)(?:\s|\\[nr])*+(?:-{4,5} ?END|Private-MAC)|((?:\s*+[\w+/=]{16,}+)++))",
    re.DOTALL,
)

_Place = tuple[str, int, int]
"""A value as the library reports it, and the span of the whole secret."""


@dataclass(frozen=True)
class Hit:
    finding: Finding
    line: int
    reported: str
    """What the library takes for the value, and a baseline holds the hash of."""


def scan(text: str, path: str | None, limits: Limits) -> Iterator[Hit]:
    lines = text.split("\n")
    offset = 0
    for number, line in enumerate(lines, 1):
        for plugin, (reported, start, end) in _scan_line(line, path or "", limits):
            if _is_allowed(lines, number, path or ""):
                break
            start, end = offset + start, offset + end
            if isinstance(plugin, PrivateKeyDetector):
                if not (body := _KEY_BODY.match(text, end)):
                    continue
                start, end = body.span(body.lastindex or 0)
            if not _MASKED.fullmatch(text, start, end):
                kind = re.sub(r"\W+", "-", str(plugin.secret_type).lower())
                yield Hit(Finding(kind, start, end), number, reported)
        offset += len(line) + 1


def _scan_line(line: str, path: str, limits: Limits) -> Iterator[tuple[BasePlugin, _Place]]:
    seen = set()
    for at in range(0, len(line), _WINDOW // 2):
        window = line[at : at + _WINDOW]
        is_last = at + _WINDOW >= len(line)
        for plugin in _plugins(limits):
            for reported, start, end in _places(plugin, window, path):
                if _is_filtered(plugin, reported, window):
                    continue
                start, end = _widened(plugin, line, at + start, at + end)
                if start < end and (plugin.secret_type, end) not in seen:
                    seen.add((plugin.secret_type, end))
                    yield plugin, (reported, start, end)
        if is_last:
            return


def _places(plugin: BasePlugin, line: str, path: str) -> Iterator[_Place]:
    if isinstance(plugin, HighEntropyStringsPlugin):
        yield from _random_strings(plugin, line)
    elif isinstance(plugin, keyword.KeywordDetector):
        patterns = keyword.REGEX_BY_FILETYPE.get(
            determine_file_type(path), keyword.QUOTES_REQUIRED_DENYLIST_REGEX_TO_GROUP
        )
        for pattern, group in patterns.items():
            yield from ((match[group], *match.span(group)) for match in pattern.finditer(line))
    elif isinstance(plugin, RegexBasedDetector) and (values := set(plugin.analyze_string(line))):
        for match in (each for pattern in plugin.denylist for each in pattern.finditer(line)):
            groups = range(1, len(match.groups()) + 1) or range(1)
            group = max(groups, key=lambda index: len(match[index] or ""))
            if match[group] in values:
                yield match[group], *match.span(group)


def _random_strings(plugin: HighEntropyStringsPlugin, line: str) -> Iterator[_Place]:
    spans = [match.span(2) for match in plugin.regex.finditer(line)]
    # The library puts quotes round the values of YAML and INI files before it looks.
    if (bare := _BARE_SETTING.fullmatch(line)) and plugin.regex.fullmatch(f'"{bare[1]}"'):
        spans.append(bare.span(1))
    for start, end in spans:
        if plugin.calculate_shannon_entropy(line[start:end]) > plugin.entropy_limit:
            yield line[start:end], start, end


def _widened(plugin: BasePlugin, line: str, start: int, end: int) -> tuple[int, int]:
    """Many patterns match only a token's start, or take in the sign before it."""
    if not isinstance(plugin, RegexBasedDetector) or isinstance(plugin, PrivateKeyDetector):
        return start, end
    lead = _TOKEN_LEAD.match(line, start)
    rest = _TOKEN_REST.match(line, start + len(line[start:end].rstrip('" \t')))
    return lead.end() if lead else start, rest.end() if rest else end


def _is_filtered(plugin: BasePlugin, value: str, line: str) -> bool:
    return (
        heuristic.is_sequential_string(value)
        or heuristic.is_potential_uuid(value)
        or heuristic.is_templated_secret(value)
        or heuristic.is_prefixed_with_dollar_sign(value)
        or heuristic.is_not_alphanumeric_string(value)
        or heuristic.is_likely_id_string(value, line, plugin)
        # The library drops the whole line, and with it a token in `client = Client("...")`.
        or (isinstance(plugin, keyword.KeywordDetector) and heuristic.is_indirect_reference(line))
    )


def _is_allowed(lines: list[str], number: int, path: str) -> bool:
    tail = lines[number - 1][-_WINDOW:]
    context = get_code_snippet(lines, number)
    return "nova:allow" in tail or allowlist.is_line_allowlisted(path, tail, context)


@cache
def _plugins(limits: Limits) -> list[BasePlugin]:
    limit_of = dict(limits)
    kinds: dict[str, Any] = get_mapping_from_secret_type_to_class()
    return [
        kind(limit=limit_of[kind.__name__]) if kind.__name__ in limit_of else kind()
        for kind in kinds.values()
    ]
