"""Finds values given to a telling name, in any language or settings format."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from nova_core.api import Finding
from nova_secrets_builtin import syntax
from nova_secrets_builtin.languages import in_english
from nova_secrets_builtin.names import Holds, held_by
from nova_secrets_builtin.rules import compiled
from nova_secrets_builtin.sources import Source
from nova_secrets_builtin.values import (
    JUDGED,
    is_chosen,
    is_own_words,
    is_plain,
    is_random,
    is_strong,
    is_token,
)

LOOK_BACK = 160


def find_settings(text: str, data: bytes, source: Source) -> Iterator[Finding]:
    candidates = compiled(syntax.CANDIDATE)
    position = 0
    while match := candidates.search(data, position):
        name = syntax.NAME.match(text, word := match.start())
        position = name.end() if name else match.end()
        if setting := _read_setting(text, word, position, source):
            findings, position = setting.findings(position)
            yield from findings


def _read_setting(text: str, word: int, end: int, source: Source) -> "Setting | None":
    """Widen the telling word at `word` to its name, and read on to where the value starts."""
    line = text[max(0, word - LOOK_BACK) : word].rpartition("\n")[2]
    head = syntax.NAME.match(line[::-1])
    before = line[: -head.end()] if head else line
    name = line[len(before) :] + text[word:end]
    # In prose a name is two words: "API key".
    previous = before[-16:-1].rpartition(" ")[2] if before.endswith(" ") else ""
    holds = held_by(f"{previous} key" if name.lower() == "key" else name)
    if holds and (link := syntax.LINK.match(text, end)):
        return Setting(text, source, before, name, holds, link.lastgroup, link[0], link.end())
    return None


@dataclass
class Setting:
    """A telling name, what stands before it on its line, and the link to its value."""

    text: str
    source: Source
    before: str
    name: str
    holds: Holds
    form: str | None
    link: str
    start: int

    def findings(self, name_end: int) -> tuple[list[Finding], int]:
        """The secrets among its values, and the place where the next name may start."""
        span = self._secret()
        if not span or self._is_harmless(*span):
            unbroken = syntax.UNBROKEN.match(self.text, self.start)
            return [], unbroken.end() if unbroken else name_end
        spans = [span, *self._rest_of_list(span[1])]
        return [Finding(self.holds.kind, *span) for span in spans], spans[-1][1]

    def _is_harmless(self, start: int, end: int) -> bool:
        """Whether what reads like a secret is none in this kind of file, or at this place."""
        value = self.text[start : min(end, start + JUDGED)]
        if self.before.endswith(("?", "&")):
            return False
        if self.source is Source.LOCK:
            return not (syntax.NO_CHECKSUM.fullmatch(value) and is_chosen(value))
        if self.source is Source.STYLES:
            return start == self.start
        if self.source is Source.MESSAGES:
            is_words = is_plain(value) or ("-" in value and value.replace("-", "").isalpha())
            return is_words or not value.isascii()
        return value.isalpha() and self._repeats_account(value)

    def _repeats_account(self, value: str) -> bool:
        """Whether the password is the user's or database's name, which is sent all the same."""
        near = self.text[max(0, self.start - 300) : self.start + 300]
        return value in syntax.ACCOUNT.findall(near)

    def _secret(self) -> tuple[int, int] | None:
        if self.form == "element":
            return self._element()
        if self.before.endswith("${") and syntax.EXPANSION.match(self.text, self.start - 1):
            return None
        if default := syntax.DEFAULT.match(self.text, self.start):
            return default.span(1) if self._fits(default[1]) else None
        if quoted := syntax.QUOTED.match(self.text, self.start):
            start, end = quoted.span(quoted.lastindex or 0)
            value = self.text[start:end]
            return (start, end) if self._fits(value) and self._quoted_counts(value) else None
        return self._bare()

    def _rest_of_list(self, end: int) -> Iterator[tuple[int, int]]:
        while self._opens_list() and (item := syntax.NEXT_IN_LIST.match(self.text, end)):
            end = item.end()
            if self._fits(item[2]):
                yield item.span(2)

    def _opens_list(self) -> bool:
        return self.link.rstrip().endswith("[")

    def _fits(self, value: str) -> bool:
        is_word = self.holds is Holds.PASSWORD and self._sets_password() and is_own_words(value)
        return is_word or self.holds.fits(value)

    def _sets_password(self) -> bool:
        """Whether this is a variable for a password, and no label or name of a stored secret."""
        is_variable = self.name.isupper() or (self.source is Source.CODE and "." not in self.name)
        is_named = "passw" in (in_english(self.name) or self.name.lower())
        return is_variable and self.link.strip() == "=" and is_named

    def _element(self) -> tuple[int, int] | None:
        opens = self.before.endswith(("<", ":", '"', "'", "<key>", "<name>"))
        content = syntax.CONTENT.match(self.text, self.start) if opens else None
        if not content or not self._fits(value := content[1] or content[2]):
            return None
        is_label = self.before.endswith('"') and is_plain(value)
        return None if is_label else content.span(content.lastindex or 0)

    def _quoted_counts(self, value: str) -> bool:
        if syntax.BETWEEN_STRINGS.match(value) and not is_token(value):
            return False
        if self._opens_list():
            return is_token(value) or is_strong(value)
        if self.form == "argument" and not self._is_option():
            if self.before.rstrip("\"' ").endswith("("):
                return self.name.isupper() or not (is_plain(value) or self._is_choice(value))
            return value.isalnum() and is_token(value, 16)
        if self.form == "call" and not syntax.SETTER.search(self.name):
            return is_token(value, 16)
        if self.form in ("space", "prose") and not self._is_directive():
            is_statement = self._starts_line() or self.before.rstrip().endswith("#define")
            return self._stands_out(value) or (is_statement and self._is_lone_word(value))
        # `password: "text"` in a program is more often a label than a password.
        is_label = self.source is Source.CODE and self.link.strip(" \"'") in (":", "=>")
        return not (is_label and is_plain(value) and len(value) < 15)

    def _is_choice(self, value: str) -> bool:
        """Whether the name and the value are only the first two of a list of words."""
        return bool(syntax.MORE_WORDS.match(self.text, self.start + len(value) + 2))

    def _bare(self) -> tuple[int, int] | None:
        if self.source is Source.CODE and not self._may_be_text():
            return None
        if self.link.startswith("]") and "[" in self.before and self.before.endswith("="):
            return None  # A style's selector: input[type=password]:focus.
        if self.link == ":" and self.before.endswith((*"@<=~!*/^", "%(")):
            return None  # A chance match in packed data, a media type or a reference.
        pattern = self._bare_pattern()
        first = pattern.match(self.text, self.start, self.start + JUDGED)
        if not first:
            return None
        if whole := self._rest_of_line(first[0]):
            return whole
        value = self._trimmed(first[0], pattern)
        if not (self._fits(value) and self._bare_counts(value)):
            return None
        # What was judged may be only the start of the value.
        value = self._trimmed((pattern.match(self.text, self.start) or first)[0], pattern)
        end = self.start + len(value)
        if self.form == "assign" and "\n" in self.link:
            block = syntax.NEXT_IN_BLOCK.match(self.text, end)
            end = block.end() if block else end
        return self.start, end

    def _bare_pattern(self) -> re.Pattern[str]:
        if self.before.endswith(("?", "&", "&amp;")):
            return syntax.IN_QUERY
        if self._is_in_list():
            return syntax.IN_LIST
        return syntax.ON_OWN_LINE if self._starts_line() else syntax.IN_TEXT

    def _trimmed(self, value: str, pattern: re.Pattern[str]) -> str:
        """Drop the punctuation of the sentence or the expression round the value."""
        if pattern is syntax.IN_TEXT:
            return value.rstrip(".,;)]}")
        is_whole_line = self.source is Source.SETTINGS and self.link == "="
        return value if is_whole_line else value.rstrip(",;")

    def _rest_of_line(self, first: str) -> tuple[int, int] | None:
        """A password with spaces in it, where the format lets one go without quotes."""
        if self.holds is not Holds.PASSWORD or self.form != "assign" or not self._starts_line():
            return None
        rest = syntax.SPACED.match(self.text, self.start)
        if not rest or "#" in self.before:
            return None
        if self.source is Source.SETTINGS and is_strong(first) and self._fits(first):
            return rest.span() if self._bare_counts(first) else None
        is_setting = self.source is Source.SETTINGS or self.name.isupper()
        return rest.span() if is_setting and self._fits(rest[0]) else None

    def _bare_counts(self, value: str) -> bool:
        if syntax.is_code(value) and not (self._is_variable() and is_strong(value)):
            return False
        end = self.start + len(value)
        ends_line = bool(syntax.LINE_END.match(self.text, end, end + JUDGED))
        if self.form in ("space", "prose", "cell", "below"):
            return self._counts_in_prose(value, ends_line)
        if self.source is Source.CODE and not syntax.in_string_or_comment(self.before):
            return value.isalnum() and is_token(value, 16)
        is_entry = self.source is Source.SETTINGS and self._starts_line() and ends_line
        is_literal = is_entry or self._is_variable()
        if syntax.MEMBER.fullmatch(value):
            is_dated = is_literal and value[-2:].isdigit() and "_" not in value
            return is_dated or all(map(is_random, value.split(".")))
        if is_plain(value):
            return is_literal or self._is_passphrase(value)
        return is_literal or not syntax.names_a_variable(value)

    def _counts_in_prose(self, value: str, ends_line: bool) -> bool:
        if self.form == "below":
            return self._stands_out(value) and is_chosen(value)
        if self._is_directive():
            return not is_plain(value) or self._is_passphrase(value) or self.name.isupper()
        is_entry = self.source is Source.SETTINGS or self.name.isupper()
        if is_entry and ends_line and self._starts_line() and self._is_lone_word(value):
            return True
        return self._stands_out(value)

    def _is_lone_word(self, value: str) -> bool:
        """Whether a word that is alone on its line with the name can be its value."""
        if self.name.lower() == "pass" or syntax.names_a_variable(value):
            return False
        return bool(re.search(r"\d", value)) or is_token(value) or self._is_passphrase(value)

    def _stands_out(self, value: str) -> bool:
        """Whether a word after the name can't just be the next word of the sentence."""
        if self.name.lower() in ("pass", "auth") or syntax.is_code(value):
            return False
        if syntax.names_a_variable(value) or syntax.MEMBER.fullmatch(value):
            return False
        if is_token(value, 16) or is_strong(value):
            return True
        return self.form != "space" and (self._is_passphrase(value) or not is_plain(value))

    def _is_passphrase(self, value: str) -> bool:
        return value.count("-") >= 2 and self.holds is Holds.PASSWORD

    def _may_be_text(self) -> bool:
        """In a program, whether this may be within a string or a comment."""
        return self._starts_line() or syntax.in_string_or_comment(self.before)

    def _is_variable(self) -> bool:
        """Whether it is set as in a shell, a URL or a connection string, where all is literal."""
        in_query = self.before.endswith(("?", "&"))
        is_literal = self.name.isupper() or self._is_option() or self._is_in_list() or in_query
        return self.link == "=" and is_literal

    def _is_in_list(self) -> bool:
        return self.before.rstrip().endswith(";") and "=" in self.before

    def _is_option(self) -> bool:
        return self.name.startswith("-")

    def _is_directive(self) -> bool:
        return self._is_option() or bool(syntax.DIRECTIVE.search(self.before[-24:]))

    def _starts_line(self) -> bool:
        return len(self.before) < LOOK_BACK // 2 and bool(syntax.LINE_START.fullmatch(self.before))
