"""Claude Desktop for Windows starts a server with only a few of the user's variables.

Without PATHEXT PowerShell finds no program, and without ProgramData ssh fails in silence.
"""

import os
import sys


def restore_variables() -> None:
    """Add those that a new terminal would have. What the client has set stays."""
    if sys.platform == "win32":
        import win32api
        import win32profile
        import win32security

        access = win32security.TOKEN_QUERY | win32security.TOKEN_DUPLICATE
        token = win32security.OpenProcessToken(win32api.GetCurrentProcess(), access)
        if os.environ.get("PATHEXT", "").upper() == ".CPL":  # what PowerShell makes of none
            del os.environ["PATHEXT"]
        for name, value in win32profile.CreateEnvironmentBlock(token, False).items():
            # Nova has already acted on its own.
            if not (os.environ.get(name) or name.upper().startswith(("NOVA_", "="))):
                os.environ[name] = value
