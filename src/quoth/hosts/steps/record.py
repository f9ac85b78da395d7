"""Capture from the hooks themselves, for a host that keeps no transcript that can be read."""

from __future__ import annotations

import time

from quoth.capture.checkpoint import checkpoint_sessions
from quoth.capture.intake import as_recorder, capture_messages
from quoth.capture.readers.base import Message
from quoth.capture.tools import tool_step
from quoth.hosts.moment import AFTER_TOOL, PROMPT, SESSION_END, TURN_END

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.hosts.moment import Moment
    from quoth.hosts.reply import Reply


def record(ctx: Context, moment: Moment, reply: Reply) -> None:
    if moment.session and not moment.subagent:
        capture_messages(ctx, moment.session, _messages(moment), host=moment.host, checkpoint=False)
        if moment.kind != AFTER_TOOL:  # no later reading could make up for a crash
            why = "end" if moment.kind == SESSION_END else "idle"
            checkpoint_sessions(as_recorder(ctx), [moment.session], why)


def _messages(moment: Moment) -> list[Message]:
    now = time.time()
    if moment.kind == PROMPT:
        return [Message("user", moment.prompt, time=now)]
    if moment.kind == TURN_END:
        return [Message("assistant", moment.last_message, time=now)]
    if moment.kind != AFTER_TOOL:
        return []
    return tool_step(
        moment.tool,
        outcome={True: "failed", False: "ok", None: ""}[moment.failed],
        command=moment.command or None,
        output=moment.output,
        changed=moment.paths if moment.action == "edit" else (),
        time=now,
    )
