"""What Hermes's model is told: once in its system prompt, and with each prompt."""

import time
from typing import Any

from quoth.access.context import Context
from quoth.access.gate import PERSON
from quoth.briefing.brief import brief
from quoth.briefing.prompt import recall_for
from quoth.briefing.shown import note_shown
from quoth.hermes.seats import is_local
from quoth.memories.review import count_waiting
from quoth.monitor.control import revive
from quoth.system.faults import mark_told

Json = dict[str, Any]

_TOOLS = """\
Use the quoth_ tools for memory, in place of any `quoth` command above and of the `memory` tool."""


def start(ctx: Context, request: Json) -> str:
    """Returns a line for the owner, whose review queue would otherwise go unseen."""
    revive(ctx)
    ctx.wake_worker()
    waiting = is_local(request["origin"]) and count_waiting(ctx.again(role=PERSON, agent=None))
    return f"quoth: {waiting} to review. /quoth pending lists them." if waiting else ""


def briefing(ctx: Context, request: Json) -> str:
    written, given = time.time(), brief(ctx, host="hermes", deliver=True)
    note_shown(ctx, given.ids, fresh=True)
    if not ctx.in_chat:
        mark_told(ctx.home, before=written)
    return given.text and f"{given.text}\n{_TOOLS}"


def recall(ctx: Context, request: Json) -> str:
    recalled = recall_for(ctx, request["prompt"])
    recalled.delivered()
    return recalled.text
