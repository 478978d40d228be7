"""What a terminal would show once a program has finished redrawing its output.

This screen has no edges, unlike an emulator's: a wrapped line could split a secret in two, and no
detector would know the halves.
"""

import re

_MOVE = re.compile(r"(\r|\x08|\x1b[78Mc]|\x1b\[[\d;]{0,20}[A-HJKdfsu`])")
# Colours, modes, titles, the targets of links, and the bell.
_DECORATION = re.compile(
    rf"(?!{_MOVE.pattern})(?:\x1b\[[0-?]*+[ -/]*+[@-~]|\x1b[\]P_^][^\a\x1b\n]*+(?:\a|\x1b\\)"
    r"|\x1b[ -/]*+[0-~]?|[\a\x0e\x0f])"
)
_ALIASES = {"\r": "G", "\x08": "D", "\x1b7": "s", "\x1b8": "u", "\x1bM": "A"}
# How far the cursor can stray beyond the text, so that a few bytes can't ask for a huge screen.
_COLUMNS, _ROWS = 200, 50


def as_displayed(output: str) -> str:
    """The text that is left after carriage returns, backspaces, cursor movement and erasing."""
    if not any(code in output for code in "\r\x08\x1b\a"):
        return output
    first, *rest = _MOVE.split(_DECORATION.sub("", output).replace("\x1bc", "\x1b[H\x1b[J"))
    if not rest:
        return first
    screen = _Screen()
    screen.write(first)
    for move, text in zip(rest[::2], rest[1::2], strict=True):
        numbers = [int(number or 0) for number in move[2:-1].split(";")]
        screen.obey(_ALIASES.get(move, move[-1]), *numbers[:2])
        screen.write(text)
    return screen.text()


class _Screen:
    def __init__(self) -> None:
        self._lines: list[list[str]] = [[]]
        self._row = self._column = 0
        self._saved = (0, 0)

    def text(self) -> str:
        text = "\n".join(map("".join, self._lines))
        return text.rstrip("\n") + "\n" * text.endswith("\n")

    def write(self, text: str) -> None:
        for count, piece in enumerate(text.split("\n")):
            if count:
                self._go(self._row + 1, 0)
            if piece:
                self._put(piece)

    def obey(self, code: str, number: int = 0, second: int = 0) -> None:
        row, column, steps = self._row, self._column, max(number, 1)
        if code in "JK":
            self._erase(code, number)
        elif code == "s":
            self._saved = row, column
        elif code == "u":
            self._go(*self._saved)
        elif code in "Hf":
            self._go(steps - 1, second - 1)
        elif code in "CDG`":
            self._go(row, {"C": column + steps, "D": column - steps}.get(code, steps - 1))
        else:
            row = steps - 1 if code == "d" else row - steps if code in "AF" else row + steps
            self._go(min(row, max(len(self._lines) - 1, _ROWS)), 0 if code in "EF" else column)

    def _go(self, row: int, column: int) -> None:
        self._row, self._column = max(0, min(row, max(len(self._lines), _ROWS))), max(0, column)
        while len(self._lines) <= self._row:
            self._lines.append([])

    def _put(self, piece: str) -> None:
        line = self._lines[self._row]
        start = min(self._column, max(len(line), _COLUMNS))
        self._column = end = start + len(piece)
        line += " " * (start - len(line))
        # What sticks out from under new words is garble, or a secret that has lost its label.
        covered = "".join(line[start:end])
        if covered != piece and any(map(str.isalpha, covered)):
            end = len(line)
        line[start:end] = piece

    def _erase(self, code: str, mode: int) -> None:
        """K erases in the line and J in the screen: 0 from the cursor on, 1 up to it, 2 all."""
        if mode > 2:  # only what has scrolled out of sight
            return
        del self._lines[self._row][0 if mode else self._column :]
        if code == "J" and mode != 1:
            del self._lines[self._row + 1 :]
        if code == "J" and mode:
            del self._lines[: self._row]
            self._row = 0
