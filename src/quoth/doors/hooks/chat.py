"""`@quoth ...` messages: noted at the prompt, and carried out once the transcript confirms them.

A hook's input proves nothing, since anything can pipe it in, and the host writes a prompt to its
transcript only after the hook has let it through.
"""

from __future__ import annotations

import time

from quoth.access.identity import inside_shell_tool
from quoth.ledger.store import session_state
from quoth.ledger.store.session_state import AWAITED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.hosts.dialect import HookEvent, Reply

_FOR_MODEL = (
    "<quoth-command>The user's message is a command to quoth, which handles it by itself and "
    "shows them the outcome. Run nothing for it, and answer in a few words.</quoth-command>"
)


def note(ctx: Context, event: HookEvent, reply: Reply) -> None:
    settle(ctx, event, reply)
    if not is_command(event.prompt) or not _may_be_typed(event):
        return
    from quoth.delivery.review.chat_commands import USAGE, parse

    if not (command := parse(event.prompt)):
        usage = USAGE
        reply.notify(f"quoth did nothing. A command is a whole message: {usage}.")
        return
    with ctx.db:
        awaited = session_state.get(ctx.db, event.session, AWAITED, [])
        noted = {"verb": command.verb, "seal": command.seal, "time": time.time()}
        session_state.put(ctx.db, event.session, AWAITED, [*awaited, noted])
    reply.add(_FOR_MODEL)


def is_command(prompt: str) -> bool:
    return prompt.lstrip()[:7].lower() == "@quoth "


def settle(ctx: Context, event: HookEvent, reply: Reply) -> None:
    if session_state.get(ctx.db, event.session, AWAITED) and _may_be_typed(event):
        from quoth.doors.hooks.chat_confirm import settle

        settle(ctx, event, reply)


def _may_be_typed(event: HookEvent) -> bool:
    return bool(event.session) and not (
        event.subagent or event.attended is False or inside_shell_tool()
    )
