"""The secret detector that Nova uses unless a team chooses another."""

from typing import TYPE_CHECKING

from nova_core.api import hookimpl

if TYPE_CHECKING:
    from nova_core.api import SecretDetector

NOVA_API = 1


@hookimpl
def nova_secret_detectors() -> list["SecretDetector"]:
    from nova_secrets_builtin.detector import BuiltinDetector

    return [BuiltinDetector()]
