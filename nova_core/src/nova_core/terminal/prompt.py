"""The shell's prompt: history, multi-line paste, and completion of `/commands` and `@paths`."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.history import History
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent

from nova_core.errors import NovaError
from nova_core.system.display import one_line, visible
from nova_core.system.records import read_record, write_record
from nova_core.terminal.keyboard import PROMPT, new_session, prompt

_MOST_COMPLETIONS = 200
_KEPT_LINES = 500


class _StoredHistory(History):
    def __init__(self, path: Path, redact: Callable[[str], str]) -> None:
        super().__init__()
        self._path = path
        self._redact = redact

    def load_history_strings(self) -> Iterable[str]:
        with suppress(NovaError, OSError):
            return [str(line) for line in reversed(self._lines())]
        return []

    def store_string(self, string: str) -> None:
        with suppress(NovaError, OSError):
            lines = [*self._lines(), self._redact(string)][-_KEPT_LINES:]
            write_record(self._path, {"lines": lines}, mode=0o600)

    def _lines(self) -> list[str]:
        return list((read_record(self._path) or {}).get("lines", []))


class ShellPrompt(Completer):
    def __init__(
        self, history: Path, redact: Callable[[str], str], paths: Callable[[], Sequence[str]]
    ) -> None:
        self._paths = paths
        self._commands: Mapping[str, str] = {}
        keys = KeyBindings()

        @keys.add("escape", "enter")
        def new_line(event: KeyPressEvent) -> None:
            event.current_buffer.insert_text("\n")

        self._session = new_session(
            history=_StoredHistory(history, redact),
            completer=self,
            complete_in_thread=True,
            reserve_space_for_menu=4,
            key_bindings=keys,
        )

    def read(self, commands: Mapping[str, str], name: str, draft: str) -> str | None:
        """`commands` maps each whole command, such as `/model paste`, to its help."""
        self._commands = commands
        return prompt(self._session, [("ansicyan bold", f"{name} {PROMPT}")], draft)

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterator[Completion]:
        typed = document.text_before_cursor
        word = document.get_word_before_cursor(WORD=True)
        if word.startswith("@"):
            for path in islice(self._matching_paths(word[1:].lower()), _MOST_COMPLETIONS):
                mention = f'@"{path}"' if " " in path else f"@{path}"
                yield Completion(mention, -len(word), display=visible(path))
        elif typed.startswith("/"):
            for command, help_ in self._commands.items():
                if command.startswith(typed) and (" " in command) == (" " in typed):
                    yield Completion(command, -len(typed), display_meta=visible(one_line(help_)))

    def _matching_paths(self, typed: str) -> Iterator[str]:
        with suppress(NovaError):
            paths = self._paths()
            yield from (path for path in paths if path.lower().startswith(typed))
            yield from (path for path in paths if path.lower().find(typed) > 0)
