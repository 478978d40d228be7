"""A plugin's file form, held to its word: one that fails leaves the file as plain text."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TypeVar

from nova_core.contracts.forms import FileForm, Saved, StandIn
from nova_core.errors import NovaError
from nova_core.plugins import describe

_Answer = TypeVar("_Answer")
_IMAGE = re.compile(
    r'((?:image/[\w.+-]{1,20}|/pdf|"png|"jpeg)(?:;base64,|": ?"))(?:[A-Za-z0-9+/=]|\\[n/]){100,}+'
)


class FormRefused(NovaError):
    """The message follows the file's path."""


class Shown(str):
    """Text that remembers what it was made from, so that no caller can forget to check that."""

    parts: Sequence[str | StandIn]
    stored: str


def without_images(stored: str) -> str:
    """For finding secrets. A form has no say in what is left out, and each line keeps its place."""
    return _IMAGE.sub(r"\1", stored)


class CheckedForm:
    def __init__(self, form: FileForm, warn: Callable[[str], None]) -> None:
        self._form, self._warn = form, warn
        # One patch asks the same many times: to land, to warn, to preview and to report.
        self.show = lru_cache(4)(self._show)
        self.source = lru_cache(4)(self._source)
        self.save = lru_cache(4)(self._save)

    def fits(self, stored: str) -> bool:
        """Whether edits can go through the form: with none, it must give the file back as it is."""
        try:
            source = self.source(stored) if stored.strip() else None
        except FormRefused as refusal:
            return isinstance(refusal.__cause__, NovaError)  # a damaged file may still be mended
        if source is None or self._gives(source, stored, stored):
            return True
        self._warn(f"The file form {self._form.name} would alter a file, so it is not used for it.")
        return False

    def losses(self, before: str, after: str) -> Sequence[str] | None:
        """What a diff of the sources doesn't show. None if it can't account for every byte."""
        try:
            saved = self.save(self.source(after), before)
            undoes = saved.losses is not None or not before.strip()
            if saved.stored == after and (
                undoes or self._gives(self.source(before), after, before)
            ):
                return saved.losses or ()
        except FormRefused:
            pass
        return None

    def is_structure(self, line: str) -> bool:
        return self._ask(lambda: self._form.is_structure(line))

    def quotes_stored_text(self, patch: str) -> bool:
        try:
            return self._ask(lambda: self._form.quotes_stored_text(patch))
        except FormRefused:
            return False

    def _gives(self, edited: str, stored: str, expected: str) -> bool:
        try:
            return self.save(edited, stored).stored == expected
        except FormRefused:
            return False

    def _show(self, path: str, stored: str) -> str:
        def joined() -> Shown:
            parts = list(self._form.show(path, stored))
            shown = Shown("".join(each if isinstance(each, str) else each.words for each in parts))
            shown.parts, shown.stored = parts, without_images(stored)
            return shown

        try:
            return self._ask(joined)
        except FormRefused:
            return stored

    def _source(self, stored: str) -> str:
        return self._ask(lambda: _text(self._form.source(stored)))

    def _save(self, edited: str, stored: str) -> Saved:
        def saved() -> Saved:
            result = self._form.save(edited, stored)
            _text(result.stored)
            return result

        return self._ask(saved)

    def _ask(self, question: Callable[[], _Answer]) -> _Answer:
        try:
            return question()
        except NovaError as error:
            raise FormRefused(describe(error)) from error
        except (Exception, SystemExit) as error:
            # Only the error's kind, since its words may quote the file.
            self._warn(f"The file form {self._form.name} failed with {type(error).__name__}.")
            raise FormRefused(f"can't be edited in the form {self._form.name}") from error


def _text(answer: object) -> str:
    if not isinstance(answer, str):
        raise TypeError("not text")
    return answer
