"""Everything that stands between a prepared patch and the disk, other than the person's yes."""

from nova_core.agent.runtime import Runtime
from nova_core.errors import Paused
from nova_core.history.operations import OperationRecord
from nova_core.plugins import describe


def stored_objections(operation: OperationRecord, others: list[OperationRecord]) -> dict[str, str]:
    """Its own, and those against any unapplied patch that makes one of the same changes.

    Otherwise landing a blocked patch anew, or a few files at a time, would get round the block.
    """
    changes = {(file.path, file.after) for file in operation.files}
    verdicts: dict[str, str | None] = {}
    for other in others:
        if other.applied_at is None and any((f.path, f.after) in changes for f in other.files):
            verdicts |= {
                check: f"it repeats part of {other.id}: {why}"
                for check, why in other.verdicts.items()
                if why
            }
    return {check: why for check, why in (verdicts | operation.verdicts).items() if why}


def refuse_if_blocked(runtime: Runtime, operation: OperationRecord) -> None:
    stored = stored_objections(operation, runtime.history.operations.own())
    reasons = [f"{check}: {why}" for check, why in stored.items()]
    checks = runtime.plugins.checks()
    reasons += [
        f"{name}: patches.requiredChecks needs this check, and it is missing, off or broken."
        for name in runtime.config.patches.required_checks
        if name not in checks
    ]
    reasons += [
        f"{plugin.name}: nova.toml configures this plugin, and it is broken."
        for plugin in runtime.plugins.installed
        if plugin.error and plugin.name in runtime.settings.team("plugins")
    ]
    for name, check in checks.items():
        try:
            found = check.objections(runtime.workspace, runtime.workspace.operation(operation.id))
            reasons += [f"{name}: {why}" for why in found]
        except Exception as error:
            reasons.append(f"{name}: the check failed ({describe(error)}).")
    if reasons:
        listing = "\n  ".join(dict.fromkeys(reasons))
        raise Paused(f"The patch {operation.id} is kept, and can't be applied yet:\n  {listing}")
