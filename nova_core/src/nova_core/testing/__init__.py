"""For plugin authors' tests. Names load on first use, so the doubles work without pytest.

`pytest_plugins = ["nova_core.testing"]` brings in the fixtures. Test modules import this one
before pytest can rewrite it, so this mark spares them a warning: PYTEST_DONT_REWRITE
"""

from typing import TYPE_CHECKING

from nova_core.lazy import exports

if TYPE_CHECKING:
    from nova_core.testing.doubles import ScriptedPerson as ScriptedPerson
    from nova_core.testing.doubles import ScriptedProvider as ScriptedProvider
    from nova_core.testing.doubles import chat_context as chat_context
    from nova_core.testing.inspection import DetectorConformance as DetectorConformance
    from nova_core.testing.inspection import ScannerConformance as ScannerConformance
    from nova_core.testing.providers import ProviderConformance as ProviderConformance
    from nova_core.testing.runners import RunnerConformance as RunnerConformance
    from nova_core.testing.sandbox import Sandbox as Sandbox
    from nova_core.testing.sandbox import runner_job as runner_job

pytest_plugins = ["nova_core.testing.fixtures"]

_HOMES = {
    "testing.doubles": "ScriptedPerson ScriptedProvider chat_context",
    "testing.inspection": "DetectorConformance ScannerConformance",
    "testing.providers": "ProviderConformance",
    "testing.runners": "RunnerConformance",
    "testing.sandbox": "Sandbox runner_job",
}

if not TYPE_CHECKING:
    __all__, __getattr__ = exports(__name__, _HOMES)
