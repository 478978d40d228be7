"""The words for each question, and the meaning of what is typed in answer."""

import re
import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from nova_core.contracts import questions as q
from nova_core.system.display import one_line
from nova_core.terminal import running
from nova_core.terminal.console import Terminal
from nova_core.terminal.words import NO, YES
from nova_core.tools.pasted import likeness

_YES_OR_NO = {"yes": True, "no": False}
# Further words that a question takes without listing them, and what each means.
_UNLISTED: dict[type, dict[str, object]] = {
    q.SendLargeRequest: {"narrow": False},
    q.RunSuggestedTests: {"": False},
    q.MoveTask: {"later": None},
    q.RunCommand: {"approve command": "once"},
}
_ACCOUNTS = {
    "chatgpt": "ChatGPT Plus or Pro",
    "free-chatgpt": "ChatGPT, free or on any other plan",
    "claude": "Claude",
    "gemini": "Gemini",
    "copilot": "Microsoft Copilot",
    "other": "Another chat",
}
_COMMAND_ANSWERS = {
    "once": "yes",
    "until exit": "until exit",
    "always": "always",
    "sandbox": "sandbox",
    "no": "no",
}
_AGREEMENTS = {"yes", "y", "ok", "okay", "sure", "approve", "apply", "go", "do", "looks", "lgtm"}
_SENDING_BACK = {"send", "the", "them", "it", "faults", "errors", "back"}
_COURTESIES = {"it", "this", "that", "all", "the", "patch", "please", "thanks", "ahead", "good"}


def ask(terminal: Terminal, question: q.Question[Any]) -> object:
    if isinstance(question, q.ApplyPatch):
        return _verdict(terminal, question)
    if isinstance(question, q.ChooseReading):
        return _reading(terminal, question)
    if isinstance(question, q.AnswerModel):
        return _answer_for_model(terminal)
    if isinstance(question, q.WhichChat):
        return _account(terminal, question.accounts)
    if isinstance(question, q.UseTestCommand):
        return running.test_command(terminal, question.command)
    if isinstance(question, q.SendOutputs):
        return running.outputs_to_send(terminal, question)
    if isinstance(question, q.RunAgain):
        terminal.warn("This command was interrupted, and may have run in part.")
    if isinstance(question, q.MoveTask) and terminal.interactive:
        terminal.warn(question.cause)
    text, meanings = _multiple_choice(question)
    unlisted = _UNLISTED.get(type(question), {})
    if isinstance(question, q.AfterFailedTests) and question.may_send:
        unlisted = {"send": "send", "keep": "keep"}
    output = question.output if isinstance(question, q.AfterFailedTests) else ""
    listed = [*meanings, *["output"] * bool(output)]
    while (choice := terminal.choose(text, listed, list(unlisted))) == "output":
        terminal.page(output)
    return None if choice is None else {**meanings, **unlisted}[choice]


def _multiple_choice(question: q.Question[Any]) -> tuple[str, Mapping[str, object]]:
    """The question's text, and what each word that may be typed means."""
    match question:
        case q.SendSecrets(provider):
            text = f"Send it to {provider}? `mask` sends it with the values hidden."
            return text, {"yes": "approve", "mask": "mask", "no": "rejected"}
        case q.SendLargeRequest(messages):
            text = f"The files asked for would take about {messages} messages. Send them all?"
            return f"{text} If not, the model is asked to narrow its request.", _YES_OR_NO
        case q.SendLargeChange(messages):
            return f"The change would take about {messages} messages. Send it?", _YES_OR_NO
        case q.SendLikelyCode(provider):
            text = f"Send it to {provider} with the task? That often saves a message."
            return text, _as_typed("yes", "no", "always", "never")
        case q.SendImage(path, size, provider):
            text = f"Send the image {path} ({-(-size // 1000):,} KB) to {provider}?"
            return f"{text} Nova can't check a picture for secrets.", _YES_OR_NO
        case q.SendUnchecked(command):
            text = f"Nova can't check the output of `{command}` for private lines."
            text += " May the model get it? `always`: such outputs too, until Nova exits."
            return text, {"yes": "yes", "always": "until exit", "no": "no"}
        case q.SendDespiteDoubt(cause):
            return f"{cause}, so files that you hide through Git may be sent. Go on?", _YES_OR_NO
        case q.RunCommand(choices):
            text = "Run it?"
            if "until exit" in choices:
                text += "\n`until exit`: this and all later ones, until Nova exits."
            if "always" in choices:
                text += " `always`: this exact command, in this project."
            if "sandbox" in choices:
                text += (
                    "\n`sandbox`: this and all later ones in this project, unasked, with no"
                    " network, private files or writing elsewhere."
                )
            return text, {_COMMAND_ANSWERS[choice]: choice for choice in choices}
        case q.Lend(place, provider, asked_by_model):
            why = (
                "The model asks for a package." if asked_by_model else "No model sees that unasked."
            )
            return f"{why} Let {provider} read {one_line(place, 500)}?", _YES_OR_NO
        case q.AcceptProse():
            text = "That reply asks nothing of Nova. Take it as the answer?"
            return f"{text} `no` has the model try again, which costs a message.", _YES_OR_NO
        case q.IsReply():
            text = "Is that a chat's reply, for Nova to act on?"
            return f"{text} `no` sends it to the model as your words.", _YES_OR_NO
        case q.RunAgain():
            return "Run it again?", _YES_OR_NO
        case q.TestInScratch(commands):
            listed = ", ".join(commands)
            return (
                f"Run {listed} on a scratch copy? That runs code which the model wrote.",
                _YES_OR_NO,
            )
        case q.AfterFailedTests(may_send=True):
            text = "The tests fail. Send the failure to the model? `no` keeps the patch as it is."
            return text, {"yes": "send", "no": "keep", "undo": "undo"}
        case q.AfterFailedTests():
            text = "The tests fail. No repair round is left. Undo the patch, or keep it?"
            return text, _as_typed("undo", "keep")
        case q.WasSent():
            return "Did you send that message in the chat?", _YES_OR_NO
        case q.RunSuggestedTests(commands):
            listed = "".join(f"\n  $ {each}" for each in commands)
            return (
                f"The model suggests testing with:{listed}\nRun that? Enter skips it.",
                _YES_OR_NO,
            )
        case q.UndoPatch():
            return "Undo it?", _YES_OR_NO
        case q.TakeBack(redo, offered):
            how = " `set aside` also does the files that would be left, and keeps a copy of each."
            return ("Redo?" if redo else "Rewind?") + how * ("set aside" in offered), _as_typed(
                *offered
            )
        case q.PutBack():
            text = "Those changes are the formatter's, or yours. Take them back, and keep a copy?"
            return text, _YES_OR_NO
        case q.PruneSteps(size):
            text = f"Free {size / 2**20:,.1f} MB? No command so far can then be rewound, and no"
            return f"{text} rewind redone. Patches are kept.", _YES_OR_NO
        case q.CountAsUndone(operation):
            text = f"The files hold nothing of {operation} now. It may be stashed, or on another"
            return f"{text} branch. Count it as undone?", _YES_OR_NO
        case q.TrustSettings():
            return "Trust them?", _YES_OR_NO
        case q.PickProvider(names):
            return "Which provider?", _as_typed(*names)
        case q.MoveTask(_, names):
            return "Go on with another provider?", {**_as_typed(*names), "no": None}
    raise TypeError(f"There are no words for {question!r}")


def _as_typed(*words: str) -> dict[str, str]:
    return {word: word for word in words}


def _account(terminal: Terminal, accounts: Sequence[str]) -> str | None:
    numbered = {str(number): each for number, each in enumerate(accounts, 1)}
    rows = "".join(f"  {n}  {each:<14}{_ACCOUNTS[each]}\n" for n, each in numbered.items())
    meanings = numbered | {_ACCOUNTS[each]: each for each in accounts if each == "copilot"}
    choice = terminal.choose(f"Which chat do you have?\n{rows}Type one:", accounts, [*meanings])
    return choice and meanings.get(choice, choice)


def _answer_for_model(terminal: Terminal) -> str | None:
    while (answer := terminal.ask("Your answer:")) is not None:
        if _goes_to_shell(terminal, answer):
            return None
        answer = answer.strip().removeprefix("/steer ")
        # A word like /login may be a route or a folder, or a shell command typed out of habit.
        doubt = f"Shell commands don't work here (Ctrl+C stops). Send {answer} as your answer?"
        if re.fullmatch(r"/[a-z-]+", answer) and terminal.choose(doubt, ("yes", "no")) != "yes":
            continue
        if answer:
            return answer
    return None


def _reading(terminal: Terminal, question: q.ChooseReading) -> int | None:
    terminal.warn(question.doubt)
    numbers = [str(number) for number in range(1, len(question.readings) + 1)]
    for number, reading in zip(numbers, question.readings, strict=True):
        terminal.tell(f"{number}: {reading.words}")
        if reading.diff:
            terminal.preview(reading.diff, None)
    if len(numbers) == 1:
        choice = terminal.choose("Is that right? `no` refuses the patch.", ("yes", "no"), numbers)
        return 0 if choice in ("yes", "1") else None
    choice = terminal.choose("Which is right? `no` refuses the patch.", [*numbers, "no"])
    return numbers.index(choice) if choice in numbers else None


def _verdict(terminal: Terminal, question: q.ApplyPatch) -> q.Verdict | None:
    only = " / only FILE..." if len(question.files) > 1 else ""
    feedback = ", or `retry`, or a question or feedback" if question.takes_feedback else ""
    mend = " / send the faults back" if question.has_faults else ""
    text = f"Apply it? [yes / no / later{only}{mend}]{feedback}"
    usual = ["yes", "no", "later", *["retry"] * question.takes_feedback]
    usual += ["send the faults back"] * question.has_faults
    while (answer := terminal.ask_openly(text, usual)) is not None:
        words = [word.strip(",.!") for word in answer.lower().split()]
        if words in (*([each] for each in YES), ["approve", "all"]) and "\n" not in answer.strip():
            return q.Verdict("apply")
        if words and words[0] in NO and {*words[1:]} <= _COURTESIES:
            return q.Verdict("reject")
        if question.has_faults and words[:1] == ["send"] and {*words} <= _SENDING_BACK:
            return q.Verdict("mend")
        if words == ["later"]:
            return q.Verdict("later")
        if words[:1] in (["only"], ["approve"]) and (paths := _chosen(answer, question.files)):
            return q.Verdict("apply", paths)
        if question.takes_feedback and _goes_to_shell(terminal, answer, any_command=True):
            return q.Verdict("later")
        if question.takes_feedback and _is_feedback(words) and likeness(answer) != "reply":
            turns_down = words == ["retry"] or re.match(
                r"(?i)\s*(no|rejected|reject)[,.:;!]", answer
            )
            return q.Verdict("reject" if turns_down else "later", feedback=answer)
        terminal.tell("Type `yes`, `no`, `later`, or `only` and files of this patch.")
    return None


def _goes_to_shell(terminal: Terminal, answer: str, *, any_command: bool = False) -> bool:
    """A newer reply from the chat answers no question, and must not be sent back to the model."""
    first = "".join(answer.split()[:1])
    is_command = re.match(r"![\w./]", first) or first in (f"/{x}" for x in terminal.shell_commands)
    is_paste = first == "/paste" or likeness(answer) == "reply"
    if (is_paste or (any_command and is_command)) and terminal.shell_commands:
        terminal.for_shell = answer
    return bool(terminal.for_shell)


def _is_feedback(words: list[str]) -> bool:
    """A slip of the keyboard must not cost a message."""
    if len(words) < 2:
        return words == ["retry"]
    agrees = words[0] in _AGREEMENTS and {*words} <= _AGREEMENTS | _COURTESIES
    names_a_file = words[0] in ("only", "approve") and len(words) == 2
    return not (agrees or names_a_file or words[0].startswith("/"))


def _chosen(answer: str, files: Mapping[str, str | None]) -> frozenset[str] | None:
    """The files that the answer names by path, file name or number in the list."""
    try:
        names = shlex.split(answer.replace("\\", "/").replace(",", " "))[1:]
    except ValueError:
        return None
    paths = set()
    for name in names:
        alike = [p for n, p in enumerate(files, 1) if name == str(n) or p.endswith(f"/{name}")]
        if len(found := [name] if name in files else alike) != 1:
            return None
        paths |= {found[0], files[found[0]] or found[0]}
    return frozenset(paths)
