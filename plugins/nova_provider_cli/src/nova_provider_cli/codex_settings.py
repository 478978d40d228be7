"""The settings that Codex is given in place of the user's own."""

import os
import tomllib
from pathlib import Path
from typing import Any

from nova_core.api import NovaError, read_text
from nova_provider_cli.personal import codex_home

# Each gives the model a tool, runs a program, or adds text of its own to the prompt.
_FEATURES = (
    "apps",
    "goals",
    "hooks",
    "image_generation",
    "memories",
    "multi_agent",
    "multi_agent_v2",
    "plugins",
    "skill_mcp_dependency_install",
    "sleep_tool",
    "tool_suggest",
    "view_image",
)
_STORE = "cli_auth_credentials_store"


def overrides() -> list[str]:
    """Values for `-c`. Strings have TOML's single quotes: codex.cmd can't be given double ones."""
    return [
        "web_search='disabled'",
        # Unlike --disable, this form is accepted by a version that lacks the feature.
        *(f"features.{name}=false" for name in _FEATURES),
        "agents.enabled=false",  # some models get sub-agents whatever the features say
        "skills.include_instructions=false",
        "project_doc_max_bytes=0",  # an AGENTS.md above the empty folder
        *_login_place(),
    ]


def has_login_in_file() -> bool:
    store = _read(codex_home() / "config.toml").get(_STORE)
    return store != "keyring" and os.path.exists(codex_home() / "auth.json")


def _login_place() -> list[str]:
    """Where the login is kept, which --ignore-user-config makes Codex forget."""
    home = codex_home()
    config = _read(home / "config.toml")
    settings = []
    if (store := config.get(_STORE)) in ("file", "keyring", "auto", "ephemeral"):
        settings.append(f"{_STORE}='{store}'")
    elif not os.path.exists(home / "auth.json"):
        # Never with a login in that file: `auto` would move it to the keyring when it is renewed,
        # where the user's own Codex doesn't look.
        settings.append(f"{_STORE}='auto'")
    match config:
        case {"features": {"secret_auth_storage": bool(encrypted)}}:
            settings.append(f"features.secret_auth_storage={str(encrypted).lower()}")
    return settings


def _read(path: Path) -> dict[str, Any]:
    """A file that is absent or damaged chooses nothing."""
    try:
        return tomllib.loads(read_text(path))
    except (NovaError, OSError, ValueError):
        return {}
