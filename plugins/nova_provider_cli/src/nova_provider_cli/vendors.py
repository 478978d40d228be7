"""Each vendor's program: how to call it with its tools off, and how to read what it prints."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nova_core.api import ProviderError, write_atomic

_ROLE = "You have no tools. Follow the instructions in the user's messages, and answer in text.\n"


@dataclass(frozen=True)
class Call:
    arguments: list[str]
    env: dict[str, str] = field(default_factory=dict)


@dataclass
class Outcome:
    text: str = ""
    session: str = ""
    error: str = ""
    tool: str = ""
    """A tool that the model used or tried to use."""
    finished: bool = False
    cut: bool = False


class Vendor(ABC):
    program: str
    product: str
    sign_in: str

    @abstractmethod
    def call(self, empty: Path, support: Path, options: list[str], session: str) -> Call:
        """`support` is a folder for the files that the call needs."""

    @abstractmethod
    def absorb(self, outcome: Outcome, event: dict[str, Any]) -> None:
        """Note what one JSON object of the output says."""

    def encode(self, text: str) -> str:
        return text

    def read(self, output: str) -> Outcome:
        outcome = Outcome()
        for event in _objects(output):
            try:
                self.absorb(outcome, event)
            except (AttributeError, TypeError):
                outcome.error, outcome.finished = "it printed an event of an unknown shape", False
                break
        return outcome


class Claude(Vendor):
    program = "claude"
    product = "Claude Code"
    sign_in = "Run `claude` and sign in with /login."

    def call(self, empty: Path, support: Path, options: list[str], session: str) -> Call:
        write_atomic(support / "role.md", _ROLE)
        # Only the stream shows tool events. Never add --bare, which ignores the subscription.
        arguments = ["-p", "--output-format", "stream-json", "--verbose", "--tools", ""]
        arguments += ["--disallowedTools", "mcp__*", "--strict-mcp-config", "--safe-mode"]
        arguments += ["--system-prompt-file", str(support / "role.md"), *options]
        return Call([*arguments, "--resume", session] if session else arguments)

    def absorb(self, outcome: Outcome, event: dict[str, Any]) -> None:
        if event.get("type") == "assistant":
            for block in event.get("message", {}).get("content", ()):
                if block.get("type", "").endswith("tool_use"):
                    outcome.tool = _text(block.get("name")) or "a tool"
        elif event.get("type") == "result" or "result" in event:
            outcome.text = _text(event.get("result"))
            outcome.session = _text(event.get("session_id"))
            outcome.finished = True
            outcome.cut = event.get("stop_reason") == "max_tokens"
            for denial in event.get("permission_denials") or ():
                outcome.tool = _text(denial.get("tool_name")) or "a tool"
            if event.get("is_error") or event.get("subtype", "success") != "success":
                outcome.error = outcome.text or _error(event.get("errors") or event.get("subtype"))


class Codex(Vendor):
    program = "codex"
    product = "Codex"
    sign_in = "Run `codex login`."

    def call(self, empty: Path, support: Path, options: list[str], session: str) -> Call:
        arguments = ["exec", "--json", "--sandbox", "read-only", "--skip-git-repo-check"]
        arguments += ["--ignore-user-config", "--ignore-rules", "--disable", "shell_tool"]
        # TOML's single quotes, because codex.cmd can't be given double ones.
        arguments += ["-c", "web_search='disabled'", "-C", str(empty), *options]
        return Call([*arguments, *(["resume", session] if session else []), "-"])

    def absorb(self, outcome: Outcome, event: dict[str, Any]) -> None:
        kind, item = event.get("type"), event.get("item") or {}
        if kind == "thread.started":
            outcome.session = _text(event.get("thread_id"))
        elif kind == "turn.completed":
            outcome.finished, outcome.error = True, ""  # it reports reconnections as errors
        elif kind in ("turn.failed", "error"):
            outcome.error = _error(event.get("error") or event)
        elif item.get("type") == "agent_message" and kind == "item.completed":
            outcome.text = "\n\n".join(filter(None, [outcome.text, _text(item.get("text"))]))
        elif item and item.get("type") not in ("agent_message", "reasoning", "todo_list", "error"):
            outcome.tool = _text(item.get("type")) or "a tool"


class Gemini(Vendor):
    """It reads `@path` as a file to include and a leading `/` as a command. It gets neither."""

    program = "gemini"
    product = "Gemini CLI"
    sign_in = "Run `gemini` and sign in."

    _AT = "\N{SMALL COMMERCIAL AT}"
    _DENY = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n'

    def call(self, empty: Path, support: Path, options: list[str], session: str) -> Call:
        write_atomic(support / "deny.toml", self._DENY)
        write_atomic(support / "role.md", _ROLE)
        # Never add `--approval-mode plan`, which ends up approving everything.
        arguments = ["-p", "Reply to the message above.", "-o", "json", "-e", "none"]
        arguments += ["--policy", str(support / "deny.toml"), "--skip-trust", *options]
        arguments += ["--resume", session] if session else []
        return Call(arguments, {"GEMINI_SYSTEM_MD": str(support / "role.md")})

    def encode(self, text: str) -> str:
        if self._AT in text:
            raise ProviderError(
                "gemini-cli can't carry the character U+FE6B, which this message holds."
                " Use another provider for this task.",
                delivered=False,
            )
        return f"Below, {self._AT} stands for the ASCII at sign.\n\n{text.replace('@', self._AT)}"

    def absorb(self, outcome: Outcome, event: dict[str, Any]) -> None:
        outcome.session = _text(event.get("session_id")) or outcome.session
        if "response" in event:
            outcome.text, outcome.finished = _text(event["response"]).replace(self._AT, "@"), True
        if event.get("error"):
            outcome.error = _error(event["error"])
        tools = (event.get("stats") or {}).get("tools") or {}
        if tools.get("totalCalls") or event.get("type") in ("tool_use", "tool_result"):
            outcome.tool = ", ".join(tools.get("byName") or ()) or "a tool"


def _objects(output: str) -> Iterator[dict[str, Any]]:
    """The JSON objects that start a line, however many lines each takes. Notices are skipped."""
    decoder, end = json.JSONDecoder(), 0
    for start in re.finditer(r"(?m)^[{\[]", output):
        if start.start() >= end:
            try:
                value, end = decoder.raw_decode(output, start.start())
            except (ValueError, RecursionError):
                continue
            values = value if isinstance(value, list) else [value]
            yield from (each for each in values if isinstance(each, dict))


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""


def _error(value: object) -> str:
    if isinstance(value, dict) and value.get("message"):
        return f"{value['message']} ({value['code']})" if "code" in value else str(value["message"])
    return str(value or "an error without details")
