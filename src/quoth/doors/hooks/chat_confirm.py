"""Matching the chat commands that the prompt hook noted to what the host's transcript says."""

from __future__ import annotations

import os
import time
from typing import TypedDict

from quoth.access.context import Context
from quoth.capture import queue
from quoth.capture.routing import user_messages
from quoth.delivery.review import chat_commands
from quoth.errors import QuothError, StoreError
from quoth.hosts.dialect import TURN_END, HookEvent, Reply
from quoth.hosts.transcripts.reader import Message
from quoth.ledger.store import session_state
from quoth.ledger.store.session_state import AWAITED, DONE

_EARLIER_SECONDS = 120  # a host may date a message before its hooks have all run
_LAG_SECONDS = 1.0


class Awaited(TypedDict):
    verb: str
    seal: str
    time: float


def settle(ctx: Context, event: HookEvent, reply: Reply) -> None:
    """What the transcript does not yet have at a turn's end gets one more chance, the next hook."""
    deadline = time.monotonic() + (_LAG_SECONDS if event.kind == TURN_END else 0)
    while _settle_found(ctx, event, reply) and time.monotonic() < deadline:
        time.sleep(0.1)
    if event.kind != TURN_END and (left := session_state.get(ctx.db, event.session, AWAITED)):
        session_state.delete(ctx.db, event.session, AWAITED)
        verbs = ", ".join(f"`@quoth {noted['verb']}`" for noted in left)
        reply.notify(
            f"quoth did not carry out {verbs}: the host's transcript does not show that you "
            "typed it. Run it in your own terminal."
        )


def _settle_found(ctx: Context, event: HookEvent, reply: Reply) -> bool:
    """Returns whether any is still awaited."""
    for message in _messages(ctx, event):
        command = chat_commands.parse(message.text)
        if not command or not _claim(ctx, event.session, message, command):
            continue
        unsure = "quoth cannot confirm that you typed that."
        try:
            if message.typed:
                reply.notify(f"quoth {chat_commands.carry_out(ctx, command)}")
            else:
                reply.notify(f"{unsure} {chat_commands.suggest(ctx, command)}")
        except QuothError as error:
            again = " Type it again." if isinstance(error, StoreError) else ""
            reply.notify(f"{'quoth:' if message.typed else unsure} {error}{again}")
    return bool(session_state.get(ctx.db, event.session, AWAITED))


def _messages(ctx: Context, event: HookEvent) -> list[Message]:
    """Only this session's transcript, in the host's own folder, speaks for the user."""
    path = os.path.realpath(event.transcript or "")
    if not queue.is_inside(path, queue.host_folders(ctx)):
        return []
    return user_messages(path, event.session)


def _claim(ctx: Context, session: str, message: Message, command: chat_commands.Command) -> bool:
    """Whether the message is an awaited command. Each counts once, so none can be replayed."""
    mark = [message.time, message.id or message.position]

    def is_it(noted: Awaited) -> bool:
        is_recent = message.time is None or message.time > noted["time"] - _EARLIER_SECONDS
        return is_recent and (noted["verb"], noted["seal"]) == (command.verb, command.seal)

    with ctx.db:
        awaited, done = (session_state.get(ctx.db, session, name, []) for name in (AWAITED, DONE))
        noted = next(filter(is_it, awaited), None)
        if not noted or mark in done:
            return False
        awaited.remove(noted)
        session_state.put(ctx.db, session, DONE, [*done, mark])
        session_state.put(ctx.db, session, AWAITED, awaited)
    return True
