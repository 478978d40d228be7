"""Code as it reads whatever a formatter does to its spaces, line breaks, quotes and commas."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from hashlib import blake2s
from itertools import accumulate, pairwise

_TOKEN = re.compile(r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\w+|[-+*/<>=!&|]+|\n|\S""")
_LETTER = re.compile(r"\w")
_BY_INDENT = (".py", ".pyi", ".ipynb", ".yaml", ".yml", ".md", ".nim", ".hs", ".fs", ".sass")
_BEFORE_A_VALUE = re.compile(r".*=|=>|:|return|if|elif|while|assert|import|in|with")
_SIGN = re.compile(r"(?<=[=*/<>])(?=[-+!])")
_LONE_PARAMETER = re.compile(r"\( (\w+) \) =>")
_LAST_COMMA = re.compile(r" ,(?= [\])}])")
_ONE_IN_A_TUPLE = re.compile(r"(\( [^,()]+) , \)")
_OPENING, _CLOSING = ("(", "[", "{"), (")", "]", "}")


class Layout:
    """That of some lines which belong together. None of them is blank."""

    def __init__(self, path: str, lines: Sequence[str]) -> None:
        self._lines = lines
        self._by_indent = path.lower().endswith(_BY_INDENT)
        steps = (_indent(b) - _indent(a) for a, b in pairwise(lines) if a.endswith(":"))
        self._step = next((each for each in steps if each > 0), 4)
        self._letters = [0, *accumulate(len(_LETTER.findall(line)) for line in lines)]
        self._ends: dict[int, list[int]] = defaultdict(list)
        for end, letters in enumerate(self._letters):
            self._ends[letters].append(end)

    def shape(self, lines: Sequence[str]) -> str:
        """The count of letters, which tells where to look, and a hash."""
        text = " ".join(self._tokens("\n".join(lines)))
        text = _LAST_COMMA.sub(
            "", _ONE_IN_A_TUPLE.sub(r"\1 ,, )", _LONE_PARAMETER.sub(r"\1 =>", text))
        )
        digest = blake2s(text.encode(errors="replace"), digest_size=4).hexdigest()
        return f"{len(_LETTER.findall(''.join(lines)))}:{digest}"

    def find(self, shape: str) -> Iterator[tuple[int, int]]:
        """The start and the end of each stretch of whole lines that has this shape."""
        count = shape.partition(":")[0]
        if not re.fullmatch(r"[1-9][0-9]{0,8}", count):
            return
        for start, before in enumerate(self._letters):
            for end in self._ends.get(before + int(count), ())[:20]:
                if self.shape(self._lines[start:end]) == shape:
                    yield start, end

    def _tokens(self, text: str) -> list[str]:
        found = [*_TOKEN.finditer(f"\n{text}\n")]
        tokens: list[str] = []
        wrappers: list[int | None] = []
        """For each open bracket, its place if it may be there only to break a long line."""
        for token, following in pairwise(found):
            word, ends_line = token[0], following[0] in ("\n", ":", ";", ",")
            if word == "\n" and self._by_indent and not wrappers:
                tokens.append(f"<{(following.start() - token.end()) / self._step}>")
            elif word in _OPENING:
                wraps = word + following[0] == "(\n" and _BEFORE_A_VALUE.fullmatch(
                    "".join(tokens[-1:])
                )
                wrappers.append(len(tokens) if wraps else None)
                tokens.append(word)
            elif word in _CLOSING and wrappers and (at := wrappers.pop()) is not None and ends_line:
                del tokens[at]
                if tokens[-1] == "," and tokens[at - 1] == "import":
                    del tokens[-1]
            elif len(word) > 1 and word[0] in "'\"":
                tokens.append(re.sub(r"\\?['\"]", '"', word))
            elif word != "\n" and word + following[0] not in (";\n", ";}", "\\\n"):
                tokens += _SIGN.split(word)
        return tokens


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
