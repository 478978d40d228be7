"""Finding a browser: Edge, else Chrome, else Chromium."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from nova_core.api import ProviderBroken, find_program
from nova_webchat.options import BrowserOptions

# For each channel: its names on PATH, its place under a Windows install root, its macOS name.
_CHANNELS = {
    "msedge": (
        ("microsoft-edge", "microsoft-edge-stable", "msedge"),
        "Microsoft/Edge/Application/msedge.exe",
        "Microsoft Edge",
    ),
    "chrome": (
        ("google-chrome", "google-chrome-stable", "chrome"),
        "Google/Chrome/Application/chrome.exe",
        "Google Chrome",
    ),
    "chromium": (("chromium", "chromium-browser"), "Chromium/Application/chrome.exe", "Chromium"),
}
_PLAYWRIGHT_BUILDS = ("chrome-*/chrome", "chrome-*/chrome.exe", "chrome-*/*.app/Contents/MacOS/*")


def find_browser(options: BrowserOptions) -> Path:
    if options.executable_path:
        return _named(options.executable_path)
    channels = sorted(_CHANNELS, key=lambda channel: channel != options.channel)
    candidates = [path for channel in channels for path in _installed(channel)]
    for path in (*candidates, *_downloaded()):
        if path.is_file():
            return path
    raise ProviderBroken(
        "No Edge, Chrome or Chromium was found. Install one, name it in browser.executablePath, "
        f'or run: "{sys.executable}" -m playwright install chromium',
        delivered=False,
    )


def runs_as_root() -> bool:
    """Chromium refuses to start its sandbox for root."""
    return sys.platform != "win32" and os.geteuid() == 0


def _named(text: str) -> Path:
    path = Path(text).expanduser()
    found = path if path.is_absolute() else find_program(text)
    if found and Path(found).is_file():
        return Path(found)
    raise ProviderBroken(
        f"browser.executablePath names {text}, which is not a program here. "
        "Give the browser's full path, or remove the setting.",
        delivered=False,
    )


def _installed(channel: str) -> Iterator[Path]:
    commands, on_windows, on_macos = _CHANNELS[channel]
    for variable in ("PROGRAMFILES(X86)", "PROGRAMFILES", "LOCALAPPDATA"):
        if root := os.environ.get(variable):
            yield Path(root, on_windows)
    for folder in (Path("/Applications"), Path.home() / "Applications"):
        yield folder / f"{on_macos}.app/Contents/MacOS/{on_macos}"
    for command in commands:
        if found := find_program(command):
            yield Path(found)


def _downloaded() -> Iterator[Path]:
    """What `playwright install chromium` fetched, newest first."""
    home = Path.home()
    caches = (os.environ.get("LOCALAPPDATA"), home / "Library/Caches", home / ".cache")
    folders = [Path(cache, "ms-playwright") for cache in caches if cache]
    if chosen := os.environ.get("PLAYWRIGHT_BROWSERS_PATH"):
        folders.insert(0, Path(chosen).absolute())
    for folder in folders:
        for build in _PLAYWRIGHT_BUILDS:
            yield from sorted(folder.glob(f"chromium-*/{build}"), reverse=True)
