"""Matching the chat commands that the prompt hook noted to what the host's transcript says."""

from __future__ import annotations

import os
import time
from typing import Any

from quoth.access.context import Context
from quoth.capture import folders
from quoth.capture.readers.base import Message
from quoth.capture.typed import user_messages
from quoth.hosts.moment import TURN_END, Moment
from quoth.hosts.reply import Reply
from quoth.hosts.steps.chat import AWAITED
from quoth.memories import chat
from quoth.model.errors import QuothError, StoreError
from quoth.store import local

_DONE = "chat-commands-done:"  # for a session: the time and id of each message acted on
_EARLIER_SECONDS = 120  # a host may stamp a message before its hooks have all run
_LAG_SECONDS = 1.0


def settle(ctx: Context, moment: Moment, reply: Reply) -> None:
    """What the transcript does not yet have at a turn's end gets one more chance, the next hook."""
    deadline = time.monotonic() + _LAG_SECONDS * (moment.kind == TURN_END)
    while _settle_found(ctx, moment, reply) and time.monotonic() < deadline:
        time.sleep(0.1)
    name = AWAITED + moment.session
    if moment.kind != TURN_END and (left := local.get(ctx.db, name)):
        local.delete(ctx.db, name)
        verbs = ", ".join(f"`@quoth {noted['verb']}`" for noted in left)
        reply.notify(
            f"quoth did not carry out {verbs}: the host's transcript does not show that you "
            "typed it. Run it in your own terminal."
        )


def _settle_found(ctx: Context, moment: Moment, reply: Reply) -> bool:
    """Returns whether any is still awaited."""
    for message in _messages(ctx, moment):
        command = chat.parse(message.text)
        if not command or not _claim(ctx, moment.session, message, command):
            continue
        unsure = "quoth cannot confirm that you typed that."
        try:
            if message.typed:
                reply.notify(f"quoth {chat.carry_out(ctx, command)}")
            else:
                reply.notify(f"{unsure} {chat.suggest(ctx, command)}")
        except QuothError as error:
            again = " Type it again." * isinstance(error, StoreError)
            reply.notify(f"{'quoth:' if message.typed else unsure} {error}{again}")
    return bool(local.get(ctx.db, AWAITED + moment.session))


def _messages(ctx: Context, moment: Moment) -> list[Message]:
    """Only this session's transcript, in the host's own folder, speaks for the user."""
    path = os.path.realpath(moment.transcript or "")
    if not folders.is_inside(path, folders.host_folders(ctx)):
        return []
    return user_messages(path, moment.session)


def _claim(ctx: Context, session: str, message: Message, command: chat.Command) -> bool:
    """Whether the message is an awaited command. Each counts once, so none can be replayed."""
    mark = [message.time, message.id or message.position]

    def is_it(noted: dict[str, Any]) -> bool:
        is_recent = message.time is None or message.time > noted["time"] - _EARLIER_SECONDS
        return is_recent and (noted["verb"], noted["seal"]) == (command.verb, command.seal)

    with ctx.db:
        awaited, done = (local.get(ctx.db, name + session, []) for name in (AWAITED, _DONE))
        noted = next(filter(is_it, awaited), None)
        if not noted or mark in done:
            return False
        awaited.remove(noted)
        local.put(ctx.db, _DONE + session, [*done, mark])
        local.put(ctx.db, AWAITED + session, awaited)
    return True
