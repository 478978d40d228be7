"""The sandbox on macOS. It has never been run there."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from nova_core.api import CommandLimits
from nova_sandbox.common import SystemSandbox, variables
from nova_sandbox.toolchains import toolchains

_PROGRAM = "/usr/bin/sandbox-exec"
_SYSTEM = (
    *("/usr", "/bin", "/sbin", "/opt", "/dev", "/Library", "/Applications", "/nix/store"),
    *("/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot"),
    *("/private/etc", "/private/var/db", "/private/var/select"),
)
_BASE = """(version 1)
(deny default)
(allow process-exec process-fork sysctl-read file-read-metadata ipc-posix-sem)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read* (literal "/"))
(allow file-write-data (literal "/dev/null") (subpath "/dev/fd"))"""


class Seatbelt(SystemSandbox):
    name = "sandbox-exec"
    caveat = "Nova's sandbox for macOS is untried. Don't rely on it until you have checked it."

    def obstacle(self) -> str | None:
        trial = self.confine(["/usr/bin/true"], {}, CommandLimits(self.temporary, self.temporary))
        complaint = self.complaint_of(trial[0])
        return complaint and f"sandbox-exec failed ({complaint})."

    def confine(
        self, argv: Sequence[str], env: Mapping[str, str], limits: CommandLimits
    ) -> tuple[list[str], dict[str, str]]:
        """The last rule that matches decides. Paths go as parameters, so none needs quoting."""
        paths: list[Path] = []

        def rule(start: str, places: Iterable[Path], match: str = "subpath") -> str:
            first = len(paths)
            paths.extend(places)
            filters = "".join(f' ({match} (param "P{n}"))' for n in range(first, len(paths)))
            return f"({start}{filters})" if filters else ""

        project, guarded = limits.project, [*limits.read_only, *limits.private]
        pinned = {up for path in guarded for up in path.parents if up.is_relative_to(project)}
        rules = [
            _BASE,
            rule("allow file-read*", [*map(Path, _SYSTEM), *toolchains(project), *limits.readable]),
            rule("allow file-read* file-write*", [project, self.temporary]),
            rule("deny file-write*", guarded),
            rule("deny file-write-unlink", sorted(pinned), "literal"),
            rule("deny file-read-data", limits.private),
        ]
        named = [word for n, path in enumerate(paths) for word in ("-D", f"P{n}={path}")]
        start = [_PROGRAM, "-p", "\n".join(filter(None, rules)), *named, "--", *argv]
        return start, variables(env, str(self.temporary))

    def never_started(self, output: str) -> bool:
        return output.startswith("sandbox-exec: ")
