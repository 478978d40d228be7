"""All that a plugin may import. Names load on first use, to keep Nova's start quick."""

from typing import TYPE_CHECKING

from nova_core.lazy import exports

if TYPE_CHECKING:
    from nova_core.api.diffs import DiffLine as DiffLine
    from nova_core.api.diffs import FileDiff as FileDiff
    from nova_core.api.diffs import read_patch as read_patch
    from nova_core.api.envelope import find_envelope as find_envelope
    from nova_core.api.front_ends import answer_from_json as answer_from_json
    from nova_core.api.front_ends import events as events
    from nova_core.api.front_ends import from_json as from_json
    from nova_core.api.front_ends import open_shell as open_shell
    from nova_core.api.front_ends import open_workspace as open_workspace
    from nova_core.api.front_ends import questions as questions
    from nova_core.api.front_ends import to_json as to_json
    from nova_core.api.options import json_option as json_option
    from nova_core.api.options import model_options as model_options
    from nova_core.api.options import pass_workspace as pass_workspace
    from nova_core.api.options import show_json as show_json
    from nova_core.api.other_settings import OtherSettings as OtherSettings
    from nova_core.api.other_settings import entry_for_nova as entry_for_nova
    from nova_core.contracts.confining import CommandLimits as CommandLimits
    from nova_core.contracts.confining import CommandSandbox as CommandSandbox
    from nova_core.contracts.extensions import Command as Command
    from nova_core.contracts.extensions import PatchCheck as PatchCheck
    from nova_core.contracts.finding import CodeFinder as CodeFinder
    from nova_core.contracts.finding import Excerpt as Excerpt
    from nova_core.contracts.forms import FileForm as FileForm
    from nova_core.contracts.forms import Saved as Saved
    from nova_core.contracts.forms import StandIn as StandIn
    from nova_core.contracts.front_end import FrontEnd as FrontEnd
    from nova_core.contracts.host import Courier as Courier
    from nova_core.contracts.host import Person as Person
    from nova_core.contracts.host import Settings as Settings
    from nova_core.contracts.inspection import Finding as Finding
    from nova_core.contracts.inspection import Scanner as Scanner
    from nova_core.contracts.inspection import SecretDetector as SecretDetector
    from nova_core.contracts.lending import FolderGuide as FolderGuide
    from nova_core.contracts.lending import LentFolder as LentFolder
    from nova_core.contracts.lending import PlacedCommand as PlacedCommand
    from nova_core.contracts.lending import Quoting as Quoting
    from nova_core.contracts.offers import SlashCommand as SlashCommand
    from nova_core.contracts.offers import Work as Work
    from nova_core.contracts.providers import Account as Account
    from nova_core.contracts.providers import Chat as Chat
    from nova_core.contracts.providers import ChatContext as ChatContext
    from nova_core.contracts.providers import Diagnosis as Diagnosis
    from nova_core.contracts.providers import Image as Image
    from nova_core.contracts.providers import Message as Message
    from nova_core.contracts.providers import Provider as Provider
    from nova_core.contracts.providers import Reply as Reply
    from nova_core.contracts.providers import Route as Route
    from nova_core.contracts.running import CommandResult as CommandResult
    from nova_core.contracts.running import TestFailure as TestFailure
    from nova_core.contracts.running import TestJob as TestJob
    from nova_core.contracts.running import TestResult as TestResult
    from nova_core.contracts.running import TestRunner as TestRunner
    from nova_core.contracts.serving import ToolResult as ToolResult
    from nova_core.contracts.serving import Tools as Tools
    from nova_core.contracts.shell import Display as Display
    from nova_core.contracts.shell import HostedShell as HostedShell
    from nova_core.contracts.shell import Query as Query
    from nova_core.contracts.shell import Tone as Tone
    from nova_core.contracts.workspace import Conversation as Conversation
    from nova_core.contracts.workspace import Operation as Operation
    from nova_core.contracts.workspace import OwnChanges as OwnChanges
    from nova_core.contracts.workspace import TaskResult as TaskResult
    from nova_core.contracts.workspace import Workspace as Workspace
    from nova_core.errors import Cancelled as Cancelled
    from nova_core.errors import ChatLost as ChatLost
    from nova_core.errors import ConfigError as ConfigError
    from nova_core.errors import MessageTooLong as MessageTooLong
    from nova_core.errors import NovaError as NovaError
    from nova_core.errors import Paused as Paused
    from nova_core.errors import ProviderBroken as ProviderBroken
    from nova_core.errors import ProviderError as ProviderError
    from nova_core.errors import ProviderPaused as ProviderPaused
    from nova_core.errors import QuotaReached as QuotaReached
    from nova_core.errors import Untrusted as Untrusted
    from nova_core.errors import UsageError as UsageError
    from nova_core.hookspecs import hookimpl as hookimpl
    from nova_core.system.display import fenced as fenced
    from nova_core.system.display import markdown_text as markdown_text
    from nova_core.system.display import one_line as one_line
    from nova_core.system.display import visible as visible
    from nova_core.system.files import append_line as append_line
    from nova_core.system.files import is_link as is_link
    from nova_core.system.files import read_log as read_log
    from nova_core.system.files import read_text as read_text
    from nova_core.system.files import write_atomic as write_atomic
    from nova_core.system.front_matter import split_front_matter as split_front_matter
    from nova_core.system.git import run_git as run_git
    from nova_core.system.home import nova_home as nova_home
    from nova_core.system.process import find_program as find_program
    from nova_core.system.process import run_program as run_program
    from nova_core.system.records import check_version as check_version
    from nova_core.system.text import decode_text as decode_text

_HOMES = {
    "api.diffs": "DiffLine FileDiff read_patch",
    "api.front_ends": "answer_from_json events from_json open_shell open_workspace questions"
    " to_json",
    "api.other_settings": "OtherSettings entry_for_nova",
    "api.options": "json_option model_options pass_workspace show_json",
    "contracts.confining": "CommandLimits CommandSandbox",
    "contracts.extensions": "Command PatchCheck",
    "contracts.finding": "CodeFinder Excerpt",
    "contracts.forms": "FileForm Saved StandIn",
    "contracts.front_end": "FrontEnd",
    "contracts.host": "Courier Person Settings",
    "contracts.inspection": "Finding Scanner SecretDetector",
    "contracts.lending": "FolderGuide LentFolder PlacedCommand Quoting",
    "contracts.offers": "SlashCommand Work",
    "contracts.providers": "Account Chat ChatContext Diagnosis Image Message Provider Reply Route",
    "contracts.running": "CommandResult TestFailure TestJob TestResult TestRunner",
    "contracts.serving": "ToolResult Tools",
    "contracts.shell": "Display HostedShell Query Tone",
    "contracts.workspace": "Conversation Operation OwnChanges TaskResult Workspace",
    "errors": "Cancelled ChatLost ConfigError MessageTooLong NovaError Paused ProviderBroken"
    " ProviderError ProviderPaused QuotaReached Untrusted UsageError",
    "hookspecs": "hookimpl",
    "api.envelope": "find_envelope",
    "system.display": "fenced markdown_text one_line visible",
    "system.files": "append_line is_link read_log read_text write_atomic",
    "system.front_matter": "split_front_matter",
    "system.git": "run_git",
    "system.home": "nova_home",
    "system.process": "find_program run_program",
    "system.records": "check_version",
    "system.text": "decode_text",
}

if not TYPE_CHECKING:
    __all__, __getattr__ = exports(__name__, _HOMES)
