"""The protocol's methods."""

import asyncio
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

from acp import Client, RequestError
from acp import schema as s
from acp.connection import StreamDirection, StreamEvent

from nova_acp import transcript
from nova_acp.attachments import Block
from nova_acp.link import Link
from nova_acp.session import PROVIDER_SETTING, SIGN_IN, EditorSession, check_policy
from nova_core.api import NovaError, Query, Tone, Workspace, events, open_shell

_VERSION = 1
_CAPABILITIES = s.AgentCapabilities(
    load_session=True,
    prompt_capabilities=s.PromptCapabilities(image=True, embedded_context=True),
    session_capabilities=s.SessionCapabilities.model_validate(
        {"list": {}, "resume": {}, "close": {}}
    ),
)
_SIGN_IN_METHOD = s.AuthMethodAgent(
    id=SIGN_IN,
    name="Sign in with ChatGPT",
    description="For a ChatGPT Plus or Pro plan. Nova's other providers need no sign-in here.",
)


class NovaAgent:
    """`options` are those of `open_shell`."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        self._options, self._offers_buffers = options, False
        self._sessions: dict[str, EditorSession] = {}
        with _outside_sessions() as workspace:
            # A model's command could otherwise play the editor, and approve its own patch.
            workspace.refuse_inside_command("acp")
            self._can_sign_in = any(each.name == SIGN_IN for each in workspace.providers())
        if sys.stdin.isatty():
            _Log().say(
                "This waits for an editor: see `nova acp install`. Ctrl+C stops.", "progress"
            )

    def on_connect(self, client: Client) -> None:
        self._client = client

    async def initialize(
        self, client_capabilities: s.ClientCapabilities | None = None, **_: Any
    ) -> s.InitializeResponse:
        files = client_capabilities.fs if client_capabilities else None
        self._offers_buffers = bool(files and files.read_text_file)
        return s.InitializeResponse(
            protocol_version=_VERSION,
            agent_capabilities=_CAPABILITIES,
            auth_methods=[_SIGN_IN_METHOD] if self._can_sign_in else [],
            agent_info=s.Implementation(name="nova", title="Nova", version=version("nova-acp")),
        )

    async def authenticate(self, method_id: str, **_: Any) -> s.AuthenticateResponse:
        if method_id != SIGN_IN:
            raise _bad(f"There is no sign-in {method_id!r}. There is: {SIGN_IN}.")
        done = Future[None]()
        # A daemon, since the wait for a browser must not keep Nova once the editor has gone.
        threading.Thread(target=_sign_in, args=(done,), daemon=True).start()
        with _as_errors():
            await asyncio.wrap_future(done)
        return s.AuthenticateResponse()

    async def new_session(
        self, cwd: str, mcp_servers: Sequence[Any] | None = None, **_: Any
    ) -> s.NewSessionResponse:
        session = await self._open(uuid4().hex, cwd, mcp_servers, is_new=True)
        return s.NewSessionResponse(session_id=session.id, config_options=[session.setting])

    async def load_session(
        self, cwd: str, session_id: str, mcp_servers: Sequence[Any] | None = None, **_: Any
    ) -> s.LoadSessionResponse:
        session = await self._open(session_id, cwd, mcp_servers)
        session.replay()
        await session.announce()
        return s.LoadSessionResponse(config_options=[session.setting])

    async def resume_session(
        self, cwd: str, session_id: str, mcp_servers: Sequence[Any] | None = None, **_: Any
    ) -> s.ResumeSessionResponse:
        session = await self._open(session_id, cwd, mcp_servers)
        await session.announce()
        return s.ResumeSessionResponse(config_options=[session.setting])

    async def list_sessions(self, cwd: str | None = None, **_: Any) -> s.ListSessionsResponse:
        """Nova keeps no list of projects, so without `cwd` these are the ones at hand."""
        at_hand = [*(each.folder for each in self._sessions.values()), Path.cwd()]
        found: dict[str, s.SessionInfo] = {}
        for folder in [_folder(cwd)] if cwd else dict.fromkeys(at_hand):
            with _as_errors() if cwd else suppress(NovaError, OSError):
                listed = await asyncio.to_thread(_saved_in, folder)
                found = {each.session_id: each for each in listed} | found
        newest_first = sorted(found.values(), key=lambda each: each.updated_at or "", reverse=True)
        return s.ListSessionsResponse(sessions=newest_first)

    async def close_session(self, session_id: str, **_: Any) -> s.CloseSessionResponse:
        session = self._session(session_id)
        del self._sessions[session_id]
        await session.close()
        return s.CloseSessionResponse()

    async def set_config_option(
        self, config_id: str, session_id: str, value: str | bool, **_: Any
    ) -> s.SetSessionConfigOptionResponse:
        session = self._session(session_id)
        if config_id != PROVIDER_SETTING or not isinstance(value, str):
            raise _bad(f"The only setting is {PROVIDER_SETTING!r}, which takes a provider's name.")
        with _as_errors():
            await session.use_provider(value)
        return s.SetSessionConfigOptionResponse(config_options=[session.setting])

    async def prompt(self, session_id: str, prompt: list[Block], **_: Any) -> s.PromptResponse:
        with _as_errors():
            return s.PromptResponse(stop_reason=await self._session(session_id).prompt(prompt))

    async def cancel(self, session_id: str, **_: Any) -> None:
        if session := self._sessions.get(session_id):
            session.stop()

    def observe(self, event: StreamEvent) -> Any:
        """An editor drops what it is told of a new session before it has heard of that session."""
        result = event.message.get("result")
        if event.direction is StreamDirection.OUTGOING and isinstance(result, dict):
            session = self._sessions.get(result.get("sessionId", ""))
            return session.announce() if session else None
        return None

    async def close_all(self) -> None:
        sessions, self._sessions = self._sessions.values(), {}
        await asyncio.gather(*(each.close() for each in sessions), return_exceptions=True)

    def _session(self, session_id: str) -> EditorSession:
        if session_id not in self._sessions:
            raise RequestError(-32002, f"The session {session_id!r} is not open. Load it first.")
        return self._sessions[session_id]

    async def _open(
        self, session_id: str, cwd: str, servers: Sequence[Any] | None, *, is_new: bool = False
    ) -> EditorSession:
        folder = _folder(cwd)
        if earlier := self._sessions.pop(session_id, None):
            await earlier.close()
        link = Link(self._client, session_id, offers_buffers=self._offers_buffers)
        session = EditorSession(link, folder)
        try:
            with _as_errors():
                is_known = is_new or bool(earlier and earlier.folder == folder)
                await session.open(self._options, must_be_saved=not is_known)
        except BaseException:
            await session.close()
            raise
        if names := ", ".join(each.name for each in servers or ()):
            session.remarks.append(
                f"Nova starts none of the editor's MCP servers ({names}), since what they read"
                " and do would pass by its checks and its undo."
            )
        self._sessions[session_id] = session
        return session


class _Log:
    """The display where there is no session: an editor keeps stderr as the agent's log."""

    def notice(self, event: events.Event) -> bool:
        return False

    def say(self, text: str, tone: Tone) -> None:
        print(text, file=sys.stderr, flush=True)

    def ask(self, query: Query) -> None:
        return None


@contextmanager
def _outside_sessions() -> Iterator[Workspace]:
    """Only the user's own settings count here, whichever folder the editor started Nova in."""
    with TemporaryDirectory() as empty, open_shell(Path(empty), _Log()) as shell:
        yield shell.workspace


def _sign_in(done: Future[None]) -> None:
    if not done.set_running_or_notify_cancel():
        return
    try:
        with _outside_sessions() as workspace:
            plan, settings, person = (
                workspace.provider(SIGN_IN),
                workspace.settings,
                workspace.person,
            )
        if not plan.is_signed_in(settings):
            plan.sign_in(settings, person)
    except Exception as error:
        done.set_exception(error)
    else:
        done.set_result(None)


def _saved_in(folder: Path) -> list[s.SessionInfo]:
    with open_shell(folder, _Log()) as shell:
        check_policy(shell.workspace)
        return [
            s.SessionInfo(
                session_id=key,
                cwd=str(folder),
                title=saved.title,
                updated_at=saved.updated_at.isoformat(),
            )
            for key, saved in transcript.readable(shell.workspace)
        ]


def _folder(cwd: str) -> Path:
    if "\0" in cwd or not Path(cwd).is_absolute():
        raise _bad(f"cwd must be the absolute path of the project's folder, and is {cwd!r}.")
    return Path(cwd)


def _bad(message: str) -> RequestError:
    return RequestError(-32602, message)


@contextmanager
def _as_errors() -> Iterator[None]:
    """In the message itself, which is all that most editors show."""
    try:
        yield
    except (NovaError, OSError) as error:
        raise RequestError(-32603, str(error)) from error
