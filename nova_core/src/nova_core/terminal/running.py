"""The questions about tests and outputs, whose answers are more than one word."""

import re

from nova_core.contracts import questions as q
from nova_core.system.display import one_line
from nova_core.system.programs import find_program
from nova_core.terminal.console import Terminal
from nova_core.terminal.words import NO, YES


def test_command(terminal: Terminal, usual: str | None) -> str | None:
    text = "No tests are set up. Type the command to run after each patch here, or `no`."
    if usual:
        text = f"No tests are set up. Run `{usual}` after each patch here? [yes / no], or your own"
    while (answer := terminal.ask_openly(text, ("yes", "no") if usual else ("no",))) is not None:
        answer = answer.strip().removeprefix("!")
        if answer.lower() in NO:
            return ""
        if answer.lower() in YES:
            if usual:
                return usual
        elif answer and "\n" not in answer and _is_meant(terminal, answer):
            return answer
    return None


def outputs_to_send(terminal: Terminal, question: q.SendOutputs) -> list[str] | None:
    commands = dict(enumerate(question.commands, 1))
    first = one_line(commands.get(1, ""), 60)
    text = f"Send the output of `{first}` with this message? [yes / no]"
    if len(commands) > 1:
        rows = [f"  {number}  {one_line(command, 70)}" for number, command in commands.items()]
        text = "\n".join([*rows, "Send these outputs with this message? [yes / no / only 1 2...]"])
    while (answer := terminal.ask_openly(text, ("yes", "no"))) is not None:
        words = re.findall(r"[^\s,]+", answer.lower().strip().removeprefix("only"))
        if len(words) == 1 and words[0] in (*YES, *NO):
            return list(commands.values()) * (words[0] in YES)
        if words and set(words) <= set(map(str, commands)):
            return [command for number, command in commands.items() if str(number) in words]
    return None


def _is_meant(terminal: Terminal, command: str) -> bool:
    """It will run after every patch, so a stray word or sentence must not become it."""
    program = command.split()[0]
    if re.search(r"[/\\]", program[1:]) or find_program(program) or program.startswith("py"):
        return True
    return terminal.choose(f"{program} is not on PATH. Use it anyway?", ("yes", "no")) == "yes"
