"""At a prompt: letters and posts that have come since the last one."""

from __future__ import annotations

import time

from quoth.briefing.mail import HINT, TITLE, letter_lines
from quoth.memories import board_folder, letters
from quoth.model.ids import short

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.hosts.moment import Moment
    from quoth.hosts.reply import Reply


def deliver(ctx: Context, moment: Moment, reply: Reply) -> None:
    if moment.subagent:  # the agent itself would never see them
        return
    board_folder.exchange(ctx)
    # A briefing in this same reply may have shown some.
    unread = [letter for letter in letters.inbox(ctx) if short(letter.id) not in reply.context]
    if not (lines := letter_lines(ctx, unread, time.time())):
        return
    shown = [letter for letter, _ in lines]
    left = [f"({len(unread) - len(shown)} more: `{HINT}`)"] * (len(unread) > len(shown))
    body = "\n".join([f"{TITLE}:", *(line for _, line in lines), *left])
    if reply.add(
        f"<quoth-letters>\n{body}\n</quoth-letters>", lambda: letters.mark_read(ctx, shown)
    ):
        reply.notify(f"quoth delivered {len(shown)} letter{'s' * (len(shown) > 1)}.")
