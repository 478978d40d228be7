"""A syntax check for Nova's patches, and a finder of the code that a task needs."""

from typing import TYPE_CHECKING

from nova_core.api import hookimpl

if TYPE_CHECKING:
    from nova_core.api import CodeFinder, PatchCheck

NOVA_API = 1


@hookimpl
def nova_patch_checks() -> list["PatchCheck"]:
    from nova_code.syntax import SyntaxCheck

    return [SyntaxCheck()]


@hookimpl
def nova_code_finders() -> list["CodeFinder"]:
    from nova_code.finding.finder import Finder

    return [Finder()]
