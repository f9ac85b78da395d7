"""`@quoth ...` messages: noted at the prompt, and carried out once the transcript confirms them.

A hook's input proves nothing, since anything can pipe it in, and the host writes a prompt to its
transcript only after the hook has let it through.
"""

from __future__ import annotations

import time

from quoth.access.identity import inside_shell_tool
from quoth.store import local
from quoth.system.tables import load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.hosts.moment import Moment
    from quoth.hosts.reply import Reply

AWAITED = "chat-commands:"  # for a session: [{verb, seal, time}]
_FOR_MODEL = (
    "<quoth-command>The user's message is a command to quoth, which handles it by itself and "
    "shows them the outcome. Run nothing for it, and answer in a few words.</quoth-command>"
)


def note(ctx: Context, moment: Moment, reply: Reply) -> None:
    settle(ctx, moment, reply)
    if moment.prompt.lstrip()[:7].lower() != "@quoth " or not _may_be_typed(moment):
        return
    if not (command := load("quoth.memories.chat:parse")(moment.prompt)):
        usage = load("quoth.memories.chat:USAGE")
        reply.notify(f"quoth did nothing. A command is a whole message: {usage}.")
        return
    with ctx.db:
        awaited = local.get(ctx.db, AWAITED + moment.session, [])
        noted = {"verb": command.verb, "seal": command.seal, "time": time.time()}
        local.put(ctx.db, AWAITED + moment.session, [*awaited, noted])
    reply.add(_FOR_MODEL)


def settle(ctx: Context, moment: Moment, reply: Reply) -> None:
    if local.get(ctx.db, AWAITED + moment.session) and _may_be_typed(moment):
        load("quoth.hosts.confirmation:settle")(ctx, moment, reply)


def _may_be_typed(moment: Moment) -> bool:
    return bool(moment.session) and not (
        moment.subagent or moment.attended is False or inside_shell_tool()
    )
