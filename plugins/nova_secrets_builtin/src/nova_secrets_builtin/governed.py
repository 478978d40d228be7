"""Finds every literal that a telling name governs, also where the name stands apart from it."""

import re
from collections.abc import Callable, Iterable, Iterator

from nova_core.api import Finding
from nova_secrets_builtin import brackets, records, syntax, ways
from nova_secrets_builtin.brackets import Span
from nova_secrets_builtin.literals import is_literal
from nova_secrets_builtin.names import Holds, held_by_any, is_harmless
from nova_secrets_builtin.rules import compiled, words
from nova_secrets_builtin.settings import LOOK_BACK
from nova_secrets_builtin.sources import Source
from nova_secrets_builtin.values import is_chosen, is_plain, pieces, remembered

# For RE2. In prose and in expressions the word is followed by none of these.
_TELLING = (
    r"(?i:passw(?:or)?d\(|(?:passw(?:or)?d|(?:api|secret)_?key|(?:api|access)_?token)(?:\)\n|;))|"
    r"(?:(?i:pass(?:words?|wd|phrase|code)?|ps?wd?|psk|secrets?|tokens?|keys?|cred(?:s|entials?)"
    r"|auth(?:orization)?|bearer|jwt|salt|pepper|hmac|mnemonic)|PIN|[^a-zA-Z]pin|PAT)"
    r"(?:[A-Z0-9_-][\w-]{0,30})?"
    r"""(?:[\\"'`\]>/<]|\*\*|[ \t]*(?:[:=\n]|\(b?["'\n]|\{ get|[?+|!]=|\|\||\?\?|or ["'])"""
    r"|\((?:self|cls|void)?\)|\[\d*\] ?="
    r"""|\)?\.(?:fill|type|send|set|val|[eE]quals)|\{["']|\(?\) ?[{:.)|&;]"""
    r"""|(?:\(\))?,[\s+-]*(?:["']|set)"""
    r"""| (?:by |N?VARCHAR|n?varchar)"""
    r"""|, *(?:value|type)|[ \t]+(?:["'\\]|[^\s]{1,40}(?:\n|$| +[-|&;])|string|str|As ))"""
)
_NAME = re.compile(r"[\w.\u0300-\u036f-]{0,60}+")
_SCHEME = re.compile(r"(?i)(?:bearer|basic|token) ")
_BARE_WORD = re.compile(r"""(?:(?![;,&][A-Za-z][\w ]{0,30}=|</|&\s|\\[n"])[^\s"'`\x1b]){1,300}+""")
_REST_OF_LINE = re.compile(r"[^\s#](?:(?!\s#)[^\n]){,300}+")


def find_governed(text: str, data: bytes, labels: list[Span], source: Source) -> Iterator[Finding]:
    starts = {match.start() + 1 for match in compiled(_TELLING).finditer(data)}
    done = 0
    for word in sorted(starts | {start for start, _ in labels}):
        if word < done:
            continue
        line = text[max(0, word - LOOK_BACK) : word].rpartition("\n")[2]
        head, tail = _NAME.match(line[::-1]), _NAME.match(text, word)
        before = line[: len(line) - (head.end() if head else 0)]
        done = tail.end() if tail else word
        name = line[len(before) :] + text[word:done]
        is_api_key = name.lower() == "key" and before.lower().endswith("api ")
        if holds := Holds.TOKEN if is_api_key else _held_by(name):
            for start, end in _Governor(text, source, before, name, done, holds).values():
                yield Finding(holds.kind, start, end)
                done = max(done, end) if start - done < 8 else done


@remembered
def _held_by(name: str) -> Holds | None:
    if pieces(name)[-1:] == ["pin"]:
        return Holds.PASSWORD if words("pins").issuperset(pieces(name)) else None
    if ways.FILLED_FIELD.search(name):
        return Holds.PASSWORD
    return held_by_any(name) or held_by_any(name.rpartition(".")[2])


class _Governor:
    """A telling name that ends at `end`, with what stands before it on its line."""

    def __init__(
        self, text: str, source: Source, before: str, name: str, end: int, holds: Holds
    ) -> None:
        self.text, self.source, self.before = text, source, before
        self.name, self.end, self.holds = name, end, holds
        self.start = end - len(name)
        self.lead = text[max(0, self.start - 80) : self.start]

    def values(self) -> list[Span]:
        if self._is_no_variable():
            return []
        for find in self._finders():
            if found := list(find()):
                return found
        return []

    def _finders(self) -> list[Callable[[], Iterator[Span]]]:
        """Those that can apply, the nearest first. Most names are a dictionary's `key`."""
        finders = [self._of_option] if self.name.startswith("-") else []
        if self.holds is not Holds.MAYBE_TOKEN:
            finders.append(self._typed_in)
        finders += self._in_record, self._otherwise_quoted
        if self.text.startswith(("(", "{"), self.end):
            finders.append(self._passed)
        elif self.text.startswith(('",', "',"), self.end):
            finders.append(self._beside_in_a_call)
        elif self.name.endswith(("s", "S")):
            finders.append(self._listed)
        finders.append(self._linked)
        if self.source is not Source.CODE or self.before.endswith('variable "'):
            finders.append(self._below)
        is_sure = self.holds is Holds.TOKEN and len(pieces(self.name.rpartition(".")[2])) > 1
        if is_sure or self.holds is Holds.PASSWORD:
            finders.append(self._further_off)
        return finders

    def _is_no_variable(self) -> bool:
        """It is a field with a union of strings for its type, or a package with its version."""
        if self.source is Source.CODE:
            return bool(ways.UNION.match(self.text, self.end))
        has_version = ways.MAJOR_VERSION.match(self.text, self.end)
        return bool(has_version) and "dependencies" in records.section_at(self.text, self.end)

    def _judged(self, start: int, end: int, name: str | None = None) -> Iterator[Span]:
        if scheme := _SCHEME.match(self.text, start, end):
            start, name = scheme.end(), "api_token"
        if is_literal(self.holds, self.text[start:end], self.name if name is None else name):
            yield start, end

    def _quoted(self, start: int) -> Span | None:
        if default := syntax.DEFAULT.match(self.text, start):
            return default.span(1)
        quoted = syntax.QUOTED.match(self.text, start)
        if not quoted or ways.JOINED.match(self.text, quoted.end()):
            return None
        span = quoted.span(quoted.lastindex or 0)
        if again := ways.QUOTED_AGAIN.fullmatch(self.text, *span):  # a string of generated code
            span = again.span(2)
        return None if syntax.BETWEEN_STRINGS.match(self.text[slice(*span)]) else span

    def _word(self, start: int, name: str | None = None) -> Iterator[Span]:
        """A string, or a word where a shell would take one literally."""
        if span := self._quoted(start):
            yield from self._judged(*span, name)
        elif (word := _BARE_WORD.match(self.text, start)) and not syntax.is_code(word[0]):
            value = word[0].partition("<")[0] if self.text[start - 1] == ">" else word[0]
            yield from self._judged(start, start + len(value.rstrip(".,;)]}/\\")), name)

    def _strings(self, starts: Iterable[int], name: str | None = None) -> Iterator[Span]:
        """Among arguments and fields, a string may also name something kept beside the secret."""
        for span in filter(None, map(self._quoted, starts)):
            if not is_harmless(self.text[slice(*span)]):
                yield from self._judged(*span, name)

    def _arguments(self, start: int) -> list[int]:
        return [at for key, (at, _) in brackets.entries(self.text, start) if not key]

    def _passed(self) -> Iterator[Span]:
        """The name is that of a function, or of a string that is being constructed."""
        checks = ways.CHECKS.search(self.name)
        if checks or ways.TAKES.search(self.name) or ways.DECLARED_AS_TEXT.search(self.before):
            starts = self._arguments(self.end + 1)
            # `checkPassword` is about a password as a variable, but is given one as a function.
            name = "password" if checks else self.name
            yield from self._strings(starts if self.holds is Holds.PASSWORD else starts[:1], name)

    def _beside_in_a_call(self) -> Iterator[Span]:
        """The name is an argument, and another is its value or its default."""
        if ways.BUILD_FIELD.search(self.lead):
            yield from self._strings(self._arguments(self.end + 2)[:1])
        elif ways.FIRST_ARGUMENT.search(self.lead):
            yield from self._strings(records.defaults_in(self.text, self.end + 2))
            sets = ways.SETTER.search(self.lead) and self.name not in words("vague")
            if sets and len(rest := self._arguments(self.end + 2)) == 1:
                yield from self._strings(rest)

    def _of_option(self) -> Iterator[Span]:
        is_option = not self.before[-1:].isalnum()
        link = ways.AFTER_AN_OPTION.match(self.text, self.end) if is_option else None
        if not link or not words("about").isdisjoint(pieces(self.name)):
            return
        is_declared = re.search(r"(?i)(?:argument|option|flag)\w*\(", self.before)
        for start, end in () if is_declared else self._word(link.end(), "api_token"):
            value = self.text[start:end]
            is_prose = link[0].isspace() and self.text[start - 1].isspace() and value.isalpha()
            is_help = is_prose and (
                len(link[0]) > 1 or value in words("ordinary") - words("samples")
            )
            if not (is_help or (value.isupper() and value.isalpha()) or value[0] in "<["):
                yield start, end

    def _typed_in(self) -> Iterator[Span]:
        """A browser test names the field, and then fills it."""
        link = ways.TYPED_IN.match(self.text, self.start)
        if not link or (link[0].rstrip().endswith(",") and not ways.TYPES.search(self.before)):
            return
        if span := self._quoted(link.end()):
            yield from self._judged(*span, "")

    def _in_record(self) -> Iterator[Span]:
        """The name is itself a field's value, and another field has the secret."""
        if found := records.value_in_record(self.text, self.before, self.end):
            start, is_bare = found
            if span := self._quoted(start):
                yield from self._judged(*span)
            elif is_bare and self.source is not Source.CODE:
                yield from self._word(start)

    def _otherwise_quoted(self) -> Iterator[Span]:
        link = ways.ASSIGNED.match(self.text, self.end)
        string = link and syntax.OTHERWISE_QUOTED.match(self.text, link.end())
        is_perl = self.before.endswith("$") or (link and "=>" in link[0])
        if string and re.match(r"qq?[(\[]", string[0]) and not is_perl:
            return  # a call, or an item of a list
        # In data and in most code, two brackets open a list of lists.
        if string and not (string[0].startswith("[[") and re.search("[, ]", string[0])):
            yield from self._judged(*string.span(string.lastindex or 0))

    def _below(self) -> Iterator[Span]:
        for key, start in records.values_below(self.text, self.before, self.end):
            if key is None or self._is_one_of_several(key):
                yield from self._word(start)

    def _is_one_of_several(self, key: str) -> bool:
        """Whether the entry with this key, or with none, is a secret by the name of its group."""
        if key.lower() in words("settings"):
            return False
        is_owners = key and ways.BY_OWNER.search(self.name) and not is_harmless(key)
        is_stages = ways.BY_STAGE.search(f"{self.name} {key}")
        return bool(is_owners or is_stages or ways.OF_SEVERAL.search(self.name))

    def _further_off(self) -> Iterator[Span]:
        """Only for a name that leaves no doubt, as a parser's `token` does."""
        text, lead = self.text, self.lead
        name = ways.GETTER.sub("", self.name)
        if above := records.default_above(text, self.start):
            yield from self._strings([above])
        if opens := ways.OPENS.match(text, self.end):
            yield from self._strings(self._arguments(opens.end())) if opens["hashes"] else ()
            yield from self._strings(records.defaults_in(text, opens.end()))
        compares = "quals" in lead or lead.rstrip().endswith(("=", ",", "$", "->"))
        if compares and (
            compared := ways.COMPARED.search(text, self.start - len(lead), self.start)
        ):
            yield from self._judged(*compared.span(compared.lastindex or 0), name)
        # What follows is tried first: a match at one place costs far less than a search.
        links = [
            x
            for ahead, after in ways.PAIRS
            if (x := after.match(text, self.end)) and ahead.search(lead)
        ]
        for link in (*links, ways.TO_A_STRING.match(text, self.end)):
            span = link and self._quoted(link.end())
            if span and not is_harmless(text[slice(*span)]):
                if not (ways.IN_A_CHOICE.search(lead) or ways.IN_A_TUPLE.fullmatch(self.before)):
                    yield from self._judged(*span, name)
                return

    def _linked(self) -> Iterator[Span]:
        if self.text[self.end : self.end + 2] in ('" ', "' "):
            yield from self._set_by_a_command(self.end + 2)
        link = syntax.LINK.match(self.text, self.end)
        if not link or (link[0] == " = " and ways.IN_A_TUPLE.fullmatch(self.before)):
            return
        form, start = link.lastgroup, link.end()
        in_a_shell = self.before.endswith("${") and "." not in self.name
        if in_a_shell and syntax.EXPANSION.match(self.text, start - 1):
            return
        if default := syntax.DEFAULT.match(self.text, self.start - 2):
            yield from self._judged(*default.span(1))
        elif form == "element":
            yield from self._content(start)
        elif form == "space":
            yield from self._set_by_a_command(start)
        elif form in ("argument", "call") or link[0].rstrip().endswith("["):
            return
        elif span := self._quoted(start):
            yield from self._judged(*span) if self._gives(form, link[0], *span) else ()
        elif form in ("assign", "pair", "below"):
            yield from self._bare(link[0], start)

    def _gives(self, form: str | None, link: str, start: int, end: int) -> bool:
        """Whether the link makes this string the name's value, and not the next of a list."""
        value = self.text[start:end]
        if re.search("[=!]=", link) and self.holds is not Holds.PASSWORD:
            return len(pieces(self.name.rpartition(".")[2])) > 1 and not value.isalpha()
        is_choice = link.strip("\"' ") == ":" and ways.IN_A_CHOICE.search(self.before)
        return not is_choice and (form not in ("prose", "cell") or self.holds is Holds.PASSWORD)

    def _listed(self) -> Iterator[Span]:
        opens = ways.OPENS.match(self.text, self.end)
        if not opens or not opens["of_several"]:
            return
        bare = self.source is Source.SETTINGS
        for key, item in brackets.entries(self.text, opens.end(), brackets.LONGEST_ROW):
            if self._is_one_of_several(key):
                for span in brackets.strings_in(self.text, item, bare=bare):
                    yield from self._judged(*span)

    def _content(self, start: int) -> Iterator[Span]:
        opens = re.search(r"<(?:\w+:)?$|<(?:key|name)>$|\b(?:name|key)=[\"']$", self.before)
        if opens and (content := syntax.CONTENT.match(self.text, start)):
            begin, end = content.span(content.lastindex or 0)
            yield from self._judged(begin, begin + len(self.text[begin:end].rstrip()))

    def _set_by_a_command(self, start: int) -> Iterator[Span]:
        if not (command := ways.SETS.search(self.before)):
            return
        is_alone = not command[0].strip()
        # Gradle and Ruby call a setter with no brackets.
        is_call = self.holds is Holds.PASSWORD and self.text.startswith(("'", '"'), start)
        if (
            is_alone
            and not is_call
            and (self.source is not Source.SETTINGS or self.name.lower() == "pass")
        ):
            return
        for span in self._word(start):
            is_quoted = self.text[span[0] - 1] in "\"'"
            ends_line = syntax.LINE_END.match(self.text, span[1] + is_quoted)
            is_word = not is_quoted and self.text[slice(*span)] in words("ordinary") - words(
                "samples"
            )
            if ends_line and not is_word and (is_quoted or self.source is not Source.CODE):
                yield span

    def _bare(self, link: str, start: int) -> Iterator[Span]:
        text, sign = self.text, link.strip("\"' \t")
        starts_line = bool(syntax.LINE_START.fullmatch(self.before.rstrip("\"'")))
        is_text = self.source is not Source.CODE or syntax.in_string_or_comment(self.before)
        in_query = self.before.endswith(("?", "&", ";", "-D"))
        if self.holds is Holds.PASSWORD and (number := ways.NUMBER.match(text, start)):
            yield from self._judged(*number.span())
        elif self.before.endswith(" /") and link == ":":  # an option on Windows
            yield from self._word(start)
        elif (
            (link == "=" or sign == "?=")
            and is_text
            and (self.name.isupper() or self.name[0] == "-" or in_query)
        ):
            word = _BARE_WORD.match(text, start)
            is_whole_line = starts_line and self.source is Source.SETTINGS
            if is_whole_line and (rest := _REST_OF_LINE.match(text, start)) and "=" not in rest[0]:
                yield from self._judged(start, start + len(rest[0].rstrip(" \\")))
            elif word and not (word[0].rstrip(",)").isupper() and word[0].rstrip(",)").isalpha()):
                yield from self._word(start)
        elif (
            self.source is Source.SETTINGS
            and sign[:1] in ":="
            and (rest := _REST_OF_LINE.match(text, start))
        ):
            value = rest[0].rstrip() if starts_line else re.split(r"[,}\s]", rest[0])[0]
            if tag := ways.YAML_TAG.match(value):
                start, value = start + tag.end(), value[tag.end() :]
                yield from self._word(start) if value[0] in "\"'" else ()
            is_entry = starts_line or self.before.rstrip().endswith(("{", ","))
            is_syntax = value[:1] in "{[|>&*!\"'" or value.endswith(",") or syntax.is_code(value)
            if is_entry and value and not is_syntax and ": " not in value:
                yield from self._judged(start, start + len(value))
        elif self.source is not Source.CODE and sign[:1] in ":=":
            yield from self._in_output(start, starts_line)

    def _in_output(self, start: int, starts_line: bool) -> Iterator[Span]:
        """Code and settings are mixed here, so a word counts only if no program would use it."""
        for span in self._word(start):
            value = self.text[slice(*span)]
            if syntax.MEMBER.fullmatch(value) or self.text[span[1] : span[1] + 1] in ("(", "["):
                continue
            is_entry = starts_line and syntax.LINE_END.match(self.text, span[1])
            is_name = syntax.names_a_variable(value) and value not in words("samples")
            is_name |= (
                value.isidentifier() and value.isascii() and is_plain(value) and not value.islower()
            )
            is_set = is_entry and self.holds is Holds.PASSWORD and not is_name and "_" not in value
            if (is_set and self.text[span[1] : span[1] + 1] != ";") or is_chosen(value):
                yield span
