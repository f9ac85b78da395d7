"""Steps at a prompt: required mode, new letters, memories and hints."""

from __future__ import annotations

import time

from quoth.delivery.briefing.letters import HINT, TITLE, letter_lines
from quoth.delivery.briefing.prompt import recall_for
from quoth.delivery.hints.give import at_prompt
from quoth.ledger.records import short
from quoth.ledger.text import counted
from quoth.memories.letters import board_folder, mail
from quoth.system.home import switched_on

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.hosts.dialect import HookEvent, Reply


def recall(ctx: Context, event: HookEvent, reply: Reply) -> None:
    if event.subagent:  # its task was written by a model
        return
    recalled = recall_for(
        ctx, event.prompt, lambda text: reply.size(text) <= reply.room, reply.context
    )
    if reply.add(recalled.text, recalled.delivered):
        reply.notify(recalled.notice)


def hint(ctx: Context, event: HookEvent, reply: Reply) -> None:
    if not event.subagent:
        given = at_prompt(ctx, event.prompt, reply.room, event.transcript)
        if reply.add(given.text, given.delivered):
            reply.notify("quoth added hints from earlier sessions (`quoth hints`).")


def deliver_letters(ctx: Context, event: HookEvent, reply: Reply) -> None:
    if event.subagent:  # the agent itself would never see them
        return
    board_folder.exchange(ctx)
    # A briefing in this same reply may have shown some.
    unread = [letter for letter in mail.inbox(ctx) if short(letter.id) not in reply.context]
    if not (lines := letter_lines(ctx, unread, time.time())):
        return
    shown = [letter for letter, _ in lines]
    left = [f"({len(unread) - len(shown)} more: `{HINT}`)"] if len(unread) > len(shown) else []
    body = "\n".join([f"{TITLE}:", *(line for _, line in lines), *left])
    if reply.add(f"<quoth-letters>\n{body}\n</quoth-letters>", lambda: mail.mark_read(ctx, shown)):
        reply.notify(f"quoth delivered {counted(len(shown), 'letter')}.")


def require_memory(ctx: Context, event: HookEvent, reply: Reply) -> None:
    """A store can open and still be damaged. The hook blocks the prompt if this raises."""
    if switched_on("QUOTH_REQUIRED"):
        from quoth.delivery.briefing.brief import brief

        brief(ctx)
