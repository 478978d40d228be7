"""The agents' contracts, as shipped in contracts.toml and adjusted by `[plugins.spec]`."""

import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, StringConstraints
from pydantic.alias_generators import to_camel

from nova_core.api import ConfigError

REQUEST = "input.request"
CONTRACTS = "config.contracts"
MATRIX = "trace.matrix"
REQUIREMENTS = "framing.requirements"
ESTIMATE = "framing.estimate"
COVERS, DEPENDS_ON = "Covers", "Depends on"

_Heading = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[^\n]*\w[^\n]*$")]


class _Data(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, extra="forbid", defer_build=True)


class Standard(_Data):
    name: str | None = None
    sections: list[_Heading] | None = None
    guidance: str = ""


class Options(_Data):
    retries: int = Field(default=2, ge=0, le=10)
    """How often a document that fails its guards goes back to the model before you are asked."""
    reply_characters: int = Field(default=40_000, ge=1000)
    """Lower it if the chat cuts long replies. Documents are then asked for in turns."""
    standards: dict[str, Standard] = {}
    """Your own template, by document: a `name`, `guidance`, and `sections` in place of the usual
    headings. The headings that Nova reads stay. It applies from the document's next revision."""


class Items(_Data):
    """The numbered entries that a document defines."""

    prefix: str
    section: str
    each: str
    fields: dict[str, str] = {}
    choices: dict[str, list[str]] = {}
    covers_all: str | None = None
    """Every upstream id with this prefix must be covered."""
    traces: bool = False
    """Each entry must cover something upstream."""
    depends_on: str = ""
    """What goes on the optional `Depends on` line."""

    @property
    def must_trace(self) -> bool:
        # A requirement may come from the request's prose, which has no ids.
        return self.traces or self.covers_all not in (None, "GOAL")


class Kind(_Data):
    """One type of document."""

    id: str
    title: str
    standard: str = ""
    guidance: str = ""
    sources: list[str] = []
    sections: dict[str, str] = {}
    standard_sections: dict[str, str] = {}
    items: Items | None = None


class Agent(_Data):
    name: str
    mission: str
    outputs: list[Kind]

    @property
    def ids(self) -> list[str]:
        return [kind.id for kind in self.outputs]


class Checkpoint(_Data):
    name: str
    subject: str
    agents: list[str]


class _File(_Data):
    common: dict[str, str]
    checkpoints: list[Checkpoint]
    agents: list[Agent]


def short_name(artifact: str) -> str:
    return artifact.partition(".")[2]


class Contracts:
    def __init__(self, options: Options) -> None:
        text = Path(__file__).with_name("contracts.toml").read_text(encoding="utf-8")
        data = _File.model_validate(tomllib.loads(text))
        self.options = options
        self.checkpoints = data.checkpoints
        self.agents = {agent.name: agent for agent in data.agents}
        self._common = data.common
        goals = Items(prefix="GOAL", section="Goals", each="goal")
        self.outputs = {kind.id: kind for agent in data.agents for kind in agent.outputs}
        self.kinds = {
            REQUEST: Kind(id=REQUEST, title="Request", items=goals),
            **self.outputs,
            CONTRACTS: Kind(id=CONTRACTS, title="Contracts and standards"),
            MATRIX: Kind(id=MATRIX, title="Traceability matrix"),
        }
        """Everything that the registry can hold, each after its sources."""
        for name, standard in options.standards.items():
            self._adjust(name, standard)

    def sections(self, kind: Kind) -> dict[str, str]:
        """Every required heading, in order, with what goes under it."""
        first, *last = self._common.items()
        listing = {kind.items.section: "the entries described below"} if kind.items else {}
        fixed = {**kind.sections, **listing, **dict(last)}
        free = {k: v for k, v in kind.standard_sections.items() if k not in (*fixed, first[0])}
        return dict([first]) | free | fixed

    def reviewed_at(self, checkpoint: Checkpoint) -> list[str]:
        return [each for name in checkpoint.agents for each in self.agents[name].ids]

    def upstream(self, artifact: str) -> list[str]:
        sources = self.kinds[artifact].sources
        return self.ordered({*sources, *(each for one in sources for each in self.upstream(one))})

    def ordered(self, artifacts: Iterable[str]) -> list[str]:
        chosen = set(artifacts)
        return [each for each in self.kinds if each in chosen]

    def named(self, name: str) -> str | None:
        """The id for `framing.risks`, `risks` or `framing/risks.md`."""
        wanted = name.strip().lower().replace("\\", "/").removesuffix(".md").rpartition("/")[2]
        return next((each for each in self.kinds if wanted in (each, short_name(each))), None)

    def _adjust(self, name: str, standard: Standard) -> None:
        if not (kind := self.outputs.get(self.named(name) or "")):
            known = ", ".join(map(short_name, self.outputs))
            raise ConfigError(f"plugins.spec.standards.{name} names no document. Use: {known}.")
        kind.standard = standard.name or kind.standard
        kind.guidance = standard.guidance
        if standard.sections is not None:
            hints = kind.standard_sections
            kind.standard_sections = {each: hints.get(each, "") for each in standard.sections}
