"""The user's own Nova folder."""

import os
from pathlib import Path


def nova_home() -> Path:
    """`NOVA_HOME`, or `~/.nova-agent`. It may not exist yet."""
    return Path(os.environ.get("NOVA_HOME") or "~/.nova-agent").expanduser().absolute()
