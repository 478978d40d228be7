"""Where a name begins and ends, as its file's language sees it."""

import re
import unicodedata
from functools import cached_property

from nova_core.patching.source_text import CODE, regions

# Thai, Lao, Myanmar, Khmer, Chinese, Japanese and Korean put no space around a foreign word.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\ud7af\uf900-\uffdf]")
_SCRIPTS = "js jsx mjs cjs ts tsx mts cts vue astro java"
_STYLES = "css scss sass less"
_LISPS = "lisp el clj cljs cljc scm rkt"
_PRIMED = "hs lhs elm purs ml mli fs fsx"
_PROGRAMS = f"{_SCRIPTS} {_LISPS} py pyi go rs cs kt swift rb c h cc cpp hpp".split()
_HYPHENATED = "yml yaml toml json tf tfvars hcl nix xml svg xaml html htm mk makefile"
# For each kind of file, what else carries a name on: before it, and after it.
_NAME_PARTS = [
    (suffixes.split(), re.compile(before), re.compile(after))
    for suffixes, before, after in (
        (_SCRIPTS, r"\$\Z", r"\$(?!\{)"),
        ("svelte html htm", "(?!)", r"\$(?!\{)"),
        (_STYLES, r"\w-+\Z", r"-+\w"),
        (_HYPHENATED, r"\w-\Z", r"-(?!\d+[)\]}])\w"),  # but not in a script's `$((count-1))`
        (_LISPS, r"[-*]\Z", r"[-*?!]"),
        ("rb rake ex exs jl", "(?!)", r"[?!](?![=\w])"),
        ("r rmd qmd", r"\.\Z", r"\.\w"),
        (f"{_PRIMED} nix", r"\w'\Z", "'"),
    )
]


def is_accent(character: str) -> bool:
    """Whether it belongs to the letter before it, as in text that is saved decomposed."""
    return bool(character) and unicodedata.category(character)[0] == "M"


def _is_letter(character: str) -> bool:
    return character.isalnum() or character == "_" or is_accent(character)


class Words:
    """Judges matches in one file's text."""

    def __init__(self, path: str, text: str) -> None:
        self._path, self._text = path, text
        self._suffix = re.split("[./]", path)[-1].lower()

    def is_inside_word(self, start: int, end: int) -> bool:
        """Whether the match is part of a longer word in any language, as `id` is of `valid`."""
        return any(
            _is_letter(other) and not _UNSPACED.match(other) for _, other in self._seams(start, end)
        )

    def may_be_inside_name(self, start: int, end: int) -> bool:
        """Whether it is part of a longer name only here, which someone may well not expect."""
        kind = self._kind_at(start)
        own_parts = (parts for suffixes, *parts in _NAME_PARTS if kind in suffixes)
        if any(self._goes_on(start, end, *parts) for parts in own_parts):
            return True
        return any(
            _UNSPACED.match(own) or self._is_code(start)
            for own, other in self._seams(start, end)
            if _is_letter(other)
        )

    def _goes_on(
        self, start: int, end: int, before: re.Pattern[str], after: re.Pattern[str]
    ) -> bool:
        text = self._text
        leads = _is_letter(text[start]) and before.search(text[max(start - 3, 0) : start])
        return bool(leads or (_is_letter(text[end - 1]) and after.match(text, end)))

    def _seams(self, start: int, end: int) -> list[tuple[str, str]]:
        """Each end of the match that is a letter, with the character beyond it."""
        text = self._text
        seams = (text[start], text[max(start - 1, 0) : start]), (text[end - 1], text[end : end + 1])
        return [(own, other) for own, other in seams if _is_letter(own)]

    def _kind_at(self, position: int) -> str:
        """The suffix, or that of the language of a component's part."""
        if self._suffix not in ("vue", "svelte"):
            return self._suffix
        opened, closed = (self._text.rfind(tag, 0, position) for tag in ("<script", "</script"))
        return self._suffix if opened > closed else "html"

    def _is_code(self, position: int) -> bool:
        return self._suffix in _PROGRAMS and self._regions[position] == CODE

    @cached_property
    def _regions(self) -> str:
        return "\n".join(regions(self._path, self._text.split("\n")))
