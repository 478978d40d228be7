"""Whether a model's command runs in the sandbox, in the person's own wrapper, or bare."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from nova_core.changes.sandbox_limits import ProjectLimits
from nova_core.changes.set_aside import SET_ASIDE, GuardedNames
from nova_core.config.settings import LayeredSettings
from nova_core.contracts import events
from nova_core.contracts.confining import CommandSandbox
from nova_core.contracts.front_end import FrontEnd
from nova_core.errors import NovaError
from nova_core.plugins import describe
from nova_core.system.display import one_line

Enclosure = Literal["sandbox", "wrapper", "none"]

_NO_PLUGIN = "The plugin nova-sandbox is missing, off or broken."
_WHOLE_HOME = "The project holds your whole home folder, which a sandbox must hide."
_WAY_OUT = 'If it needs that, send it again with "outside": true, and the user is asked.'


class SandboxFailed(NovaError):
    """The command has not run."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"The sandbox can't start. {cause}")


@dataclass
class Confinement:
    offered: Callable[[], CommandSandbox | None]
    limits: ProjectLimits
    settings: LayeredSettings
    ui: FrontEnd
    _obstacles: dict[str, str | None] = field(default_factory=dict)
    _has_offered: bool = False
    _set_aside: str = ""

    @property
    def is_on(self) -> bool:
        return self.settings.config.commands.sandbox and self._obstacle() is None

    def enclosure(self, *, outside: bool = False) -> Enclosure:
        """For a model's command. The person is told if it is less than they have asked for."""
        wanted = self.settings.config.commands
        if wanted.sandbox and not outside:
            if (obstacle := self._obstacle()) is None:
                if caveat := self._sandbox().caveat:
                    self.ui.report(events.Trouble(caveat))
                return "sandbox"
            self.ui.report(events.Trouble(str(SandboxFailed(obstacle)), once=False))
        return "wrapper" if wanted.wrapper else "none"

    def take_offer(self) -> bool:
        """Whether this question is the one that offers the sandbox."""
        is_first, self._has_offered = not self._has_offered, True
        is_unset = self.settings.origin(("commands", "sandbox")) == "default"
        return is_first and is_unset and self._obstacle() is None

    def turn_on(self) -> None:
        self.settings.choose("commands.sandbox", True)

    @contextmanager
    def inside(
        self, argv: Sequence[str], env: Mapping[str, str], folder: Path, *, background: bool
    ) -> Iterator[tuple[list[str], dict[str, str]]]:
        """Surrounds the run, within its step, and gives what to start."""
        self._set_aside, readable = "", self.settings.config.commands.sandbox_read
        try:
            limits, names = self.limits.now(folder, readable, background=background)
            confined = self._sandbox().confine(argv, env, limits)
        except Exception as error:
            raise SandboxFailed(f"{describe(error)}.") from error
        try:
            yield confined
        finally:
            self._put_right(names)

    def check_started(self, status: int | None, output: str) -> None:
        if status and self._sandbox().never_started(output):
            raise SandboxFailed(one_line(output.strip(), 300))

    def remarks(self, status: int | None, output: str) -> list[str]:
        """What the model should know of the latest command in the sandbox."""
        cause = self._sandbox().explain(output) if status != 0 else None
        explained = cause and f"The sandbox may have caused that: {cause} {_WAY_OUT}"
        return [text for text in (self._set_aside, explained) if text]

    def _put_right(self, guarded: GuardedNames) -> None:
        try:
            if not (moved := guarded.put_right()):
                return
            names = one_line(", ".join(moved), 500)
            text = f"A command in the sandbox may not write {names}. That is now in {SET_ASIDE}."
        except OSError as error:
            text = f"A command in the sandbox made {error.filename}, and Nova could not remove it."
        self._set_aside = text
        self.ui.report(events.Trouble(text, once=False))

    def _sandbox(self) -> CommandSandbox:
        if (sandbox := self.offered()) is None:
            raise SandboxFailed(_NO_PLUGIN)
        return sandbox

    def _obstacle(self) -> str | None:
        if (sandbox := self.offered()) is None:
            return _NO_PLUGIN
        if sandbox.name not in self._obstacles:
            try:
                obstacle = sandbox.obstacle()
                if not obstacle and Path.home().resolve().is_relative_to(self.limits.root):
                    obstacle = _WHOLE_HOME
            except Exception as error:
                obstacle = f"{describe(error)}."
            self._obstacles[sandbox.name] = obstacle
        return self._obstacles[sandbox.name]
