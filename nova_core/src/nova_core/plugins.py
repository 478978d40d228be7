"""Finding plugins and calling their hooks, so that a faulty one costs only itself."""

import os
from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass, field
from importlib.metadata import EntryPoint, entry_points
from typing import TYPE_CHECKING, Any

import pluggy

from nova_core import hookspecs
from nova_core.errors import NovaError
from nova_core.lazy import load

if TYPE_CHECKING:
    from nova_core import api

GROUP = "nova.plugins"

_OFFERS = {
    "nova_providers": "Provider",
    "nova_secret_detectors": "SecretDetector",
    "nova_scanners": "Scanner",
    "nova_test_runners": "TestRunner",
    "nova_commands": "Command",
    "nova_slash_commands": "SlashCommand",
    "nova_patch_checks": "PatchCheck",
}


def describe(error: BaseException) -> str:
    """One line on an exception that came out of a plugin."""
    text = str(error) if isinstance(error, NovaError) else f"{type(error).__name__}: {error}"
    return " ".join(text.split()).rstrip(".")


@dataclass
class Plugin:
    entry: EntryPoint
    hooks: list[str] = field(default_factory=list)
    error: str | None = None
    disabled: bool = False

    @property
    def name(self) -> str:
        return self.entry.name

    @property
    def distribution(self) -> str:
        return self.entry.dist.name if self.entry.dist else self.entry.module

    @property
    def version(self) -> str:
        return self.entry.dist.version if self.entry.dist else ""


def disabled_by_environment() -> set[str]:
    return set(os.environ.get("NOVA_DISABLE_PLUGINS", "").replace(",", " ").split())


class Plugins:
    """The installed plugins. Each method gives one hook's offers, by name."""

    def __init__(
        self, disabled: Iterable[str], warn: Callable[[str], None], kept: Container[str] = ()
    ) -> None:
        self._warn = warn
        self._manager = pluggy.PluginManager("nova")
        self._manager.add_hookspecs(hookspecs)
        self._offers: dict[str, dict[str, Any]] = {}
        self.installed = [Plugin(entry) for entry in entry_points(group=GROUP)]
        self.installed.sort(key=lambda plugin: plugin.name)
        off = set(disabled)
        for plugin in self.installed if off else ():
            named = not off.isdisjoint({plugin.name, plugin.distribution})
            plugin.disabled = named and plugin.name not in kept
        self._refuse_twins()
        # pluggy calls the last registered first.
        for plugin in reversed(self.installed):
            if not plugin.disabled:
                self._load(plugin)

    def providers(self) -> dict[str, "api.Provider"]:
        return self._cached("nova_providers")

    def detectors(self) -> dict[str, "api.SecretDetector"]:
        return self._cached("nova_secret_detectors")

    def scanners(self) -> dict[str, "api.Scanner"]:
        return self._cached("nova_scanners")

    def runners(self) -> dict[str, "api.TestRunner"]:
        return self._cached("nova_test_runners")

    def commands(self) -> dict[str, "api.Command"]:
        return self._cached("nova_commands")

    def checks(self) -> dict[str, "api.PatchCheck"]:
        return self._cached("nova_patch_checks")

    def slash_commands(self, workspace: "api.Workspace") -> dict[str, "api.SlashCommand"]:
        return self._gather("nova_slash_commands", workspace=workspace)

    def try_all(self) -> None:
        """Call every hook that needs no project, to bring out each plugin's faults."""
        for hook in _OFFERS.keys() - {"nova_slash_commands"}:
            self._cached(hook)

    def _refuse_twins(self) -> None:
        seen: dict[str, Plugin] = {}
        for plugin in (each for each in self.installed if not each.disabled):
            if (first := seen.setdefault(plugin.name, plugin)) is not plugin:
                raise _clash("plugin", plugin.name, first, plugin)

    def _load(self, plugin: Plugin) -> None:
        try:
            module = plugin.entry.load()
            built_for = getattr(module, "NOVA_API", hookspecs.API_VERSION)
            if built_for != hookspecs.API_VERSION:
                raise NovaError(
                    f"it was built for plugin API {built_for}, and this Nova offers"
                    f" {hookspecs.API_VERSION}; install matching versions"
                )
            self._manager.register(module, plugin.name)
            plugin.hooks = sorted(hook.name for hook in self._manager.get_hookcallers(module) or ())
            if unknown := set(plugin.hooks) - _OFFERS.keys():
                raise NovaError(f"Nova has no hook named {', '.join(sorted(unknown))}")
        except (Exception, SystemExit) as error:
            self._skip(plugin, error)

    def _skip(self, plugin: Plugin, error: BaseException) -> None:
        plugin.error = describe(error)
        if self._manager.has_plugin(plugin.name):
            self._manager.unregister(name=plugin.name)
        self._warn(f"Skipped the plugin {plugin.name} ({plugin.distribution}): {plugin.error}.")

    def _cached(self, hook: str) -> dict[str, Any]:
        if hook not in self._offers:
            self._offers[hook] = self._gather(hook)
        return self._offers[hook]

    def _gather(self, hook: str, **arguments: object) -> dict[str, Any]:
        kind = load(f"nova_core.api:{_OFFERS[hook]}")
        active = {plugin.name: plugin for plugin in self.installed if not plugin.disabled}
        offers: dict[str, Any] = {}
        owners: dict[str, Plugin] = {}
        # One at a time rather than through pluggy's call, which stops at the first exception.
        for implementation in reversed(getattr(self._manager.hook, hook).get_hookimpls()):
            plugin = active[implementation.plugin_name]
            try:
                values = [arguments[name] for name in implementation.argnames]
                offered = _by_name(implementation.function(*values) or (), kind)
            except (Exception, SystemExit) as error:
                self._skip(plugin, error)
                continue
            for name in offered:
                if (first := owners.setdefault(name, plugin)) is not plugin:
                    raise _clash(kind.__name__, name, first, plugin)
            offers |= offered
        return offers


def _by_name(offers: Iterable[Any], kind: type) -> dict[str, Any]:
    named = {}
    for offer in offers:
        if not isinstance(offer, kind):
            raise NovaError(f"it offered {offer!r} where a {kind.__name__} belongs")
        name = getattr(offer, "name", None)
        if not name or not isinstance(name, str) or name in named:
            raise NovaError(f"each {kind.__name__} it offers needs a name of its own")
        named[name] = offer
    return named


def _clash(kind: str, name: str, first: Plugin, second: Plugin) -> NovaError:
    return NovaError(
        f"Both {first.distribution} and {second.distribution} offer a {kind} named {name!r}."
        f" Uninstall one, or set NOVA_DISABLE_PLUGINS={second.distribution}."
    )
