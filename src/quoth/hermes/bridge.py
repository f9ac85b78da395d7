"""quoth's end of the Hermes plugin: one request on stdin, its answer on stdout."""

import json
import os
import re
import sys
import time
from typing import Any

from quoth.access.context import Context, open_home
from quoth.access.gate import PERSON
from quoth.access.identity import identify, inside_host
from quoth.capture.queue import queue_distillation
from quoth.capture.store_turns import capture_messages
from quoth.delivery.briefing.brief import CAP, brief
from quoth.delivery.briefing.prompt import recall_for
from quoth.delivery.briefing.section import note_shown
from quoth.delivery.hints.context import note_briefing
from quoth.delivery.hints.give import at_prompt
from quoth.errors import Forbidden, QuothError, explain
from quoth.hermes.senders import context_for_sender, is_known, is_local
from quoth.hosts.hermes.profiles import prepare_store, store_of
from quoth.hosts.transcripts.formats import chat_messages
from quoth.hosts.transcripts.reader import Message
from quoth.ledger.hook_faults import mark_told, note_fault
from quoth.ledger.redaction import redact
from quoth.memories.review import count_waiting
from quoth.monitor.control import revive

Json = dict[str, Any]

_TOOLS = """\
Use the quoth_ tools for memory, in place of any `quoth` command above and of the `memory` tool."""

# Hermes puts other people's words and its own notes before the sender's, and files after them.
# Each pattern takes as much as it can: better to lose a line than to misquote one.
_BEFORE = (
    r"(?s)\A.*\n\[(?:New message|Current addressed message[^\]\n]*)\]\n",
    r"(?s)\A\[(?:Replying to|System note|Note:|Triggering message|The user ).*\]\n\n",
)
_AFTER = r"(?s)\n--- (?:Attached Context|Context Warnings) ---\n.*"


def answer(profile: str, request: Json) -> Any:
    if inside_host():  # a model could name any sender, and put words in their mouth
        raise Forbidden("This Hermes was started by an agent, so it runs without memory.")
    if request["action"] == "tools":
        from quoth.hermes.tools import schemas

        return schemas()
    if request["action"] != "call" and not is_known(request["origin"]):
        return ""
    actions = {
        "start": start,
        "brief": briefing,
        "recall": recall,
        "capture": capture,
        "call": call,
    }
    with open_home(prepare_store(profile), role=identify("hook")) as base:
        only_stores = request["action"] == "capture" or request.get("name") == "quoth_remember"
        ctx = context_for_sender(
            base.replace(session=request["session"]), request["origin"], only_stores=only_stores
        )
        return actions[request["action"]](ctx, request)


def main() -> None:
    profile, request = os.environ["HERMES_HOME"], json.load(sys.stdin.buffer)
    try:
        reply = {"result": answer(profile, request)}
    except Exception as error:
        reply = {"error": redact(explain(error))}
        if request["action"] != "call" or not isinstance(error, QuothError):
            note_fault(store_of(profile), f"hermes {request['action']}", reply["error"])
    json.dump(reply, sys.stdout)


def call(ctx: Context, request: Json) -> Any:
    from quoth.hermes import tools  # only this action needs pydantic

    return tools.call(ctx, request)


def start(ctx: Context, request: Json) -> str:
    """Returns a line for the owner, whose review queue would otherwise go unseen."""
    revive(ctx)
    ctx.wake_worker()
    waiting = is_local(request["origin"]) and count_waiting(ctx.replace(role=PERSON, agent=None))
    return f"quoth: {waiting} to review. /quoth pending lists them." if waiting else ""


def briefing(ctx: Context, request: Json) -> str:
    written, given = time.time(), brief(ctx, host="hermes", deliver=True)
    note_shown(ctx, given.ids, fresh=True)
    note_briefing(ctx, given.text, fresh=True, began=written)
    if not ctx.in_chat:
        mark_told(ctx.home, before=written)
    return given.text and f"{given.text}\n{_TOOLS}"


def recall(ctx: Context, request: Json) -> str:
    recalled = recall_for(ctx, request["prompt"])
    recalled.delivered()
    if (hint := at_prompt(ctx, request["prompt"], CAP)).text:
        hint.delivered()
    return "\n\n".join(filter(None, [recalled.text, hint.text]))


def capture(ctx: Context, request: Json) -> int:
    """Store exchanges, and return how many turns were new. One may come again, further on."""
    added, origin, trigger = 0, request["origin"], request["moment"]
    for exchange in request["exchanges"] if origin["primary"] else ():
        messages = _messages(exchange, origin)
        turns = capture_messages(ctx, exchange["session"], messages, host="hermes", trigger=trigger)
        added += len(turns)
    if trigger != "idle" and ctx.remembering:  # even with no new turn, it need wait no longer
        queue_distillation(ctx, request["session"], trigger)
    ctx.wake_worker()
    return added


def _messages(exchange: Json, origin: Json) -> list[Message]:
    id, time = exchange["id"], exchange["time"]
    said = exchange["said"]
    for pattern in (*_BEFORE, _AFTER):
        said = re.sub(pattern, "", said)
    said = said.removeprefix(f"[{origin['user_name']}] ").strip()
    # What still opens with a bracket is a notice that Hermes sent in the user's place.
    speaker = "program" if said.startswith("[") or origin.get("bot") else "user"
    return [
        Message(speaker, said, id=f"{id}:prompt", time=time),
        *chat_messages(exchange["steps"], id, time),
        Message("assistant", exchange["reply"], id=f"{id}:reply", time=time),
    ]
