"""The one schema that all three settings files share."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PositiveInt
from pydantic.alias_generators import to_camel

DEFAULT_PROVIDER = "chatgpt-web"
KIB = 1024
MIB = 1024 * KIB

Approval = Literal["read", "command", "write"]
Milliseconds = Annotated[int, Field(gt=0, le=7 * 24 * 3600 * 1000)]
ByteLimit = Annotated[int, Field(gt=0, le=256 * MIB)]
Word = Annotated[str, Field(pattern=r"\S")]


def _own_folder(path: str) -> str:
    name = re.fullmatch(r"\.nova_agents[/\\](\w[\w-]*(\.git)?)[/\\]?", path)
    if not name or name[1].lower() in ("backups", "lock", "logs", "output", "patches", "sessions"):
        raise ValueError("it must be a folder of its own, directly inside .nova_agents")
    return path


StateFolder = Annotated[str, AfterValidator(_own_folder)]


class Section(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel, extra="forbid", frozen=True, defer_build=True
    )


class Browser(Section):
    channel: str = "msedge"
    headless: bool = False
    persistent_profile: bool = True
    timeout_ms: Milliseconds = 120_000
    executable_path: str | None = None
    extra_args: list[str] = []
    profile: str | None = None
    temporary_chat: bool = False
    assisted: bool = False


class Protocol(Section):
    version: Literal["nova-agent/1"] = "nova-agent/1"
    max_files_per_request: PositiveInt = 15
    max_file_size_bytes: ByteLimit = MIB
    max_total_file_bytes: ByteLimit = 4 * MIB
    max_context_chars: PositiveInt = 60_000
    max_response_bytes: ByteLimit = 2 * MIB
    timeout_ms: Milliseconds = 120_000
    segments_per_message: PositiveInt | None = None


class Patches(Section):
    require_confirmation: bool = True
    backup_before_apply: bool = True
    max_patch_bytes: ByteLimit = 2 * MIB
    required_checks: list[Word] = []


class History(Section):
    enabled: bool = True
    directory: StateFolder = ".nova_agents/history.git"
    reports_directory: StateFolder = ".nova_agents/diff"


class Commands(Section):
    shell: Word | None = None
    timeout_ms: Milliseconds = 120_000
    test_timeout_ms: Milliseconds = 600_000
    max_output_bytes: ByteLimit = 256 * KIB


class TestCommand(Section):
    command: Word
    args: list[str] = []


def _compiles(pattern: str) -> str:
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        re2.compile(pattern, options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace")
        raise ValueError(f"not an RE2 regular expression: {cause}") from error
    return pattern


class Secrets(Section):
    detectors: Annotated[list[Word], Field(min_length=1)] = ["builtin"]
    patterns: list[Annotated[Word, AfterValidator(_compiles)]] = []


class Policy(Section):
    allowed_providers: list[Word] | None = None
    allowed_approvals: list[Approval] = ["read", "command", "write"]


class Plugins(Section):
    """Beside `disabled`, one table for each plugin, which that plugin validates."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, dict[str, Any]] = Field(init=False)

    disabled: list[Word] = []


class Config(Section):
    version: Literal[1] = 1
    default_provider: Word = DEFAULT_PROVIDER
    project_root: Literal["."] = "."
    browser: Browser = Field(default_factory=Browser)
    protocol: Protocol = Field(default_factory=Protocol)
    patches: Patches = Field(default_factory=Patches)
    history: History = Field(default_factory=History)
    commands: Commands = Field(default_factory=Commands)
    tests: list[Word | TestCommand] = []
    repair_rounds: Annotated[int, Field(ge=0)] = 3
    runners: list[Word] | None = None
    scanner: Word = "builtin"
    exclude: list[str] = []
    secrets: Secrets = Field(default_factory=Secrets)
    policy: Policy = Field(default_factory=Policy)
    providers: dict[str, dict[str, Any]] = {}
    plugins: Plugins = Field(default_factory=Plugins)
