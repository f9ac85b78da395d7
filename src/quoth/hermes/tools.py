"""The MCP tools, under the names and in the shape that Hermes takes."""

from quoth.access.context import Context
from quoth.doors.mcp.tool import Json
from quoth.doors.mcp.tools import TOOLS
from quoth.errors import NotFound

# The briefing is in the system prompt, and letters would carry one sender's words to another.
_LEFT_OUT = ("briefing", "inbox", "send")
_OFFERED = {f"quoth_{name}": tool for name, tool in TOOLS.items() if name not in _LEFT_OUT}


def schemas() -> list[Json]:
    return [
        {"name": name, "description": tool.description, "parameters": tool.takes}
        for name, tool in _OFFERED.items()
    ]


def call(ctx: Context, name: str, arguments: Json) -> Json:
    if name not in _OFFERED:
        raise NotFound(f"There is no tool {name!r}. Tools: {', '.join(_OFFERED)}.")
    return _OFFERED[name].run(ctx, arguments)
