"""The provider: it opens chats, and checks for a clipboard."""

from collections.abc import Iterator

from nova_core.api import Account, Chat, ChatContext, Diagnosis, Provider, Route, Settings
from nova_provider_paste import clipboard
from nova_provider_paste.chat import PasteChat
from nova_provider_paste.options import PRESETS, SECTION, Options


class PasteProvider(Provider):
    name = "paste"
    description = "Any chat: you carry each message there and its reply back."
    kind = "manual"
    accepts_images = True

    def __init__(self) -> None:
        self._explained: set[str] = set()

    def open(self, context: ChatContext) -> Chat:
        options = context.settings.parse(SECTION, Options)
        return PasteChat(context, options, self._explained)

    def expected_limit(self, settings: Settings) -> int:
        return settings.parse(SECTION, Options).limit

    def route(self, account: Account) -> Route:
        chat = account.removeprefix("free-")
        summary = f"paste: you paste each message into {PRESETS[chat].title}, and copy the reply."
        return Route(summary, {f"{SECTION}.chat": chat})

    def copied_text(self, settings: Settings) -> str | None:
        return clipboard.read() if settings.parse(SECTION, Options).clipboard else None

    def diagnose(self, settings: Settings) -> Iterator[Diagnosis]:
        settings.parse(SECTION, Options)
        if clipboard.exists():
            yield Diagnosis("Clipboard", "available")
        else:
            remedy = "Install xclip or wl-clipboard. Until then, `paste` goes through files."
            yield Diagnosis("Clipboard", "not found", remedy)
