"""Runs a vendor's program once for each message. The program keeps the history."""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from nova_core.api import (
    Chat,
    ChatContext,
    ChatLost,
    ConfigError,
    Diagnosis,
    Message,
    NovaError,
    Provider,
    ProviderBroken,
    ProviderError,
    Reply,
    Settings,
    find_program,
    nova_home,
    run_program,
)
from nova_provider_cli.failures import explain
from nova_provider_cli.vendors import Outcome, Vendor

_DEFAULT_TIMEOUT_MS = 600_000
_KEYS = re.compile(r".*_API_KEY|ANTHROPIC_AUTH_TOKEN", re.IGNORECASE)
# These become arguments and a folder name, so none may pass for an option or a path.
_IDENTIFIER = re.compile(r"\w[\w-]{0,127}", re.ASCII)
_MODEL = re.compile(r"\w[\w.:/@\[\]-]*", re.ASCII)


class Options(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, extra="forbid")

    executable_path: str | None = None
    """The program's full path. Unset, it is found on PATH."""
    model: str | None = None
    """Passed as `--model`."""
    timeout_ms: int | None = Field(default=None, gt=0)
    """How long to wait for one whole reply, in place of `protocol.timeoutMs`."""
    use_api_key: bool = Field(default=False, strict=True)
    """Let the program see `*_API_KEY` and `ANTHROPIC_AUTH_TOKEN`, which could override your
    subscription and be billed. Only from your own file."""


class CliProvider(Provider):
    def __init__(self, vendor: Vendor) -> None:
        self._vendor = vendor
        self.name = f"{vendor.program}-cli"
        self.description = f"Your own signed-in {vendor.product}, with its tools off"
        self._section = f"providers.{self.name}"

    def open(self, context: ChatContext) -> Chat:
        options = context.settings.parse(self._section, Options)
        program = self._find(options)
        if program is None:
            raise ProviderBroken(self._absence(options), delivered=False)
        return CliChat(self._vendor, program, self._section, options, context)

    def diagnose(self, settings: Settings) -> Iterator[Diagnosis]:
        try:
            options = settings.parse(self._section, Options)
        except ConfigError as error:
            yield Diagnosis(self.name, "its settings can't be used", str(error))
            return
        if program := self._find(options):
            yield Diagnosis(self.name, program)
        else:
            # Few people have all three, so an absence is a fault only once it has been set up.
            remedy = self._absence(options) if settings.section(self._section) else ""
            yield Diagnosis(
                self.name, f"{self._vendor.product} is not installed", remedy, set_up=False
            )

    def _find(self, options: Options) -> str | None:
        return find_program(os.path.expanduser(options.executable_path or self._vendor.program))

    def _absence(self, options: Options) -> str:
        return (
            f"`{options.executable_path or self._vendor.program}` was not found. Install"
            f" {self._vendor.product}, or give its full path in {self._section}.executablePath."
        )


class CliChat(Chat):
    def __init__(
        self, vendor: Vendor, program: str, section: str, options: Options, context: ChatContext
    ) -> None:
        self._vendor, self._program, self._section = vendor, program, section
        self._save, self._person = context.save, context.person
        self._accepted: set[Path] = set()
        self._session = context.saved.get("session", "")
        self._started = bool(context.saved)
        # The programs file a session under its folder's name, so a chat always uses the same one.
        self._place = context.saved.get("place", "") if self._started else os.urandom(8).hex()
        if self._started and not all(map(_IDENTIFIER.fullmatch, (self._session, self._place))):
            raise ChatLost("The saved chat can't be read.", delivered=False)
        model = context.model or options.model
        if model and not _MODEL.fullmatch(model):
            raise ConfigError(f"{model!r} is not a model's name. Correct {section}.model.")
        self._model = ["--model", model] if model else []
        general = context.settings.section("protocol").get("timeoutMs", _DEFAULT_TIMEOUT_MS)
        self._timeout = (options.timeout_ms or general) / 1000
        # Spending the user's money is never a project's choice.
        self._use_key = options.use_api_key and context.settings.user(section).get("useApiKey")

    def send(self, message: Message) -> Reply:
        if self._started and not self._session:
            raise ChatLost(f"{self._vendor.product} gave no session to go on in.", delivered=False)
        outcome = self._run(self._vendor.encode(message.text))
        if outcome.tool:
            self._started, self._session = True, ""
            self._save({})
            raise ProviderBroken(
                f"{self._vendor.product} let the model use a tool ({outcome.tool}), which goes"
                " around Nova's checks, so the reply was dropped. Update it, or switch provider."
            )
        if outcome.error or not outcome.finished or not outcome.text.strip():
            resumed = bool(self._session)
            raise explain(self._vendor, outcome, resumed=resumed, has_keys=bool(self._use_key))
        self._started = True
        if _IDENTIFIER.fullmatch(outcome.session):
            self._session = outcome.session
            self._save({"session": self._session, "place": self._place})
        return Reply(outcome.text, cut=outcome.cut)

    def _run(self, prompt: str) -> Outcome:
        # Not in the project: these programs read instructions and .env files from parent folders.
        support = nova_home() / "vendor-programs" / self._place
        empty = support / "empty"
        isolated = self._isolated(empty)
        shutil.rmtree(support, ignore_errors=True)
        try:
            empty.mkdir(parents=True)
            call = self._vendor.call(empty, support, self._model, self._session)
            done = run_program(
                [self._program, *call.arguments],
                empty,
                timeout=self._timeout,
                stdin=prompt.encode(errors="replace"),
                env=self._environment(empty) | isolated | call.env,
            )
        except (NovaError, OSError) as error:
            text = f"{self._vendor.product} could not be started. {error}"
            raise ProviderBroken(text, delivered=False) from error
        finally:
            shutil.rmtree(support, ignore_errors=True)
        outcome = self._vendor.read(done.stdout)
        if done.status is None and not outcome.tool:
            raise ProviderError(
                f"{self._vendor.product} did not finish in {self._timeout:g} s. Check that it runs"
                f" and is signed in, or raise {self._section}.timeoutMs."
            )
        # A cut reply is still a reply, though the program may exit as after a failure.
        if not outcome.error and not (outcome.finished and (outcome.cut or not done.status)):
            complaint = self._vendor.read(done.stderr)
            said = complaint.error or done.stderr.strip()
            # A reply is never read as a complaint: it may well speak of quotas or signing in.
            printed = "" if outcome.text or outcome.pieces else done.stdout.strip()
            outcome.error = said or printed or f"it ended early, with status {done.status}"
            outcome.cause = complaint.cause
        return outcome

    def _isolated(self, empty: Path) -> dict[str, str]:
        isolation = self._vendor.isolate(empty)
        if exposed := [file for file in isolation.exposed if file not in self._accepted]:
            fact = (
                f"{self._vendor.product} would add {', '.join(map(str, exposed))} to the message,"
                " and Nova can neither stop that nor check it for secrets."
            )
            if self._person.choose(f"{fact} Go on?", ("yes", "no")) != "yes":
                way_out = "Move that away, confirm in a terminal, or use another provider."
                raise ProviderError(f"{fact} Nothing was sent. {way_out}", delivered=False)
            self._accepted.update(exposed)
        return isolation.env

    def _environment(self, empty: Path) -> dict[str, str]:
        kept = {k: v for k, v in os.environ.items() if self._use_key or not _KEYS.fullmatch(k)}
        return {**kept, "PWD": str(empty), "NO_COLOR": "1", "NOVA_INSIDE_COMMAND": "1"}
