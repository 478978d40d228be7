"""Images that the person names, in the project or outside it."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from nova_core.chat.items import AnyItem, Note, Picture
from nova_core.chat.thread import Thread
from nova_core.contracts import events
from nova_core.contracts.front_end import FrontEnd
from nova_core.contracts.providers import Image
from nova_core.errors import NovaError
from nova_core.outbound.door import Outbound
from nova_core.outbound.providers import Providers
from nova_core.project.files import ProjectFiles
from nova_core.visibility.paths import read_regular
from nova_core.visibility.repository import find_top

MAX_IMAGE_BYTES = 10 * 1024 * 1024
_FORMATS = re.compile(
    rb"(?P<png>\x89PNG)|(?P<jpeg>\xff\xd8\xff)|(?P<gif>GIF8)|(?P<webp>RIFF....WEBP)", re.DOTALL
)


def is_image_name(name: str) -> bool:
    return name.lower().endswith((".png", ".jpg", ".jpeg", ".gif", ".webp"))


@dataclass
class Pictures:
    files: ProjectFiles
    providers: Providers
    outbound: Outbound
    ui: FrontEnd

    def items(self, thread: Thread, name: str, *, must_ask: bool = False) -> list[AnyItem]:
        image, shown = self._read(name)
        if not self.providers.named(thread.provider).accepts_images:
            able = ", ".join(each.name for each in self.providers.usable() if each.accepts_images)
            remedy = f"Leave it out{able and ', or choose a provider that can: '}{able}"
            raise NovaError(f"{thread.provider} can't take the image {shown}. {remedy}.")
        cleared = self.outbound.gate(thread.provider).image(image, shown, must_ask=must_ask)
        absent = f"The image {image.path.name} is not attached. Go on without it."
        if cleared is None:
            why = "" if self.ui.interactive else ": that needs your yes, or `--approve read`"
            self.ui.report(events.NotSent(f"{shown} is not sent{why}."))
            return [Note(text=absent)]
        return [Picture(text=absent, cleared=cleared, provider=thread.provider)]

    def offered(self, thread: Thread, name: str) -> list[AnyItem]:
        """A path without `@` may be part of a pasted log, so no standing approval covers it."""
        able = self.ui.interactive and self.providers.named(thread.provider).accepts_images
        return self.items(thread, name, must_ask=True) if able else []

    def _read(self, name: str) -> tuple[Image, str]:
        """The image, and its path for the person: from the project's root if it lies there."""
        root = self.files.root
        path = Path(os.path.realpath(root / os.path.expanduser(name)))
        shown, top = str(path), find_top(root)
        if path.is_relative_to(root):
            shown = path.relative_to(root).as_posix()
            data = self.files.read(shown, MAX_IMAGE_BYTES)
        elif top and path.is_relative_to(top):  # the team's rules hold in the whole repository
            data = self.files.seen_from(top).read(path.relative_to(top).as_posix(), MAX_IMAGE_BYTES)
        else:
            data = read_regular(path, MAX_IMAGE_BYTES, shown)
        if data is None:
            raise NovaError(f"The image {shown} does not exist.")
        if not (found := _FORMATS.match(data)):
            raise NovaError(f"{shown} is not a PNG, JPEG, GIF or WebP image. Save it as one.")
        return Image(path, f"image/{found.lastgroup}", data), shown
