"""Where only a tab works: a recipe of `make`, the end of a `<<-` text, a table's columns."""

import re
from collections.abc import Iterator, Sequence

from nova_core.patching.document import Splice
from nova_core.patching.line_diff import differences
from nova_core.patching.place.hunk_errors import HunkError, Settle, quote_lines
from nova_core.patching.read.file_names import is_file_name

_MAKEFILE = re.compile(
    r"(?:(?:gnu|bsd|ocaml)?makefile|make(?:vars|conf|frag|rules)|kbuild)(?:[._-]\w+)*"
    r"|make\.(?:inc|rules|defs)|.*\.(?:mk|mak|make|makefile|mkfile|am)(?:\.in)?"
)
_SAYS_MAKE = re.compile(r"#!.*\bg?make\b|#.*(?:-\*-.*\bmakefile|\b(?:ft|filetype)=make\b)")
_SHELL = re.compile(r"\.(?:ba|z|k)?sh$")
_REFERENCE = re.compile(r"\$\([^()]*\)|\$\{[^{}]*\}")
_CONDITIONAL = re.compile(r"\s*(?:(?:ifn?eq|ifn?def|else|endif)\b|#|$)")
_STATEMENT = re.compile(
    r"\s*(?:(?:-?include|export|unexport|override|vpath|define)\s"
    r"|\$\((?:error|warning|info|eval)\s|[\w.-]+(?:\s+[:?+!]*=|[:?+!]+=|=\S*$))"
)
_RULE = re.compile(r"[^=#:]+::?(?![:=])[^=]*(?:;.*)?")
_TEXT_OPENER = re.compile(r"<<-\s*[\\'\"]?(\w+)")
_COLUMN_GAP = re.compile(" {2,}")


def needed_tabs(path: str, old: Sequence[str], new: Sequence[str], settle: Settle) -> list[Splice]:
    """What puts tabs into the new lines that have spaces in their place."""
    name = path.lower().rpartition("/")[2]
    runner = new[0] if new and new[0].startswith("#!") else ""
    if _is_makefile(name, new):
        mended = dict(_recipes(new))
    elif _SHELL.search(name) or re.search(r"sh\b", runner):
        mended = dict(_text_ends(new))
    elif name.endswith((".tsv", ".tab")):
        mended = dict(_columns(old, new))
    else:
        return []
    changed = differences(old, new) if mended else ()
    rows = [row for each in changed for row in range(each.new_start, each.new_end) if row in mended]
    if rows and name.endswith((".tsv", ".tab")):
        unclear = HunkError(
            "has a new row with no tab between its columns. Write tabs.",
            f"See:{quote_lines([new[rows[0]]])}",
            ("The spaces stand for tabs", "The row is meant as it is"),
        )
        rows = [] if settle(unclear) else rows
    return [Splice(row, row + 1, (mended[row],)) for row in rows]


def _is_makefile(name: str, lines: Sequence[str]) -> bool:
    if is_file_name(name):  # as `makefile.py` is
        return False
    if _MAKEFILE.fullmatch(name) or any(map(_SAYS_MAKE.match, lines[:2])):
        return True
    says_nothing = "." not in name or name.endswith((".inc", ".in", ".rules"))
    return says_nothing and any(line.startswith(".PHONY:") for line in lines)


def _recipes(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    if any(line.startswith(".RECIPEPREFIX") for line in lines):
        return
    in_rule = continued = defining = False
    for row, line in enumerate(lines):
        goes_on, continued = continued, line.endswith("\\")
        if defining:
            defining = line.strip() != "endef"
        elif goes_on or line.startswith("\t") or _CONDITIONAL.match(line):
            continue
        elif in_rule and line.startswith(" ") and not _is_makes_own(lines, row):
            yield row, "\t" + line.lstrip()
        else:
            defining = bool(re.match(r"\s*(?:(?:override|export) )*define\s", line))
            plain = _REFERENCE.sub("X", _REFERENCE.sub("X", line)).partition("#")[0]
            in_rule = bool(_RULE.fullmatch(plain))


def _is_makes_own(lines: Sequence[str], row: int) -> bool:
    """After a gap or a condition, an assignment or a line with one space is no command."""
    nudged = not lines[row].startswith("  ")
    return bool(_CONDITIONAL.match(lines[row - 1]) and (nudged or _STATEMENT.match(lines[row])))


def _text_ends(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    awaited = None
    for row, line in enumerate(lines):
        if awaited is None:
            opener = None if line.lstrip().startswith("#") else _TEXT_OPENER.search(line)
            awaited = opener[1] if opener else None
        elif line.lstrip() == awaited:
            if " " in line:
                yield row, "\t" * -(-line.expandtabs(4).count(" ") // 4) + awaited
            awaited = None


def _columns(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, str]]:
    rows = [line for line in old if line.strip() and not line.startswith("#")]
    if all("\t" in line for line in rows):
        for row, line in enumerate(new):
            spaced = " " in line.strip() if rows else _COLUMN_GAP.search(line.strip())
            if spaced and "\t" not in line and not line.startswith("#"):
                gap = _COLUMN_GAP if _COLUMN_GAP.search(line) else re.compile(" ")
                yield row, gap.sub("\t", line)
