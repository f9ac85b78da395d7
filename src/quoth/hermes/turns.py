"""What Hermes's model is told: once in its system prompt, and with each prompt."""

from typing import Any

from quoth.access.context import Context
from quoth.briefing.brief import brief
from quoth.monitor.control import revive

Json = dict[str, Any]

_TOOLS = """\
Use the quoth_ tools for memory, in place of any `quoth` command above and of the `memory` tool."""


def start(ctx: Context, request: Json) -> None:
    revive(ctx)
    ctx.wake_worker()


def briefing(ctx: Context, request: Json) -> str:
    text = brief(ctx, host="hermes", deliver=True).text
    return text and f"{text}\n{_TOOLS}"


def recall(ctx: Context, request: Json) -> str:
    return ""
