"""The registry's tables, and one class for the rows of each."""

from typing import ClassVar

from pydantic import BaseModel

from nova_spec.registry.states import State

FORMAT = 1
SHARED = "shared"
"""The session of a task that came with an export, and the record that holds such tasks' patches."""
_TABLES = """
CREATE TABLE artifacts (id TEXT PRIMARY KEY, state TEXT, version INTEGER, sha256 TEXT,
    author TEXT, created_at TEXT, modified_at TEXT, validated_at TEXT, validated_by TEXT,
    seen INTEGER, attempts INTEGER, by_hand INTEGER, notes TEXT, impacted_by TEXT);
CREATE TABLE versions (artifact TEXT REFERENCES artifacts, version INTEGER, at TEXT, author TEXT,
    sha256 TEXT, content TEXT, PRIMARY KEY (artifact, version));
CREATE TABLE transitions (artifact TEXT REFERENCES artifacts, version INTEGER, source TEXT,
    target TEXT, at TEXT, who TEXT, comment TEXT);
CREATE TABLE dependencies (artifact TEXT REFERENCES artifacts, link TEXT, target TEXT,
    sha256 TEXT, PRIMARY KEY (artifact, target));
CREATE TABLE guard_results (artifact TEXT REFERENCES artifacts, version INTEGER, guard TEXT,
    findings TEXT, PRIMARY KEY (artifact, version, guard));
CREATE TABLE decisions (action TEXT, subject TEXT, checkpoint TEXT, at TEXT, who TEXT,
    comment TEXT, scope TEXT, budget TEXT);
CREATE TABLE entries (id TEXT, artifact TEXT REFERENCES artifacts, title TEXT, priority TEXT,
    covers TEXT);
CREATE TABLE implementations (key TEXT PRIMARY KEY, requirement TEXT, chain TEXT, session TEXT);
"""
SCHEMA = _TABLES + "".join(
    f"CREATE TRIGGER {table}_no_{verb.lower()} BEFORE {verb} ON {table}"
    f" BEGIN SELECT RAISE(ABORT, '{table} is append-only'); END;\n"
    for table in ("versions", "transitions", "decisions")
    for verb in ("UPDATE", "DELETE")
)


class Row(BaseModel, defer_build=True):
    table: ClassVar[str]


class Artifact(Row):
    table = "artifacts"

    id: str
    state: State = State.DRAFT
    version: int = 0
    """0 until something is written."""
    sha256: str = ""
    author: str = ""
    created_at: str
    modified_at: str
    validated_at: str | None = None
    validated_by: str | None = None
    seen: int = 0
    """The last version that a person was shown."""
    attempts: int = 0
    """Generations that failed since a person last stepped in."""
    by_hand: bool = False
    notes: str = ""
    """Amendments that the next version must take in, one a line."""
    impacted_by: str = ""


class Version(Row):
    table = "versions"

    artifact: str
    version: int
    at: str
    author: str
    sha256: str
    content: str


class Transition(Row):
    table = "transitions"

    artifact: str
    version: int
    source: State | None
    target: State
    at: str
    who: str
    comment: str


class Dependency(Row):
    table = "dependencies"

    artifact: str
    link: str
    target: str
    sha256: str
    """Of the target, when the artifact was last written from it."""


class GuardResult(Row):
    table = "guard_results"

    artifact: str
    version: int
    guard: str
    findings: str
    """One a line. Empty when the guard passed."""


class Decision(Row):
    table = "decisions"

    action: str
    subject: str
    checkpoint: str | None
    at: str
    who: str
    comment: str
    scope: str
    budget: str


class Implementation(Row):
    table = "implementations"

    key: str
    requirement: str
    chain: str
    """The hash of what the task was told to build."""
    session: str | None = None
    """Known once the task has ended."""

    @property
    def is_shared(self) -> bool:
        return self.session == SHARED
