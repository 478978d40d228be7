"""Finds values given to a telling name, in any language or settings format."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from nova_core.api import Finding
from nova_core.builtin.secrets.names import Holds, held_by
from nova_core.builtin.secrets.rules import compiled, words
from nova_core.builtin.secrets.values import is_password, is_random, is_token

_NAME = (
    r"(?i:pass|pw|psw|psk|secret|token|key|cred|auth|bearer|pat\b|jwt|salt|pepper|hmac|kennwort"
    r"|senha)[\w.-]{0,40}"
)
# RE2 finds the names that something follows, which spares Python most of the text.
_CANDIDATE = _NAME + r"""(?:[\\"'`\]]*[ \t]*[:=,>(?|]|["' \t]+[^\s=:,>(?|])"""
_NAME_REST = re.compile(r"[\w.-]{1,50}+")
_NAME_START = re.compile(r"[\w.-]{0,60}")
_TYPE = r"(?:&?(?:'static )?str|[sS]tring|SecretStr|bytes|Final|Optional|text)[\w\[\]?| ]{0,20}?"
_LINK = re.compile(
    rf"""
      (?P<pair> ["']?,?[ \t]*+(?:\n[^\n]{{0,120}}?)?["']?(?i:value|default)["']?[ ]?[:=][ ]*+
              | ["'][ ]?>\s{{0,40}}<value> | "[ ]\{{[^{{}}]{{0,200}}?\bdefault[ ]*+=[ ]*+ )
    | (?P<fallback> ["']?[\])]?[ ]?(?:\|\||\?\?|\?:|\bor\b)[ ]?(?=["']) )
    | (?P<assign> (?:\\?["'`])?\]?(?:\[\d*\])?(?::?[ ]?{_TYPE}(?=[ ]?=))?[ \t]*+
                  (?:===?|!==?|=>|:=|[?+]?=|:-?|<-)[ \t]*+
                  (?:(?:[|>][-+]?|\()?\n[-+]?[ \t]++(?=\S+\n|\S+\Z))? )
    | (?P<argument> ["'],[ ]?(?:default[ ]?=[ ]?)?(?=b?["']) )
    | (?P<call> \((?=["']) )
    | (?P<element> (?:["']|[ ]\w+="[^"\n]{{0,40}}")?>(?:<!\[CDATA\[)? )
    | (?P<prose> [ ](?:(?:for|of|on|to)(?:[ ][\w.@-]+){{1,4}}[ ])?(?:is|was|to):?[ ] )
    | (?P<space> [ \t]++ )
    """,
    re.VERBOSE,
)
_QUOTED = re.compile(
    r"""
    (?:(?:new[ ])?(?:SecretStr|Secret|String(?:::from)?|Some|\[\]byte|Buffer\.from)\()?
    (?:[bruLN@]|br|rb)?
    (?: \"\"\"([^"\n]++)\"\"\" | "((?:[^"\\\n]|\\.)*+)" | '((?:[^'\\\n]|\\.|'')*+)'
      | `([^`\n]*+)` | \\"([^"\\\n]*+)\\" | &quot;([^&\n]*+)&quot; )
    """,
    re.VERBOSE,
)
_BARE = re.compile(r"\S++")
_IN_QUERY = re.compile(r"""[^\s"'`&<\\]++""")
_IN_LIST = re.compile(r"""[^\s"';]++""")
_IN_STRING = re.compile(r"""[^\s"'`\\]++""")
_IN_ELEMENT = re.compile(r"[^<\n]+?(?=</|\]\]>)")
_EXPRESSION = re.compile(
    r"""[*&!@$(\[{-]*+[A-Za-z_][\w$]*+(?:(?:\??\.|->|::)[A-Za-z_$][\w$]*+)*+!?(?:[(\[<].*)?|[(\[{].*"""
)
_LINE_START = re.compile(r"(?:\S+?[:-]\d+[:-])?[-+>#;\s]*(?:export |set |ENV |ARG )?")
_COMMAND = re.compile(r"(?:\b(?:ENV|ARG|setx|setenv|set|config|secret|define)(?: -\w+)? +)$")
_LOOK_BACK = 100
_LONGEST = 4096


def find_settings(text: str, data: bytes, path: str | None) -> Iterator[Finding]:
    suffix = PurePosixPath(path or "").suffix[1:].lower()
    in_code = suffix in words("code_suffixes")
    in_settings = path is not None and not in_code and suffix not in words("prose_suffixes")
    done = 0
    for match in compiled(_CANDIDATE).finditer(data):
        at = match.start()
        if at < done or not (rest := _NAME_REST.match(text, at)):
            continue
        before = text[max(0, at - _LOOK_BACK) : at].rpartition("\n")[2]
        head = _NAME_START.match(before[::-1])
        split = len(before) - (head.end() if head else 0)
        name = before[split:] + rest[0]
        if (holds := held_by(name)) and (link := _LINK.match(text, rest.end())):
            setting = _Setting(text, before[:split], name, holds, link)
            if span := setting.secret(in_code, in_settings):
                done = span[1]
                yield Finding(holds.value, *span)


class _Setting:
    """A telling name, what stands before it on its line, and the link to its value."""

    def __init__(self, text: str, before: str, name: str, holds: Holds, link: re.Match[str]):
        self.text, self.before, self.name, self.holds = text, before, name, holds
        self.form, self.link, self.start = link.lastgroup, link[0], link.end()

    def secret(self, in_code: bool, in_settings: bool) -> tuple[int, int] | None:
        if quoted := _QUOTED.match(self.text, self.start, self.start + _LONGEST):
            start, end = quoted.span(quoted.lastindex or 0)
            value = self.text[start:end]
            return (start, end) if self._fits(value) and self._quoted_counts(value) else None
        value = self._bare_value()
        if self._fits(value) and self._bare_counts(value, in_code, in_settings):
            return self.start, self.start + len(value)
        return None

    def _fits(self, value: str) -> bool:
        if self.holds is Holds.PASSWORD:
            return is_password(value)
        if self.holds is Holds.TOKEN:
            return is_token(value)
        return is_token(value, 24) and bool(re.fullmatch(r"(?=.*\d)[\w+/=-]+", value))

    def _quoted_counts(self, value: str) -> bool:
        # In `"password: " + name + "..."` the quote closes a string instead of opening one.
        if value[0] in ",+)." and not is_token(value, 16):
            return False
        if self.form == "assign" and self.link.strip(" \t\"']") in ("=", ":="):
            return True
        if self.form == "argument" and not self.before.rstrip("\"' ").endswith("("):
            return is_token(value, 16)
        if self.form == "call" and not re.search(r"(?:^|\.)(?:set|with|pass)", self.name):
            return is_token(value, 16)
        return not _is_plain(value) or (self.form == "assign" and len(value) > 15)

    def _bare_value(self) -> str:
        if self.form == "element" or self.link.endswith("<value>"):
            pattern = _IN_ELEMENT
        elif self.before.endswith(("?", "&", "&amp;")):
            pattern = _IN_QUERY
        elif self.before.rstrip().endswith(";"):
            pattern = _IN_LIST
        else:
            pattern = _BARE if self._starts_line() else _IN_STRING
        match = pattern.match(self.text, self.start, self.start + _LONGEST)
        value = match[0] if match else ""
        if pattern is _IN_STRING:
            return value.rstrip(".,;)]}")
        return value.rstrip(",;") if pattern is _BARE else value

    def _bare_counts(self, value: str, in_code: bool, in_settings: bool) -> bool:
        if self.form == "element":
            return self.before.endswith(("<", ":", '"')) and not self.before.endswith("</")
        is_option = self.name.startswith("-")
        if self.form == "space" and not (is_option or _COMMAND.search(self.before)):
            alone = self.text[(end := self.start + len(value)) : end + 1] in ("", "\n", ";")
            if not (self._starts_line() and alone and not in_code):
                return False
        in_text = self.form == "prose" or bool(re.search(r"""["'`#]|//|;$""", self.before))
        if in_code and not in_text:
            return value.isalnum() and is_token(value, 20)
        if self.form in ("prose", "space") and _is_plain(value):
            return False
        if not _EXPRESSION.fullmatch(value):
            return True
        if re.search(r"[.(\[<]|->|::", value):
            return is_token(value, 10) and not re.match(r"\W*[a-z_]{2,}[.(\[]", value)
        if is_random(value) or re.search(r"\d", value):
            return True
        as_variable = self.link == "=" and (self.name.isupper() or self.before.endswith(";"))
        return as_variable or (in_settings and self._starts_line())

    def _starts_line(self) -> bool:
        return len(self.before) < _LOOK_BACK - 20 and bool(_LINE_START.fullmatch(self.before))


def _is_plain(value: str) -> bool:
    return not re.search(r"[\d!@#$%^&*]", value) and not is_token(value)
