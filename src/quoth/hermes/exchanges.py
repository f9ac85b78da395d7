"""Storing the exchanges that the provider saw: a prompt, tool steps and a reply."""

import re
from typing import Any

from quoth.access.context import Context
from quoth.capture.distillation.queueing import queue_session
from quoth.capture.intake import capture_messages
from quoth.capture.readers.base import Message
from quoth.capture.readers.openai_chat import chat_messages

# Hermes puts other people's words and its own notes before the sender's, and files after them.
# Each pattern takes as much as it can: better to lose a line than to misquote one.
_BEFORE = (
    r"(?s)\A.*\n\[(?:New message|Current addressed message[^\]\n]*)\]\n",
    r"(?s)\A\[(?:Replying to|System note|Note:|Triggering message|The user ).*\]\n\n",
)
_AFTER = r"(?s)\n--- (?:Attached Context|Context Warnings) ---\n.*"


def capture(ctx: Context, request: dict[str, Any]) -> int:
    """Store exchanges, and return how many turns were new. One may come again, further on."""
    added, origin, moment = 0, request["origin"], request["moment"]
    for exchange in request["exchanges"] if origin["primary"] else ():
        messages = _messages(exchange, origin["user_name"])
        turns = capture_messages(ctx, exchange["session"], messages, host="hermes", moment=moment)
        added += len(turns)
    if moment != "idle" and ctx.remembering:  # even with no new turn, it need wait no longer
        queue_session(ctx, request["session"], [], moment)
    ctx.wake_worker()
    return added


def _messages(exchange: dict[str, Any], sender_name: str) -> list[Message]:
    id, time = exchange["id"], exchange["time"]
    said = exchange["said"]
    for pattern in (*_BEFORE, _AFTER):
        said = re.sub(pattern, "", said)
    said = said.removeprefix(f"[{sender_name}] ").strip()
    # What still opens with a bracket is a notice that Hermes sent in the user's place.
    speaker = "program" if said.startswith("[") else "user"
    return [
        Message(speaker, said, id=f"{id}:prompt", time=time),
        *chat_messages(exchange["steps"], id, time),
        Message("assistant", exchange["reply"], id=f"{id}:reply", time=time),
    ]
