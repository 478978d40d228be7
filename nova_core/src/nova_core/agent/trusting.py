"""Asking for trust in what came with a project."""

import json
from contextlib import suppress
from pathlib import Path

from nova_core.agent import providers
from nova_core.agent.runtime import Runtime
from nova_core.config.merging import PROVIDER
from nova_core.config.settings import Claim
from nova_core.errors import NovaError
from nova_core.state.stored import adopt
from nova_core.system.display import counted
from nova_core.system.nesting import refuse_inside_command
from nova_core.system.records import read_record


def waiting_claims(runtime: Runtime) -> list[Claim]:
    return [
        claim
        for claim in runtime.settings.untrusted
        if not (claim.key == PROVIDER and providers.needs_no_trust(runtime, claim.value))
    ]


def describe_claims(runtime: Runtime, claims: list[Claim]) -> list[str]:
    return [
        f"{claim.layer.path.relative_to(runtime.root).as_posix()}: {'.'.join(claim.key)}"
        f" = {json.dumps(claim.value, ensure_ascii=False)}"
        for claim in claims
    ]


def describe_foreign_state(runtime: Runtime) -> list[str]:
    history = runtime.history
    found = [path.relative_to(runtime.state.path()).as_posix() for path in _foreign_files(runtime)]
    if count := history.operations.foreign_count():
        found.append(f"operations.json ({counted(count, 'patch record')})")
    if history.git and history.git.foreign:
        found.append(history.git.path.name)
    return [f".nova_agents/{name}" for name in found]


def offer_trust(runtime: Runtime, *, ask: bool = True) -> None:
    """The question at first use. It covers settings only: stored state needs `nova trust`."""
    if runtime.trust_offered or not (claims := waiting_claims(runtime)):
        return
    runtime.trust_offered = True
    listing = "\n  ".join(describe_claims(runtime, claims))
    runtime.ui.warn(f"These settings of the project take effect only with your trust:\n  {listing}")
    if ask and runtime.ui.choose("Trust them?", ("yes", "no")) == "yes":
        refuse_inside_command("trust")
        runtime.settings.grant()
        runtime.rebuild()
    else:
        of_plugins = any(claim.key[0] == "plugins" for claim in claims)
        but = ", but for what only makes a plugin stricter" if of_plugins else ""
        runtime.ui.tell(f"Going on without them{but}. `nova trust` turns them on.")


def trust_all(runtime: Runtime) -> None:
    foreign_state = describe_foreign_state(runtime)
    runtime.settings.grant()
    runtime.rebuild()
    if not foreign_state:
        return
    history = runtime.history
    with runtime.state.lock():
        history.operations.adopt()
        for path in _foreign_files(runtime):
            adopt(path, runtime.state.signer)
        if history.git and history.git.foreign:
            history.git.adopt()
    history.recover()


def _foreign_files(runtime: Runtime) -> list[Path]:
    """Signed records, the plugins' included, whose signature is not this user's."""
    state, folder = runtime.state, runtime.state.path()
    patterns = ("journal-*.json", "decisions.json", "sessions/*.json", "*/records/*.json")
    names = [path.relative_to(folder).as_posix() for each in patterns for path in folder.glob(each)]
    paths = [state.path(name) for name in sorted(names)]
    foreign = []
    for path in paths:
        with suppress(NovaError):  # what can't be read can't be trusted, and is refused when used
            foreign += [] if state.signer.vouches_for(read_record(path) or {}) else [path]
    return foreign
