"""What a task's text offers to go by."""

import math
import re
from dataclasses import dataclass

from nova_code.finding.glossary import in_english
from nova_code.finding.places import Place, places
from nova_code.finding.words import UNSPACED, WORD, terms, terms_of

_MOST_CHARACTERS = 40_000
_MOST_TERMS = 400
_MOST_QUOTES = 60
_LINK = re.compile(r"https?://[^\s/]+|<!--.{0,1000}?-->", re.DOTALL)
_LOOKS_LIKE_CODE = re.compile(r"(?<=[`.:@#])[^\W\d]\w+|\b[^\W\d]\w++(?=[(`]|\.\w|::)")
_QUOTED = re.compile(
    r'"([^"\n]{8,200})"|(?<!\w)\'([^\'\n]{8,200})\'|`([^`\n]{8,200})`'
    "|[\u201c\u00ab\u300c]([^\u201d\u00bb\u300d\n]{4,200})"
)
_FRAME = re.compile(r'^[ \t]*(File ".*", line \d.*(\n {4}.*)?|at \S.*:\d+\)?)$', re.MULTILINE)


@dataclass(frozen=True)
class Clues:
    terms: dict[str, float]
    spellings: dict[str, str]
    """A word of the task for each term."""
    title: set[str]
    """The terms of the first line."""
    names: dict[str, float]
    """Words that may be a definition's name, each with how sure that is."""
    members: set[str]
    """Pairs such as `Basket.total`, however the task joins them."""
    quotes: list[str]
    """Text that may stand in the code, such as an error message or a pasted line."""
    places: list[Place]


def clues(task: str, paths: list[str]) -> Clues:
    if len(task) > _MOST_CHARACTERS:
        task = f"{task[: _MOST_CHARACTERS // 2]}\n{task[-_MOST_CHARACTERS // 2 :]}"
    task = task.strip().replace("\r\n", "\n")
    spaced = UNSPACED.sub(r" \g<0> ", task)
    text = _LINK.sub(" ", spaced)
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
    kept = sorted(weights, key=lambda term: (-weights[term], term))[:_MOST_TERMS]
    return Clues(
        {term: weights[term] for term in kept},
        {term: word for word in sorted(words, key=len)[::-1] for term in terms_of(word)},
        title.intersection(kept),
        _names(prose, first_line),
        {f"{a}.{b}" for a, b in re.findall(r"\b(\w++)(?=(?:\.|::|#|->)(\w+))", text)},
        _quotes(task),
        places(spaced, paths),
    )


def _compounds(text: str) -> set[str]:
    """What is two words in a sentence is often one name in code."""
    pairs = re.findall(r"\b([A-Za-z]{2,}+)(?=[ -]([A-Za-z]{2,})\b)", text)
    return {terms_of(f"{a}_{b}")[-1] for a, b in pairs if terms_of(a) and terms_of(b)}


def _names(text: str, title: str) -> dict[str, float]:
    marked, in_title = set(_LOOKS_LIKE_CODE.findall(text)), set(WORD.findall(title))
    names = {}
    for word in list(dict.fromkeys(WORD.findall(text)))[:_MOST_TERMS]:
        is_compound = "_" in word or (word[1:] != word[1:].lower() and not word.isupper())
        sureness = 1 if is_compound else 0.6 if word in marked else 0.3 if word.istitle() else 0.1
        names[word] = sureness * (1 if word in in_title else 0.5)
    return names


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
