"""One review of a person's own changes, and what follows from it. No I/O."""

from pydantic import Field

from nova_review.check.report import Report
from nova_review.own.selection import Selection
from nova_review.records import Job, ReviewStage
from nova_review.replies import Issue, Review
from nova_review.stored import NAME


class OwnReview(Job):
    """Its `task` is what the person said of the changes, if anything. It holds none of them."""

    folder, noun = f"{NAME}-changes", "review"

    selection: Selection
    fix: bool = True
    """Whether the reviewer is asked for a patch too."""
    files: dict[str, str] = {}
    """The files that go to the reviewer, each with a hash of its change."""
    left_out: dict[str, str] = {}
    check: Report = Field(default_factory=Report)
    prompt: str | None = None
    """The question that a reviewer has been sent, until it is answered."""
    reviews: dict[ReviewStage, Review] = {}
    reviewed: bool = False
    patch: str | None = None
    fix_requests: int = 0
    awaits_fix: bool = False

    @property
    def title(self) -> str:
        return f"Review of your {self.selection}"

    @property
    def is_unfinished(self) -> bool:
        return not self.reviewed or self.awaits_fix

    @property
    def issues(self) -> list[Issue]:
        return [issue for review in self.reviews.values() for issue in review.issues]

    @property
    def unmet(self) -> list[str]:
        claims = [each for review in self.reviews.values() for each in review.criteria]
        failed = {each.id: each.evidence for each in claims if each.met is False}
        return [
            f"Criterion {number} ({text}) is not met: {failed[number]}"
            for number, text in enumerate(self.criteria, 1)
            if number in failed
        ]

    @property
    def verdict(self) -> str | None:
        """The gravest that the reviewers and the check say. None if no reviewer has answered."""
        said = {self.check.verdict, *(review.verdict for review in self.reviews.values())}
        if "block" in said or any(x.severity in ("critical", "high") for x in self.issues):
            return "block"
        if "approve_with_fixes" in said or self.unmet:
            return "approve_with_fixes"
        if "needs_human" in said:
            return "needs_human"
        return "approve" if self.reviews and self.reviewed else None

    @property
    def exit_status(self) -> int:
        return {"block": 1, "approve_with_fixes": 1, "needs_human": 3}.get(self.verdict or "", 0)

    @property
    def fix_key(self) -> str:
        return f"{NAME}/{self.id}/fix/{self.fix_requests}"
