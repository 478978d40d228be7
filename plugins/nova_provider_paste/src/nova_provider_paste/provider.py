"""The provider: it opens chats, and checks for a clipboard."""

from collections.abc import Iterator

from nova_core.api import Chat, ChatContext, Diagnosis, Provider, Settings
from nova_provider_paste import clipboard
from nova_provider_paste.chat import Options, PasteChat


class PasteProvider(Provider):
    name = "paste"
    description = "Any chat: you carry each message there and its reply back."
    kind = "manual"
    accepts_images = True

    def __init__(self) -> None:
        self._explained: set[str] = set()

    def open(self, context: ChatContext) -> Chat:
        options = context.settings.parse("providers.paste", Options)
        return PasteChat(context, options, self._explained)

    def expected_limit(self, settings: Settings) -> int:
        return settings.parse("providers.paste", Options).message_limit

    def copied_text(self, settings: Settings) -> str | None:
        return clipboard.read() if settings.parse("providers.paste", Options).clipboard else None

    def diagnose(self, settings: Settings) -> Iterator[Diagnosis]:
        settings.parse("providers.paste", Options)
        if clipboard.exists():
            yield Diagnosis("Clipboard", "available")
        else:
            remedy = "Install xclip or wl-clipboard. Until then, `paste` goes through files."
            yield Diagnosis("Clipboard", "not found", remedy)
