"""Capture from the hooks themselves, for a host that keeps no transcript that can be read."""

from __future__ import annotations

import time

from quoth.capture.checkpoint.write import checkpoint_sessions
from quoth.capture.store_turns import as_recorder, capture_messages
from quoth.hosts.dialect import AFTER_TOOL, PROMPT, SESSION_END, TURN_END
from quoth.hosts.transcripts.reader import Message
from quoth.hosts.transcripts.tool_steps import tool_step

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.hosts.dialect import HookEvent, Reply


def record(ctx: Context, event: HookEvent, reply: Reply) -> None:
    if event.session and not event.subagent:
        capture_messages(ctx, event.session, _messages(event), host=event.host, checkpoint=False)
        if event.kind != AFTER_TOOL:  # no later reading could make up for a crash
            why = "end" if event.kind == SESSION_END else "idle"
            checkpoint_sessions(as_recorder(ctx), [event.session], why)


def _messages(event: HookEvent) -> list[Message]:
    now = time.time()
    if event.kind == PROMPT:
        return [Message("user", event.prompt, time=now)]
    if event.kind == TURN_END:
        return [Message("assistant", event.last_message, time=now)]
    if event.kind != AFTER_TOOL:
        return []
    return tool_step(
        event.tool,
        outcome={True: "failed", False: "ok", None: ""}[event.failed],
        command=event.command or None,
        output=event.output,
        changed=event.paths if event.action == "edit" else (),
        time=now,
    )
