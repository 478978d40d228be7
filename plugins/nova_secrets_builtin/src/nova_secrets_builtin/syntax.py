"""How languages and settings formats join a name to a value, and where the value ends."""

import re

from nova_secrets_builtin.rules import words
from nova_secrets_builtin.values import JUDGED, is_random, pieces, remembered

# For RE2: a telling word in a name, then what may be a link. It spares Python most of the text.
CANDIDATE = (
    r"(?i:pass(?:words?|wd|phrase|code)?|ps?wd?|psk|secrets?|tokens?|keys?|cred(?:s|entials?)"
    r"|auth(?:orization)?|bearer|pat|jwt|salt|pepper|hmac|mnemonic)"
    r"(?:[A-Z0-9_.-][\w.-]{0,30})?"
    r"""(?:[\\"'`\])*]*[ \t]*(?:[:=>?|[]|[({]["']|\{|\+=|!=|<[-/])|["'][ ,]|["']?[\])] or """
    r"""|(?:,|[ \t]*\n\S*[ \t]*)[ \t]*value"""
    r"|[ \t]+(?:[a-z_.]*[^\sa-z_.,()]|[a-z]{6}|(?:is|was|to|for|of|on|or|text)\b))"
)
NAME = re.compile(r"[\w.-]{1,60}+", re.ASCII)

_TYPE = (
    r"(?:As[ ])?(?:&?(?:'static[ ])?str|[sS]tring|Secret|bytes|Final|Optional|text|n?varchar)"
    r"[\w\[\]()?|\ ]{0,20}?"
)
LINK = re.compile(
    rf"""
    # name: DB_PASSWORD, value: ...
      (?P<pair> ["']?,?[ \t]*+(?:\n(?:\S{{1,200}}?:\d+:)?[-+]?[ \t]*+)?["']?
                (?:Parameter|\w{{1,12}}:)?(?:[vV]alue|default)["']?[ ]?[:=][ ]*+
              | "[ ]\{{[^{{}}]{{0,200}}?\bdefault[ ]*+=[ ]*+ )
    # getenv("DB_PASSWORD") or "..."
    | (?P<fallback> ["']?[\])]?[ ]?(?:\|\||\?\?|\?:|\bor\b)[ ]?(?=["']) )
    # Password:, and the value alone on the next line
    | (?P<below> :[ ]*+\n[ \t]*+(?=[^\s"':]{{6,200}}+[ ]*+(?:\n|\Z)) )
    | (?P<assign> (?:\\?["'`]|\*\*)?\]?(?:\[\d*\])?
                  (?::?[ ]?{_TYPE}(?=[ ]?=)|[ ]\{{[ ]get;[\w; ]{{0,20}}\}})?[ \t]*+
                  (?:===?|!==?|=>|:=|\|\|=|[?+]?=|:-|:(?!:)(?:\*\*(?=[ ]))?|<-
                    | (?<="[ ])to(?=[ ]"))[ \t]*+
                  (?:[|>][-+]?\n[-+]?[ \t]++ | \(?\n[-+]?[ \t]++(?=["']) | \[\s{{0,40}}(?=["']))? )
    | (?P<argument> ["'],[ ]?(?:default[ ]?=[ ]?)?(?=b?["']) )
    | (?P<call> [({{](?=["']) )
    | (?P<element> </(?:key|name)>\s{{0,40}}<(?:string|value)>
                 | (?:["']?(?:[ ]\w+="[^"\n]{{0,40}}"){{0,3}})>(?:\s{{0,40}}<value>)? )
    | (?P<prose> [ ](?:(?:for|of|on)(?:[ ][\w.@-]{{1,40}}+){{1,4}}[ ])?(?:is|was|to)(?:[ ]now)?:?[ ]
               | [ ]for(?:[ ][\w.@-]{{1,40}}+){{1,4}}:[ ] )
    | (?P<cell> [ ]*+\|[ ]++ )
    | (?P<space> [ \t]++ )
    """,
    re.VERBOSE,
)

QUOTED = re.compile(
    r"""
    (?:(?:new[ ])?(?:SecretStr|Secret|String(?:::from)?|Some|\[\]byte|Buffer\.from)\()?
    (?:[bruLN@]|br|rb)?
    (?: \"\"\"([^"\n]++)\"\"\" | "((?:[^"\\\n]|\\.)*+)" | '((?:[^'\\\n]|\\.|'')*+)'
      | `([^`\n]*+)` | \\"([^"\\\n]*+)\\" | &quot;([^&\n]*+)&quot; )
    """,
    re.VERBOSE,
)
# The rarer ways to write a string: long brackets, quote operators, raw strings, and blocks.
OTHERWISE_QUOTED = re.compile(
    r"""
      \[=*\[([^\]\["'\n]++)\]=*\] | r\#+"([^"\n]++)"\# | R"\w*\(([^"\n]+)\)\w*"
    | (?:qq?|%[qQw]?|~[sS])(?:\{([^}\n]++)\}|\(([^)\n]++)\)|\[([^\]\n]++)\]|/([^/\n]++)/)(?!\w)
    | (?:r?\"\"\"|r?'''|@["']|(?:"?\$\(cat[ ])?<<[-~<]?[ ]?["']?(?P<end>[A-Z]+)["']?)\\?\n[ \t]*+
      ([^\s"']++)\s*+(?=\"\"\"|'''|["']@|(?P=end))
    """,
    re.VERBOSE,
)
DEFAULT = re.compile(r"""["']?\$\{[\w.-]{1,60}+:[-=]?(?![?+])([^${}\n]{1,200}+)\}""")
NEXT_IN_LIST = re.compile(r"""["'],\s{0,40}(["'])([^"'\n]++)(?=\1\s{0,40}[,\]])""")
NEXT_IN_BLOCK = re.compile(r"(?:\n[-+]?[ \t]++[\w+/=]{4,}+(?=\n|\Z))*+")
CONTENT = re.compile(r"\s*+(?:<!\[CDATA\[(.{1,400}?)\]\]>|([^<>\n]++|[^<\n]{1,200}+)\s*+</)")
ON_OWN_LINE = re.compile(r"(?:(?!;[A-Za-z][\w ]{1,30}=)[^\s\x1b])++")
IN_QUERY = re.compile(r"""[^\s"'`&<>\\)]++""")
IN_LIST = re.compile(r"""\{[^}\n]{1,100}+\}|(?:(?!</|\\["n])[^\s"';])++""")
IN_TEXT = re.compile(
    r"""(?:(?![;,&][A-Za-z][\w ]{1,30}[=:]|</|&quot;)[^\s"'`\\\x1b\u3000-\uffef])++"""
)
SPACED = re.compile(r"[^\s#]\S*+(?: [^\s#;\\=&|(/.-][^\s=]*+)++(?= +#| *$)", re.MULTILINE)
UNBROKEN = re.compile(rf"""[^\s"'`,;&<\\]{{{JUDGED},}}+""")

LINE_START = re.compile(r"(?:\S+?[:-]\d+[:-])?[-+>#;\s]*+(?:\d+\t\s*+)?(?:export |set |ENV |ARG )?")
LINE_END = re.compile(r";?[ \t]*+(?:#|\n|\Z)")
DIRECTIVE = re.compile(r"(?:\b(?:ENV|ARG|setx|setenv|set)(?: -\w+)? +|[{ ]:)$")
SETTER = re.compile(r"(?:^|\.)(?i:set|with|pass)")

# `${PASSWORD:?message}`, `${PASSWORD:+other}` and `${PASSWORD:0:4}` give the variable no value.
EXPANSION = re.compile(r":(?:[?+]|\d+[:}])")
# In `"password: " + name + "..."` the first quote closes a string instead of opening one.
BETWEEN_STRINGS = re.compile(r"[,)]|[+.].*[+.]$")
_CODE = re.compile(
    r"""
      ^[*&!@$(\\]*+[A-Za-z_][A-Za-z_.]*+\d{0,3}
      (?:[\w.]*\((?:$|["'$)]|[a-z_.]+(?:$|[,)]))|\[["'\d$]|<[A-Z][a-z])
    | ^[(\[{](?:$|["'(\[{]|[A-Za-z_.]+(?:$|[,:)\]}])) | ^![01]\b | [a-z]{2}(?:->|::|\?\.)[A-Za-z]{2}
    | ^[\\*&!@$]+[A-Za-z_.]+$ | [a-z]{3}(?:&&|\|\||==)[!a-z]{3}
    | ^[a-z][a-z_]+=[^=] | ^[a-z_.]+[(\[!]$
    | [\w)]=>[({] | \w\(\(\{ | ^\(\$\w+\[ | ^\+\w+,
    | ^\*?\w+_\w+\(\w+$ | \b(?:this|self)\. | ^(?:null|true|false|\[\])[,}] | ^\w+,\d+[uUL]*$
    """,
    re.VERBOSE,
)
MEMBER = re.compile(r"[*&!]?[A-Za-z_$][\w$]*+(?:\.[A-Za-z_$][\w$-]*+)++!?")
MORE_WORDS = re.compile(r"""(?:, ?["'][a-z_\d-]{1,30}["']){2}""")
ACCOUNT = re.compile(r"(?i:user(?:_?name)?|login|database|db(?:_?name)?)\W{1,8}+([A-Za-z]++)\b")
# In a lock file the names are packages', and the values versions and checksums.
NO_CHECKSUM = re.compile(r"(?![0-9a-f]+$|[0-9A-F]+$)[^./:]+")
_CALLED = re.compile(r"([A-Za-z_][\w.-]{2,}+)[(\[]")
_VARIABLE = re.compile(r"[A-Za-z_]\w*+")
# Each form starts with its sign, to which `re` skips quickly.
_COMMENT = re.compile(r"#(?<!\S.)(?!\s*define)|/(?<!\S.)[/*]|\*(?<!\S.)|-(?<!\S.)-\s")


def in_string_or_comment(before: str) -> bool:
    """A guess from the start of a line of code."""
    count = before.count
    return bool(count('"') % 2 or count("'") % 2 or count("`") % 2 or _COMMENT.search(before))


@remembered
def is_code(value: str) -> bool:
    """Whether a value without quotes is the start of an expression."""
    called = _CALLED.match(value)
    return bool(_CODE.search(value) or (called and not is_random(called[1])))


@remembered
def names_a_variable(value: str) -> bool:
    """Whether a bare word such as `new_password2` or `OAuth2Token` is one of the program's."""
    if not _VARIABLE.fullmatch(value):
        return False
    parts = [part for part in pieces(value) if not part.isdigit()]
    if not parts or max(map(len, re.findall(r"\d+", value)), default=0) > 3:
        return False
    known = [part for part in parts if part in words("ordinary") or part in words("password")]
    share = sum(map(len, known)) / sum(map(len, parts))
    return share > (0.6 if is_random(value) else 0.4)
