"""Each vendor's program: how to call it with its tools off, and how to read what it prints."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import Any, ClassVar

from nova_core.api import ProviderError, write_atomic
from nova_provider_cli import codex_settings, personal

_ROLE = "You have no tools. Follow the instructions in the user's messages, and answer in text.\n"


@dataclass(frozen=True)
class Call:
    arguments: list[str]
    env: dict[str, str] = field(default_factory=dict)


class Cause(Enum):
    OLD = auto()
    GONE = auto()
    FULL = auto()
    LIMIT = auto()
    SIGN_IN = auto()
    OTHER = auto()


@dataclass
class Outcome:
    text: str = ""
    session: str = ""
    error: str = ""
    cause: Cause | None = None
    """Why it failed, where the program says so in more than words."""
    tool: str = ""
    """A tool that the model used or tried to use."""
    finished: bool = False
    cut: bool = False
    pieces: dict[str, tuple[str, str]] = field(default_factory=dict)
    """What the model wrote on the way, by event: the id of the response, and the text."""


class Vendor(ABC):
    program: str
    product: str
    sign_in: str
    key_variable: str

    @abstractmethod
    def call(self, empty: Path, support: Path, options: list[str], session: str) -> Call:
        """`support` is a folder for the files that the call needs."""

    @abstractmethod
    def absorb(self, outcome: Outcome, event: dict[str, Any]) -> None:
        """Note what one JSON object of the output says."""

    def isolate(self, empty: Path) -> personal.Isolation:
        """Keep the person's own instructions from a program that has no switch for that."""
        return personal.Isolation()

    def encode(self, text: str) -> str:
        return text

    def read(self, output: str) -> Outcome:
        outcome = Outcome()
        for event in _objects(output):
            try:
                self.absorb(outcome, event)
            except (AttributeError, TypeError):
                outcome.error, outcome.finished = "it printed an event of an unknown shape", False
                outcome.cause = None
                break
        return outcome


class Claude(Vendor):
    """It reads `@path` as a file to attach and a leading `/` as a command. Neither takes effect."""

    program = "claude"
    product = "Claude Code"
    sign_in = "Run `claude` and sign in with /login."
    key_variable = "ANTHROPIC_API_KEY"

    _CUT_SHORT = ("max_tokens", "model_context_window_exceeded", "refusal")
    # A message's `error`, and a result's `terminal_reason` or `api_error_status`.
    _CAUSES: ClassVar[dict[Cause, tuple[str | int, ...]]] = {
        Cause.FULL: ("prompt_too_long", "blocking_limit", "rapid_refill_breaker", 413),
        Cause.LIMIT: ("rate_limit", "billing_error", 402, 429),
        Cause.SIGN_IN: (
            "authentication_failed",
            "oauth_org_not_allowed",
            "account_on_hold",
            "verification_required",
            "cloud_credential_error",
            401,
        ),
        Cause.OTHER: ("overloaded", "server_error", "model_not_found"),
    }

    def call(self, empty: Path, support: Path, options: list[str], session: str) -> Call:
        write_atomic(support / "role.md", _ROLE)
        # Only the stream shows tool events. Never add --bare, which ignores the subscription.
        arguments = ["-p", "--output-format", "stream-json", "--verbose", "--tools", ""]
        arguments += ["--disallowedTools", "mcp__*", "--strict-mcp-config", "--safe-mode"]
        arguments += ["--system-prompt-file", str(support / "role.md"), *options]
        arguments += ["--resume", session] if session else []
        # Attaching is no tool: without this, a file named in the prompt goes out unchecked.
        return Call(arguments, {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"})

    def encode(self, text: str) -> str:
        return f"The message:\n\n{text}" if text.lstrip().startswith("/") else text

    def absorb(self, outcome: Outcome, event: dict[str, Any]) -> None:
        if event.get("type") == "assistant":
            self._absorb_message(outcome, event)
        elif event.get("type") == "result" or "result" in event:
            self._absorb_result(outcome, event)

    def _absorb_message(self, outcome: Outcome, event: dict[str, Any]) -> None:
        message, text = event.get("message", {}), ""
        for block in message.get("content", ()):
            text += _text(block.get("text"))
            if block.get("type", "").endswith("tool_use"):
                outcome.tool = _text(block.get("name")) or "a tool"
        for withdrawn in event.get("supersedes") or ():
            outcome.pieces.pop(withdrawn, None)
        code = event.get("error")
        outcome.error, outcome.cause = (text or _error(code) if code else ""), self._cause(code)
        # A full context has this code too.
        outcome.cut = code == "max_output_tokens" and "context window" not in text
        if text and not code:
            outcome.pieces[_text(event.get("uuid"))] = (_text(message.get("id")), text)

    def _absorb_result(self, outcome: Outcome, event: dict[str, Any]) -> None:
        text = _text(event.get("result"))
        outcome.session, outcome.finished = _text(event.get("session_id")), True
        for denial in event.get("permission_denials") or ():
            outcome.tool = _text(denial.get("tool_name")) or "a tool"
        # After a cut it has the model go on, and gives only the last response as the result.
        in_parts = len({response for response, _ in outcome.pieces.values()}) > 1
        failed = event.get("is_error") or event.get("subtype", "success") != "success"
        if outcome.cut or (in_parts and not failed and not outcome.error):
            outcome.text = "".join(piece for _, piece in outcome.pieces.values()) or text
            outcome.error, outcome.cut = "", True
        elif failed or (outcome.error and text in ("", outcome.error)):
            details = event.get("errors") or outcome.error or event.get("subtype")
            outcome.error = text or _error(details)
            codes = event.get("terminal_reason"), event.get("api_error_status")
            outcome.cause = outcome.cause or self._cause(*codes)
        else:
            outcome.text, outcome.error, outcome.cause = text, "", None
            outcome.cut = event.get("stop_reason") in self._CUT_SHORT

    def _cause(self, *codes: object) -> Cause | None:
        causes = (cause for code in codes for cause, known in self._CAUSES.items() if code in known)
        return next(causes, None)


class Codex(Vendor):
    program = "codex"
    product = "Codex"
    sign_in = "Run `codex login`."
    key_variable = "CODEX_API_KEY"

    _DOLLAR = "\N{SMALL DOLLAR SIGN}"

    def call(self, empty: Path, support: Path, options: list[str], session: str) -> Call:
        arguments = ["exec", "--json", "--sandbox", "read-only", "--skip-git-repo-check"]
        arguments += ["--ignore-user-config", "--ignore-rules", "--disable", "shell_tool"]
        arguments += [part for setting in codex_settings.overrides() for part in ("-c", setting)]
        arguments += ["-C", str(empty), *options]
        return Call([*arguments, *(["resume", session] if session else []), "-"])

    def isolate(self, empty: Path) -> personal.Isolation:
        return personal.for_codex(login_in_file=codex_settings.has_login_in_file())

    def encode(self, text: str) -> str:
        if not ((named := self._before_a_skill(r"\$")) and named.search(text)):
            return text
        disarmed = named.sub(self._DOLLAR, text)
        return f"Below, {self._DOLLAR} stands for the ASCII dollar sign.\n\n{disarmed}"

    def read(self, output: str) -> Outcome:
        outcome = super().read(output)
        if self._DOLLAR in outcome.text and (named := self._before_a_skill(self._DOLLAR)):
            outcome.text = named.sub("$", outcome.text)
        return outcome

    def _before_a_skill(self, sign: str) -> re.Pattern[str] | None:
        names = "|".join(map(re.escape, personal.codex_skills()))
        return re.compile(rf"{sign}(?=(?:{names})(?![\w-]))") if names else None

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
    key_variable = "GEMINI_API_KEY"

    _AT = "\N{SMALL COMMERCIAL AT}"
    _NOT_SIGNED_IN = 41
    _DENY = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n'

    def call(self, empty: Path, support: Path, options: list[str], session: str) -> Call:
        write_atomic(support / "deny.toml", self._DENY)
        write_atomic(support / "role.md", _ROLE)
        # Never add `--approval-mode plan`, which ends up approving everything.
        arguments = ["-p", "Reply to the message above.", "-o", "json", "-e", "none"]
        arguments += ["--policy", str(support / "deny.toml"), "--skip-trust", *options]
        arguments += ["--resume", session] if session else []
        return Call(arguments, {"GEMINI_SYSTEM_MD": str(support / "role.md")})

    def isolate(self, empty: Path) -> personal.Isolation:
        return personal.for_gemini(empty)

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
        if error := event.get("error"):
            outcome.error = _error(error)
            if isinstance(error, dict) and error.get("code") == self._NOT_SIGNED_IN:
                outcome.cause = Cause.SIGN_IN
        elif warnings := event.get("warnings"):
            # Each of its warnings says why the model was stopped early: a loop, a hook, a limit.
            outcome.cut = True
            outcome.error = "" if outcome.text.strip() else _error(warnings)
        elif "response" in event and not outcome.text.strip():
            # It reports success, and nothing else, when the prompt would overflow the context.
            outcome.cause = Cause.FULL
        tools = (event.get("stats") or {}).get("tools") or {}
        if tools.get("totalCalls") or event.get("type") in ("tool_use", "tool_result"):
            outcome.tool = ", ".join(tools.get("byName") or ()) or "a tool"


def _objects(output: str) -> Iterator[dict[str, Any]]:
    """The JSON objects that start a line, bare or after a tag like `[ERROR]`. Not the notices."""
    decoder, end = json.JSONDecoder(), 0
    for start in re.finditer(r"(?m)^(?:\[[A-Z]+\] )?(?=[{\[])", output):
        if start.end() >= end:
            try:
                value, end = decoder.raw_decode(output, start.end())
            except (ValueError, RecursionError):
                continue
            values = value if isinstance(value, list) else [value]
            yield from (each for each in values if isinstance(each, dict))


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""


def _error(value: object) -> str:
    if isinstance(value, list):
        return " ".join(map(_error, value))
    if isinstance(value, dict) and value.get("message"):
        return f"{value['message']} ({value['code']})" if "code" in value else str(value["message"])
    return str(value or "an error without details")
