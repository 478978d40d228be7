"""The hooks. A plugin is a module named in the `nova.plugins` entry-point group.

Nova imports that module on every start, so it should import only `nova_core.api` at the top and
leave the rest to the bodies of its hooks.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from nova_core.contracts.confining import CommandSandbox
    from nova_core.contracts.extensions import Command, PatchCheck
    from nova_core.contracts.finding import CodeFinder
    from nova_core.contracts.forms import FileForm
    from nova_core.contracts.inspection import Scanner, SecretDetector
    from nova_core.contracts.lending import FolderGuide
    from nova_core.contracts.offers import SlashCommand
    from nova_core.contracts.providers import Provider
    from nova_core.contracts.running import TestRunner
    from nova_core.contracts.workspace import Workspace

API_VERSION = 1
"""A plugin states the version it was built for in its module's `NOVA_API`."""

hookspec = pluggy.HookspecMarker("nova")
hookimpl = pluggy.HookimplMarker("nova")


@hookspec
def nova_providers() -> Iterable["Provider"]:
    """Offer ways to reach a model."""
    return ()


@hookspec
def nova_secret_detectors() -> Iterable["SecretDetector"]:
    """Offer detectors, which `secrets.detectors` chooses from."""
    return ()


@hookspec
def nova_scanners() -> Iterable["Scanner"]:
    """Offer ways to list a project, which `scanner` chooses from."""
    return ()


@hookspec
def nova_test_runners() -> Iterable["TestRunner"]:
    """Offer test runners, which `runners` chooses from."""
    return ()


@hookspec
def nova_commands() -> Iterable["Command"]:
    """Add subcommands to `nova`."""
    return ()


@hookspec
def nova_slash_commands(workspace: "Workspace") -> Iterable["SlashCommand"]:
    """Add commands to the shell. Asked again before each prompt."""
    return ()


@hookspec
def nova_patch_checks() -> Iterable["PatchCheck"]:
    """Add checks that every patch must pass before it is written."""
    return ()


@hookspec
def nova_code_finders() -> Iterable["CodeFinder"]:
    """Offer ways to find a task's likely code, a file's outline and a definition by name."""
    return ()


@hookspec
def nova_file_forms() -> Iterable["FileForm"]:
    """Offer texts in which to read and patch kinds of files, in place of what they store."""
    return ()


@hookspec
def nova_sandboxes() -> Iterable["CommandSandbox"]:
    """Offer a way to confine a model's commands, which `commands.sandbox` turns on."""
    return ()


@hookspec
def nova_folder_guides() -> Iterable["FolderGuide"]:
    """Offer a way to run what lies in a task's `resources`. Without one, those are only read."""
    return ()
