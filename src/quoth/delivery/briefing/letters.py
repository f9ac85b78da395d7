"""New letters and posts, for a briefing or a prompt."""

from __future__ import annotations

from quoth.delivery.briefing.lines import memory_line, safe
from quoth.delivery.briefing.section import NEEDED, URGENT, Item, Section
from quoth.memories.letters import mail

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.delivery.briefing.section import BriefingState
    from quoth.ledger.records import Memory

TITLE = f"Letters ({mail.FRAME})"
HINT = "quoth inbox"
_ROOM = 1200  # characters of one letter
_BUDGET = 2500  # bytes of them all
_WARNINGS = 3


def new_letters(ctx: Context, page: BriefingState) -> Section:
    """The section of unread letters and posts.

    Only those that make it into a delivered briefing are marked read.
    """
    has_folder = ctx.config["board.folder"]
    warnings: list[str] = []
    if has_folder:
        from quoth.memories.letters.board_folder import exchange

        warnings = exchange(ctx)
    # The folder's first post may have made a circle that the page's view lacks.
    unread = mail.inbox(ctx, view=None if has_folder else page.view)
    lines = letter_lines(ctx, unread, page.now, min(_BUDGET, page.cap // 4))
    items = [Item(safe(warning), priority=URGENT) for warning in warnings[:_WARNINGS]]
    items += [Item(line, letter.id, NEEDED, extra=True) for letter, line in lines]
    return Section(
        TITLE,
        items,
        more=len(unread) - len(lines),
        hint=HINT,
        on_shown=lambda ids: mail.mark_read(ctx, [m for m in unread if m.id in ids]),
    )


def letter_lines(
    ctx: Context, unread: list[Memory], now: float, budget: int = _BUDGET
) -> list[tuple[Memory, str]]:
    """The oldest that fit, and always the first, so that a long one holds nothing up."""
    lines: list[tuple[Memory, str]] = []
    for letter in unread:
        labels = [f"from {mail.sender_of(ctx, letter)}"]
        if mail.is_post(letter):
            labels.append(f"{letter.data['severity']} to {letter.data['topic']}")
        if len(letter.text) > _ROOM:
            labels.append("cut short: `quoth show` has it all")
        line = memory_line(letter, now, labels, _ROOM)
        budget -= len(line.encode())
        if lines and budget < 0:
            break
        lines.append((letter, line))
    return lines
