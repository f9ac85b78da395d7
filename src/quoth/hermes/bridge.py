"""quoth's end of the Hermes plugin: one request on stdin, its answer on stdout."""

from __future__ import annotations

import json
import os
import re
import sys
import time
from typing import TYPE_CHECKING, Any

from quoth.access import entities
from quoth.access.context import Context, open_home
from quoth.access.entities import add_agent
from quoth.access.gate import PERSON
from quoth.access.identity import identify, inside_host
from quoth.access.projects import Place
from quoth.capture.queue import queue_distillation
from quoth.capture.store_turns import capture_messages
from quoth.delivery.briefing.brief import CAP, brief
from quoth.delivery.briefing.prompt import recall_for
from quoth.delivery.briefing.section import note_shown
from quoth.delivery.hints.context import note_briefing
from quoth.delivery.hints.give import at_prompt
from quoth.errors import Forbidden, QuothError, explain
from quoth.hosts.hermes.profiles import prepare_store, store_of
from quoth.hosts.transcripts.formats import chat_messages
from quoth.hosts.transcripts.reader import Message
from quoth.ledger.hook_faults import mark_told, note_fault
from quoth.ledger.records import derive_id
from quoth.ledger.redaction import redact
from quoth.ledger.store import roster
from quoth.memories.review import count_waiting
from quoth.monitor.control import revive

if TYPE_CHECKING:  # the plugin itself loads only inside Hermes
    from quoth.hermes.plugin.process import Exchange, Origin, Request

_TOOLS = """\
Use the quoth_ tools for memory, in place of any `quoth` command above and of the `memory` tool."""

# Hermes puts other people's words and its own notes before the sender's, and files after them.
# Each pattern takes as much as it can: better to lose a line than to misquote one.
_BEFORE = (
    r"(?s)\A.*\n\[(?:New message|Current addressed message[^\]\n]*)\]\n",
    r"(?s)\A\[(?:Replying to|System note|Note:|Triggering message|The user ).*\]\n\n",
)
_AFTER = r"(?s)\n--- (?:Attached Context|Context Warnings) ---\n.*"

_LOCAL = ("cli", "tui", "desktop", "acp")


def answer(profile: str, request: Request) -> Any:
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


def call(ctx: Context, request: Request) -> Any:
    from quoth.hermes import tools  # only this action needs pydantic

    return tools.call(ctx, request["name"], request["arguments"])


def start(ctx: Context, request: Request) -> str:
    """Returns a line for the owner, whose review queue would otherwise go unseen."""
    revive(ctx)
    ctx.wake_worker()
    waiting = is_local(request["origin"]) and count_waiting(ctx.replace(role=PERSON, agent=None))
    return f"quoth: {waiting} to review. /quoth pending lists them." if waiting else ""


def briefing(ctx: Context, request: Request) -> str:
    written, given = time.time(), brief(ctx, host="hermes", deliver=True)
    note_shown(ctx, given.ids, fresh=True)
    note_briefing(ctx, given.text, fresh=True, began=written)
    if not ctx.in_chat:
        mark_told(ctx.home, before=written)
    return given.text and f"{given.text}\n{_TOOLS}"


def recall(ctx: Context, request: Request) -> str:
    recalled = recall_for(ctx, request["prompt"])
    recalled.delivered()
    if (hint := at_prompt(ctx, request["prompt"], CAP)).text:
        hint.delivered()
    return "\n\n".join(filter(None, [recalled.text, hint.text]))


def capture(ctx: Context, request: Request) -> int:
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


def _messages(exchange: Exchange, origin: Origin) -> list[Message]:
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


# Whose memory a Hermes conversation is.
#
# Each sender, in each chat and workspace, is served by an agent of their own, whose fact `seat`
# names them. So the gate keeps their turns and memories apart as it does two projects'. The
# profile's owner is root of all.


def is_local(origin: Origin) -> bool:
    return origin["platform"] in _LOCAL and not origin["chat_id"] and not _sender(origin)


def is_known(origin: Origin) -> bool:
    """Whether the gateway said who is speaking. Anyone else reads nothing and leaves nothing."""
    return is_local(origin) or bool(_sender(origin) and (_is_direct(origin) or origin["chat_id"]))


def is_owner(ctx: Context, origin: Origin) -> bool:
    """Whether the profile's owner is speaking, where no one else can read the answer."""
    accounts = ctx.config["hermes.owner"].replace(",", " ").split()
    ids = {f"{origin['platform']}:{id}" for id in (origin["user_id"], origin["user_id_alt"]) if id}
    return is_local(origin) or (_is_direct(origin) and not ids.isdisjoint(accounts))


def context_for_sender(base: Context, origin: Origin, *, only_stores: bool) -> Context:
    """`only_stores` is for a request that shows the model nothing that is remembered."""
    if not is_known(origin):
        raise Forbidden("The gateway did not say who is speaking, so there is no memory here.")
    ctx = base.at(Place(origin["workspace"]))
    if is_owner(ctx, origin):
        return ctx
    sender, name = _sender(origin), origin["user_name"] or _sender(origin)
    if _is_direct(origin):
        person = _entity(ctx, "person", sender, name)
        return ctx.replace(agent=_agent(ctx, sender, name), person=person)
    room = f"{origin['platform']}:{origin['chat_id']}"
    chat = _entity(ctx, "chat", room, origin["chat_name"] or room, group="yes")
    if _shares_history(origin) and not only_stores:
        sender, name = "", "everyone"
    agent = _agent(ctx, f"{sender}\n{room}", f"{name} in {origin['chat_name'] or room}")
    return ctx.replace(agent=agent, person=None, chat=chat)


def _sender(origin: Origin) -> str:
    id = origin["user_id_alt"] or origin["user_id"]  # the order in which Hermes trusts them
    return f"{origin['platform']}:{id}" if id else ""


def _is_direct(origin: Origin) -> bool:
    """A `guest` speaks in a session that another began, who will see what is said."""
    return origin["chat_type"] == "dm" and not origin.get("guest")


def _shares_history(origin: Origin) -> bool:
    """Whether what the model is shown for one sender is still before it for the next.

    The key of a session that is one sender's alone ends in that sender's id.
    """
    key, place = origin["gateway_session_key"], origin["thread_id"] or origin["chat_id"]
    return bool(origin.get("guest") or (key.endswith(f":{place}") if key else origin["thread_id"]))


def _entity(ctx: Context, type: str, address: str, name: str, **facts: str) -> str:
    slot = f"hermes-{type}"
    if not (found := roster.having(ctx.db, slot, [address])):
        with ctx.db:
            found = roster.having(ctx.db, slot, [address]) or [
                entities.create(
                    ctx.db, type, _label(name), ctx.guild.person, "", **facts, **{slot: address}
                )
            ]
    return found[0]


def _agent(ctx: Context, address: str, name: str) -> str:
    """It has no `project` fact, which would make it the workspace's own agent."""
    sender_id = derive_id(address, ctx.project)
    if agent := _agent_for(ctx, sender_id):
        return agent
    with ctx.db:
        if not (agent := _agent_for(ctx, sender_id)):
            agent = add_agent(ctx.db, ctx.guild, _label(name), seat=sender_id)
            clearance = f"clearance:{ctx.project}"
            entities.change(ctx.db, agent, "granted", ctx.guild.person, target=clearance)
    return agent


def _agent_for(ctx: Context, sender_id: str) -> str | None:
    agents = roster.facts_of(ctx.db, roster.having(ctx.db, "seat", [sender_id]))
    return min((id for id, facts in agents.items() if "retired" not in facts), default=None)


def _label(name: str) -> str:
    """Senders choose their own names, so a mark keeps one from passing for the owner's agents."""
    return "hermes:" + "-".join(name.split())[:60]
