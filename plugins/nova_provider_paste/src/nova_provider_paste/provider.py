"""The person carries each message to a chat, and brings the reply back."""

import re
from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel, Field

from nova_core.api import (
    Chat,
    ChatContext,
    ChatLost,
    Diagnosis,
    Message,
    MessageTooLong,
    Provider,
    ProviderPaused,
    QuotaReached,
    Reply,
    Settings,
    read_text,
    write_atomic,
)
from nova_provider_paste import clipboard

_ECHO = re.compile(r'"acknowledgedMessageId"\s*:\s*"(nova-[0-9a-f]+)"')
_TROUBLE = "If the chat refuses, type /long (message too long), /full or /quota."


class Options(BaseModel, extra="forbid"):
    message_limit: int = Field(60_000, alias="messageLimit", ge=4000)
    clipboard: bool = True


class PasteChat(Chat):
    def __init__(self, context: ChatContext, options: Options) -> None:
        self.message_limit = options.message_limit
        self._context = context
        self._person = context.person
        self._uses_clipboard = options.clipboard and context.person.interactive

    def send(self, message: Message) -> Reply:
        # The file is there even with a clipboard, which the next copy would overwrite.
        write_atomic(self._file(message, "message"), message.text, mode=0o600)
        images = "\n".join(f"  {image.path}" for image in message.images)
        self._context.save({**self._context.saved, "message": message.id, "images": images})
        where = "the same chat" if "answered" in self._context.saved else "a NEW chat"
        if self._uses_clipboard and clipboard.write(message.text):
            self._person.tell(f"The message is on your clipboard. Paste it into {where}.")
        else:
            self._uses_clipboard = False
            self._person.tell(
                f"Copy this file's text into {where}: {self._file(message, 'message')}"
            )
        self._name_images()
        return self._await(message, message.text)

    def collect(self, message: Message) -> Reply | None:
        path = self._file(message, "message")
        if self._context.saved.get("message") != message.id:
            return None
        if not self._file(message, "reply").exists():
            self._person.tell(f"If the chat has not had the message yet, it is in {path}")
            self._name_images()
        return self._await(message, read_text(path) if path.exists() else "")

    def _name_images(self) -> None:
        if images := self._context.saved.get("images"):
            self._person.warn(f"Before you send it, attach in the chat:\n{images}")

    def _file(self, message: Message, kind: str) -> Path:
        return self._context.folder / f"{message.id}-{kind}.txt"

    def _await(self, message: Message, sent: str) -> Reply:
        reply_file = self._file(message, "reply")
        for text in self._offers(reply_file):
            if (problem := _mistake(text, message, sent)) is None:
                self._context.save({**self._context.saved, "answered": "yes"})
                for path in (self._file(message, "message"), reply_file):
                    path.unlink(missing_ok=True)
                return Reply(text)
            self._person.warn(problem)
        raise ProviderPaused(f"Waiting for the chat's reply. Save it as {reply_file}, then go on.")

    def _offers(self, reply_file: Path) -> Iterator[str]:
        """Each text that the person brings, until they stop."""
        if reply_file.exists():
            yield read_text(reply_file)
        how = by_hand = (
            "Paste the reply here, then /end on a line of its own."
            f"\nOr save it as {reply_file} and press Enter."
        )
        if self._uses_clipboard:
            how = "Copy the whole reply with the chat's Copy button, then press Enter here."
        while (typed := self._person.read_text(f"{how}\n{_TROUBLE}")) is not None:
            _raise_if_trouble(typed.strip())
            if typed.strip():
                yield typed
            elif reply_file.exists():
                yield read_text(reply_file)
            elif (copied := clipboard.read() if self._uses_clipboard else "") is not None:
                yield copied
            else:
                self._person.warn(f"The clipboard holds no text that Nova can read. {by_hand}")


def _raise_if_trouble(word: str) -> None:
    if word == "/long":
        raise MessageTooLong("The chat refused the message for its size.", delivered=False)
    if word == "/full":
        raise ChatLost("The chat is full.", delivered=False)
    if word == "/quota":
        raise QuotaReached("The chat has no messages left.", delivered=False)


def _mistake(text: str, message: Message, sent: str) -> str | None:
    """Catching a slip of the hand here saves the message that a correction would cost."""
    if not text.strip():
        return "There is no reply yet."
    if text.strip() == sent.strip():
        return "That is Nova's own message. Copy the chat's reply."
    if (echoes := _ECHO.findall(text)) and message.id not in echoes:
        return "That is the reply to an earlier message. Copy the latest one."
    return None


class PasteProvider(Provider):
    name = "paste"
    description = "Any chat: you carry each message there and its reply back."
    kind = "manual"
    accepts_images = True

    def open(self, context: ChatContext) -> Chat:
        return PasteChat(context, context.settings.parse("providers.paste", Options))

    def diagnose(self, settings: Settings) -> Iterator[Diagnosis]:
        settings.parse("providers.paste", Options)
        if clipboard.exists():
            yield Diagnosis("Clipboard", "available")
        else:
            remedy = "Install xclip or wl-clipboard. Until then, `paste` goes through files."
            yield Diagnosis("Clipboard", "not found", remedy)
