"""The words of a command line: where each lies, and which one is the script."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from nova_core.api import NovaError

_QUOTED = r"\"([^\"\n]*)\"|'([^'\n]*)'"
_TOKEN = re.compile(
    rf"(?P<word>(?:{_QUOTED}|<[\w -]+>(?=[/\\])|\\ |[^\s\"'|&;<>()])+)|\d?>+&?|<|[|&;(\n]"
)
_INLINE_TEXT = re.compile(r"(?:<<.*|@[\"'])\r?\n")
_ASSIGNMENT = re.compile(r"-{0,2}\w[\w-]*=")
_INTERPRETER = re.compile(
    r"(?i)(?:python[\d.]*|py|uv|pipx|node|npx|tsx|ts-node|deno|bun|[bd]?a?sh|zsh|ruby|perl|php"
    r"|rscript|pwsh|powershell|source|call|\.)(?:\.exe)?"
)
# What may stand before an interpreter, or between it and its script.
_LAUNCHER = re.compile(r"run|exec|env|time|timeout|nohup|poetry|pipenv|pdm|\d+[smh]?|\w+=.*")
_TAKES_A_VALUE = re.compile(
    r"-[XWr]|--(?:with(?:-\w+)?|python|project|extra|require|import|loader)"
    r"|(?i:-ep|-ExecutionPolicy)"
)
_MOST_WORDS = 1000  # each is compared with those before it, and looked up on the disk


@dataclass
class Word:
    start: int
    end: int
    text: str
    """Without its quotes."""
    before: list[str] = field(default_factory=list)
    """The earlier words of the same simple command."""
    is_redirection: bool = False
    """It follows `>` or `<`."""

    @property
    def lead(self) -> str:
        """The `--option=` or `NAME=` that it starts with, if any."""
        return option[0] if (option := _ASSIGNMENT.match(self.text)) else ""

    @property
    def is_script(self) -> bool:
        """Whether it is the program, or the first thing that an interpreter is given."""
        return not (self.is_redirection or self.lead) and all(
            each.startswith("-")
            or _TAKES_A_VALUE.fullmatch(previous)
            or _LAUNCHER.fullmatch(each)
            or _INTERPRETER.fullmatch(re.split(r"[/\\]", each)[-1])
            for previous, each in pairwise(["", *self.before])
        )


def words_in(command: str) -> list[Word]:
    """Text that follows on further lines, as a here-document's does, is data and is left alone."""
    inline = _INLINE_TEXT.search(command, 0, command.rfind("\n") + 1)
    words: list[Word] = []
    before, is_redirection = list[str](), False
    tokens = list(_TOKEN.finditer(command, 0, inline.start() if inline else len(command)))
    if len(tokens) > _MOST_WORDS:
        raise NovaError(f"The command has more than {_MOST_WORDS:,} words. Split it.")
    for token in tokens:
        if not token["word"]:
            is_redirection = ">" in token[0] or token[0] == "<"
            before = before if is_redirection else []
            continue
        text = re.sub(_QUOTED, lambda each: each[1] or each[2] or "", token[0]).replace("\\ ", " ")
        word = Word(token.start(), token.end(), text, before, is_redirection)
        if before[-1:] == ["-m"] and word.is_script:
            words[-1].end, words[-1].text = word.end, f"-m {text}"
        else:
            words.append(word)
        if before or not _ASSIGNMENT.match(text):
            before = [*before, text]
        is_redirection = False
    return words
