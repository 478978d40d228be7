"""Running what a model asks for, once a person agrees."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from nova_core.agent.outbox import Outbox
from nova_core.agent.outputs import learn_project_secrets
from nova_core.agent.runtime import Runtime
from nova_core.agent.sessions import Session
from nova_core.contracts.running import CommandResult
from nova_core.errors import NovaError
from nova_core.outbound.secrets import PLACEHOLDER
from nova_core.protocol import prompts
from nova_core.protocol.replies import RunCommand
from nova_core.system.display import one_line
from nova_core.system.nesting import running_command
from nova_core.system.process import find_program

_MOST_WORDS = 200


def execute(runtime: Runtime, command: str | Sequence[str], folder: Path, ms: int) -> CommandResult:
    with running_command():
        done = runtime.shell.run(
            command,
            folder,
            timeout=ms / 1000,
            max_bytes=runtime.config.commands.max_output_bytes,
            environment_of=runtime.root,
        )
    return CommandResult(done.status, done.stdout)


def answer_command(runtime: Runtime, session: Session, outbox: Outbox, request: RunCommand) -> None:
    command, ui, patterns = request.command.strip(), runtime.ui, session.rules.commands
    name = f"`{one_line(command, 200)}`"
    if patterns is not None and not _matches(runtime.shell.split(command), patterns):
        ui.tell(f"Not run: this task doesn't allow {name}.")
        outbox.note(prompts.only_commands(patterns))
        return
    if PLACEHOLDER.search(command):
        ui.tell(f"Not run: {name} holds a placeholder, which only a patch may.")
        outbox.note("Not run: Nova puts a hidden value back in a patch, never in a command.")
        return
    # Blank lines could push the start of a command off the screen.
    shown = "\n  | ".join(line for line in command.split("\n") if line.strip())
    reason = one_line(request.command_reason or request.reason or "none given", 500)
    ui.tell(f"The model asks to run a command. Its reason: {reason}\n  $ {shown}")
    for program in _project_programs(runtime, command):
        ui.tell(f"  This runs the project's own {program}")
    if session.command_running and not _approved_again(runtime):
        outbox.note(
            f"The command {name} was interrupted, and may have run in part. No output.",
            lasting=True,
        )
    elif session.command_running or _approved(runtime, command):
        session.command_running = True
        runtime.sessions.save(session)
        _run(runtime, outbox, command, name)
    else:
        ui.tell("Not run." if ui.interactive else "Not run: that needs `--approve command`.")
        outbox.note(
            f"The command {name} was declined and did not run. Go on without it.", lasting=True
        )
    session.command_running = False


def _run(runtime: Runtime, outbox: Outbox, command: str, name: str) -> None:
    ui = runtime.ui
    ui.event("run", one_line(command))
    runtime.log.write("run", runtime.redact(command))
    limit = runtime.config.commands.timeout_ms
    try:
        result = execute(runtime, command, runtime.root, limit)
    except NovaError as error:
        ui.warn(str(error))
        outbox.note(f"The command {name} could not start: {error}")
        return
    runtime.files.refresh()
    ending = f"exit status {result.status}"
    if result.status is None:
        ending = f"timed out and was stopped after {limit / 1000:g} s"
    ui.tell(f"The command ended: {ending}.")
    learn_project_secrets(runtime, command, result.output)
    outbox.output(f"OUTPUT of {name} ({ending})", outbox.gate.output("output", result.output))


def _approved_again(runtime: Runtime) -> bool:
    """No standing approval covers running something twice."""
    runtime.ui.warn("This command was interrupted, and may have run in part.")
    return runtime.ui.choose("Run it again?", ("approve", "rejected")) == "approve"


def _project_programs(runtime: Runtime, command: str) -> list[str]:
    """The project's environment comes first on PATH, and a clone can ship one with any `git`."""
    names = dict.fromkeys(re.findall(r"[\w.+-]+", command)[:_MOST_WORDS])
    found = (Path(path) for name in names if (path := find_program(name, runtime.root)))
    return [p.relative_to(runtime.root).as_posix() for p in found if p.is_relative_to(runtime.root)]


def _matches(argv: tuple[str, ...] | None, patterns: list[str]) -> bool:
    line = " ".join(argv or ())
    return bool(argv) and any(fnmatchcase(line, p) or f"{line} *" == p for p in patterns)


def _approved(runtime: Runtime, command: str) -> bool:
    approvals, trust = runtime.approvals, runtime.settings.trust
    if approvals.has("command"):
        return True
    if not runtime.ui.interactive:
        return False
    choices, question = ["approve", "rejected"], "Run it? Undo won't cover what it does."
    argv = runtime.shell.split(command)
    if approvals.permits("command"):
        if argv in trust.commands():
            return True
        choices.insert(1, "approve command")
        question += "\n`approve command`: this and all later ones, until Nova exits."
        if argv:
            choices.insert(2, "always")
            question += " `always`: this exact command, in this project."
    answer = runtime.ui.choose(question, choices)
    if answer == "approve command":
        approvals.grant(["command"])
    if answer == "always" and argv:
        trust.set_command(argv, allowed=True)
    return answer not in (None, "rejected")
