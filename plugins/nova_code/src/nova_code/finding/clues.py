"""What a task's text offers to go by."""

import math
import re
from dataclasses import dataclass
from itertools import islice

from nova_code.finding.glossary import in_english
from nova_code.finding.literals import (
    as_key,
    phrases,
    phrases_around_values,
    strings,
    without_values,
)
from nova_code.finding.places import Place, places
from nova_code.finding.reports import without_headings
from nova_code.finding.roles import module_name
from nova_code.finding.words import STANDARD_NAME, UNSPACED, WORD, common_terms, terms, terms_of

_MOST_TERMS = 400
_MOST_QUOTES = 60
_MOST_PHRASES = 1500
_COMMON = 0.3
_BRIEF = 20
_FEW_NAMES = 3
_IN_ANY_LANGUAGE = ("false", "nil", "none", "null", "true", "undefined")
_OF_ANY_REPORT = re.compile(r"[\d.]+|x8664|amd64|arm64|aarch64")
"""As keys: a number, a version or the reporter's processor."""
# Of a link only the last name says anything.
_LINK = re.compile(r"https?://[^\s/]++(?:[^\s)]*[/#])?")
_CALLED = re.compile(r"\b[^\W\d]\w++(?=!?\(|! ?\{|<\w)")
_SET_OFF = re.compile(r"(?<!`)`([^\W\d]\w++)`")
_QUALIFIER = re.compile(r"\b\w++(?=(?:\.|::|#|->)\w)")
_LOOKS_LIKE_CODE = re.compile(r"(?<=[`.:@#])[^\W\d]\w+|\b[^\W\d]\w++(?=[!`]|\.\w|::)")
# What an example defines for itself is seldom the project's.
_OWN = re.compile(r"\b(?:class|struct|let|var|const|auto|val) (?:mut )?(\w+)")
OPTION = re.compile(r"(?<![\w-])(?:--|@)[A-Za-z][\w-]+")
_SHORT_OPTION = re.compile(r"(?<![^\s(`'\"/])-[A-Za-z](?![\w-])")
_SHORT_OPTION_SET_OFF = re.compile(r"""(?<=[`'"])-[A-Za-z](?=[`'"])""")
# A setting such as `history-limit` or `core.editor`, or a file's suffix.
_JOINED = re.compile(r"(?<![\w./-])(?:[a-z]\w++(?:[-./][a-z]\w*+)++|\.[a-z]\w++)(?![(/])")
# Such as `:nth-child(2)`. With dots in place of hyphens, it would be a call.
_HYPHENATED = re.compile(r"(?<![\w./-])[a-z]++(?:-[a-z]++)++(?=\()")
# CMake, compilers and Java take a setting as `-DNAME`.
_DEFINE = re.compile(r"(?<![\w-])-D(?=[A-Za-z\d]++[._=])")
_QUOTED = re.compile(
    r'"([^"\n]{8,200})"|(?<!\w)\'([^\'\n]{8,200})\'|`([^`\n]{8,200})`'
    "|[\u201c\u00ab\u300c]([^\u201d\u00bb\u300d\n]{4,200})"
)
_RAISED = re.compile(r"(?<![\w.])(?:\w++\.)*+([A-Z]\w*(?:Error|Exception))(?=: )")
_RAISED_CLASS = 0.25
_FRAME = re.compile(r'^[ \t]*(File ".*", line \d.*(\n {4}.*)?|at \S.*:\d+\)?)$', re.MULTILINE)


@dataclass(frozen=True)
class Clues:
    text: str
    terms: dict[str, float]
    spellings: dict[str, str]
    """A word of the task for each term."""
    title: set[str]
    """The terms of the first line."""
    names: dict[str, float]
    """Words that may be a definition's name, each with how sure that is."""
    members: set[str]
    """Pairs such as `Basket.total`, however the task joins them."""
    qualifiers: set[str]
    """Names that only ever stand before a member, such as `Basket` there."""
    quotes: list[str]
    """Text that may stand in the code, such as an error message or a pasted line."""
    keys: dict[str, float]
    """Options and other words that may stand in the code as strings, with how sure that is."""
    written: set[str]
    """The words and keys as the task spells them."""
    options: set[str]
    """As they are typed, such as `--no-color` or `-n`."""
    phrases: set[str]
    places: list[Place]

    @property
    def single_terms(self) -> set[str]:
        """Those that are words of the task, rather than two of its words joined."""
        return self.terms.keys() & self.spellings.keys()

    @property
    def is_brief(self) -> bool:
        """A sentence or two, rather than a report."""
        return len(self.single_terms) <= _BRIEF


def clues(task: str, paths: list[str]) -> Clues:
    spaced = UNSPACED.sub(r" \g<0> ", task)
    found = places(_RAISED.sub(r"\1", spaced), paths)
    text = _DEFINE.sub("", _LINK.sub(" ", without_headings(spaced)))
    for path in sorted({place.path for place in found}, key=lambda path: (-len(path), path)):
        # It leads to its file. As words, its folders would lead to every file beside that.
        text = text.replace(path, f"{module_name(path)} ")
    prose, first_line = _FRAME.sub("", text), text.partition("\n")[0][:300]
    title = set(terms(f"{first_line} {in_english(first_line)}"))
    english = in_english(prose)
    counts, words = terms(f"{prose} {english}"), WORD.findall(f"{text} {english}")
    weights = dict.fromkeys(terms(text), 0.4) | {
        term: 1 + math.log(count) + 2 * (term in title) for term, count in counts.items()
    }
    for term in _compounds(prose) - weights.keys():
        weights[term] = 0.7
    for term in _compounds(first_line):
        weights[term] = max(weights.get(term, 0), 2)
        title.add(term)
    for term in common_terms() & weights.keys():
        weights[term] *= _COMMON
    kept = sorted(weights, key=lambda term: (-weights[term], term))[:_MOST_TERMS]
    names = _names(prose, first_line)
    # The fault lies where an error is raised, and seldom in its class.
    names |= {x: min(names[x], _RAISED_CLASS) for x in _RAISED.findall(prose) if x in names}
    return Clues(
        task,
        {term: weights[term] for term in kept},
        {term: word for word in sorted(words, key=len)[::-1] for term in terms_of(word)},
        title.intersection(kept),
        names,
        {f"{a}.{b}" for a, b in re.findall(r"\b(\w++)(?=(?:\.|::|#|->)(\w+))", text)},
        set(_QUALIFIER.findall(prose)) - set(WORD.findall(_QUALIFIER.sub("", prose))),
        _quotes(task),
        _keys(prose, first_line, names),
        {x.strip("-.") for x in re.findall(r"[\w./-]+", prose)},
        set(options_of(prose)),
        _phrases(prose),
        found,
    )


def options_of(task: str) -> list[str]:
    """A single letter in a pasted command is mostly another program's, or beside the point."""
    short = _SHORT_OPTION.findall(task.partition("\n")[0]) + _SHORT_OPTION_SET_OFF.findall(task)
    return list(dict.fromkeys([*short, *OPTION.findall(task)]))


def _phrases(text: str) -> set[str]:
    """Braces mark a value in pasted code, but in pasted JSON they hold the message."""
    readings = (text, without_values(text), text.replace("{", " "))
    found = (*map(phrases, readings), phrases_around_values(text))
    return set().union(*(islice(each, _MOST_PHRASES) for each in found))


def _compounds(text: str) -> set[str]:
    """What is two words in a sentence is often one name in code."""
    pairs = re.findall(r"\b([A-Za-z]{2,}+)(?=[ -]([A-Za-z]{2,})\b)", text)
    return {terms_of(f"{a}_{b}")[-1] for a, b in pairs if terms_of(a) and terms_of(b)}


def _names(text: str, title: str) -> dict[str, float]:
    called = {*_CALLED.findall(text), *_SET_OFF.findall(text)}
    marked, names = set(_LOOKS_LIKE_CODE.findall(text)), dict[str, float]()
    words = dict.fromkeys(WORD.findall(re.sub(STANDARD_NAME, "", text)))
    for word in [x for x in words if x not in _IN_ANY_LANGUAGE][:_MOST_TERMS]:
        is_compound = "_" in word or (word[1:] != word[1:].lower() and not word.isupper())
        if is_compound or word in called or word in marked:
            names[word] = 1 if is_compound else 0.9 if word in called else 0.6
        elif word.isupper() and len(word) > 3:
            names[word] = 0.5
        elif not common_terms().issuperset(terms_of(word)):
            names[word] = 0.3 if word.istitle() else 0.1
    in_title, own = set(WORD.findall(title)), set(_OWN.findall(text))
    # A report's examples are full of names. Who gives only a few means them, wherever.
    are_few = sum(sureness > 0.5 for sureness in names.values()) <= _FEW_NAMES
    for word in names.keys() - in_title:
        if word == "main" and not are_few:  # Nearly every example has one.
            del names[word]
        else:
            is_stray = word in own or (not are_few and common_terms().issuperset(terms_of(word)))
            names[word] *= 0.15 if is_stray else 1 if are_few and names[word] > 0.5 else 0.5
    return names


def _keys(text: str, title: str, names: dict[str, float]) -> dict[str, float]:
    keys = {as_key(name): names[name] for name in sorted(names, key=names.__getitem__)}
    quoted = {*strings(text), *re.findall(r"`([^`\s]+)`", text), *_HYPHENATED.findall(text)}
    for each in {*quoted, *_JOINED.findall(text), *options_of(text)}:
        # Many a plain word is a string somewhere, but one of several parts is so by no accident.
        sureness = 0.4 if each.isalpha() and each.islower() else 1
        if key := as_key(each):
            keys[key] = max(keys.get(key, 0), sureness * (1 if each in title else 0.5))
    in_title = {as_key(x.strip("`'\".,")) for x in title.split()}
    telling = (key for key in keys if len(key) > 2 or re.match(r"\W", key))
    meant = (key for key in telling if not _OF_ANY_REPORT.fullmatch(key) or key in in_title)
    return {key: keys[key] for key in meant if key not in _IN_ANY_LANGUAGE}


def _quotes(task: str) -> list[str]:
    found = ["".join(groups).strip() for groups in _QUOTED.findall(task)]
    for line in _FRAME.sub("", task).split("\n"):
        line = line.strip().lstrip("+->").strip()
        if 20 <= len(line) <= 200:
            found.append(line)
        # A message has values filled in, so the parts between them are tried too.
        if message := re.search(r"(?i:error|exception|warning|panic)\w*: (.{1,300})", line):
            parts = re.split(r"""'[^']*'|"[^"]*"|\d+|[:.,] """, message[1])
            found += [part.strip(" .") for part in parts if len(part) > 14]
    usable = [text for text in dict.fromkeys(found) if " " in text or UNSPACED.search(text)]
    return usable[:_MOST_QUOTES]
