"""The browser as an ordinary process, for signing in: some sites refuse an automated one."""

import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from nova_core.api import ConfigError, NovaError, Person, find_program
from nova_webchat import profiles
from nova_webchat.options import BrowserOptions
from nova_webchat.programs import find_browser, runs_as_root
from nova_webchat.site import Site

_START_SECONDS = 1.5
_CLOSE_SECONDS = 15


def sign_in(site: Site, options: BrowserOptions, person: Person) -> Path:
    """Let the person sign in, and return the profile that keeps the sign-in."""
    if not options.persistent_profile:
        raise ConfigError("No sign-in is kept while browser.persistentProfile is false. Set it.")
    program = find_browser(options)
    folder = profiles.free_profile(options.profile, person)
    process = _start(program, folder, site, options)
    try:
        with suppress(subprocess.TimeoutExpired):
            process.wait(_START_SECONDS)
        _require_no_failure(process, program)
        person.tell(f"Sign in to {site.title} in the new window. Nova never sees your password.")
        if person.ask("Press Enter when you have finished, and Nova closes the window.") is None:
            person.tell("Close the window when you have finished.")
            process.wait()
        _require_no_failure(process, program)
    finally:
        _close(process, person)
    person.tell(f"The sign-in is kept in {folder}.")
    return folder


def _start(
    program: Path, folder: Path, site: Site, options: BrowserOptions
) -> subprocess.Popen[bytes]:
    # A browser obeys only the last such switch, so the user's features join Nova's.
    own = [each for each in options.extra_args if each.startswith("--disable-features=")]
    disabled = ["msImplicitSignin", *(each.partition("=")[2] for each in own)]
    command = [
        str(program),
        f"--user-data-dir={folder}",
        "--no-first-run",
        "--no-default-browser-check",
        "--disable-background-mode",  # or it would hold the profile after its window has closed
        # Or Edge may sign the profile in to the Windows account.
        "--disable-sync",
        f"--disable-features={','.join(disabled)}",
        # Or the browser may start anew, as a process that Nova can't close.
        "--edge-skip-compat-layer-relaunch",
        "--do-not-de-elevate",
        *(["--no-sandbox"] if runs_as_root() else []),
        *(each for each in options.extra_args if each not in own),
        site.url,
    ]
    quiet = subprocess.DEVNULL
    try:
        return subprocess.Popen(
            command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
        )
    except OSError as error:
        raise NovaError(
            f"Can't start {program}: {error.strerror}. Check browser.executablePath."
        ) from error


def _require_no_failure(process: subprocess.Popen[bytes], program: Path) -> None:
    if process.poll():
        raise NovaError(
            f"{program} ended with status {process.returncode}. Signing in needs a desktop; "
            "if you have one, check browser.executablePath and browser.extraArgs."
        )


def _close(process: subprocess.Popen[bytes], person: Person) -> None:
    """Ask the browser to quit. Killed, it would lose the cookies it hasn't written yet."""
    if process.poll() is not None:
        return
    if sys.platform == "win32":
        taskkill = str(find_program("taskkill") or "taskkill")
        subprocess.run([taskkill, "/PID", str(process.pid)], capture_output=True, check=False)
    else:
        process.send_signal(signal.SIGINT)  # on SIGTERM it skips its orderly shutdown
    try:
        process.wait(_CLOSE_SECONDS)
    except subprocess.TimeoutExpired:
        person.warn("The browser is still open. Close it before you start a task.")
