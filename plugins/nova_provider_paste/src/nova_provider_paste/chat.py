"""The person carries each message to a chat, and brings the reply back."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nova_core.api import (
    Cancelled,
    Chat,
    ChatContext,
    ChatLost,
    Courier,
    Message,
    MessageTooLong,
    ProviderPaused,
    QuotaReached,
    Reply,
    read_text,
    write_atomic,
)
from nova_provider_paste import clipboard
from nova_provider_paste.attaching import divide
from nova_provider_paste.options import SECTION, Options
from nova_provider_paste.recognising import ECHO, Kind, recognise
from nova_provider_paste.watching import Watcher

_WATCHING = (
    "Stay in the chat: paste, send, and click the reply's Copy button. Nova takes the reply from"
    " the clipboard, keeps nothing else that you copy, and puts the next message there."
)
_SIGNALS = "One bell: paste again. Three bells: come back here."
_PRESS_ENTER = "Copy the whole reply with the chat's Copy button, then press Enter here."
_WORDS = "/copy copies the message again, and Enter takes a reply that Nova has missed."
_TROUBLE = "If the chat refuses, type /long (message too long), /full or /quota."
_UNREAD = "That reply lacks this message's id, so the model may not have read to the end."
_LEAST_LIMIT = 6000
_REFUSALS = {
    "/long": (MessageTooLong, "The chat refused the message for its size."),
    "/full": (ChatLost, "The chat is full."),
    "/quota": (QuotaReached, "The chat has no messages left."),
}
# Catching a slip of the hand saves the message that a correction would cost.
_SLIPS: dict[Kind, str] = {
    "empty": "There is no reply yet.",
    "own": "That is Nova's own message. Send it in the chat, and copy the reply.",
    "earlier": (
        "That is the reply to an earlier message. Copy the latest one, or type /copy if the chat"
        " has not had this message."
    ),
}
_DOUBTS: dict[Kind, str] = {
    "page": "That holds Nova's message too. Use the Copy button, or press Enter to take it.",
    "block": "That lacks its patch. Use the whole reply's Copy button, or press Enter to take it.",
    "no id": f"{_UNREAD} If it did, press Enter. If not, type /long.",
}


class PasteChat(Chat):
    def __init__(self, context: ChatContext, options: Options, explained: set[str]) -> None:
        """`explained` holds the instructions that the person has had, in any chat."""
        self.message_limit = options.limit
        self._context = context
        self._options = options
        self._explained = explained
        self._person = context.person
        self._may_copy = options.clipboard and context.person.interactive
        self._uses_clipboard = self._may_copy
        self._id = self._sent = ""
        self._copied_again = False
        self._doubted = ""

    def send(self, message: Message) -> Reply:
        self._id = self._context.saved.get("message", message.id)
        self._discard_message()  # one that was withdrawn
        self._id, self._sent, self._doubted = message.id, message.text, ""
        if ECHO in message.text:
            self._save(echoes="yes")
        if self._options.attach and len(message.text) > self._options.box:
            self._attach(message)
        # The file is there even with a clipboard, which the next copy would overwrite.
        write_atomic(self._file("message"), self._sent, mode=0o600)
        files = filter(None, [self._attachment, *(image.path for image in message.images)])
        self._save(message=message.id, images="\n".join(f"  {path}" for path in files))
        with self._taking_back():
            self._hand_over()
            return self._await()

    def collect(self, message: Message) -> Reply | None:
        if self._context.saved.get("message") != message.id:
            return None
        just_copied, self._copied_again = self._copied_again, False
        self._recall(message.id)
        if not (just_copied or self._file("reply").exists()):
            again = "type /copy. It" if self._may_copy else "it"
            self._person.tell(
                f"If the chat has not had the message yet, {again} is in {self._file('message')}"
            )
            self._name_images()
        with self._taking_back():
            return self._await()

    def copy_again(self, message_id: str) -> None:
        self._recall(message_id)
        self._hand_over()
        self._copied_again = True

    def answered(self, message_id: str) -> None:
        self._id = message_id
        self._save(answered="yes")
        self._discard_message()
        self._file("reply").unlink(missing_ok=True)

    def _attach(self, message: Message) -> None:
        # The chat shows the file's name to the model, so that must not give the id away.
        name = f"code-{os.urandom(3).hex()}.txt"
        echoes = "echoes" in self._context.saved
        self._sent, text = divide(message, name, self._options.box, echoes=echoes)
        self._save(attachment=name)
        write_atomic(self._context.folder / name, text, mode=0o600)

    @property
    def _attachment(self) -> Path | None:
        name = self._context.saved.get("attachment")
        return self._context.folder / name if name else None

    def _discard_message(self) -> None:
        self._file("message").unlink(missing_ok=True)
        if attachment := self._attachment:
            attachment.unlink(missing_ok=True)
            self._save(attachment="")

    def _recall(self, message_id: str) -> None:
        self._id = message_id
        self._sent = read_text(path) if (path := self._file("message")).exists() else ""

    def _file(self, kind: str) -> Path:
        return self._context.folder / f"{self._id}-{kind}.txt"

    def _save(self, **news: str) -> None:
        self._context.save({**self._context.saved, **news})

    def _kind(self, text: str) -> Kind:
        return recognise(text, self._id, self._sent)

    @property
    def _courier(self) -> Courier | None:
        """The person, if they can stay in the chat."""
        if not (self._uses_clipboard and isinstance(self._person, Courier)):
            return None
        watch = self._options.watch
        return self._person if (clipboard.bears_watching() if watch is None else watch) else None

    def _hand_over(self) -> None:
        if not self._sent:
            self._person.warn("The message's file is gone. Ctrl+C, then `no`, withdraws it.")
            return
        saved = self._context.saved
        where = "the same chat" if "answered" in saved else "a NEW chat"
        self._uses_clipboard = self._may_copy and clipboard.write(
            self._sent, lambda found: self._kind(found) == "reply"
        )
        if self._uses_clipboard:
            self._person.tell(f"The message is on your clipboard. Paste it into {where}.")
        else:
            self._person.tell(f"Copy this file's text into {where}: {self._file('message')}")
        self._name_images()
        as_usual = "answered" in saved and "echoes" in saved and not saved.get("images")
        self._signal(needed=self._name_trap() or not as_usual)

    def _name_trap(self) -> bool:
        """Once, and only for a message that could fall into it."""
        preset = self._options.preset
        is_due = len(self._sent) > preset.trap_from and not self._options.attach
        if not (preset.trap and is_due) or preset.trap in self._explained:
            return False
        self._explained.add(preset.trap)
        self._person.warn(preset.trap)
        return True

    def _name_images(self) -> None:
        if images := self._context.saved.get("images"):
            self._person.warn(f"Before you send it, attach in the chat:\n{images}")

    def _signal(self, *, needed: bool) -> None:
        if self._options.bell and (courier := self._courier):
            courier.signal(needed=needed)

    @contextmanager
    def _taking_back(self) -> Iterator[None]:
        """A message that is stopped or refused must not go out with the next paste."""
        try:
            yield
        except (KeyboardInterrupt, Cancelled, MessageTooLong, ChatLost, QuotaReached):
            if self._may_copy:
                clipboard.remove(self._sent)
            raise

    def _await(self) -> Reply:
        watcher = Watcher(lambda text: self._kind(text) in ("reply", "earlier", *_DOUBTS))
        try:
            for text in self._offers(watcher):
                if slip := _SLIPS.get(self._kind(text)):
                    self._person.warn(slip)
                elif self._read_to_the_end(text):
                    self.answered(self._id)
                    return Reply(text)
        finally:
            watcher.stop()
        raise ProviderPaused(
            f"Waiting for the chat's reply. Save it as {self._file('reply')}, then go on."
        )

    def _read_to_the_end(self, text: str) -> bool:
        """Chats skim a file, so a reply to one needs the id from its end, or the person's word."""
        if self._id in text or text == self._doubted:
            return True
        if self._attachment:
            self._person.warn(f"{_UNREAD} Did the chat get the file, and read all of it?")
            return self._person.choose("Use the reply anyway?", ("yes", "no")) == "yes"
        if "echoes" in self._context.saved:
            self._person.warn(_UNREAD)
        return True

    def _offers(self, watcher: Watcher) -> Iterator[str]:
        """Each text that the person brings, until they stop."""
        if self._file("reply").exists():
            yield read_text(self._file("reply"))
        instruction = self._instruction()
        while (text := self._read(instruction, watcher)) is not None:
            instruction = ""
            if text is watcher.found:
                watcher.found = None
                yield from self._watched(text)
            elif re.fullmatch(r"/[a-z-]+", word := text.strip()):
                yield from self._obey(word)
            elif word:
                yield text
            elif self._file("reply").exists():
                yield read_text(self._file("reply"))
            else:
                yield from self._copied(trusting="echoes" not in self._context.saved)

    def _read(self, instruction: str, watcher: Watcher) -> str | None:
        if courier := self._courier:
            watcher.start()
            return courier.watch(instruction, lambda: watcher.found, call_back=self._options.bell)
        return self._person.read_text(instruction)

    def _watched(self, text: str) -> Iterator[str]:
        if (kind := self._kind(text)) == "reply":
            yield text
        else:
            self._doubted = text if kind == "no id" else ""
            self._person.warn((_SLIPS | _DOUBTS)[kind])
            self._signal(needed=True)

    def _copied(self, *, trusting: bool) -> Iterator[str]:
        """A reply is stored and may be shown, so a stray Enter must not make one of a password."""
        if (text := clipboard.read() if self._uses_clipboard else "") is None:
            self._person.warn(f"The clipboard holds no text that Nova can read. {self._by_hand()}")
        elif trusting or self._kind(text) != "unrelated":
            yield text
        else:
            self._person.warn("What you copied looks like no reply. If it is one, type /take.")

    def _obey(self, word: str) -> Iterator[str]:
        if word in _REFUSALS:
            error, cause = _REFUSALS[word]
            if error is MessageTooLong and not self._attachment:
                self._learn_limit()
            self._discard_message()
            raise error(cause, delivered=bool(self._doubted))
        if word == "/copy":
            self._hand_over()
        elif word == "/attach":
            self._switch_attaching()
        elif word == "/take":
            yield from self._copied(trusting=True)
        else:
            self._person.tell(
                "Nova is waiting for the chat's reply. /copy copies the message again, /steer TEXT"
                f" adds to the next one, and Ctrl+C stops.\n{_TROUBLE}"
                "\n/attach sends long code as a file."
            )

    def _learn_limit(self) -> None:
        if len(self._sent) <= _LEAST_LIMIT:
            return
        options, size = self._options, max(len(self._sent) // 2, _LEAST_LIMIT)
        key = f"{SECTION}.learntLimits.{options.chat}"
        self._context.settings.remember(key, size)
        options.learnt_limits[options.chat] = size
        self.message_limit = options.limit
        self._person.tell(f"Nova remembers {size:,} characters as {key} in your settings.")

    def _switch_attaching(self) -> None:
        options = self._options
        options.attach = not options.attach
        self._context.settings.remember(f"{SECTION}.attach", options.attach)
        self.message_limit = options.limit
        how = "code that doesn't fit goes as a file" if options.attach else "all goes in the box"
        self._person.tell(f"From the next message on, {how}. /attach again changes that back.")

    def _by_hand(self) -> str:
        return (
            "Paste the reply here, then /end on a line of its own."
            f"\nOr save it as {self._file('reply')} and press Enter."
        )

    def _instruction(self) -> str:
        """What is new to the person, and what they must do for this message in particular."""
        if not self._uses_clipboard:
            always, once = [self._by_hand()], [_TROUBLE]
        elif not self._courier:
            always, once = [], [_PRESS_ENTER, _TROUBLE]
        elif "echoes" not in self._context.saved:  # the reply will hold no id to watch for
            always, once = [_PRESS_ENTER], [_TROUBLE]
        else:
            always, once = [], [_WATCHING, *[_SIGNALS] * self._options.bell, _WORDS, _TROUBLE]
        new = [line for line in once if line not in self._explained]
        self._explained.update(new)
        return "\n".join(always + new)
