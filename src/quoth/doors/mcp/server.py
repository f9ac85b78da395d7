"""The tools as an MCP server, for any transport."""

import json
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from typing import Any

from anyio import to_thread
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext

from quoth import __version__
from quoth.access.context import Context
from quoth.doors.mcp.tool import Json, Tool
from quoth.doors.mcp.tools import INSTRUCTIONS, TOOLS
from quoth.errors import QuothError

Request = ServerRequestContext[Any, Any]
Opener = Callable[[Request, Tool], AbstractContextManager[Context]]


def build_server(opener: Opener) -> Server[Any]:
    """A server whose every call runs on a worker thread, inside `opener(request, tool)`.

    The opener decides who is calling, and refuses a call by raising a QuothError.
    """

    async def list_tools(request: Request, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_definition(tool) for tool in TOOLS.values()])

    async def call_tool(
        request: Request, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if params.name not in TOOLS:
            message = f"There is no tool {params.name!r}. Tools: {', '.join(TOOLS)}."
            raise MCPError(types.INVALID_PARAMS, message)
        try:
            result = await to_thread.run_sync(run, request, params.name, params.arguments or {})
        except (QuothError, OSError) as error:
            return types.CallToolResult(content=_text(str(error)), is_error=True)
        text = json.dumps(result, ensure_ascii=False, separators=(",", ":"))
        return types.CallToolResult(content=_text(text), structured_content=result)

    def run(request: Request, name: str, arguments: Mapping[str, Any]) -> Json:
        with opener(request, TOOLS[name]) as ctx:
            return TOOLS[name].run(ctx, arguments)

    return Server(
        "quoth",
        version=__version__,
        instructions=INSTRUCTIONS,
        get_tool_input_schema=lambda name: TOOLS[name].takes if name in TOOLS else None,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def _definition(tool: Tool) -> types.Tool:
    # A write only ever adds to the ledger.
    adds = types.ToolAnnotations(destructive_hint=False)
    return types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=tool.takes,
        output_schema=tool.returns,
        annotations=adds if tool.writes else types.ToolAnnotations(read_only_hint=True),
    )


def _text(text: str) -> list[types.ContentBlock]:
    return [types.TextContent(type="text", text=text)]
