"""For plugin authors' tests. Names load on first use, so the doubles work without pytest."""

from typing import TYPE_CHECKING

from nova_core.lazy import exports

if TYPE_CHECKING:
    from nova_core.testing.doubles import ScriptedPerson as ScriptedPerson
    from nova_core.testing.doubles import ScriptedProvider as ScriptedProvider
    from nova_core.testing.doubles import chat_context as chat_context

_HOMES = {
    "doubles": "ScriptedPerson ScriptedProvider chat_context",
}

if not TYPE_CHECKING:
    _NAMES = {name: f"{__name__}.{home}" for home, all_ in _HOMES.items() for name in all_.split()}
    __all__ = sorted(_NAMES)
    __getattr__ = exports(__name__, _NAMES)
