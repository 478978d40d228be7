"""The shell's words as an editor's messages, and its questions as requests for permission."""

import threading
from collections.abc import Callable
from concurrent import futures
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from acp import RequestError
from acp import schema as s
from pydantic import ValidationError

from nova_acp import buttons, markdown
from nova_acp.buffers import Buffers
from nova_acp.calls import ToolCalls
from nova_acp.link import Link, text_block
from nova_acp.transcript import Transcript
from nova_core.api import Cancelled, Paused, Query, Tone, events, one_line, visible

_POLL_SECONDS = 0.05
# An editor that presses every button by itself would otherwise go round for ever.
_ROUNDS_OF_BUTTONS = 4
_IN_THE_EDITOR = {
    "press Enter here": f'choose "{buttons.TAKE}"',
    "Ctrl+C stops": "the editor's Stop button stops",
    ", then /end on a line of its own": "",
}


class EditorDisplay:
    """`hand_back` ends the turn, and `save` stores the chat before a wait."""

    def __init__(
        self,
        link: Link,
        transcript: Transcript,
        hand_back: Callable[[], None],
        save: Callable[[], None],
    ) -> None:
        self.calls = ToolCalls(link, transcript)
        self.buffers = Buffers(self._buffer)
        self.stopped = threading.Event()
        """Replaced for each line, so that a wait which was stopped stays so."""
        self.awaited: tuple[Query, Future[str]] | None = None
        """The question that the next prompt answers."""
        self._link, self._transcript = link, transcript
        self._hand_back, self._save = hand_back, save
        self._early: list[str] | None = []
        self._streaming = False
        self._by_hand = False
        self._rounds = 0

    def start_speaking(self) -> list[str]:
        """Gives what was said while the session was being opened."""
        early, self._early = self._early, None
        return early or []

    def notice(self, event: events.Event) -> bool:
        if isinstance(event, events.ReplyStreamed):
            self._think(markdown.streamed(visible(event.text), opens=not self._streaming))
            self._streaming = True
            return True
        self._end_stream()
        self._rounds = 0
        if isinstance(event, events.Waiting):
            self._by_hand = event.by_hand
            self._save()
        is_told = self.calls.notice(event)
        if isinstance(event, events.AboutToUse):
            self._have_saved(event)
        return is_told

    def say(self, text: str, tone: Tone, *, kept: bool = True) -> None:
        if self._early is not None:
            self._early.append(text)
            return
        self._end_stream()
        if tone == "diff":
            self.calls.show_diff(text)
        if kept:
            self._transcript.add(tone, text)
        self._speak(text, tone)

    def ask(self, query: Query) -> str | None:
        stopped = self.stopped
        if self._early is not None:
            return None
        if stopped.is_set():
            raise Cancelled
        if self._by_hand and query.is_open and not (query.choices or query.about):
            return self._await_reply(query, stopped)
        if not query.choices:
            return self._await_words(query, stopped)
        self.say(query.text, "progress")
        answer = self._press(query, buttons.for_choices(query), stopped)
        if answer != buttons.OWN_WORDS:
            return answer
        return self._await_words(query, stopped, "Type your answer.")

    def finish(self) -> None:
        """The line is done, or was stopped."""
        self._end_stream()
        self._by_hand = False
        self.calls.finish()
        self.buffers.end_turn()

    def replay(self) -> None:
        for entry in self._transcript.saved.entries:
            if entry.kind == "person":
                said = text_block(entry.text)
                self._link.send(
                    s.UserMessageChunk(session_update="user_message_chunk", content=said)
                )
            elif entry.kind == "call":
                self.calls.replay(entry)
            else:
                self._speak(entry.text, entry.kind)

    def _have_saved(self, use: events.AboutToUse) -> None:
        rounds, writing = _ROUNDS_OF_BUTTONS, use.writing
        while unsaved := self.buffers.unsaved(use.paths, writing=writing):
            deed = "writes" if writing else "sends the model"
            text = f"Unsaved edits in {one_line(', '.join(unsaved), 300)}. Save first: Nova {deed}"
            query = Query(visible(f"{text} the file on the disk."))
            answer, rounds = None, rounds - 1
            if rounds >= 0:
                self.say(query.text, "warning")
                answer = self._press(query, buttons.FOR_UNSAVED_FILES, self.stopped)
            if answer == "ignore":
                self.buffers.waive(unsaved, writing=writing)
            elif answer != "saved":
                raise Paused(f"Nothing was {'written' if writing else 'sent'}. {query.text}")

    def _buffer(self, file: Path) -> str | None:
        if not self._link.offers_buffers:
            return None
        reading = self._link.read(str(file))
        try:
            _wait(reading, self.stopped, None)
            return reading.result().content
        except (ConnectionError, futures.CancelledError):
            raise Cancelled from None
        except (RequestError, ValidationError):  # as for a file that is new, or not open
            return None
        finally:
            reading.cancel()

    def _await_reply(self, query: Query, stopped: threading.Event) -> str | None:
        """The person is carrying a message to a chat."""
        text = query.text
        has_no_clipboard = "/end" in text
        self._rounds = _ROUNDS_OF_BUTTONS if has_no_clipboard else self._rounds
        for old, new in _IN_THE_EDITOR.items():
            text = text.replace(old, new)
        self.say(text, "progress")
        self._rounds += 1
        if self._rounds <= _ROUNDS_OF_BUTTONS:
            waiting = Query("Waiting for the chat's reply", arrived=query.arrived)
            if (answer := self._press(waiting, buttons.FOR_A_REPLY, stopped)) != buttons.OWN_WORDS:
                return answer
        elif query.arrived:
            return _wait(Future(), stopped, query.arrived)
        words = self._await_words(query, stopped, "" if has_no_clipboard else "Paste it here.")
        return "" if words == "/paste" else words.removeprefix("/paste ")

    def _await_words(self, query: Query, stopped: threading.Event, text: str | None = None) -> str:
        text = query.text if text is None else text
        self.say(text + " (/enter stands for the key.)" * ("Enter" in text), "progress")
        answer = Future[str]()
        self.awaited = awaited = query, answer
        self._hand_back()
        try:
            _wait(answer, stopped, None)
            return "" if answer.result() == "/enter" else answer.result()
        finally:
            if self.awaited is awaited:
                self.awaited = None

    def _press(
        self, query: Query, row: list[buttons.Button], stopped: threading.Event
    ) -> str | None:
        """What the chosen button stands for. An answer that names none is no answer."""
        call = self.calls.asking(query)
        asked, label = self._link.ask(call, [each.option for each in row]), "no answer"
        try:
            if (arrived := _wait(asked, stopped, query.arrived)) is not None:
                label = "taken from the clipboard"
                return arrived
            if not isinstance(outcome := asked.result().outcome, s.AllowedOutcome):
                raise Cancelled
            for each in row:
                if each.option.option_id == outcome.option_id:
                    label = each.option.name
                    return each.answer
            return None
        except (ConnectionError, futures.CancelledError):
            raise Cancelled from None
        except (RequestError, ValidationError):
            return None
        finally:
            asked.cancel()
            self.calls.answered(call, label)

    def _speak(self, text: str, tone: Tone) -> None:
        if text.strip():
            said = text_block(markdown.paragraph(text, tone))
            self._link.send(s.AgentMessageChunk(session_update="agent_message_chunk", content=said))

    def _think(self, text: str) -> None:
        thought = text_block(text)
        self._link.send(s.AgentThoughtChunk(session_update="agent_thought_chunk", content=thought))

    def _end_stream(self) -> None:
        if self._streaming:
            self._streaming = False
            self._think(markdown.END_OF_STREAM)


def _wait(
    answer: Future[Any], stopped: threading.Event, arrived: Callable[[], str | None] | None
) -> str | None:
    """Until the future is done, or a text has `arrived`, which is then returned."""
    while not stopped.is_set():
        if answer.done():
            return None
        if arrived and (text := arrived()):
            return text
        futures.wait([answer], _POLL_SECONDS)
    raise Cancelled
