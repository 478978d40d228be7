"""The phases `send` and `wait`: getting one reply, through whatever befalls the chat."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from nova_core.agent.first_message import FirstMessage
from nova_core.agent.likely_code import LikelyCode
from nova_core.agent.sessions import Outcome, Sessions
from nova_core.agent.task import Task
from nova_core.agent.updates import Updates
from nova_core.chat.items import Said
from nova_core.chat.mentions import Mentions
from nova_core.contracts import events
from nova_core.contracts.front_end import FrontEnd
from nova_core.contracts.providers import Provider
from nova_core.contracts.questions import MoveTask
from nova_core.errors import ChatLost, ProviderBroken, ProviderError, QuotaReached
from nova_core.outbound.providers import Providers
from nova_core.protocol.parsing import is_answer
from nova_core.tools.table import parse_requests


@dataclass
class SendStep:
    sessions: Sessions
    first_message: FirstMessage
    likely_code: LikelyCode
    mentions: Mentions
    updates: Updates
    providers: Providers
    ui: FrontEnd

    def pack(self, task: Task) -> Outcome:
        return self._or_move(task, self._pack)

    def wait(self, task: Task) -> Outcome:
        return self._or_move(task, self._wait)

    def _pack(self, task: Task) -> Outcome:
        session, title = task.session, "The user adds this instruction"
        task.sender.get_ready()
        for name, text in self.sessions.steering(session):
            if said := Said.unless_withheld(task.sender.gate, "instruction", title, text):
                task.outbox.add(said)
            task.outbox.add(*self.mentions.items(session, text))
            session.steering_taken.append(name)
        if known := task.thread.chat.known:
            self.ui.report(events.AboutToUse([*known], writing=False))
        self.updates.tell_of_rewinds(task)
        self.updates.tell_of_patches(task)
        self.updates.tell_of_edits(task)
        self.updates.tell_of_wishes(task)
        self.likely_code.attach(task, task.sender.limit)
        task.outbox.put_words_first()
        task.sender.pack(self.first_message.framing(task, task.sender.limit))
        return "packed"

    def _wait(self, task: Task) -> Outcome:
        steer = partial(self.sessions.steer, task.session.id)
        if received := task.sender.receive(partial(is_answer, parse=parse_requests), steer):
            self.sessions.keep_reply(task.session, received)
            task.unheard = []
        return "replied" if received else "unanswered"

    def _or_move(self, task: Task, step: Callable[[Task], Outcome]) -> Outcome:
        try:
            return step(task)
        except ChatLost as error:
            if not task.progress.may_replace_lost_chat():
                raise
            self.ui.report(events.ChatReplaced(str(error)))
            task.sender.move_to(task.sender.provider)
        except (QuotaReached, ProviderBroken) as error:
            task.sender.move_to(self._another(task.session.provider, error))
        return "unanswered"

    def _another(self, current: str, error: ProviderError) -> Provider:
        others = [each for each in self.providers.ready() if each.name != current]
        others.sort(key=lambda each: each.kind != "manual")  # it needs no setting up
        if isinstance(error, ProviderBroken):
            others = [each for each in others if each.kind == "manual"] or others
        if not (names := [each.name for each in others]):
            raise error
        if answer := self.ui.ask(MoveTask(str(error), names)):
            return others[names.index(answer)]
        error.already_shown = str(error) if self.ui.interactive else ""
        error.args = (f"{error} `--provider` moves the task to one of: {', '.join(names)}.",)
        raise error
