"""What the four conformance suites share."""

import re


def check_identity(plugin: object, kind: type) -> None:
    assert isinstance(plugin, kind), f"it must be an instance of nova_core.api.{kind.__name__}"
    for name in (getattr(plugin, "name", ""), *getattr(plugin, "aliases", ())):
        assert re.fullmatch(r"[a-z0-9][a-z0-9_-]*", name), (
            f"{name!r} can't be a name: people type it, and it is a key in the settings"
        )
