"""Capture from the hooks themselves, of what a host keeps in no transcript that can be read."""

from __future__ import annotations

import time

from quoth.capture.checkpoint.write import checkpoint_sessions
from quoth.capture.step_results import keep_result
from quoth.capture.store_turns import as_recorder, capture_messages
from quoth.hosts.dialect import AFTER_TOOL, COMPACTION, PROMPT, SESSION_END, TURN_END
from quoth.hosts.transcripts.messages import aside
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


def record_result(ctx: Context, event: HookEvent, reply: Reply) -> None:
    for step in _messages(event) if event.session else ():
        keep_result(ctx, event.session, event.call, step)


def _messages(event: HookEvent) -> list[Message]:
    now = time.time()
    if event.kind == PROMPT:
        return [Message("user", event.prompt, time=now)]
    if event.kind == TURN_END:
        return [Message("assistant", event.last_message, time=now)]
    if event.kind == COMPACTION:
        return [aside("summary", event.last_message, {"id": None, "time": now})]
    if event.kind != AFTER_TOOL:
        return []
    outcome = {True: "failed", False: "ok", None: ""}[event.failed]
    return tool_step(
        event.tool,
        outcome="denied" if event.denied else outcome,
        command=event.command or None,
        output=event.output,
        changed=event.paths if event.action == "edit" else (),
        time=now,
    )
