"""Which frames of other origins may be typed into."""

from urllib.parse import urlsplit

from playwright.async_api import Frame

from nova_webchat.site import Site

# Null where the page's script already sees into the frame.
_SHARE_OF_WINDOW = """frame => frame.contentDocument ? null
    : (frame.offsetWidth * frame.offsetHeight) / (innerWidth * innerHeight)"""


async def may_hold_chat(frame: Frame, site: Site) -> bool:
    """A stranger's frame is most likely a support widget, unless the page is only its wrapper."""
    share = await (await frame.frame_element()).evaluate(_SHARE_OF_WINDOW)
    if not share:
        return False
    ours = str(urlsplit(site.url).hostname).removeprefix("www.")
    host = urlsplit(frame.url).hostname or ours  # a frame written into the page has none
    return f".{host}".endswith(f".{ours}") or (share > 0.5 and not site.selectors.composer)
