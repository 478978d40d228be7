"""A pasted report without what its form and the reporter's computer added: those lead astray."""

import re
from collections.abc import Callable, Iterable

_MOST_CHARACTERS = 40_000
_TEMPLATE = re.compile(r"(?i)(^|/)issue_templates?[./]")
_MOST_TEMPLATES = 12
_HIDDEN = re.compile(r"<!--.{0,2000}?-->|!\[[^\]\n]*\]\([^)\n]*\)|<img [^>]*>", re.DOTALL)
# The usual headings and questions, for a project that has no template among its files.
_FORM = re.compile(
    r"\n(?:#{2,4} .{0,70}|\*\*[^*\n`]{1,80}\*\*:?|A clear and concise .*|Add any other context .*"
    r"|_No response_|[-*] \[[xX ]\] I[ '].*"
    r"|[-* ]*(?:OS|Browser|Platform|[\w. ]{0,20}[Vv]ersion)\b[^:\n]{0,20}:.{0,60}) *(?=\n|$)"
)
_VARIABLES = re.compile(r"(?:\n\w[\w()]*+=.*){8,}+")
# Unlike a pasted file of the project's own settings, an environment has one of these.
_OF_A_COMPUTER = re.compile(r"\n(?:PATH|Path|HOME|USERPROFILE)=")
_UNSET = re.compile(r"(?m)^\w++=<(?:not set|unset)>$")
_VERSION_ASKED = re.compile(r"(?<=\w) --version\b")
_PROSE = re.compile(r"[^\W\d]{2}\W{1,3}[^\W\d]{2}")


def own_words(task: str, paths: Iterable[str], lines_of: Callable[[str], list[str]]) -> str:
    """The first line stays whole, whatever it says."""
    if len(task) > _MOST_CHARACTERS:
        task = f"{task[: _MOST_CHARACTERS // 2]}\n{task[-_MOST_CHARACTERS // 2 :]}"
    title, *lines = _HIDDEN.sub(" ", task.replace("\r\n", "\n")).strip().split("\n")
    templates = [*filter(_TEMPLATE.search, paths)][:_MOST_TEMPLATES] if lines else []
    asked = {x.strip() for path in templates for x in lines_of(path) if _PROSE.search(x)}
    body = "".join(f"\n{line}" for line in lines if line.strip() not in asked)
    body = _VARIABLES.sub(lambda run: "" if _OF_A_COMPUTER.search(run[0]) else run[0], body)
    body = _UNSET.sub("", body)
    return title + (body if "version" in title.lower() else _VERSION_ASKED.sub("", body))


def without_headings(task: str) -> str:
    return _FORM.sub("", task)
