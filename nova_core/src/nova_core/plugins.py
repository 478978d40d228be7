"""Finding plugins and calling their hooks, so that a faulty one costs only itself."""

import os
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pluggy
from importlib_metadata import EntryPoint

from nova_core import hookspecs
from nova_core.errors import NovaError
from nova_core.lazy import load
from nova_core.system.installed import installed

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

GROUP = "nova.plugins"

_OFFERS = {
    "nova_providers": "providers:Provider",
    "nova_secret_detectors": "inspection:SecretDetector",
    "nova_scanners": "inspection:Scanner",
    "nova_test_runners": "running:TestRunner",
    "nova_commands": "extensions:Command",
    "nova_slash_commands": "offers:SlashCommand",
    "nova_patch_checks": "extensions:PatchCheck",
    "nova_code_finders": "finding:CodeFinder",
    "nova_file_forms": "forms:FileForm",
    "nova_sandboxes": "confining:CommandSandbox",
    "nova_folder_guides": "lending:FolderGuide",
}


def describe(error: BaseException) -> str:
    """One line on an exception that came out of a plugin."""
    text = str(error) if isinstance(error, NovaError) else f"{type(error).__name__}: {error}"
    return " ".join(text.split()).rstrip(".")


@dataclass(eq=False, repr=False)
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


class Plugins:
    """The installed plugins, loaded on first use. Each method gives one hook's offers, by name."""

    def __init__(self, warn: Callable[[str], None]) -> None:
        self._warn = warn
        self._offers: dict[str, dict[str, Any]] = {}
        self._off: set[str] = set()
        self._kept: set[str] = set()
        self.turn_off(())

    def turn_off(self, names: Iterable[str], but: Collection[str] = ()) -> None:
        """Leave out these plugins or distributions, and those that the environment names."""
        off = {*names, *os.environ.get("NOVA_DISABLE_PLUGINS", "").replace(",", " ").split()}
        if (off, {*but}) != (self._off, self._kept):
            self._off, self._kept, self._offers = off, {*but}, {}
            self.__dict__.pop("installed", None)

    @cached_property
    def installed(self) -> list[Plugin]:
        found = sorted(map(Plugin, installed(group=GROUP)), key=lambda plugin: plugin.name)
        active: dict[str, Plugin] = {}
        for plugin in found:
            names = {plugin.name, plugin.name.partition(".")[0]}  # `a` also stands for `a.b`
            named = self._off and not self._off.isdisjoint({*names, plugin.distribution})
            plugin.disabled = bool(named) and self._kept.isdisjoint(names)
            if not plugin.disabled and active.setdefault(plugin.name, plugin) is not plugin:
                raise _clash("plugin", plugin.name, active[plugin.name], plugin)
        self._manager = pluggy.PluginManager("nova")
        self._manager.add_hookspecs(hookspecs)
        for plugin in reversed(active.values()):  # pluggy calls the last registered first
            self._load(plugin)
        return found

    def providers(self) -> dict[str, "Provider"]:
        return self._cached("nova_providers")

    def detectors(self) -> dict[str, "SecretDetector"]:
        return self._cached("nova_secret_detectors")

    def scanners(self) -> dict[str, "Scanner"]:
        return self._cached("nova_scanners")

    def runners(self) -> dict[str, "TestRunner"]:
        return self._cached("nova_test_runners")

    def commands(self) -> dict[str, "Command"]:
        return self._cached("nova_commands")

    def checks(self) -> dict[str, "PatchCheck"]:
        return self._cached("nova_patch_checks")

    def finders(self) -> dict[str, "CodeFinder"]:
        return self._cached("nova_code_finders")

    def forms(self) -> dict[str, "FileForm"]:
        return self._cached("nova_file_forms")

    def guide(self) -> "FolderGuide | None":
        """The first that is offered."""
        return next(iter(self._cached("nova_folder_guides").values()), None)

    def sandbox(self) -> "CommandSandbox | None":
        """The first that is offered."""
        return next(iter(self._cached("nova_sandboxes").values()), None)

    def slash_commands(self, workspace: "Workspace") -> dict[str, "SlashCommand"]:
        return self._gather("nova_slash_commands", workspace=workspace)

    def try_all(self) -> None:
        """Call every hook that needs no project, to bring out each plugin's faults."""
        for hook in _OFFERS.keys() - {"nova_slash_commands"}:
            self._cached(hook)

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
        kind = load(f"nova_core.contracts.{_OFFERS[hook]}")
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
