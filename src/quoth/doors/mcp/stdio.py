"""`quoth mcp`: the tools for the host that started this process."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import unquote, urlsplit

import anyio
from mcp import MCPError, types
from mcp.server import CallNext, HandlerResult, Server
from mcp.server.stdio import stdio_server
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import ValidationError

from quoth.access.context import Context, enter, join_sandbox, open_home
from quoth.access.entities import add_agent
from quoth.access.identity import host_session, identify, inside_host, inside_shell_tool
from quoth.doors.hooks.sessions import session_in
from quoth.doors.mcp.server import Request, build_server
from quoth.doors.mcp.tool import Tool
from quoth.errors import Forbidden, Invalid
from quoth.ledger.store import local, session_state
from quoth.ledger.store.database import Database
from quoth.sharing.sync.background import send_on
from quoth.system.home import switched_on

_REST_SECONDS = 5
_STARTED = time.time()

_ROOTS = "quoth/roots"
_ROOTS_SECONDS = 5


class Resting:
    """Keeps the last call's connection open for a while, unused.

    Closing a store's last connection writes its log back, which takes longer than most calls.
    """

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.db: Database | None = None
        self.timer: threading.Timer | None = None

    def keep(self, db: Database | None) -> None:
        with self.lock:
            if self.db and self.timer:
                self.timer.cancel()
                self.db.close()
            self.db = db
            if db:
                self.timer = threading.Timer(_REST_SECONDS, self.keep, [None])
                self.timer.daemon = True
                self.timer.start()


def local_server(project: str | None = None, agent: str | None = None) -> Server[Any]:
    """`project` and `agent` come from the host's configuration, which a person wrote."""

    resting = Resting()

    @contextmanager
    def opener(request: Request, tool: Tool) -> Iterator[Context]:
        if switched_on("QUOTH_DISABLE"):
            raise Forbidden("Memory is switched off here by QUOTH_DISABLE. Go on without it.")
        base = open_home(None, role=identify("mcp"))
        try:
            join_sandbox(base, "mcp")
            yield _enter(base, request, project, agent or os.environ.get("QUOTH_AGENT"))
            if base.db.grew:
                send_on(base)
        finally:
            resting.keep(base.db)

    server = build_server(opener)
    if not project:
        server.middleware.append(with_roots)
    return server


def serve(project: str | None, agent: str | None) -> None:
    async def run() -> None:
        server = local_server(project, agent)
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    anyio.run(run)


def _enter(base: Context, request: Request, project: str | None, agent: str | None) -> Context:
    if inside_shell_tool():  # a model started it, so it gets no further than the command line
        return enter(base.replace(session=host_session()), "cli", project, agent)
    session = dict(request.meta or {}).get("sessionId")
    # Where the hooks saw the session begin, so that they and the tools agree.
    began = session_state.get(base.db, str(session), session_state.FOLDER) if session else None
    folder = project or began or folder_of(request)
    session = session or session_in(base.db, os.getppid(), _STARTED) or host_session()
    base = base.replace(session=session and str(session))
    if not (agent or inside_host()) and os.path.dirname(folder) == folder:
        return base.replace(agent=_agent_of_client(base, request))
    return enter(base, "mcp", folder, agent)


def _agent_of_client(ctx: Context, request: Request) -> str:
    """A desktop app starts us in no folder. Its agent reads no project until a person says so."""
    client = request.session.client_params
    name = client.client_info.name[:40] if client else "mcp"
    if not (agent := local.get(ctx.db, f"client:{name}")):
        with ctx.db:
            agent = local.get(ctx.db, f"client:{name}") or add_agent(ctx.db, ctx.guild, name)
            local.put(ctx.db, f"client:{name}", agent)
    return str(agent)


# Which folder a call is about. One process may serve several, so each call is asked anew.


def folder_of(request: Request) -> str:
    """The folder this process was started in, unless the host names only others."""
    named = [os.path.realpath(folder) for folder in _workspaces(request) or _meta(request, _ROOTS)]
    try:
        here = os.path.realpath(os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd())
    except FileNotFoundError:
        if named:
            return named[0]
        raise Invalid("This session's folder is gone. Start a new one in the project.") from None
    holds_here = any(os.path.join(here, "").startswith(os.path.join(f, "")) for f in named)
    return here if holds_here or not named else named[0]


async def with_roots(ctx: Request, call_next: CallNext) -> HandlerResult:
    """Middleware that asks the client for its roots, where nothing else names the folder."""
    capabilities = ctx.session.client_capabilities
    named = os.environ.get("CLAUDE_PROJECT_DIR") or _workspaces(ctx)
    if ctx.method != "tools/call" or named or not (capabilities and capabilities.roots):
        return await call_next(ctx)
    question = types.ListRootsRequest()
    try:
        if ctx.protocol_version not in MODERN_PROTOCOL_VERSIONS:
            with anyio.fail_after(_ROOTS_SECONDS):
                answer = await ctx.session.send_request(question, types.ListRootsResult)
        elif answers := (ctx.params or {}).get("inputResponses"):
            answer = types.ListRootsResult.model_validate(answers.get(_ROOTS))
        else:
            return types.InputRequiredResult(input_requests={_ROOTS: question})
    except (MCPError, TimeoutError, ValidationError):
        return await call_next(ctx)
    folders = [_path(str(root.uri)) for root in answer.roots]
    return await call_next(ctx.with_meta({_ROOTS: folders}))


def _workspaces(request: Request) -> list[str]:
    """Codex names the session's repositories in each call."""
    turn = _meta(request, "x-codex-turn-metadata")
    return list(turn.get("workspaces") or ()) if isinstance(turn, dict) else []


def _meta(request: Request, name: str) -> Any:
    return dict(request.meta or {}).get(name) or {}


def _path(uri: str) -> str:
    path = unquote(urlsplit(uri).path)
    return path.removeprefix("/") if os.name == "nt" else path
