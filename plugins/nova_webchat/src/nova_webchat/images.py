"""Putting a message's images in through the site's own file input."""

from base64 import b64encode
from collections.abc import Sequence

from nova_core.api import Image, ProviderError
from nova_webchat import states
from nova_webchat.look import Look
from nova_webchat.timing import CONTROL_SECONDS, poll
from nova_webchat.visit import Visit

_TRAY_SECONDS = 20.0
_STEADY_SECONDS = 1.5
"""A preview can show a moment before its sign of progress does."""


def attach(visit: Visit, images: Sequence[Image]) -> None:
    """Return once the page shows every image beside the message box, with none still uploading."""
    tab, site = visit.tab, visit.site
    files = [
        {"name": image.path.name, "type": image.media_type, "data": b64encode(image.data).decode()}
        for image in images
    ]
    tab.call("expectImages", files)
    if not images:
        return
    tab.holds_files = True
    if not tab.upload(images):
        tab.click("uploadMenu")
        if not poll(lambda: tab.upload(images), bool, CONTROL_SECONDS, visit.clock):
            tab.holds_files = False
            raise states.missing("upload", visit.look(), site)
    started = unsteady = visit.clock()
    while True:
        tray, look, now = tab.call("tray"), visit.look(), visit.clock()
        if tray["uploading"] or tray["count"] < len(images):
            unsteady = now
            if now - started > (visit.options.timeout if tray["uploading"] else _TRAY_SECONDS):
                raise _not_taken(visit, look)
        elif now - unsteady >= _STEADY_SECONDS:
            return
        visit.wait(lambda look: False, 0.1)


def _not_taken(visit: Visit, look: Look) -> ProviderError:
    if found := states.stoppers(look, visit.site):
        return found[0].outcome(visit.site)
    return ProviderError(
        f"{visit.site.title} didn't take the images, so nothing was sent.{states.quoted(look)} "
        "Plans limit uploads. Run `nova resume` later, or start the task without them."
    )


def not_shown(visit: Visit) -> str:
    return (
        f"{visit.site.title} doesn't show the images in the message, so the model may have "
        "answered without them."
    )
