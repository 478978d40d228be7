"""The life of an artifact."""

from enum import StrEnum

from nova_core.api import NovaError


class State(StrEnum):
    DRAFT = "draft"
    IN_REVIEW = "in_review"
    VALIDATED = "validated"
    REJECTED = "rejected"

    @property
    def label(self) -> str:
        return self.replace("_", " ")


MOVES = {
    State.DRAFT: {State.DRAFT, State.IN_REVIEW},  # a new version or amendment; the guards pass
    State.IN_REVIEW: {State.VALIDATED, State.REJECTED, State.DRAFT},  # approve; reject; amend
    State.VALIDATED: {State.DRAFT},  # it, or something upstream, is amended
    State.REJECTED: {State.DRAFT},  # it is taken up again
}


def check_move(artifact: str, source: State, target: State) -> None:
    if target not in MOVES[source]:
        raise NovaError(
            f"{artifact} can't go from {source.label} to {target.label}. See `nova spec status`."
        )
