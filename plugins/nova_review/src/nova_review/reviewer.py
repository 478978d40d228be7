"""One question to a reviewer, for a run's patch and for a person's own changes alike."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from nova_core.api import (
    NovaError,
    Operation,
    OwnChanges,
    Paused,
    ProviderError,
    Workspace,
    read_patch,
)
from nova_review.check.report import SENSITIVE
from nova_review.locating import locate
from nova_review.records import ReviewStage
from nova_review.replies import Review
from nova_review.roles.casting import Cast
from nova_review.roles.definitions import CHALLENGER, REVIEWER, Role

Answer = TypeVar("Answer", bound=Review)

_ROLES = {"self-review": "code-reviewer", "review": REVIEWER, "challenge": CHALLENGER}


def roles_for(
    cast: Cast, stage: ReviewStage, lenses: Sequence[str], tags: Sequence[str]
) -> list[Role]:
    """The stage's own role, then those whose concerns it takes on. `tags` are the check's."""
    lenses = [*lenses, *["code-reviewer"] * ("size" in tags)] if stage == "review" else []
    sensitive = stage == "challenge" or not SENSITIVE.isdisjoint(tags)
    return cast.roles([_ROLES[stage], *lenses, *["security-reviewer"] * sensitive])


@dataclass
class Reviewer:
    workspace: Workspace
    role: Role
    provider: str
    model: str | None
    label: str
    messages: int = 0
    """How many it has answered, even if it then stopped."""

    def ask(
        self,
        text: str,
        change: OwnChanges | Operation,
        schema: type[Answer],
        files: Sequence[str] = (),
    ) -> Answer:
        workspace, may_read = self.workspace, self.role.may("Read")
        with workspace.chat(
            self.label, provider=self.provider, model=self.model, may_read=may_read
        ) as chat:
            try:
                review = chat.ask(text, schema=schema, change=change, files=list(files) * may_read)
            except (Paused, ProviderError):
                raise
            except NovaError as error:
                raise NovaError(f"{error} A review that is missing is no approval.") from error
            finally:
                self.messages = chat.messages
        diff = workspace.diff(change.id) if isinstance(change, Operation) else change.diff
        changed = read_patch(diff)
        for issue in review.issues:
            locate(workspace, issue, changed)
        return review


def for_storing(workspace: Workspace, review: Review) -> Review:
    """The core unmasks secrets in a reply, so they are removed before it is stored."""

    def clean(fields: dict[str, object]) -> dict[str, object]:
        return {k: workspace.redact(v) if isinstance(v, str) else v for k, v in fields.items()}

    return Review.model_validate(json.loads(review.model_dump_json(), object_hook=clean))
