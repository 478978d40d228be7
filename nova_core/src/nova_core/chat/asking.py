"""Turning a plugin's question into items."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import filterfalse

from pydantic import BaseModel

from nova_core.changes.own_changes import Found
from nova_core.chat.attachments import MAX_UNASKED_MESSAGES
from nova_core.chat.diffs import WideDiff
from nova_core.chat.items import AnyItem, FileLines, Note, Output, Said, Storage
from nova_core.chat.room import messages_for, room_in
from nova_core.chat.sender import Sender
from nova_core.contracts.questions import SendLargeChange
from nova_core.contracts.workspace import Operation, OwnChanges
from nova_core.errors import NovaError
from nova_core.history.history import History
from nova_core.outbound.gate import Gate
from nova_core.patching.changes import FileChange
from nova_core.protocol import prompts
from nova_core.protocol.segments import split_range
from nova_core.system.display import counted

_DIFF_SHARE = 0.9  # of the free room; the rest is for its segments' headings


@dataclass(frozen=True)
class Asked:
    """The arguments of `Conversation.ask`."""

    text: str
    schema: type[BaseModel] | None
    files: Sequence[str]
    quoting: Sequence[str]
    change: OwnChanges | Operation | None

    @property
    def identity(self) -> list[object]:
        """Equal in a later process that asks the same."""
        if self.change is None:
            return [self.text, self.files]
        content = self.change.hash if isinstance(self.change, Operation) else self.change.diff
        return [self.text, self.files, content]


@dataclass
class Asking:
    storage: Storage
    history: History
    wide_diff: WideDiff

    def items(self, asked: Asked, sender: Sender, opening: int) -> list[AnyItem]:
        """The person is asked about secrets here, before the chat is opened.

        `opening` is the room to leave in the message for what comes before the question.
        """
        items = [self._prompt(asked, sender.gate), *self._files(asked.files, sender.gate)]
        closing: list[AnyItem] = []
        if asked.schema:
            closing.append(Note(text=prompts.schema_request(asked.schema.model_json_schema())))
        if asked.change:
            limit = sender.thread.chat.limit
            room = room_in(limit) - opening - sender.weigh([*items, *closing], limit)
            items += self._diff(asked.change, sender.gate, int(room * _DIFF_SHARE))
            _confirm_cost(sender, opening + sender.weigh([*items, *closing], limit))
        return [*items, *closing]

    def _prompt(self, asked: Asked, gate: Gate) -> AnyItem:
        text = asked.text
        if asked.quoting:
            self._refuse_withheld(asked.quoting, gate)
            text = gate.output("prompt", text, self.storage.files.texts(asked.quoting)).text
        if (prompt := Said.unless_withheld(gate, "prompt", "", text)) is None:
            raise NovaError("Nothing was sent, since the prompt is withheld.")
        return prompt

    def _files(self, names: Sequence[str], gate: Gate) -> Iterator[AnyItem]:
        for name in names:
            raw, first, last = split_range(name)
            path = self.storage.files.resolve(raw)
            if (data := self.storage.read(path)) is None:
                raise NovaError(f"{path} does not exist. Nothing was sent.")
            gate.file(path, data)
            yield FileLines(path=path, first=first, last=last)

    def _diff(self, change: OwnChanges | Operation, gate: Gate, room: int) -> Iterator[AnyItem]:
        changes = self._changes(change)
        self._refuse_withheld([each.path for each in changes], gate)
        text = self.wide_diff.text(gate, changes, room)
        yield Output.of("THE CHANGE", gate.output("diff", text))
        shown = {each.path for each in changes}
        if unsent := sum(path not in shown for path in change.paths):
            yield Note(text=f"Also changed, but not sent: {counted(unsent, 'hidden file')}.")

    def _changes(self, change: OwnChanges | Operation) -> list[FileChange]:
        if isinstance(change, Found):
            return change.visible
        if not isinstance(change, Operation):
            raise TypeError("`change` must come from own_changes() or operation()")
        record = self.history.timeline.patch(change.id)
        read = self.history.pending_changes if record.pending else self.history.stored_changes
        return [each for each in read(record) if not self.storage.files.why(each.path)]

    def _refuse_withheld(self, paths: Sequence[str], gate: Gate) -> None:
        for path in filterfalse(gate.may_quote, paths):
            if not gate.file(path, self.storage.files.read(path) or b""):
                raise NovaError(
                    f"Nothing was sent, since the prompt quotes {path}, which is withheld."
                )


def _confirm_cost(sender: Sender, characters: int) -> None:
    """With nobody there to ask, `--max-messages` is the only limit."""
    messages = messages_for(characters, sender.thread.chat.limit)
    if messages > MAX_UNASKED_MESSAGES and sender.ui.ask(SendLargeChange(messages)) is False:
        raise NovaError("Nothing was sent. A part of the change would take fewer messages.")
