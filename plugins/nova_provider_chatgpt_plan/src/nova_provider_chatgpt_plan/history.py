"""A chat's exchanges, which each request must carry, since OpenAI stores none."""

import os
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from nova_core.api import ChatLost, Image, Message, Reply
from nova_provider_chatgpt_plan.options import own_folder
from nova_provider_chatgpt_plan.records import Damaged, Part, Record
from nova_provider_openai.responses import user_turn

_KEPT_SECONDS = 30 * 24 * 3600


class StoredImage(Part):
    media_type: str
    data: bytes


class Exchange(Part):
    message_id: str
    text: str
    images: list[StoredImage] = []
    reply: str
    cut: bool = False


class Transcript(Record):
    id: str
    tokens: int = 0
    """How much of the model's context it fills."""
    exchanges: list[Exchange] = []

    def turns(self) -> list[dict[str, Any]]:
        turns = []
        for each in self.exchanges:
            images = (Image(Path(), image.media_type, image.data) for image in each.images)
            turns += [user_turn(each.text, images), {"role": "assistant", "content": each.reply}]
        return turns

    def reply_to(self, message_id: str) -> Reply | None:
        found = (Reply(x.reply, x.cut) for x in self.exchanges if x.message_id == message_id)
        return next(found, None)

    def add(self, message: Message, reply: Reply, tokens: int) -> None:
        images = [StoredImage(media_type=x.media_type, data=x.data) for x in message.images]
        self.exchanges.append(
            Exchange(
                message_id=message.id,
                text=message.text,
                images=images,
                reply=reply.text,
                cut=reply.cut,
            )
        )
        self.tokens = tokens
        self.save()

    def save(self) -> None:
        self.write(_path(self.id))


def begin() -> Transcript:
    for old in own_folder().glob("chat-*.json"):
        with suppress(OSError):  # another Nova may be doing the same
            if time.time() - old.stat().st_mtime > _KEPT_SECONDS:
                old.unlink()
    return Transcript(id=os.urandom(12).hex())


def recall(chat_id: str) -> Transcript:
    with suppress(Damaged):
        if re.fullmatch(r"[0-9a-f]+", chat_id) and (found := Transcript.read(_path(chat_id))):
            return found
    raise ChatLost("The stored history of this chat is gone or damaged.", delivered=False)


def _path(chat_id: str) -> Path:
    return own_folder() / f"chat-{chat_id}.json"
