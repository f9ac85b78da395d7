"""New letters and posts, for a briefing or a prompt."""

from __future__ import annotations

from quoth.briefing.lines import memory_line, safe
from quoth.briefing.section import NEEDED, URGENT, Item, Section
from quoth.memories import letters
from quoth.system.tables import load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.briefing.section import Page
    from quoth.model.records import Memory

TITLE = f"Letters ({letters.FRAME})"
HINT = "quoth inbox"
_ROOM = 1200  # characters of one letter
_BUDGET = 2500  # bytes of them all
_WARNINGS = 3


def new_letters(ctx: Context, page: Page) -> Section:
    """Only those that make it into a delivered briefing are marked read."""
    has_folder = ctx.config["board.folder"]
    warnings = load("quoth.memories.board_folder:exchange")(ctx) if has_folder else []
    # The folder's first post may have made a circle that the page's view lacks.
    unread = letters.inbox(ctx, view=None if has_folder else page.view)
    lines = letter_lines(ctx, unread, page.now, min(_BUDGET, page.cap // 4))
    items = [Item(safe(warning), priority=URGENT) for warning in warnings[:_WARNINGS]]
    items += [Item(line, letter.id, NEEDED, extra=True) for letter, line in lines]
    return Section(
        TITLE,
        items,
        more=len(unread) - len(lines),
        hint=HINT,
        on_shown=lambda ids: letters.mark_read(ctx, [m for m in unread if m.id in ids]),
    )


def letter_lines(
    ctx: Context, unread: list[Memory], now: float, budget: int = _BUDGET
) -> list[tuple[Memory, str]]:
    """The oldest that fit, and always the first, so that a long one holds nothing up."""
    lines: list[tuple[Memory, str]] = []
    for letter in unread:
        labels = [f"from {letters.sender_of(ctx, letter)}"]
        if letters.is_post(letter):
            labels.append(f"{letter.data['severity']} to {letter.data['topic']}")
        labels += ["cut short: `quoth show` has it all"] * (len(letter.text) > _ROOM)
        line = memory_line(letter, now, labels, _ROOM)
        budget -= len(line.encode())
        if lines and budget < 0:
            break
        lines.append((letter, line))
    return lines
