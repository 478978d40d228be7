"""Finds values given to a label in another language, in a setting or in a sentence."""

import re
from collections.abc import Iterator

from nova_core.api import Finding
from nova_secrets_builtin import syntax
from nova_secrets_builtin.languages import folded, foreign_words
from nova_secrets_builtin.names import Holds, held_by_any
from nova_secrets_builtin.settings import LOOK_BACK, Setting
from nova_secrets_builtin.sources import Source
from nova_secrets_builtin.values import is_chosen, is_password, is_random, is_strong, is_token

_NAME = re.compile(r"[\w.\u0300-\u036f-]{0,40}+")
_LATIN = "!#-&(-_a-~\xc0-\u024f"
# A link, a run of Latin letters, digits and signs, or a run of another script.
_WORD = re.compile(
    rf"""[:=\n]|[^\W\d_]{{1,20}}+(?=[:=])|(?:(?![:=]["'`\s]|</)[{_LATIN}])++"""
    r"|[^\s!-~\xc0-\u024f]++"
)
_ENDING = re.compile(r"(?:(?<=[a-zA-Z\xc0-\u024f])[\w.-]{0,40}+)?")
_IS = re.compile("(?:[:=\u2013\u2014-]|[是为為은는はが】]|改成|คือ|で)$")
_SENTENCE_END = re.compile("[\n。]|[.?]$")
_WORTH_READING = re.compile(r"""[^\n]{0,100}?(?:[:=>\d]|["'] ?,|\(["']|[A-Za-z]{12})""")
_BASE64 = re.compile(r"[A-Za-z0-9+/]{32}")
_MOST_WORDS = 8


def find_foreign_settings(
    text: str, labels: list[tuple[int, int]], source: Source
) -> Iterator[Finding]:
    position = 0
    for start, end in labels:
        if start < position or not _WORTH_READING.match(text, end) or _is_packed(text, start):
            continue
        line = text[max(0, start - LOOK_BACK) : start].rpartition("\n")[2]
        before = line[: len(line) - _reach(_NAME, line[::-1], 0)]
        head, position = line[len(before) :], _reach(_NAME, text, end)
        name = head + text[start:position]
        findings: list[Finding] = []
        holds = held_by_any(_with_kind(before, name, text[position : position + 12]))
        if holds and (link := syntax.LINK.match(text, position)):
            setting = Setting(
                text, source, before, name, holds, link.lastgroup, link[0], link.end()
            )
            findings, position = setting.findings(position)
            findings = [each for each in findings if _is_latin(text[each.start : each.end])]
            if link["assign"] and syntax.QUOTED.match(text, link.end()):
                yield from findings  # What follows the closing quote is another setting's.
                continue
        is_prose = source is not Source.CODE or syntax.in_string_or_comment(before)
        if holds and not findings and is_prose:
            findings = list(_in_sentence(text, _reach(_ENDING, text, end), holds))
        yield from findings


def _is_packed(text: str, label: int) -> bool:
    """Whether the label is a chance match in base64."""
    sides = text[max(0, label - 32) : label], text[label : label + 32]
    return any(_BASE64.fullmatch(side) and is_random(side) for side in sides)


def _reach(pattern: re.Pattern[str], text: str, start: int) -> int:
    match = pattern.match(text, start)
    return match.end() if match else start


def _with_kind(before: str, name: str, after: str) -> str:
    """A key's kind is often a word apart, on either side: "clé API", "API ключ"."""
    beside = [*before[-12:].split()[-1:], *re.findall(r"^ (?:d[e'] ?)?(\w+)", after)]
    kinds = [word for word in beside if folded(word) in {"api", *foreign_words("secret_kinds")}]
    return " ".join([*kinds, name])


def _is_latin(value: str) -> bool:
    """Whether it is no piece of a translated message."""
    return sum(ord(letter) > 0x24F for letter in value[:40]) < 3


def _in_sentence(text: str, start: int, holds: Holds) -> Iterator[Finding]:
    """Without knowing the grammar: a word soon after the label that can't be a word."""
    follows_link = False
    words = _WORD.finditer(text, start, start + 400)
    for _, word in zip(range(_MOST_WORDS), words, strict=False):
        at, value = word.start(), word[0].rstrip(".,;)")
        if _is_value(value, holds, follows_link):
            whole = _WORD.match(text, at) or word
            yield Finding(holds.kind, at, at + len(whole[0].rstrip(".,;)")))
            if follows_link:
                return
        if _SENTENCE_END.search(word[0]):
            return
        follows_link = bool(_IS.search(word[0])) or folded(word[0]) in foreign_words("copulas")


def _is_value(value: str, holds: Holds, follows_link: bool) -> bool:
    if len(value) < 6 or syntax.is_code(value) or syntax.names_a_variable(value):
        return False
    if syntax.MEMBER.fullmatch(value) or not _is_latin(value):
        return False
    if holds in (Holds.TOKEN, Holds.MAYBE_TOKEN):
        return holds.fits(value) and not value.isalpha() and (follows_link or len(value) >= 20)
    if follows_link:
        return is_chosen(value) or (
            holds is Holds.PASSWORD and value.isdigit() and is_password(value)
        )
    return is_chosen(value) and (is_strong(value) or is_token(value, 16))
