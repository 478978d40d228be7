"""Talking to the person. Results go to stdout, and all else to stderr."""

import os
import re
import shutil
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

import click

from nova_core.errors import NovaError, Paused
from nova_core.system.console import is_screen, is_terminal
from nova_core.system.display import visible
from nova_core.terminal.words import choice_meant, in_shell_words

if TYPE_CHECKING:
    from nova_core.terminal.indicator import Indicator

END_OF_TEXT = "/end"
_LOGO_COLUMNS = 60
_BETWEEN_BELLS = 0.25  # terminals run closer ones together
_STRAY_LINE = (
    "Not sent: Nova is waiting for the chat's reply. /steer TEXT adds to the next message,"
    f" {END_OF_TEXT} takes what you typed as the reply, and Ctrl+C stops."
)
_MARGIN = "     \u2502 "
_VERB_COLOURS = {"read": "cyan", "search": "cyan", "write": "green", "run": "magenta"}


class Terminal:
    def __init__(self) -> None:
        self.shell_commands: set[str] = set()
        """Empty outside the shell."""
        self.for_shell = ""
        """What was entered at a question, and is the shell's next line instead."""
        self.draft = ""
        """What the shell's next prompt starts with."""
        self._noticed: set[str] = set()
        self._indicator: Indicator | None = None
        self._steer: Callable[[str], None] | None = None
        self._growing = ""
        self._away = False
        """The person is in another window, and wants to be called back."""
        self._brought = ""
        """The text that `watch` took, until something is typed."""

    @property
    def interactive(self) -> bool:
        return is_terminal(sys.stdin) and is_terminal(sys.stderr)

    def tell(self, text: str) -> None:
        self._write(visible(text), err=True)

    def warn(self, text: str) -> None:
        self._write(click.style(visible(text), fg="yellow"), err=True)

    def hinted(self, text: str) -> str:
        """Nova's own words, naming the shell's commands in the shell. Never for a model's text."""
        return in_shell_words(text, self.shell_commands)

    def fail(self, text: str) -> None:
        self._write(click.style("Error: ", fg="red", bold=True) + visible(text), err=True)

    def report_error(self, error: NovaError | OSError) -> int:
        """Show an error that ends a command, and return the exit status for it."""
        if isinstance(error, OSError):
            place = f" ({error.filename})" if error.filename else ""
            self.fail(f"{error.strerror or error}{place}. Mend that, then run the command again.")
            return 1
        news = str(error).removeprefix(f"{error.already_shown} ")
        (self.warn if isinstance(error, Paused) else self.fail)(self.hinted(news))
        return error.exit_status

    def notice(self, text: str) -> None:
        """Warn, but only once however often it comes up."""
        if text not in self._noticed:
            self._noticed.add(text)
            self.warn(text)

    def activity(self, verb: str, text: str) -> None:
        label = click.style(f"{verb:>6}", fg=_VERB_COLOURS[verb], bold=True)
        self._write(f"{label} {visible(text)}", err=True)

    def output(self, ended: str, growing: str) -> None:
        """Show what a command prints. The line that is still growing is drawn over and over."""
        width = shutil.get_terminal_size().columns
        growing = visible(growing).expandtabs()[: width - len(_MARGIN) - 1]
        growing = growing if is_screen(sys.stderr) else ""
        if not ended and growing == self._growing:
            return
        # The margin keeps a program's words from passing for Nova's.
        lines = visible(ended).removesuffix("\n").split("\n") if ended else []
        text = "".join(f"{_MARGIN}{line}\n" for line in lines) + (growing and _MARGIN + growing)
        erase, self._growing = "\r\x1b[K" if self._growing else "", growing
        with self._indicator_paused():
            click.echo(erase + text, err=True, nl=False, color=True)

    def streamed(self, piece: str) -> None:
        """Show a reply as it comes. It is wiped afterwards, as only a whole reply counts."""
        if indicator := self._indicator:
            indicator.add_to_reply(visible(piece))

    def banner(self, logo: Sequence[str], facts: Sequence[str]) -> None:
        roomy = is_screen(sys.stderr) and shutil.get_terminal_size().columns >= _LOGO_COLUMNS
        for art, fact in zip(logo, facts, strict=True):
            lead = click.style(f"{art}  ", fg="cyan") if roomy else ""
            self._write(lead + visible(fact), err=True)

    def show(self, text: str, *, markdown: bool = False) -> None:
        if markdown and is_screen(sys.stdout):
            from nova_core.terminal.rendering import print_markdown

            with self._indicator_paused():
                print_markdown(visible(text), sys.stdout)
        else:
            self._write(visible(text), err=False)

    def preview(self, diff: str, report: Path | None) -> None:
        from nova_core.terminal.rendering import print_diff

        # With stdout redirected, whoever is asked to approve must still see what.
        unseen = self.interactive and not is_terminal(sys.stdout)
        with self._indicator_paused():
            for stream in (sys.stdout, sys.stderr) if unseen else (sys.stdout,):
                print_diff(diff, report, stream, self._before_paging if self.interactive else None)

    def page(self, text: str) -> None:
        """A program's output, a screen at a time."""
        lines = "".join(f"{_MARGIN}{line}\n" for line in visible(text).rstrip("\n").split("\n"))
        if self.interactive and is_screen(sys.stdout):
            from rich.console import Console

            from nova_core.terminal.pager import page

            page(lines, sys.stdout, Console().size)
        else:
            self._write(lines.removesuffix("\n"), err=False)

    def _before_paging(self) -> None:
        from nova_core.terminal.keyboard import drop_stray_keys

        self.call_back()
        drop_stray_keys()

    def ask(self, question: str) -> str | None:
        if not self.interactive:
            return None
        from nova_core.terminal.keyboard import drop_stray_keys, read_line

        with self._indicator_paused():
            drop_stray_keys()
            self._write(click.style(visible(question), bold=True), err=True)
            self.call_back()
            while (answer := read_line()) and self.has_had(answer):
                self._write(click.style(visible(question), bold=True), err=True)
            return answer

    def ask_openly(self, question: str, usual: Sequence[str]) -> str | None:
        """The question names the `usual` answers itself. A display makes buttons of them."""
        return self.ask(question)

    def propose(self, command: str) -> None:
        """Start the shell's next prompt with a command for the person to run."""
        self.tell("Edit the command if you like. Enter runs it, and Ctrl+C drops it.")
        self.draft = f"!{command}"

    def choose(
        self, question: str, choices: Sequence[str], unlisted: Sequence[str] = ()
    ) -> str | None:
        """`unlisted` answers are taken too. The empty one stands for a bare Enter."""
        prompt = f"{question} [{' / '.join(choices)}]"
        while (answer := self.ask(prompt)) is not None:
            if (choice := choice_meant(answer, [*choices, *unlisted])) is not None:
                return choice
            prompt = f"Type one of: {', '.join(choices)}"
        return None

    def read_text(self, instruction: str) -> str | None:
        self.call_back()
        return self.watch(instruction, lambda: None, call_back=False)

    def watch(
        self, instruction: str, arrived: Callable[[], str | None], *, call_back: bool
    ) -> str | None:
        if instruction:
            self.tell(instruction)
        if not self.interactive:
            return _read_piped()
        from nova_core.terminal.pasting import PastePrompt

        self._away, stray = False, ""
        with self._indicator_paused():
            while True:
                how, text = PastePrompt(END_OF_TEXT, arrived).read()
                if how == "arrived" and text:
                    self._away, self._brought = call_back, text.strip()
                    return text
                if text and re.fullmatch(r"/steer\b.*", text):
                    self.tell(self._take_instruction(text))
                elif how == "stray" and text:
                    stray += text
                    self.tell(f"{text}{_STRAY_LINE}")
                else:
                    return stray if how == "terminator" and not text else text

    def signal(self, *, needed: bool = False) -> None:
        if needed and self._away:
            self.call_back()
        else:
            self._ring(1)

    def call_back(self) -> None:
        """Call this before anything that waits for the person."""
        if self._away:
            self._away = False
            self._ring(3)

    def has_had(self, typed: str) -> bool:
        """Turn away a reply that is pasted out of habit, after `watch` has taken it."""
        brought, self._brought = self._brought, ""
        # A terminal that doesn't mark a paste delivers only its first line.
        if not brought or typed.split() not in (brought.split(), brought.split("\n")[0].split()):
            return False
        from nova_core.terminal.pasting import discard_pending

        discard_pending()
        self.warn("Nova took that reply when you copied it. There is no need to paste it.")
        return True

    @contextmanager
    def waiting(self, status: str | None, steer: Callable[[str], None] | None) -> Iterator[None]:
        self._steer = steer
        try:
            if status and self.interactive and is_screen(sys.stderr):
                from nova_core.terminal.indicator import Indicator

                hint = "/steer TEXT" if steer else ""
                self._indicator = Indicator(visible(status), hint, self._take_instruction)
                self._indicator.start()
            yield
            if self._indicator:
                self._indicator.finish()
        finally:
            indicator, self._indicator = self._indicator, None
            if indicator:
                indicator.stop()
            self._steer = None

    def _take_instruction(self, line: str) -> str:
        """Act on a line typed while Nova waits, and say what became of it."""
        command, _, text = line.strip().partition(" ")
        if not self._steer:
            return "Not taken: this exchange can't be steered. Ctrl+C stops it."
        if command != "/steer" or not text.strip():
            return "Not taken. While Nova waits: /steer TEXT, or Ctrl+C."
        try:
            self._steer(text.strip())
        except (NovaError, OSError) as error:
            return f"Not taken: {error}"
        return "Noted: it goes with the next message."

    def _ring(self, times: int) -> None:
        for count in range(times if self.interactive else 0):
            time.sleep(_BETWEEN_BELLS if count else 0)
            click.echo("\a", err=True, nl=False)

    def _indicator_paused(self) -> AbstractContextManager[None]:
        return self._indicator.paused() if self._indicator else nullcontext()

    def _write(self, styled: str, *, err: bool) -> None:
        colour = is_screen(sys.stderr if err else sys.stdout) and not os.environ.get("NO_COLOR")
        with self._indicator_paused():
            # Without `color`, click searches the whole text for styles to take out.
            click.echo(styled, err=err, color=colour or "\x1b" not in styled)


def _read_piped() -> str | None:
    from nova_core.system.text import decode_text

    lines = []
    while sys.stdin is not None and (line := sys.stdin.buffer.readline()):
        if line.strip(b"\r\n") == END_OF_TEXT.encode():
            break
        lines.append(line)
        if re.fullmatch(rb"(?:\xef\xbb\xbf)?\s*/[a-z-]+\s*", b"".join(lines[:9])):
            break  # a word for Nova, such as /long, is no part of the reply that follows
    else:
        if not lines:
            return None
    return decode_text(b"".join(lines))
