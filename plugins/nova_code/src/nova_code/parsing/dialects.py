"""Valid text that the grammars don't know, rewritten as text that they do, line for line."""

import re

# In JSX the grammars take every `&` for an entity. `|` fits wherever `&` does, in code too.
_AMPERSAND = ("&", "|")
_GAPS = {
    "typescript": [
        (r"((?:[<,]|\*/)\s*)(?:in |out )+(?=\w)", r"\1"),
        (r"\bexport type \*", "export *"),
        (r"\bexport default function ?(?=[(<])", "export default function f"),
        (r"\bimport\((\s*)[\"'][^\"'\n]*[\"'],?(\s*)\)", r"\1m\2"),
        (r"(?<![= ])>(?=`)", ">()"),
        (r"(?<=[\w\])>])(?<!=>)(?=\n[ \t]*<\w[^\n]*>\()", ";"),
        (r"\baccessor (?=#?\w+[!?]? ?[:=;])", ""),
        (r"(?m)^([ \t]+)global(?= \{)", r"\1namespace g"),
        (r"\bunique\b(?!\s+symbol)", "u"),
        (r"\b(?:import defer|await using|using)(?= \w+ ?[=:]| \w+ of )", "const"),
        (r"(\bfrom ?[\"'][^\"'\n]*[\"']) (?:with|assert) ?\{[^}\n]*\}", r"\1"),
    ],
    "javascript": [
        (r"\b\w+ as (?=\w+ ?[,}])", ""),
        (r" assert ?(?=\{ ?type:)", " with "),
        (r"(</?)this\.", r"\1t."),
        (r"(?<=\s)class(?==[\"'{])", "c"),
        _AMPERSAND,
    ],
    "java": [(r"\bimport module (?=\w)", "import ")],
    "rust": [(r"\bsafe (?=fn |static )", ""), (r"\bunsafe (?=extern )", "")],
    "go": [(r"\bnew\((?![\[*]|map\[|chan |struct|func|interface)", "f(")],
    "cpp": [(r" = \{\}(?=\s*[,)])", ""), (r"\benum :.*\{", "enum {")],
    "php": [(r"\|>", "|")],
}
_GAPS["tsx"] = [*_GAPS["typescript"], _AMPERSAND]
_PREPROCESSED = {"c", "cpp", "c_sharp"}
_DIRECTIVE = re.compile(
    r"""/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])'"""
    r"|^[ \t]*#[ \t]*(\w+)((?:/\*.*?\*/|\\\n|[^\n])*+)",
    re.MULTILINE | re.DOTALL,
)
_QUOTED = re.compile(r""""(?:[^"\\\n]|\\.)*+"|'[^'\n]*'""")
_TEMPLATE_TAG = re.compile(r"\{%.*%\}|<%.*%>|^\s*\{\{[-#/]")
_TEMPLATE_VALUE = re.compile(r"(?<!\$)\{\{.*\}\}")
# Flow, Objective-C and Qt's translations go by other languages' file names.
_FOREIGN = re.compile(
    r"^[ \t/*]*@(no)?flow\b|^@(implementation|protocol|end)\b|\A<\?xml", re.MULTILINE
)


def is_another_language(text: str, *, data: bool) -> bool:
    """Such as a template. In code, unlike data, `{{ x }}` alone is common and proves nothing."""
    marks = (_TEMPLATE_TAG, _TEMPLATE_VALUE) if data else (_TEMPLATE_TAG,)
    lines = _QUOTED.sub("", text).split("\n")
    return bool(_FOREIGN.search(text)) or any(mark.search(x) for x in lines for mark in marks)


def simplified(language: str, text: str) -> str:
    for pattern, replacement in _GAPS.get(language, ()):
        text = re.sub(pattern, replacement, text)
    return _first_branches(text) if language in _PREPROCESSED else text


def _first_branches(text: str) -> str:
    """Without comments and directives. One branch of each `#if` stays: two may open one bracket."""
    parts: list[str] = []
    branches: list[str] = []
    done = 0
    for match in _DIRECTIVE.finditer(text):
        if match[0].startswith(("'", '"')):
            continue
        word = match[1] or ""
        between = text[done : match.start()]
        is_live = all(state == "live" for state in branches)
        parts += [between if is_live else _blank(between), _blank(match[0])]
        done = match.end()
        if word.startswith("if"):
            branches.append("waiting" if match[2].split()[:1] in (["0"], ["false"]) else "live")
        elif word.startswith("el") and branches:
            branches[-1] = "live" if branches[-1] == "waiting" else "over"
        elif word == "endif" and branches:
            branches.pop()
    return "".join([*parts, text[done:]])


def _blank(text: str) -> str:
    return "\n" * text.count("\n") or " "
