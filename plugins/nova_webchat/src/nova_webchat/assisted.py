"""A chat in which Nova only fills the message box. The person presses Send and Copy."""

from contextlib import suppress

from nova_core.api import Message, ProviderError, ProviderPaused, Reply
from nova_webchat import images
from nova_webchat.chat import BrowserChat
from nova_webchat.visit import nothing_sent


class AssistedChat(BrowserChat):
    def send(self, message: Message) -> Reply:
        with nothing_sent():
            self._fill(message)
            self._going_out(message)
        instruction = (
            f"The message is in the {self._site.title} window. Press Send there. When the reply "
            "has finished, press its Copy button and paste it here."
        )
        while True:
            if reply := self._ask(message, instruction):
                self._warn_of_lost_images(message)
                return reply

    def _warn_of_lost_images(self, message: Message) -> None:
        with suppress(ProviderError):
            if message.images and self._visit.tab.look(message.id).images < len(message.images):
                self._visit.person.warn(images.not_shown(self._visit))

    def collect(self, message: Message) -> Reply | None:
        if self._visit.saved.get("last") != message.id:
            return None
        return self._ask(
            message,
            f"Paste the reply of {self._site.title} to message {message.id}, "
            "or press Enter if that message was never sent.",
        )

    def _ask(self, message: Message, instruction: str) -> Reply | None:
        try:
            text = self._visit.person.read_text(instruction)
        finally:
            # Only for the chat's address: a pasted reply is good even if the window has gone.
            with suppress(ProviderError):
                self._visit.note(self._visit.tab.look(message.id))
        if text is None:
            raise ProviderPaused(
                f"Nova waits for the reply of {self._site.title}. Run `nova resume` and paste it."
            )
        return Reply(text) if text.strip() else None
