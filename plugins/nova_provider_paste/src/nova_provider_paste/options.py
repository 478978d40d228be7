"""What is known of each chat, and what the person has set or Nova has learnt."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, Field

SECTION = "providers.paste"
USUAL_LIMIT = 60_000
ChatName = Literal["chatgpt", "claude", "gemini", "copilot", "other"]
Limit = Annotated[int, Field(ge=4000)]


@dataclass(frozen=True)
class Preset:
    title: str
    limit: int
    trap: str = ""
    trap_from: int = 0
    """The size of message from which the trap matters."""


PRESETS: dict[str, Preset] = {
    "chatgpt": Preset(
        "ChatGPT",
        USUAL_LIMIT,
        'ChatGPT turns a long paste into an attachment. Click "Show in text field" first.',
        trap_from=10_000,
    ),
    "claude": Preset(
        "Claude",
        USUAL_LIMIT,
        "Claude turns a long paste into an attachment, which can reach the model empty. If the"
        " reply says so, type /copy and paste it again, or type /long.",
    ),
    "gemini": Preset(
        "Gemini",
        28_000,
        "Gemini drops the end of a long message without a word. Nova keeps them short, and tells"
        " you if a reply shows that the end was lost.",
    ),
    # Its smallest box is reported to take 8,000. The rest is room for Windows' line ends.
    "copilot": Preset(
        "Microsoft Copilot",
        7_600,
        "Copilot's box is small, so code takes many messages. If your Copilot takes files, type"
        " /attach: the code then goes as one text file beside a short message.",
    ),
    "other": Preset(
        "your chat",
        USUAL_LIMIT,
        "If the chat turns the paste into an attachment, make it text again. In ChatGPT, click"
        ' "Show in text field".',
        trap_from=10_000,
    ),
}


class Options(BaseModel, extra="forbid"):
    chat: ChatName = "other"
    """Which chat you paste into. It sizes the messages."""
    message_limit: Limit | None = Field(None, alias="messageLimit")
    """The most characters that its box takes. Unset, what is known of that chat."""
    learnt_limits: dict[ChatName, Limit] = Field({}, alias="learntLimits")
    """For each chat, the size that `/long` has taught. Delete one that is too low."""
    attach: bool = False
    """Send long code as a file, as set by `/attach`."""
    clipboard: bool = True
    """With false, Nova leaves the clipboard alone."""
    watch: bool | None = None
    """With false, Nova waits for Enter and rings no bell. Unset, it watches, except on GNOME with
    Wayland, where that would take the focus, and where Qt is the only way to the clipboard."""
    bell: bool = True
    """With false, Nova watches in silence."""

    @property
    def preset(self) -> Preset:
        return PRESETS[self.chat]

    @property
    def box(self) -> int:
        """The most characters that the chat's box takes."""
        stated = self.message_limit or self.preset.limit
        return min(stated, self.learnt_limits.get(self.chat, stated))

    @property
    def limit(self) -> int:
        """The most characters in one message, its attached file included."""
        return max(self.box, USUAL_LIMIT) if self.attach else self.box
