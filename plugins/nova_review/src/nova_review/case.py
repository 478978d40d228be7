"""A `Case` is a stored run together with its workspace. Every stage works on one."""

import json
from contextlib import AbstractContextManager, suppress
from functools import cached_property
from hashlib import sha256
from pathlib import Path

from nova_core.api import NovaError, Operation, Paused, Workspace, write_atomic
from nova_review import handoffs, policy, store
from nova_review.guard import judge, repeated
from nova_review.judgement import Judgement
from nova_review.records import Handoff, Run
from nova_review.roles.casting import Cast
from nova_review.stored import GATE_CHECK, NAME, NOTES_FORMAT


class Case:
    def __init__(self, workspace: Workspace, run: Run) -> None:
        self.workspace = workspace
        self.person = workspace.person
        self.run = run
        self.allow(None)

    @cached_property
    def cast(self) -> Cast:
        return Cast(self.workspace, self.run)

    @property
    def policy(self) -> policy.Strictness:
        return self.judgement.policy

    @property
    def judgement(self) -> Judgement:
        return judge(self.workspace, self.run)

    def path(self, *names: str) -> Path:
        return self.workspace.storage(NAME, "runs", self.run.id, *names)

    def patch(self) -> Operation:
        if not self.run.rounds:
            raise NovaError(f"The run {self.run.id} has no patch: nova work {self.run.id}")
        return self.workspace.operation(self.run.rounds[-1].patch)

    def pending_patch(self) -> Operation:
        if not is_pending(patch := self.patch()):
            raise NovaError(
                f"The patch of run {self.run.id} is {patch.status}. Start anew: nova run TASK"
            )
        return patch

    def repeats(self, patch: Operation) -> list[str]:
        """The other runs whose gates hold back a change that `patch` makes too."""
        others = [each for each in store.all_runs(self.workspace) if each.id != self.run.id]
        return [f"run {each}" for each in repeated(self.workspace, patch, others)]

    def files_hash(self, patch: Operation) -> str:
        """A hash of the files that the patch changes, as they are now."""
        texts = []
        for path in patch.paths:
            with suppress(NovaError):  # not text; the core still compares bytes before it writes
                texts.append(self.workspace.read(path))
        return sha256(json.dumps(texts).encode()).hexdigest()

    @property
    def is_stale(self) -> bool:
        return self.files_hash(self.patch()) != self.run.rounds[-1].basis

    def refuse_if_stale(self) -> None:
        if self.is_stale:
            raise NovaError(
                f"Files have changed since the patch of run {self.run.id} was written. Have it"
                f' refitted: nova run "Fit the patch to the files" --session {self.run.id}'
            )

    def save(self) -> None:
        """Store the run, and put its verdict on the patch, where it holds without this plugin."""
        with self.workspace.lock():
            store.save(self.workspace, self.run)
            if self.run.rounds and is_pending(patch := self.patch()):
                judgement = self.judgement
                self.object_to(patch.id, judgement.objection, gated=judgement.is_held_at_gate)

    def object_to(self, patch: str, reason: str | None, *, gated: bool = False) -> None:
        self.workspace.set_objection(patch, NAME, reason)
        self.workspace.set_objection(
            patch, GATE_CHECK, "only a person lifts this" if gated else None
        )

    def task_key(self, part: str) -> str:
        """The key for `run_task`. Its date keeps a reused run name from resuming old chats."""
        return f"{NAME}/{self.run.id}/{self.run.created.timestamp()}/{part}"

    def request(self, text: str) -> None:
        """Set the writer's next message, numbered so that the core never takes it for a repeat."""
        self.run.requests += 1
        number = self.run.requests
        self.run.request = text if number == 1 else f"{text}\n\n(Request {number} of this run.)"

    def audit(self, event: str, **facts: object) -> None:
        store.audit(self.workspace, self.run, event, **facts)

    def allow(self, messages: int | None) -> None:
        """Start no further call once this many more messages have been sent."""
        self._allowed, self._sent_before = messages, sum(self.run.messages.values())

    def calling(self, stage: str, role: str, provider: str) -> AbstractContextManager[None]:
        sent = sum(self.run.messages.values()) - self._sent_before
        if self._allowed is not None and sent >= self._allowed:
            raise Paused(
                f"Paused after {sent} messages. --max-messages sets another cap."
                f" The run is saved: nova resume {self.run.id}"
            )
        return store.calling(self.workspace, self.run, stage, role, provider)

    def hand_off(self, handoff: Handoff, suffix: str = "", **details: object) -> None:
        """Write a stage's handoff and save the run. `details` go in the JSON alone."""
        name = handoffs.name_of(handoff.stage, suffix)
        self.run.handoffs[name] = handoff
        self.save()
        record = {"version": NOTES_FORMAT, "run": self.run.id, **handoff.to_json(), **details}
        with self.workspace.lock():
            write_atomic(self.path("handoffs", f"{name}.md"), handoffs.markdown(name, handoff))
            write_atomic(self.path("handoffs", f"{name}.json"), json.dumps(record, indent=2) + "\n")

    @property
    def round_suffix(self) -> str:
        return f"r{len(self.run.rounds)}" if len(self.run.rounds) > 1 else ""


def is_pending(patch: Operation) -> bool:
    return patch.status in ("PREPARED", "FAILED")
