"""The syntax errors that a change brings into a file."""

from nova_code.languages import DATA, language_of
from nova_code.parsing import Fault
from nova_code.parsing.dialects import is_another_language

MOST_FAULTS = 3


def faults(path: str, before: str | None, after: str) -> list[Fault]:
    language = language_of(path)
    assert language
    old, new = _plain(before or ""), _plain(after)
    if language != "php" and old.lstrip().startswith("<"):
        return []  # A page's fragment, whatever its name says.
    if language == "python":
        from nova_code.parsing.python import python_faults

        found = python_faults(old, new)
    elif language in DATA:
        from nova_code.parsing.data import data_faults

        found = data_faults(language, path, old, new)
    else:
        from nova_code.parsing.braces import brace_faults

        found = brace_faults(language, old, new)
    if found and language != "python" and is_another_language(new, data=language in DATA):
        return []
    last = new.rstrip("\n").count("\n") + 1
    by_line = {min(max(line, 1), last): words for line, words in reversed(found)}
    return sorted(by_line.items())[:MOST_FAULTS]


def _plain(text: str) -> str:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return text if text.endswith("\n") else text + "\n"
