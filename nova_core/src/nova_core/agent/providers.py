"""Which provider to use."""

from nova_core.agent.runtime import Runtime
from nova_core.config.merging import PROVIDER
from nova_core.config.schema import DEFAULT_PROVIDER
from nova_core.contracts.providers import Provider
from nova_core.errors import NovaError

NO_PROVIDER = (
    "No provider is installed. From Nova's source folder, add one to this environment, such as:"
    " pip install ./nova_core ./plugins/nova_provider_paste"
)


def find_installed(runtime: Runtime, name: str) -> Provider | None:
    installed = runtime.plugins.providers()
    by_alias = (each for each in installed.values() if name.lower() in (each.name, *each.aliases))
    return installed.get(name) or next(by_alias, None)


def is_allowed(runtime: Runtime, provider: Provider) -> bool:
    allowed = runtime.config.policy.allowed_providers
    return allowed is None or not {provider.name, *provider.aliases}.isdisjoint(allowed)


def usable(runtime: Runtime) -> list[Provider]:
    """The providers that reach a real model and that the policy allows."""
    installed = runtime.plugins.providers().values()
    return [each for each in installed if each.kind != "scripted" and is_allowed(runtime, each)]


def named(runtime: Runtime, name: str) -> Provider:
    provider = find_installed(runtime, name)
    if provider is None:
        names = ", ".join(runtime.plugins.providers())
        raise NovaError(
            f"There is no provider {name!r}. "
            + (f"Choose one of: {names}." if names else NO_PROVIDER)
        )
    if not is_allowed(runtime, provider):
        allowed = ", ".join(runtime.config.policy.allowed_providers or ["none"])
        raise NovaError(
            f"policy.allowedProviders forbids {provider.name} here. It allows: {allowed}."
        )
    return provider


def needs_no_trust(runtime: Runtime, name: str) -> bool:
    """A project may name a provider that starts no program and contacts nothing by itself."""
    provider = find_installed(runtime, name)
    return provider is not None and provider.kind != "automatic"


def active(runtime: Runtime) -> Provider | None:
    """This run's provider, else the project's, or None when the user has to choose."""
    if runtime.provider_name:
        return named(runtime, runtime.provider_name)
    claims = [claim for claim in runtime.settings.untrusted if claim.key == PROVIDER]
    chosen_here = runtime.settings.origin(PROVIDER) == "project"
    if claims and not (chosen_here and claims[-1].layer.name == "team"):
        provider = named(runtime, claims[-1].value)
        if not needs_no_trust(runtime, provider.name):
            raise NovaError(
                f"{claims[-1].layer.path} chooses {provider.name}, which needs your trust."
                " Run `nova trust`, or choose a provider with `nova model use NAME`."
            )
        return provider
    name = runtime.config.default_provider
    candidates = usable(runtime)
    if name != DEFAULT_PROVIDER or find_installed(runtime, name) in candidates:
        return named(runtime, name)
    return candidates[0] if len(candidates) == 1 else None


def choose(runtime: Runtime, name: str | None) -> Provider:
    """The provider called `name`, else the project's, else the one that the person picks."""
    if provider := named(runtime, name) if name else active(runtime):
        return provider
    names = [each.name for each in usable(runtime)]
    if not names:
        restricted = runtime.config.policy.allowed_providers is not None
        by_policy = "policy.allowedProviders leaves no real provider. See `nova model list`."
        raise NovaError(by_policy if restricted else NO_PROVIDER)
    answer = runtime.ui.choose(f"{DEFAULT_PROVIDER} is not available. Which provider?", names)
    if answer is None:
        raise NovaError(f"Choose a provider with `nova model use NAME`: {', '.join(names)}.")
    return make_default(runtime, answer)


def make_default(runtime: Runtime, name: str) -> Provider:
    provider = named(runtime, name)
    runtime.open()
    with runtime.state.lock():
        runtime.settings.choose(".".join(PROVIDER), provider.name)
    runtime.provider_name = None
    return provider
