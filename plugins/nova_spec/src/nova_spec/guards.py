"""The mechanical checks on a document. Each finding tells its author what to mend. No I/O."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from nova_spec.contracts import COVERS, DEPENDS_ON, ESTIMATE, Contracts, Items
from nova_spec.documents import Document, Entry, Term, gist, ids_in, prefix_of

MAX_LISTED = 40
_CODE = re.compile(r"`[^`]*`|\w+://\S+")


@dataclass(frozen=True)
class Subject:
    """A document among those that it may rely on."""

    document: Document
    upstream: Sequence[Document]
    siblings: Sequence[Document]
    """The same agent's other documents, whose ids it may cite too."""
    contracts: Contracts


def listed(names: Iterable[str]) -> str:
    names = list(names)
    more = f" and {len(names) - MAX_LISTED:,} more" if len(names) > MAX_LISTED else ""
    return ", ".join(names[:MAX_LISTED]) + more


def defined_in(documents: Iterable[Document]) -> list[str]:
    return [entry.id for document in documents for entry in document.entries]


def glossary_of(documents: Iterable[Document]) -> dict[str, Term]:
    """The terms by their gist. The last meaning counts, and no word to avoid is forgotten."""
    terms: dict[str, Term] = {}
    for term in (term for document in documents for term in document.terms):
        earlier = terms[key].avoid if (key := gist(term.name)) in terms else []
        terms[key] = Term(term.name, term.meaning, list(dict.fromkeys([*earlier, *term.avoid])))
    return terms


def forbidden_words(terms: Mapping[str, Term]) -> dict[str, str]:
    """Each word to avoid, with the term to use."""
    return {w: term.name for term in terms.values() for w in term.avoid if gist(w) not in terms}


def sections(subject: Subject) -> Iterator[str]:
    document = subject.document
    for name in subject.contracts.sections(document.kind):
        if (text := document.section(name)) is None:
            yield f"The section `## {name}` is missing."
        elif not gist(text):
            yield f'The section `## {name}` is empty. Fill it, or write "None."'


def metadata(subject: Subject) -> Iterator[str]:
    document, items = subject.document, subject.document.kind.items
    if not document.title:
        yield "The title is missing. Start with a line `# Title`."
    if document.kind.id == ESTIMATE and not document.total:
        yield "The section `## Budget` has no line `Total: <figure> <unit>`."
    if items and not document.entries:
        yield f"There is no entry. Start each with a heading `### {items.prefix}-001: Title`."
    for name, count in Counter(entry.id for entry in document.entries).items():
        if count > 1:
            yield f"{name} is defined {count} times. Give each entry its own id."
    for entry in document.entries:
        yield from _entry_metadata(entry, items) if items else ()


def _entry_metadata(entry: Entry, items: Items) -> Iterator[str]:
    if not entry.title:
        yield f"{entry.id} has no title after its id."
    for name in items.fields:
        if not entry.fields.get(name):
            yield f"{entry.id} has no line `- {name}: ...`."
        elif name in items.choices and entry.choice(name) not in items.choices[name]:
            yield f"{entry.id}: {name} must be one of {', '.join(items.choices[name])}."


def glossary(subject: Subject) -> Iterator[str]:
    document, terms = subject.document, glossary_of(subject.upstream)
    own = glossary_of([document])
    missing = [term.name for key, term in terms.items() if key not in own]
    if missing and "Glossary" in document.kind.sections:
        yield f"The glossary must keep these terms of the request: {listed(missing)}."
    for key, term in own.items():
        if key in terms and gist(terms[key].meaning) not in gist(term.meaning):
            yield f'"{term.name}" is redefined. Keep its meaning: {terms[key].meaning}'
    # "Monthly budget" may be the very term for which "budget" is to be avoided.
    prose = _CODE.sub(" ", re.sub(r"(?i)\bavoid\s*:.*", "", "\n".join(document.prose)))
    for name in sorted((term.name for term in (terms | own).values()), key=len, reverse=True):
        prose = _word(name).sub(" ", prose) if " " in name or "-" in name else prose
    required = {gist(name) for name in _contract_words(subject)}
    for word, name in forbidden_words(terms).items():
        if any(_word(word).search(_without_label(line, required)) for line in prose.split("\n")):
            yield f'"{word}" is used, and the glossary says "{name}". Replace it everywhere.'


def _contract_words(subject: Subject) -> list[str]:
    kind = subject.document.kind
    fields = kind.items.fields if kind.items else {}
    return [kind.title, COVERS, DEPENDS_ON, "Total", *subject.contracts.sections(kind), *fields]


def _without_label(line: str, required: set[str]) -> str:
    """A line without the heading or label that the contract itself asks for."""
    label, _, rest = line.partition(":")
    return rest if gist(label) in required else line


def _word(word: str) -> re.Pattern[str]:
    stem = re.sub("y$", "(?:y|ie)", re.escape(word))
    return re.compile(rf"(?<!\w){stem}(?:e?s)?(?!\w)", re.IGNORECASE)


def coverage(subject: Subject) -> Iterator[str]:
    document, upstream = subject.document, defined_in(subject.upstream)
    if not (items := document.kind.items):
        return
    known = set(upstream)
    links = [(entry.id, known.intersection(entry.covers)) for entry in document.entries]
    covered = {name for _, ids in links for name in ids}
    wanted = [name for name in upstream if prefix_of(name) == items.covers_all]
    if missing := [name for name in wanted if name not in covered]:
        yield f"Not on any entry's `- {COVERS}:` line: {listed(missing)}."
    if items.must_trace and (orphans := [name for name, ids in links if not ids]):
        yield f"No `- {COVERS}:` line with an id of an earlier document in: {listed(orphans)}."


def references(subject: Subject) -> Iterator[str]:
    document = subject.document
    known = set(defined_in([document, *subject.upstream, *subject.siblings]))
    prefixes = {kind.items.prefix for kind in subject.contracts.kinds.values() if kind.items}
    cited = dict.fromkeys(ids_in(document.text))
    if unknown := [name for name in cited if prefix_of(name) in prefixes and name not in known]:
        yield f"These ids are cited and don't exist: {listed(unknown)}."


def check(subject: Subject) -> dict[str, list[str]]:
    """The findings of each guard. An empty list means that it passed."""
    guards = (sections, metadata, glossary, coverage, references)
    results = {guard.__name__: list(guard(subject)) for guard in guards}
    for findings in results.values():
        if len(findings) > MAX_LISTED:
            findings[MAX_LISTED:] = [f"...and {len(findings) - MAX_LISTED:,} more like these."]
    return results
