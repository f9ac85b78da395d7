"""Which folder a call is about. One process may serve several, so each call is asked anew."""

import os
from typing import Any
from urllib.parse import unquote, urlsplit

import anyio
from mcp import MCPError, types
from mcp.server import CallNext, HandlerResult
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import ValidationError

from quoth.doors.mcp.server import Request
from quoth.errors import Invalid

_ROOTS = "quoth/roots"
_ROOTS_SECONDS = 5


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
