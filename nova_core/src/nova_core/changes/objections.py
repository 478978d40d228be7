"""Everything that stands between a prepared patch and the disk, other than the person's yes."""

from collections.abc import Callable
from dataclasses import dataclass

from nova_core.config.settings import LayeredSettings
from nova_core.contracts.workspace import Workspace
from nova_core.errors import Paused
from nova_core.history.step import Step
from nova_core.history.timeline import Timeline
from nova_core.plugins import Plugins, describe


def stored_objections(operation: Step, others: list[Step]) -> dict[str, str]:
    """Its own, and those against any unapplied patch that makes one of the same changes.

    Otherwise landing a blocked patch anew, or a few files at a time, would get round the block.
    """
    changes = {(file.path, file.sha256("after")) for file in operation.files}
    verdicts: dict[str, str | None] = {}
    for other in others:
        if other.applied_at is None and any(
            (f.path, f.sha256("after")) in changes for f in other.files
        ):
            verdicts |= {
                check: f"it repeats part of {other.id}: {why}"
                for check, why in other.verdicts.items()
                if why
            }
    return {check: why for check, why in (verdicts | operation.verdicts).items() if why}


@dataclass
class Objections:
    timeline: Timeline
    plugins: Plugins
    settings: LayeredSettings
    workspace: Callable[[], Workspace]
    """What the plugins' checks are given. It is built later, since it can offer patches itself."""

    def refuse_if_blocked(self, operation: Step) -> None:
        stored = stored_objections(operation, self.timeline.own("patch"))
        reasons = [f"{check}: {why}" for check, why in stored.items()]
        checks, workspace = self.plugins.checks(), self.workspace()
        reasons += [
            f"{name}: patches.requiredChecks needs this check, and it is missing, off or broken."
            for name in self.settings.config.patches.required_checks
            if name not in checks
        ]
        reasons += [
            f"{plugin.name}: nova.toml configures this plugin, and it is broken."
            for plugin in self.plugins.installed
            if plugin.error and plugin.name in self.settings.team("plugins")
        ]
        for name, check in checks.items():
            try:
                found = check.objections(workspace, workspace.operation(operation.id))
                reasons += [f"{name}: {why}" for why in found]
            except Exception as error:
                reasons.append(f"{name}: the check failed ({describe(error)}).")
        if reasons:
            listing = "\n  ".join(dict.fromkeys(reasons))
            raise Paused(
                f"The patch {operation.id} is kept, and can't be applied yet:\n  {listing}"
            )
