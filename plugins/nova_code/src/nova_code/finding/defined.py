"""The names that a file seems to define. Parsing every file would make the first task wait."""

import re

from nova_code.finding.outlines import KEYWORDS
from nova_code.finding.roles import family

_AFTER_A_KEYWORD = (
    rf"[ \t]*+(?:template ?<[^\n]{{0,200}}> )?(?:[\w()]++ ){{0,4}}?(?:{KEYWORDS}|record)\*? "
    r"(?:class |\([^)\n]*+\) |self\.|[A-Z]++_[A-Z_]++ (?=\w))?(\w++)"
)
# In C, `struct node *next;` only uses a type, and `class Node;` only announces one.
_NO_MENTION = r"(?! *[*&;,=]| \w++ ?[;=,()\[])"
_CONSTANT = (
    r"[ \t]*+(?:# *define ++|(?:\w++ ){0,4}?(?=\w++(?:: [^=\n]{1,30})? *= ))([A-Z][A-Z\d_]{2,}+)\b"
)
_MACRO = r"[ \t]*+# *define ++(\w++)\("
_TYPEDEF = r"(?:typedef [\w *]*[ *]|\} ?)(\w++);"
_IN_PYTHON = r"[ \t]*+(?:class|(?:async )?def) (\w++)"
_AT_THE_TOP = r"(?:export |declare )*+(?:const|let|var) (\w++)"
_IN_A_GROUP = r"\t(\w++) ++(?:struct|interface|func)\b ?[({]"
_ASSIGNED = (
    r"[ \t]*+(?:[\w$]++[ .]){0,5}(\w++)(?: =|:) (?:async )?"
    r"(?:function\b|(?:\w++|\([^()\n]*+\)) =>)"
)
_PARAMETERS = r"\((?:[^();]++|\((?:[^();]++|\([^();]*+\))*+\))*+\)"
# Only the body tells a signature from a call, and it may begin on a later line.
_SIGNATURE = (
    r"(?=[^\n(;=]{1,200}+\()[ \t]*+(?![*/#])(?:[^\n(){}\"']*[ \t*&:])?(?<!new )(?<!operator )"
    r"(?!(?:if|for|foreach|while|switch|catch|using|lock|return|function)\b)"
    rf"(\w++)(?:<[^\n()]*>)? ?{_PARAMETERS}"
    r"(?:\s*+(?:const|noexcept|override|final|async|[A-Z][A-Z_]++)\b)*+"
    r"\s*+(?:[{]|=>|(?::|-> |throws |where )[^;{\n]*+(?!;))"
)
_WAYS = {
    "python": (_IN_PYTHON, _CONSTANT),
    "rust": (_AFTER_A_KEYWORD, _CONSTANT),
    "go": (_AFTER_A_KEYWORD, _CONSTANT, _AT_THE_TOP, _IN_A_GROUP),
    "javascript": (_AFTER_A_KEYWORD, _CONSTANT, _AT_THE_TOP, _ASSIGNED, _SIGNATURE),
    "cpp": (_AFTER_A_KEYWORD + _NO_MENTION, _CONSTANT, _MACRO, _TYPEDEF, _SIGNATURE),
    "": (_AFTER_A_KEYWORD, _CONSTANT, _ASSIGNED, _SIGNATURE),
}


def defined_names(path: str, text: str) -> set[str]:
    ways = "|".join(_WAYS.get(family(path), _WAYS[""]))
    return set(map("".join, re.findall(rf"\n(?:{ways})", f"\n{text}")))
