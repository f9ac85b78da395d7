"""A subagent gets no briefing, but the user's rules hold for it too."""

from __future__ import annotations

from quoth.briefing.section import Page
from quoth.briefing.standing import instructions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.hosts.moment import Moment
    from quoth.hosts.reply import Reply

_FRAME = 200  # room for the tags, the heading and the count


def give_rules(ctx: Context, moment: Moment, reply: Reply) -> None:
    # With no files: not every kind of subagent reads its host's instruction files.
    page = Page(ctx, moment.host, True, reply.room)
    page.files = None
    section = instructions(ctx, page)
    room, lines = reply.room - _FRAME, []
    for item in sorted(section.items, key=lambda item: item.priority):
        if (size := reply.size(item.text) + 1) <= room:
            lines.append(item.text)
            room -= size
    if left := section.more + len(section.items) - len(lines):
        lines.append(f"({left:,} more left out: `{section.hint}`)")
    if lines:
        reply.add("\n".join([f"<quoth-rules>\n## {section.title}", *lines, "</quoth-rules>"]))
