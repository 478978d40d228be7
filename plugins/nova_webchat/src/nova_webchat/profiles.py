"""Nova's own browser profiles. One browser at a time can use each."""

import re
from itertools import count
from pathlib import Path

import psutil

from nova_core.api import ConfigError, Person, ProviderError, nova_home

_EVERYDAY = re.compile(
    r"/(User Data|\.config/(microsoft-edge|google-chrome|chromium)"
    r"|Application Support/(Microsoft Edge|Google/Chrome|Chromium))(/|$)",
    re.IGNORECASE,
)


def profile_folder(name: str | None) -> Path:
    if name and not re.fullmatch(r"[\w-]{1,40}", name):
        raise ConfigError(
            f'The browser profile "{name}" must be a plain name, such as "work", not a path. '
            "Nova never uses your everyday profile."
        )
    folder = nova_home() / (f"edge-profile-{name}" if name else "edge-profile")
    if _EVERYDAY.search(folder.resolve().as_posix()):
        raise ConfigError(
            f"{folder} leads into your everyday browser profile, which Nova never uses. "
            "Remove the link, and Nova makes a profile of its own."
        )
    return folder


def holder(folder: Path) -> psutil.Process | None:
    """The browser that has a profile open."""
    switch = f"--user-data-dir={folder}"
    # On Linux, Chromium rewrites its arguments as one string.
    pattern = re.compile(re.escape(switch) + r"( -| \w+:|$)")
    for process in psutil.process_iter():
        try:
            line = " ".join(process.cmdline())
        except (psutil.Error, OSError):
            continue
        if "--type=" not in line and pattern.search(line):
            return process
    return None


def in_use(folder: Path) -> ProviderError:
    return ProviderError(
        f"The browser profile {folder} is in use, by another Nova or by `nova browser`. Close "
        'that window, or set browser.profile to a name such as "2" for a second profile.',
        delivered=False,
    )


def free_profile(name: str | None, person: Person) -> Path:
    """The profile's folder, or a second one if the person prefers that to closing a window."""
    folder = profile_folder(name)
    while process := holder(folder):
        if not person.interactive:
            raise in_use(folder)
        other = next(str(n) for n in count(2) if not holder(profile_folder(str(n))))
        answer = person.choose(
            f"The browser profile {folder} is in use (process {process.pid}). Close that window "
            f'and retry, or use the second profile "{other}", which has its own sign-in?',
            ["retry", "second", "stop"],
        )
        if answer == "second":
            folder = profile_folder(other)
        elif answer != "retry":
            raise in_use(folder)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ConfigError(f"Can't make the browser profile {folder}: {error.strerror}.") from error
    return folder
