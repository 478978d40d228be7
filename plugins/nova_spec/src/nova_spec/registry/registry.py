"""The artifacts: their versions, states, dependencies and guard results."""

import getpass
import re
from collections.abc import Collection, Iterable, Mapping
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from nova_core.api import NovaError, UsageError, Workspace
from nova_spec import names
from nova_spec.contracts import CONTRACTS, REQUEST, Contracts, Options
from nova_spec.documents import Document, ids_in, prefix_of, tidy
from nova_spec.exports.contents import Export
from nova_spec.registry.database import Database
from nova_spec.registry.place import Place
from nova_spec.registry.rows import SHARED, Artifact, Dependency, GuardResult, Transition, Version
from nova_spec.registry.states import State, check_move
from nova_spec.registry.store import Store, sha256

NOVA = "nova"
DERIVES, CONFORMS = "derives_from", "conforms_to"
HOW_TO_START = 'Start with `nova spec new "A SENTENCE"`, or `nova spec new REQUEST.yaml`.'
_ADVICE = re.compile(r"\bnova spec (?!new|list|use)[a-z]+\b(?! --feature)")


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def user() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError, ImportError):
        return "unknown user"


class Registry:
    """One feature's. Opening it creates nothing, and all changes run inside `store.change()`."""

    def __init__(self, workspace: Workspace, place: Place | None = None) -> None:
        self.workspace = workspace
        self.place = place or Place(workspace)
        self.contracts = Contracts(workspace.settings.parse("plugins.spec", Options))
        self.store = Store(self.place, self.contracts.kinds.keys())
        self.exports: list[Export] = []
        """The feature's exports among the project's files, newest first."""
        self.is_preview = False
        """It was filled from an export that is not trusted, and is stored nowhere."""
        self.must_be_named = False
        """It is not the chosen feature, so a command reaches it only with `--feature`."""
        self.provider: str | None = None
        """Where resumed work goes on. None for `--provider`, or else the project's."""
        self._parsed: dict[str, Document] = {}

    @property
    def db(self) -> Database:
        return self.store.db

    @cached_property
    def name(self) -> str:
        if name := self.place.name or names.recall(self.workspace, "first"):
            return name
        first = self.db.select(Version, artifact=REQUEST)
        title = Document(self.contracts.kinds[REQUEST], first[0].content).title if first else ""
        return names.name_for(title)

    @cached_property
    def shared(self) -> dict[str, Any]:
        """The patches of each task that came with an export."""
        return self.place.load(SHARED)

    def aimed(self, advice: str) -> str:
        """The advice, with each command in it aimed at this feature."""
        return (
            _ADVICE.sub(rf"\g<0> --feature {self.name}", advice) if self.must_be_named else advice
        )

    def has_had(self, artifact: str, digest: str) -> bool:
        """Whether any version of the artifact has this hash."""
        sql = "SELECT 1 FROM versions WHERE artifact = ? AND sha256 = ?"
        return bool(self.db.query(sql, artifact, digest))

    def require_started(self) -> None:
        if not self.find(REQUEST):
            raise NovaError(f"There is no request yet. {HOW_TO_START}")

    def require_own(self) -> None:
        self.require_started()
        self.store.require_trust()

    def find(self, artifact: str) -> Artifact | None:
        return next(iter(self.db.select(Artifact, id=artifact)), None)

    def get(self, artifact: str) -> Artifact:
        if not (found := self.find(artifact)):
            raise NovaError(f"{artifact} is not written yet. `nova spec run` goes on towards it.")
        return found

    def among(self, ids: Iterable[str], *states: State) -> list[Artifact]:
        """Those that exist, in dependency order. With `states`, only those in one of them."""
        rows = {each.id: each for each in self.db.select(Artifact)}
        found = [rows[each] for each in self.contracts.ordered(ids) if each in rows]
        return [each for each in found if not states or each.state in states]

    def resolve(self, name: str) -> tuple[str, str | None]:
        """The artifact that a person means, and the entry if they named one."""
        if artifact := self.contracts.named(name):
            return artifact, None
        entry = next(iter(ids_in(name.upper())), name)
        if rows := self.db.query("SELECT artifact FROM entries WHERE id = ?", entry):
            return rows[0][0], entry
        raise UsageError(
            f"Nothing is called {name!r}. `nova spec status` lists the documents, and"
            " `nova spec matrix` the ids inside them."
        )

    def document(self, artifact: str) -> Document:
        found = self.get(artifact)
        key = f"{artifact} {found.sha256}"
        if key not in self._parsed:
            text = self.store.content(artifact, found.version)
            self._parsed[key] = Document(self.contracts.kinds[artifact], text)
        return self._parsed[key]

    def documents(self, ids: Iterable[str]) -> list[Document]:
        return [self.document(each.id) for each in self.among(ids) if each.version]

    def create(self, artifact: str, who: str) -> None:
        """Declare an empty draft and its dependencies, unless it exists."""
        if self.find(artifact):
            return
        self.db.put(Artifact(id=artifact, created_at=now(), modified_at=now()))
        self._log(self.get(artifact), None, who, "Created", now())
        links = dict.fromkeys(self.contracts.kinds[artifact].sources, DERIVES)
        for target, link in (links | {CONTRACTS: CONFORMS} if links else {}).items():
            self.db.put(Dependency(artifact=artifact, link=link, target=target, sha256=""))

    def update(self, artifact: str, **values: object) -> None:
        found = self.get(artifact)
        if (changed := found.model_copy(update=values)) != found:
            self.db.put(changed, replace=True)

    def move(self, artifact: str, target: State, who: str, comment: str, at: str = "") -> None:
        found, at = self.get(artifact), at or now()
        check_move(artifact, found.state, target)
        values: dict[str, object] = {"validated_at": None, "validated_by": None}
        if target is State.VALIDATED:
            values = {"validated_at": at, "validated_by": who, "attempts": 0, "impacted_by": ""}
        self.update(artifact, state=target, modified_at=now(), **values)
        self._log(self.get(artifact), found.state, who, comment, at)

    def write(self, artifact: str, text: str, author: str, *, at_least: int = 1) -> None:
        """Give a draft a new version, unless that is its text already."""
        found, text = self.get(artifact), tidy(text).encode(errors="replace").decode()
        if found.state is not State.DRAFT:
            raise NovaError(f"{artifact} is {found.state.label}. Amend it to change it.")
        if (digest := sha256(text)) == found.sha256:
            return
        stamp = {"version": max(found.version + 1, at_least), "sha256": digest, "author": author}
        self.db.put(
            Version.model_validate({"artifact": artifact, "at": now(), "content": text, **stamp})
        )
        self.update(artifact, **stamp)
        self.move(artifact, State.DRAFT, author, "New version")
        self._index(artifact)

    def record(self, artifact: str, text: str, who: str, comment: str) -> None:
        """Store what needs no review: the person's own request, and what Nova derives."""
        self.create(artifact, who)
        found = self.get(artifact)
        if found.sha256 == sha256(tidy(text)) and found.state is State.VALIDATED:
            return
        if found.state is not State.DRAFT:
            self.move(artifact, State.DRAFT, who, comment)
        self.write(artifact, text, who)
        self.move(artifact, State.IN_REVIEW, who, comment)
        self.move(artifact, State.VALIDATED, who, comment)

    def reopen(self, artifacts: Collection[str], who: str, comment: str) -> list[str]:
        """Put artifacts and their dependents back in draft. Returns the dependents."""
        dependents, cause = self.dependents(artifacts), ", ".join(artifacts)
        for each in self.among([*artifacts, *dependents]):
            if each.state is not State.DRAFT:
                self.update(each.id, seen=each.version)
            if each.id in artifacts:
                self.move(each.id, State.DRAFT, who, comment)
            else:
                self.update(each.id, impacted_by=cause)
                self.move(each.id, State.DRAFT, NOVA, f"Impacted by {cause}")
        return dependents

    def dependents(self, artifacts: Collection[str]) -> list[str]:
        """All that derives from these, however indirectly, in dependency order."""
        links, reached = self.db.select(Dependency, link=DERIVES), set(artifacts)
        while new := {each.artifact for each in links if each.target in reached} - reached:
            reached |= new
        return self.contracts.ordered(reached - set(artifacts))

    def changed_sources(self, artifact: str) -> list[str]:
        """The sources that are no longer what the artifact was written from."""
        current = {each.id: each.sha256 for each in self.db.select(Artifact)}
        links = self.db.select(Dependency, artifact=artifact, link=DERIVES)
        return self.contracts.ordered(e.target for e in links if current.get(e.target) != e.sha256)

    def mark_current(self, artifact: str) -> None:
        """Note that the artifact was written from its sources as they are now."""
        self.db.query(
            "UPDATE dependencies SET sha256 ="
            " coalesce((SELECT sha256 FROM artifacts WHERE id = target), '') WHERE artifact = ?",
            artifact,
        )

    def mark_written_from(self, artifact: str, digests: Mapping[str, str]) -> None:
        for target, digest in digests.items():
            link = Dependency(artifact=artifact, link=DERIVES, target=target, sha256=digest)
            self.db.put(link, replace=True)

    def results(self, artifact: str) -> dict[str, list[str]]:
        """The findings of each guard on the latest version."""
        rows = self.db.select(GuardResult, artifact=artifact, version=self.get(artifact).version)
        return {each.guard: each.findings.split("\n") if each.findings else [] for each in rows}

    def findings(self, artifact: str) -> list[str]:
        return [each for findings in self.results(artifact).values() for each in findings]

    def set_results(self, artifact: str, results: Mapping[str, list[str]]) -> None:
        if results == self.results(artifact):
            return
        version = self.get(artifact).version
        self.db.query(
            "DELETE FROM guard_results WHERE artifact = ? AND version = ?", artifact, version
        )
        for guard, findings in results.items():
            text = "\n".join(findings)
            self.db.put(GuardResult(artifact=artifact, version=version, guard=guard, findings=text))

    def _log(
        self, artifact: Artifact, source: State | None, who: str, comment: str, at: str
    ) -> None:
        move = {"source": source, "target": artifact.state, "who": who, "comment": comment}
        row = {"artifact": artifact.id, "version": artifact.version, "at": at, **move}
        self.db.put(Transition.model_validate(row))

    def _index(self, artifact: str) -> None:
        """Store each entry with the upstream ids that it covers, so the matrix parses nothing."""
        kinds = [self.contracts.kinds[each] for each in self.contracts.upstream(artifact)]
        above = {kind.items.prefix for kind in kinds if kind.items}
        self.db.query("DELETE FROM entries WHERE artifact = ?", artifact)
        for entry in self.document(artifact).entries:
            covers = " ".join(each for each in entry.covers if prefix_of(each) in above)
            row = (entry.id, artifact, entry.title, entry.choice("Priority"), covers)
            self.db.query("INSERT INTO entries VALUES (?, ?, ?, ?, ?)", *row)
