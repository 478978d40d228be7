"""The one vocabulary of answers, for the core's questions and plugins' alike."""

import re
from collections.abc import Collection, Sequence

YES = ("y", "yes", "approve")
NO = ("n", "no", "reject", "rejected")
# The shell's /status is another command, and its others take only these options.
_HINT = (
    r"(?<![\w/-])nova (?!status)(?:(model) use|([a-z]+))\b"
    r"(?!(?: [^\s`]+)? --(?!merge|set-aside|prune|copy))"
)


def choice_meant(answer: str, choices: Sequence[str]) -> str | None:
    """The choice that an answer names, by any word for it or by a start that fits no other."""
    if "\n" in answer.strip():  # pasted text
        return None
    words = {each.lower(): each for each in choices}
    for synonyms in (YES, NO):
        if offered := next((words[each] for each in synonyms if each in words), None):
            words = dict.fromkeys(synonyms, offered) | words
    typed = " ".join(answer.lower().split())
    close = {choice for word, choice in words.items() if typed and word.startswith(typed)}
    return words.get(typed, close.pop() if len(close) == 1 else None)


def in_shell_words(text: str, commands: Collection[str]) -> str:
    def hint(match: re.Match[str]) -> str:
        return f"/{name}" if (name := match[1] or match[2]) in commands else match[0]

    return re.sub(_HINT, hint, text)
