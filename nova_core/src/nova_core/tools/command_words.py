"""The words of a command line: which one is the script, and which are read or written."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from nova_core.errors import NovaError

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
_COPIES = re.compile(r"(?i)cp|[xs]?copy|copy-item|robocopy|rsync|ln")
_READS = re.compile(r"(?i)ls|dir|tree|cat|type|head|tail|wc|get-childitem|get-content")
_WRITES = re.compile(
    r"(?i)mkdir|md|touch|tee|rm|del|mv|move|out-file|(?:new|remove|move)-item|(?:set|add)-content"
)
_OUTPUT_OPTION = re.compile(r"(?i)(?:-o|--?(?:out|dest)[\w-]*)(?:=.*)?")
_NO_OPERAND = re.compile(r"-.*|/\w+|\d")  # an option, one of cmd's, or the 2 of 2>
_MOST_WORDS = 1000  # each is compared with those before it, and looked up on the disk


@dataclass
class Word:
    start: int
    end: int
    text: str
    """Without its quotes."""
    before: list[str] = field(default_factory=list)
    """The earlier words of the same simple command."""
    is_output: bool = False

    def follows(self, programs: re.Pattern[str]) -> bool:
        return bool(self.before and programs.fullmatch(self.before[0]))

    @property
    def lead(self) -> str:
        """The `--option=` or `NAME=` that it starts with, if any."""
        return option[0] if (option := _ASSIGNMENT.match(self.text)) else ""

    @property
    def is_read(self) -> bool:
        """Whether it is copied or listed. To any other program, a folder may be where it writes."""
        return not self.is_output and (self.follows(_COPIES) or self.follows(_READS))

    @property
    def is_script(self) -> bool:
        """Whether it is the program, or the first thing that an interpreter is given."""
        return all(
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
    before, is_output = list[str](), False
    tokens = list(_TOKEN.finditer(command, 0, inline.start() if inline else len(command)))
    if len(tokens) > _MOST_WORDS:
        raise NovaError(f"The command has more than {_MOST_WORDS:,} words. Split it.")
    for token in tokens:
        if not token["word"]:
            is_output = ">" in token[0]
            before = before if is_output or token[0] == "<" else []
            continue
        text = re.sub(_QUOTED, lambda each: each[1] or each[2] or "", token[0]).replace("\\ ", " ")
        word = Word(token.start(), token.end(), text, before, is_output)
        if before[-1:] == ["-m"] and word.is_script:
            words[-1].end, words[-1].text = word.end, f"-m {text}"
        else:
            words.append(word)
        if before or not _ASSIGNMENT.match(text):
            before = [*before, text]
        is_output = False
    _mark_outputs(words)
    return words


def _mark_outputs(words: list[Word]) -> None:
    """What a command plainly writes to, besides the targets of `>`."""
    has_target = False
    for word in reversed(words):
        if not word.before:
            has_target = False
        elif _OUTPUT_OPTION.fullmatch(word.text if "=" in word.text else word.before[-1]):
            word.is_output = has_target = True
        elif word.follows(_WRITES):
            word.is_output = True
        elif word.follows(_COPIES) and not (word.is_output or _NO_OPERAND.fullmatch(word.text)):
            word.is_output, has_target = not has_target, True
