"""What follows from a run's record: the evidence, the fixes due, the gate and readiness. No I/O."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from nova_review.check.report import SENSITIVE
from nova_review.policy import Strictness
from nova_review.records import Decision, ReviewStage, Round, Run
from nova_review.replies import Review

LAST_ROUND = 3
GATE = "the human gate"
INSUFFICIENT = "insufficient evidence"
GateState = Literal["clear", "open", "approved", "blocked"]


class Criterion(NamedTuple):
    id: int
    text: str
    status: str
    evidence: str


@dataclass(frozen=True)
class Judgement:
    """The state of a run's latest patch. The run must have one."""

    run: Run
    policy: Strictness

    @property
    def round(self) -> Round:
        return self.run.rounds[-1]

    @property
    def criteria(self) -> list[Criterion]:
        goals = enumerate(self.run.goals, 1)
        return [Criterion(number, text, *self._outcome(number)) for number, text in goals]

    @property
    def untested(self) -> str | None:
        """Why the changed code has no test result."""
        tests = self.round.tests
        if not self.round.changes_code or any(each.status != "no_tests" for each in tests or ()):
            return None
        if tests is None:
            return "the tests were not run (allow them with --approve command)"
        return "code changed, and " + ("no test ran" if tests else "no `tests` are configured")

    @property
    def stages(self) -> list[ReviewStage]:
        """The reviews that this patch needs. Only what the reviewer approves is challenged."""
        review = self.round.reviews.get("review")
        sensitive = self.policy.secure or not SENSITIVE.isdisjoint(self.round.check.tags)
        needs: dict[ReviewStage, bool] = {
            "self-review": self.policy.self_review,
            "review": True,
            "challenge": sensitive and (review is None or review.verdict == "approve"),
        }
        return [stage for stage, needed in needs.items() if needed]

    @property
    def missing(self) -> list[ReviewStage]:
        return [stage for stage in self.stages if stage not in self.round.reviews]

    @property
    def secrets(self) -> list[str]:
        return [str(risk) for risk in self.round.check.at("block")]

    @property
    def fixes(self) -> list[str]:
        """What must be mended, unless a person has accepted it."""
        return self.secrets + self._not_approved([*self._faults, *self._unproven])

    @property
    def writer_can_fix(self) -> bool:
        """No patch can make up for tests that aren't configured, or weren't allowed to run."""
        can_test = bool(self.round.tests) or not self.round.changes_code
        return bool(self.secrets or self._not_approved(self._faults + self._unproven * can_test))

    @property
    def verdict(self) -> str | None:
        verdicts = {review.verdict for review in self.round.reviews.values()}
        if self.secrets or "block" in verdicts:
            return "block"
        if self._faults or self._unproven:
            return "approve_with_fixes"
        return None if self.missing else "approve"

    @property
    def gate_reasons(self) -> list[str]:
        return self._gate_reasons(with_mendable=True)

    @property
    def awaits_person(self) -> bool:
        """Whether the gate is open for more than a finding that the next round is to mend."""
        return bool(self._not_approved(self._gate_reasons(with_mendable=False)))

    @property
    def is_held_at_gate(self) -> bool:
        return self.gate in ("open", "blocked")

    @property
    def is_last_round(self) -> bool:
        """A patch that was sent back without a review doesn't count."""
        return sum(not each.sent_back for each in self.run.rounds) >= LAST_ROUND

    @property
    def is_out_of_rounds(self) -> bool:
        """Whether only the cap of `--until-green` keeps the writer from another try."""
        cap = self.run.green_within
        used_up = cap is not None and len(self.run.rounds) >= cap
        return used_up and self.writer_can_fix and not self.awaits_person

    def _gate_reasons(self, *, with_mendable: bool) -> list[str]:
        run, reasons = self.run, []
        latest: dict[str, Review] = {}
        for number, each in enumerate(run.rounds, 1):
            latest |= each.reviews.items()
            found = [issue for review in each.reviews.values() for issue in review.at("critical")]
            reasons += [f"found in round {number}: {issue}" for issue in found]
        for stage, review in latest.items() if with_mendable else ():
            if stage in self.stages or stage in self.round.reviews or self.missing:
                reasons += [f"unresolved: {issue}" for issue in review.at("high")]
        reasons += [str(risk) for risk in self.round.check.at("needs_human")]
        reasons += [f"it repeats a change held in {other}" for other in self.round.repeats]
        reasons += [
            f"{each.who} blocked the earlier patch {each.patch}: {each.why}"
            for each in run.decisions
            if each.action == "block" and each.hash != self.round.hash
        ]
        if self.is_last_round and any(each.sent_back for each in run.rounds):
            reasons.append(f"the work has reached review {LAST_ROUND}")
        elif self.is_last_round:
            reasons.append(f"the work has reached round {LAST_ROUND}")
        if self.policy.human_always:
            reasons.append("a person is always asked (--human-always)")
        return list(dict.fromkeys(reasons))

    @property
    def concerns(self) -> list[str]:
        """All that a person's approval would overrule."""
        return [*self.gate_reasons, *self._faults, *self._unproven]

    @property
    def decision(self) -> Decision | None:
        on_this_patch = [each for each in self.run.decisions if each.hash == self.round.hash]
        return on_this_patch[-1] if on_this_patch else None

    @property
    def gate(self) -> GateState:
        if self.decision and self.decision.action == "block":
            return "blocked"
        if self._not_approved(self.gate_reasons):
            return "open"
        return "approved" if self.decision else "clear"

    @property
    def obstacles(self) -> list[str]:
        """Why the patch is not ready. Empty if it is."""
        found = self._gate_obstacle + [f"required fix: {fix}" for fix in self.fixes]
        if self.missing:
            found.append(f"no readable {self.missing[0]} yet: nova verify {self.run.id}")
        return found

    @property
    def ready(self) -> bool:
        return not self.obstacles and self.run.shipped == self.round.hash

    @property
    def objection(self) -> str | None:
        """What keeps the patch from being applied."""
        if self.policy.profiles:
            unshipped = f"the review profile needs it to be found ready: nova ship {self.run.id}"
            return None if self.ready else (self.obstacles or [unshipped])[0]
        awaits_review = self.run.verifying and (self.fixes or (self.missing and not self.decision))
        return self.obstacles[0] if self._gate_obstacle or self.secrets or awaits_review else None

    @property
    def _gate_obstacle(self) -> list[str]:
        if self.gate == "blocked" and (decision := self.decision):
            return [f"{decision.who} blocked it at {GATE}: {decision.why}"]
        if self.gate == "open":
            return [f"{GATE} is open: nova gate status {self.run.id}"]
        return []

    @property
    def _faults(self) -> list[str]:
        faults: list[str] = []
        for stage, review in self.round.reviews.items():
            if review.verdict != "approve":
                issues = review.at("critical", "high", "medium", "low") or review.issues
                faults += map(str, issues) if issues else [f"the {stage} says {review.verdict}"]
        faults += [
            f"`{test.command}` ended with: {test.status}" for test in self.round.failed_tests
        ]
        failed = [each for each in self.criteria if each.status == "failed"]
        return faults + [f"criterion {each.id} is not met: {each.evidence}" for each in failed]

    @property
    def _unproven(self) -> list[str]:
        # Where no criterion was stated, passing tests and an approval are green enough.
        for_green = self.run.green_within and (self.run.criteria or self.untested)
        if not (self.policy.strict_quality or for_green) or "review" not in self.round.reviews:
            return []
        unproven = [each for each in self.criteria if each.status == INSUFFICIENT]
        return [f"criterion {each.id} has {INSUFFICIENT}: {each.evidence}" for each in unproven]

    def _not_approved(self, concerns: list[str]) -> list[str]:
        decision = self.decision
        accepted = decision.concerns if decision and decision.action == "approve" else []
        return [each for each in concerns if each not in accepted]

    def _outcome(self, number: int) -> tuple[str, str]:
        current = self.round
        for review in current.reviews.values():
            for claim in review.criteria:
                if claim.id == number and claim.met is False:
                    return "failed", claim.evidence or "the reviewer says so"
        if self.untested:
            return INSUFFICIENT, self.untested
        if current.changes_code and not current.tests_pass:
            return INSUFFICIENT, "the tests don't pass"
        if number in current.evidence:
            return "passed", current.evidence[number]
        approved = "review" in current.reviews and current.reviews["review"].verdict == "approve"
        if not self.run.criteria and approved and current.changes_tests and current.tests_pass:
            return "passed", "the patch brings tests, which pass, and the reviewer approves"
        return INSUFFICIENT, "no test or line of the patch was shown to prove it"
