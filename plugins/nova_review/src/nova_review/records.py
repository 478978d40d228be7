"""A run: one task, with each patch written for it and all that was said of them."""

import os
from datetime import UTC, datetime
from typing import ClassVar, Literal

from pydantic import Field

from nova_review.check.report import Report
from nova_review.policy import Strictness
from nova_review.replies import Review
from nova_review.stored import FORMAT, NAME, Stored

ReviewStage = Literal["self-review", "review", "challenge"]
Stage = Literal["ideate", "plan", "work", "verify", "ship", "apply"]


def now() -> datetime:
    return datetime.now(UTC)


def new_id(letter: str) -> str:
    return f"{letter}{now():%m%d}-{os.urandom(3).hex()}"


class Handoff(Stored):
    stage: str
    role: str | None = None
    provider: str | None = None
    decided: list[str] = []
    rejected: list[str] = []
    risks: list[str] = []
    files: list[str] = []
    remaining: list[str] = []


class TestRun(Stored):
    command: str
    status: str
    details: str = ""


class Round(Stored):
    patch: str
    hash: str
    summary: str
    paths: list[str]
    basis: str
    """A hash of the patch's files as they were when the round began."""
    check: Report
    changes_code: bool
    changes_tests: bool
    repeats: list[str] = []
    """Other runs whose gates hold back a change that this patch also makes."""
    tests: list[TestRun] | None = None
    """None until they are run, and empty if none is configured."""
    reviews: dict[ReviewStage, Review] = {}
    evidence: dict[int, str] = {}
    """By criterion, the reviewer's evidence, if it was found in the patch."""
    sent_back: bool = False
    """It failed its tests under `--until-green`, and so was not worth a review."""

    @property
    def failed_tests(self) -> list[TestRun]:
        return [each for each in self.tests or () if each.status not in ("passed", "no_tests")]

    @property
    def tests_pass(self) -> bool:
        return {each.status for each in self.tests or ()} == {"passed"}


class Decision(Stored):
    action: Literal["approve", "block"]
    who: str
    when: datetime = Field(default_factory=now)
    why: str
    patch: str
    hash: str
    concerns: list[str]
    """What stood against the patch then. An approval covers these and nothing later."""


class Order(Stored):
    """What a command was asked to do."""

    stages: list[Stage]
    roles: list[str] = []
    """Those whose opinions are wanted."""
    fix: bool = True
    until_green: bool = False


class Job(Stored):
    """What a run and a review of a person's own changes have in common."""

    folder: ClassVar[str]
    noun: ClassVar[str]

    id: str
    revision: int = 0
    created: datetime = Field(default_factory=now)
    updated: datetime = Field(default_factory=now)
    task: str
    criteria: list[str] = []
    attached: list[str] = []
    strictness: Strictness = Field(default_factory=Strictness)
    economy: bool = False
    writer: str | None = None
    reviewer: str | None = None
    messages: dict[str, int] = {}
    """The messages so far, by chat."""

    def to_json(self) -> dict[str, object]:
        return {"version": FORMAT, **super().to_json()}


class Run(Job):
    folder, noun = NAME, "run"

    order: Order | None = None
    """Kept until it is carried out, for `nova resume`."""
    green_within: int | None = None
    """The cap on rounds, once `--until-green` was given."""
    follow_ups: list[str] = []
    request: str | None = None
    """What the writer has been asked, until it answers."""
    requests: int = 0
    rounds: list[Round] = []
    handoffs: dict[str, Handoff] = {}
    decisions: list[Decision] = []
    verifying: bool = False
    shipping: bool = False
    shipped: str | None = None
    """The hash of the patch that `ship` found ready."""

    @property
    def goals(self) -> list[str]:
        """The acceptance criteria. Without any, the task is the one criterion."""
        return self.criteria or ["The patch does what the task asks"]

    def add_criteria(self, texts: list[str]) -> None:
        """Reviews cite criteria by number, so one that was judged must keep its place."""
        judged = self.rounds and self.rounds[-1].reviews
        earlier = self.goals if judged else self.criteria
        if texts:
            self.criteria = list(dict.fromkeys([*earlier, *texts]))
