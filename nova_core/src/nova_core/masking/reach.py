"""What a command's words say of what it may print. Searching a large file takes seconds."""

import re
from collections.abc import Sequence
from typing import Literal

_SHOWS_CONTENT = re.compile(
    r"\bgit\b.*\b(?:show|(?:ref)?log|whatchanged|diff\S*|cat-file|grep|blame|annotate|stash"
    r"|format-patch|archive)\b"
)
_LOSES_LABELS = re.compile(r"[|`]|\$\(|>(?!&)|\b(?:grep|archive|cat-file|blame)\b|\s-C\s")
_GIT_CALL = re.compile(r"""\bgit\b(?:[^|&;\n"']|"[^"]*"|'[^']*'|["'])*+""")
_LISTS_COMMITS = re.compile(
    r"""git (?:--no-pager )?log(?: +(?:-\d+\b|-n\d*\b|-[SG]\S*|--(?!\S)|(?!["']?-)\S+|--(?:stat"""
    r"|numstat|shortstat|name-only|name-status|format|pretty|graph|decorate|all|since|until|author"
    r"|oneline|grep|follow|date|no-merges|reverse|max-count)(?:=\S*)?))*+ *"
)
_ROAMS = re.compile(
    r"[$`%{]|\.\.|:/|\^[!@-]|\s--(?:all|branches|tags|remotes|reflog)\b|submodule"
    r"|\s(?:(?:ref)?log|whatchanged|rev-list|format-patch|cat-file|stash (?:show|list))\b"
    r"|\sshow\b.*\s(?:-n|-\d|--max-count)"
)
_COMPARES = re.compile(r"git (?:--no-pager )?(?:diff|grep|blame)(?!\S)")
_CUTS_LINES = re.compile(r"(?i)\b(?:e?grep|rg|cut|awk|sed|select-string)\b")
_ENCODES = re.compile(
    r"(?i)base(?:32|64)|b64|hex(?:dump|lify)|format-hex|-encode|\b(?:basenc|xxd|od|hd|rev|uuencode)\b"
)
_REDIRECTS = re.compile(r"(?i)>(?!&| ?(?:/dev/null|nul\b|\$null))|\btee\b")
_SEPARATOR = re.compile(r"[;|&\n]+")
_READS_MORE = re.compile(r"[`$(){<]|--(?:files0|fromfile|no-index|ext-diff|contents)")
_PRINTS_NO_FILE = re.compile(
    r"(?:ls|dir|du|df|stat|wc|tree|pwd|echo|mkdir|touch|Get-ChildItem)(?: .*)?"
    # With no file among their words, these pass on what they are given.
    r"|(?:head|tail|cat|sort)(?: +-[nc] +\d+| +-\w+)*"
    r"""|grep(?: +-[ivEFcw]+)* +(?:[\w.]+|'[^'-][^']*'|"[^"-][^"]*")"""
    r"|git (?:branch|ls-files|rev-parse)(?: .*)?|git status(?: +(?:-[sbu]+|--short|--porcelain))*"
    rf"|{_LISTS_COMMITS.pattern}"
)
# Given a path outside the repository, `git diff` compares any files.
_PRINTS_TRACKED_FILES = re.compile(
    r"git (?:--no-pager )?(?:diff|show|log|blame)"
    r"""(?: +(?!["']?(?:[/\\~]|\.\.|\w:|(?i:nul)\b))\S+)*"""
)


def reach_of(command: str) -> Literal["no file", "tracked files", "any file"]:
    """Whatever is not known here may read any file."""
    parts = [part.strip() for part in _SEPARATOR.split(command.replace("2>&1", ""))]
    parts = parts[parts[0].startswith("cd ") :]
    readers = [part for part in parts if part and not _PRINTS_NO_FILE.fullmatch(part)]
    if _READS_MORE.search(command) or not all(map(_PRINTS_TRACKED_FILES.fullmatch, readers)):
        return "any file"
    return "tracked files" if readers else "no file"


def cuts_lines(command: str) -> bool:
    return bool(_CUTS_LINES.search(command))


def encodes(command: str) -> bool:
    return bool(_ENCODES.search(command))


def redirects(command: str) -> bool:
    return bool(_REDIRECTS.search(command))


def shows_content(command: str) -> bool:
    return bool(_SHOWS_CONTENT.search(command))


def may_lose_labels(command: str) -> bool:
    """As in `git diff | tail`, where no header says which file a line is from."""
    return bool(_calls_with_content(command) and _LOSES_LABELS.search(command))


def shows_commits(command: str) -> bool:
    """Whether it may print what a commit changed, and not only what it holds."""
    return not all(map(_COMPARES.match, _calls_with_content(command)))


def _calls_with_content(command: str) -> list[str]:
    calls = _GIT_CALL.findall(command)
    return [call for call in calls if shows_content(call) and not _LISTS_COMMITS.fullmatch(call)]


def roams(command: str, named: Sequence[str]) -> bool:
    """Whether it may print more than what these commits, which it names, hold and change."""
    calls = " ".join(_GIT_CALL.findall(command))
    ids = re.findall(r"\b[0-9a-f]{7,}\b", calls)
    names_a_blob = not all(any(commit.startswith(each) for commit in named) for each in ids)
    return names_a_blob or "xargs" in command or bool(_ROAMS.search(calls))
