"""The ways from a telling name to a literal that it governs, beyond a plain link."""

import re

from nova_secrets_builtin import syntax
from nova_secrets_builtin.brackets import GAP

AFTER_AN_OPTION = re.compile(
    r"""["']?(?:,\s{0,80}(?=["'])|[ \t]*+\n[-+]?[ \t]*+- |[ \t]*+\\\n[-+]?[ \t]*+|[ \t]++)(?!-)"""
    r"|</(?:arg\w*|string)>\s{0,80}<\w+>"
)
SETS = re.compile(
    r"""(?:(?:^|\s)(?:set|setx|setenv|put|ENV|ARG|\#define|config(?: --\w+)?)(?: -[\w-]+)* +"""
    r"""["']?(?:[\w/.-]*:)*|^[-+]?\s*@|^\s*(?:requirepass|masterauth)?)$"""
)
SETTER = re.compile(
    r"(?i)(?:set|put|add|env|define|get|fetch|fill|type|append|header|config|property|default)\w*"
    rf"""\({GAP}["'][#\w:\[=-]*$"""
)
BUILD_FIELD = re.compile(rf"""(?:buildConfigField|resValue)[( ]{GAP}["']\w+["'],{GAP}["']$""")
FIRST_ARGUMENT = re.compile(rf"""(?:\(|["']-\w["'],){GAP}["'][#\w:\[=-]*$""")
# Functions that are given the secret, and not a prompt or the name under which it is kept.
TAKES = re.compile(rf"{syntax.SETTER.pattern}|\.(?:equals\w*|apiKey|accessToken|authToken)$")
CHECKS = re.compile(
    r"(?i)(?:check|verify|valid(?:ate)?|compare|match(?:es)?|make|encode|encrypt|change|update"
    r"|enter|type|fill|confirm|from)_?(?:new_?|user_?)?passw(?:or)?d$"
)
# A call or a record that is given to the name. One that hashes is given the secret itself.
OPENS = re.compile(
    r"""(?x)["']?\]?(?::[ ][\w\[\]|? ]{1,24}?(?=[ ]=))?[ \t]*+(?:[:+]=|=>?|:)[ \t]*+
    (?:await[ ]|new[ ])?
    (?: (?:[\w$]{1,30}+(?:\(\))?(?:\.|::|->)){0,4}
        (?P<hashes>(?i:hash(?:sync|pw)?|[bs]?crypt|md5|sha\d+|b64encode|base64_encode|btoa
          |\w{0,20}encoder(?:\(\))?(?:\.|->)encode))\(
      | (?P<of_several>[\[({]|[%@]\{|(?:dict|array|mapOf|listOf)\(|(?:map\[string|\[)\]string\{)
      | [\w.]{1,40}+\( )"""
)
TYPED_IN = re.compile(
    r"""[^\n;]{0,60}?(?:\.(?:fill|type|send_?[kK]eys|SendKeys|setValue|setText|val|enterText"""
    r"""|pressSequentially|insertText)\(\s*"""
    r"""|["'], with: |[)\]]["']?\s*,\s*(?=["'][^"'\n]*["']\s*\)))"""
    r"""(?=["'`])|["']\)\.value ?= ?(?=["'])"""
)
FILLED_FIELD = re.compile(
    r"(?i)password_?(?:input|field|box)?\.(?:fill|send_?keys|set\w+|equals\w*)$"
)
IN_A_TUPLE = re.compile(r"\s*+(?:[\w.$]++, ?)++")
IN_A_CHOICE = re.compile(r"""(?:\?|\bcase) *["']?$""")
OF_SEVERAL = re.compile(r"(?i)(?:password|api.?key|api.?token)s$")
# A list so named may be a parser's or hold names, but a map's values are secrets.
BY_OWNER = re.compile(r"(?i)(?:(?:auth|access|bearer|bot).?token|secret|credential)s$")
# Other tokens may be a design's or a tokenizer's, which have none for each stage.
BY_STAGE = re.compile(r"(?i)tokens (?:prod|production|live|staging|dev|development|test|ci|admin)$")
TYPES = re.compile(r"(?i)\b(?:fill|type|send_?keys)\(")
JOINED = re.compile(r"[ \t]*+(?:[+%]\s*[\w(]|\.(?:format|join|split)\b|\.\s+\$|(?:not )?in\b)")
# What may stand between a name and its string, beyond a plain link.
TO_A_STRING = re.compile(
    r"""
    (?: ["']?\]?(?:,[ ]set\w+\]|(?::[ ][\w\[\]|? ]{1,24}?|[ ]\w+\(\w+\))(?=[ ]=))?
        [ ]?(?::=|=(?![=>])|:)[ ]?
        (?: \\\n\s*+ | "?\$\((?:echo(?:[ ]-n)?|printf(?:[ ]["']?%s["']?)?)[ ]
          # A call that only wraps it
          | (?:new[ ])?(?:(?:aws|pulumi|ptr|to)\.(?:String|To|Ptr)|QString\w*|_T|TEXT|\[\]byte
              |ref|signal|useState|Field|Optional\.of|mutableStateOf)\(\s*+
          # The fallback of an expression
          | (?:[^\n;\#(),{}=]|\([^()\n]{0,80}\)){1,80}?
            (?: (?:\?\?|\|\||\?:|[ ]or|[ ]else|\?[ ][\w.$]+[ ]:|(?<=['"]\))[ ]\{)[ ]
              | \.(?:unwrap_or|orElse|getOrElse)\w*\((?:\|\w*\|[ ]|\(\)[ ]->[ ])? )
          | )
      # A function that only gives it
      | (?:[ ]=[ ])?\((?:self|cls|void)?\)[\w:>?&'.,\[\] -]{0,50}?
        (?:\s*+[{:]\s*+return[ ] | [ ]=>?\s++ | (?<=[\w)])[ ]\{\s*+)
      | (?:\)|[ ]by[ ]lazy)[ ]\{[ ] | \[\d*\][ ]?=[ ]?
      # What a test expects of it
      | (?:["']\]|\(\))?\)?\.(?:to(?:Be|(?:Strict)?Equal|[ ]eq|\.equal)|isEqualTo|Should\(\)\.Be)
        [( ]\s*+
      | \{ | [ ]string[ ]+`[^`\n]{0,80}?[dD]efault:
    )(?:[f$](?=["'][^{\n]*$))?(?=[bruLN@]?["'])
    """,
    re.VERBOSE | re.MULTILINE,
)
COMPARES = rf"(?i:equals?|_eq!?|assert_?same|cmp|compare(?:_digest)?)[( ]{GAP}(?:t, )?"
# For a name that is a symbol or an argument: what stands before it, and between it and its string.
PAIRS = (
    (re.compile(r"\bdef (?:self\.)?$"), re.compile(r"\n\s*+(?=[\"'].*\n\s*+end\b)")),
    (re.compile(r"(?:\bset :|\{:?|\(setq |\(def |(?i:\bset\())$"), re.compile(r",? +(?=[\"'])")),
    (
        re.compile(
            r"""(?i)(?:(?:env\w*|environ\.get|variable|flags?\.string|property)\(\s*"""
            r"""|[\[,] ?\()["']$"""
        ),
        re.compile(r"""["'],\s*+(?=["'])"""),
    ),
    (
        re.compile(rf"""{COMPARES}(?:[\w$>.-]*\[["']|\$(?:\w+->)?)?$"""),
        re.compile(rf"""(?:["']\]|\(\))?,{GAP}(?=b?["'])"""),
    ),
)
ASSIGNED = re.compile(r"""["']?[\]}]?(?:: [\w&]{1,24})? *+(?:=>|:?=|:) *+""")
DECLARED_AS_TEXT = re.compile(r"(?:[sS]tring(?:_view)?|\bauto) $")
COMPARED = re.compile(
    rf"""["']([^"'\n]+)["'](?:\.[eE]quals\w*\(| [=!]==? )$"""
    rf"""|{COMPARES}["']([^"'\n]+)["'],{GAP}(?:\$(?:\w+->)?)?$"""
)
GETTER = re.compile(r"(?i)^(?:.*\.)?get_?")
QUOTED_AGAIN = re.compile(r"""(\\?["'])(.+)\1""")
UNION = re.compile(r"""\??: (["'])[\w-]++\1\s{1,80}\| ["']""")
MAJOR_VERSION = re.compile(r' = "\d\d?"')
YAML_TAG = re.compile(r"(?:!!str|&[\w-]+) +(?=\S)")
NUMBER = re.compile(r"\d{4,}(?=[ \t]*(?:[,;)}#\n]|\Z))")
