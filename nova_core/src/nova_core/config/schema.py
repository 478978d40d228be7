"""The one schema that all three settings files share."""

import re
from contextlib import suppress
from enum import StrEnum
from typing import Annotated, Any, Literal

from importlib_metadata import entry_points
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PositiveInt
from pydantic.alias_generators import to_camel

from nova_core.system.encodings import codec_named

DEFAULT_PROVIDER = "chatgpt-web"
KIB = 1024
MIB = 1024 * KIB

Approval = Literal["read", "command", "write"]
Milliseconds = Annotated[int, Field(gt=0, le=7 * 24 * 3600 * 1000)]
ByteLimit = Annotated[int, Field(gt=0, le=256 * MIB)]
Word = Annotated[str, Field(pattern=r"\S")]


class Rule(StrEnum):
    """How the layers combine for a key. Without a rule, a project needs trust to change it."""

    ADDS_UP = "adds up"
    NARROWS = "narrows"
    LOWER_IS_SAFER = "lower is safer"
    TRUE_IS_SAFER = "true is safer"
    FALSE_IS_SAFER = "false is safer"
    HARMLESS = "harmless"
    TEAM_DECIDES = "team decides"


def _own_folder(path: str) -> str:
    name = re.fullmatch(r"\.nova_agents[/\\](\w[\w-]*(\.git)?)[/\\]?", path)
    if not name or name[1].lower() in ("backups", "lock", "logs", "output", "patches", "sessions"):
        raise ValueError("it must be a folder of its own, directly inside .nova_agents")
    return path


InStateFolder = Annotated[str, AfterValidator(_own_folder)]


class SettingsTable(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel, extra="forbid", frozen=True, defer_build=True
    )


def _browser_table() -> Any:
    """The browser driver's model of its own settings, whose fields carry values of `Rule`.

    If the driver is missing or broken, the table may hold anything, and all of it needs trust.
    """
    for entry in entry_points(group="nova.settings", name="browser"):
        with suppress(Exception):
            return entry.load()
    return dict


Browser: Any = _browser_table()


class ProtocolTable(SettingsTable):
    version: Literal["nova-agent/1"] = "nova-agent/1"
    max_files_per_request: Annotated[PositiveInt, Rule.LOWER_IS_SAFER] = 15
    max_file_size_bytes: Annotated[ByteLimit, Rule.LOWER_IS_SAFER] = MIB
    max_total_file_bytes: Annotated[ByteLimit, Rule.LOWER_IS_SAFER] = 4 * MIB
    max_context_chars: Annotated[PositiveInt, Rule.LOWER_IS_SAFER] = 60_000
    max_response_bytes: Annotated[ByteLimit, Rule.LOWER_IS_SAFER] = 2 * MIB
    timeout_ms: Annotated[Milliseconds, Rule.HARMLESS] = 120_000
    segments_per_message: Annotated[PositiveInt | None, Rule.HARMLESS] = None


class PatchesTable(SettingsTable):
    require_confirmation: Annotated[bool, Rule.TRUE_IS_SAFER] = True
    backup_before_apply: Annotated[bool, Rule.HARMLESS] = True
    max_patch_bytes: Annotated[ByteLimit, Rule.LOWER_IS_SAFER] = 2 * MIB
    required_checks: Annotated[list[Word], Rule.ADDS_UP] = []


class HistoryTable(SettingsTable):
    enabled: Annotated[bool, Rule.TRUE_IS_SAFER] = True
    directory: InStateFolder = ".nova_agents/history.git"
    reports_directory: InStateFolder = ".nova_agents/diff"
    max_store_bytes: PositiveInt = 1024 * MIB


class CommandsTable(SettingsTable):
    shell: Word | None = None
    pass_env: list[Word] = []
    sandbox: bool = False
    sandbox_read: list[Word] = []
    wrapper: list[Word] = []
    timeout_ms: Annotated[Milliseconds, Rule.LOWER_IS_SAFER] = 120_000
    test_timeout_ms: Annotated[Milliseconds, Rule.LOWER_IS_SAFER] = 600_000
    max_output_bytes: Annotated[ByteLimit, Rule.LOWER_IS_SAFER] = 256 * KIB


class TestCommand(SettingsTable):
    command: Word
    args: list[str] = []


class FormatCommand(SettingsTable):
    command: Word
    paths: list[Word] = []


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


def _is_encoding(name: str) -> str:
    if codec_named(name) is None:
        raise ValueError(f"{name!r} is not an encoding of text files, such as gbk or cp1252")
    return name


class SecretsTable(SettingsTable):
    detectors: Annotated[list[Word], Field(min_length=1)] = ["builtin"]
    patterns: Annotated[list[Annotated[Word, AfterValidator(_compiles)]], Rule.ADDS_UP] = []


class PolicyTable(SettingsTable):
    allowed_providers: Annotated[list[Word] | None, Rule.NARROWS] = None
    allowed_approvals: Annotated[list[Approval], Rule.NARROWS] = ["read", "command", "write"]


class PluginsTable(SettingsTable):
    """Beside `disabled`, one table for each plugin, which that plugin validates."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, dict[str, Any]] = Field(init=False)

    disabled: list[Word] = []


class Config(SettingsTable):
    version: Literal[1] = 1
    default_provider: Word = DEFAULT_PROVIDER
    project_root: Literal["."] = "."
    auto_context: Annotated[bool | None, Rule.FALSE_IS_SAFER] = None
    browser: Browser = Field(default_factory=Browser)
    protocol: ProtocolTable = Field(default_factory=ProtocolTable)
    patches: PatchesTable = Field(default_factory=PatchesTable)
    history: HistoryTable = Field(default_factory=HistoryTable)
    commands: CommandsTable = Field(default_factory=CommandsTable)
    tests: list[Word | TestCommand] = []
    default_tests: list[Word] = []
    formatters: list[Word | FormatCommand] = []
    repair_rounds: Annotated[int, Field(ge=0), Rule.LOWER_IS_SAFER] = 3
    runners: Annotated[list[Word] | None, Rule.TEAM_DECIDES] = None
    scanner: Annotated[Word, Rule.TEAM_DECIDES] = "builtin"
    exclude: Annotated[list[str], Rule.ADDS_UP] = []
    encodings: Annotated[
        dict[Word, Annotated[str, AfterValidator(_is_encoding)]], Rule.HARMLESS
    ] = {}
    secrets: SecretsTable = Field(default_factory=SecretsTable)
    policy: PolicyTable = Field(default_factory=PolicyTable)
    providers: dict[str, dict[str, Any]] = {}
    plugins: PluginsTable = Field(default_factory=PluginsTable)
