"""`quoth mcp`: the tools for the host that started this process."""

import os
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

import anyio
from anyio import from_thread
from mcp import MCPError, types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from quoth.access.context import Context, open_context
from quoth.mcp.server import Request, build_server
from quoth.mcp.tool import Tool

_ROOTS_SECONDS = 5


def local_server(project: str | None = None, agent: str | None = None) -> Server[Any]:
    """`project` and `agent` come from the host's configuration, which a person wrote."""

    def opener(request: Request, tool: Tool) -> Context:
        meta: dict[str, Any] = dict(request.meta or {})
        folder = project or _folder(_workspaces(meta) or from_thread.run(_roots, request))
        return open_context("mcp", project=folder, agent=agent, session=meta.get("sessionId"))

    return build_server(opener)


def serve(project: str | None, agent: str | None) -> None:
    async def run() -> None:
        server = local_server(project, agent)
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    anyio.run(run)


def _folder(offered: list[str]) -> str:
    """The folder the host was started in, unless the host names only others."""
    here = os.path.realpath(os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd())
    holds_here = (os.path.join(here, "").startswith(os.path.join(f, "")) for f in offered)
    return here if not offered or any(holds_here) else offered[0]


def _workspaces(meta: dict[str, Any]) -> list[str]:
    """Codex serves several sessions from one process, and names the folder in each call."""
    return list(meta.get("x-codex-turn-metadata", {}).get("workspaces", ()))


async def _roots(request: Request) -> list[str]:
    capabilities = request.session.client_capabilities
    if not (capabilities and capabilities.roots and request.session.can_send_request):
        return []
    try:
        with anyio.fail_after(_ROOTS_SECONDS):
            answer = await request.session.send_request(
                types.ListRootsRequest(), types.ListRootsResult
            )
    except (MCPError, TimeoutError):
        return []
    return [url2pathname(urlsplit(str(root.uri)).path) for root in answer.roots]
