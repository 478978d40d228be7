"""The loop: take the step for the task's phase, look up the next phase, save, until it is done."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import get_args

from nova_core.agent.sessions import Outcome, Phase, Session, Sessions
from nova_core.agent.task import Task
from nova_core.chat.progress import Stuck
from nova_core.errors import Cancelled, Paused, ProviderError

TRANSITIONS: dict[tuple[Phase, Outcome], Phase] = {
    ("send", "packed"): "wait",
    ("send", "unanswered"): "send",
    ("wait", "replied"): "reply",
    ("wait", "unanswered"): "send",
    ("reply", "more to say"): "send",
    ("reply", "prepared"): "patch",
    ("reply", "finished"): "done",
    ("reply", "stuck"): "failed",
    ("patch", "prepared"): "patch",
    ("patch", "more to say"): "send",
    ("patch", "finished"): "done",
    ("failed", "more to say"): "send",
    ("done", "more to say"): "send",
    ("send", "more to say"): "send",
    ("done", "prepared"): "patch",
    **{(phase, "pasted"): "reply" for phase in get_args(Phase)},
}


def advance(session: Session, outcome: Outcome) -> None:
    """The only place where a phase is set."""
    session.phase = TRANSITIONS[session.phase, outcome]


def stop_waiting_in_vain(session: Session) -> None:
    if session.phase == "wait" and session.in_flight is None:
        advance(session, "unanswered")


@dataclass
class Loop:
    sessions: Sessions
    steps: Mapping[Phase, Callable[[Task], Outcome]]
    stop_if_cancelled: Callable[[], None]

    def run(self, task: Task) -> None:
        session = task.session
        try:
            while session.phase != "done":
                if session.phase != "wait":  # a message that is on record as sent must go
                    self.stop_if_cancelled()
                advance(session, self.steps[session.phase](task))
                self.sessions.save(session)
                if session.phase not in ("reply", "patch"):
                    self.sessions.discard_reply(session)
        except (Paused, ProviderError, Stuck) as error:
            if isinstance(error, Stuck):
                advance(session, "stuck")
            stop_waiting_in_vain(session)
            self.sessions.save(session)
            error.saved_task = session.id
            raise
        except Cancelled as cancelled:  # as after a kill, the step is taken anew from what is saved
            cancelled.saved_task = session.id
            raise
