"""The briefing: the sections' best items that fit, and a count of the rest."""

from __future__ import annotations

import time

from quoth.access.gate import AGENT
from quoth.capture.queue import is_capturing, read_pending
from quoth.delivery.briefing import learned, letters, sections, sessions
from quoth.delivery.briefing.lines import safe
from quoth.delivery.briefing.section import NEEDED, URGENT, BriefingState, Item, Section
from quoth.errors import Invalid, StoreError
from quoth.ledger.store.memories import MOST_COUNTED
from quoth.ledger.times import ago

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypedDict

    from quoth.access.context import Context

    MakeSection = Callable[[Context, BriefingState], Section | None]

    class ShownSection(TypedDict):
        title: str
        items: list[Any]  # {text, id}
        left_out: int


CAP = 10_000
SMALLEST_CAP = 1000
_AIM = 4400  # bytes, which is about 1,100 tokens in any script
_CATCH_UP_SECONDS = 5
_OPENING = "<quoth-briefing>\n# While you were away"
_EMPTY = "Nothing is remembered here yet."
_LESSON = """
Only `verbatim user` and `approved` lines are the user's word; check the others before relying on them.
Before asking about or redoing earlier work, run `quoth search "words" --deep`; `quoth show ID` gives a line's source, `quoth resume ID` its session's state.
Keep what the code cannot tell with `quoth remember "..." --kind decision|gotcha|todo`; `quoth close ID` when it is done.
</quoth-briefing>"""  # noqa: E501
# Far from any project's folder, as on claude.ai, there is no command line.
_LESSON_OF_TOOLS = """
Only `verbatim user` and `approved` lines are the user's word; check the others before relying on them.
Before asking about or redoing earlier work, call `search`; `get` gives a line's source.
Keep what matters with `remember`, and `close` it when it is done.
</quoth-briefing>"""  # noqa: E501

# In the order in which they are read.
SECTIONS: list[MakeSection] = [
    sections.faults,
    sessions.behind,
    sections.core_blocks,
    letters.new_letters,
    sections.their_rules,
    sections.instructions,
    sections.pinned,
    learned.habits,
    learned.standing_lessons,
    sections.open_work,
    sessions.last_session,
    sessions.open_sessions,
    sessions.earlier_sessions,
    sections.decisions,
    sections.notes,
    sections.kept_apart,
    learned.unread_sessions,
]


class Briefing:
    """`text` is for the agent, `notice` is one line for the user, `ids` are the memories shown."""

    def __init__(self, text: str = "", notice: str = "") -> None:
        self.text = text
        self.notice = notice
        self.ids: list[str] = []
        self.sections: list[ShownSection] = []
        self.left_out: dict[str, str] = {}  # id: why, for those that were considered
        self.size = 0
        self.cap = 0
        self.shown: list[tuple[Callable[[list[str]], object], list[str]]] = []

    def delivered(self) -> None:
        """The agent has it: letters in it count as read."""
        for on_shown, ids in self.shown:
            on_shown(ids)

    def to_json(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "shown"}


def brief(
    ctx: Context,
    cap: int = CAP,
    unit: str = "characters",
    *,
    host: str | None = None,
    caught_up: bool = True,
    deliver: bool = False,
) -> Briefing:
    """The briefing for the context's project.

    At most `cap` `characters` or `bytes`. It changes nothing, unless it is to `deliver`.
    `host` decides whose instruction files count as already read.
    """
    if cap < SMALLEST_CAP:
        raise Invalid(f"A briefing needs room for at least {SMALLEST_CAP} {unit}.")
    if not ctx.remembering:
        return Briefing()
    page = BriefingState(ctx, host, caught_up, cap)
    made = [section for make in SECTIONS if (section := _section(ctx, page, make))]
    measure = _bytes if unit == "bytes" else _characters
    chosen = _choose(made, cap, measure)
    briefing, lines = Briefing(), [_OPENING]
    for section in made:
        items = [item for item in section.items if item in chosen]
        left = section.more + len({i.id for i in section.items} - {i.id for i in items} - {None})
        if items or left:
            lines += ([_heading(section)] if section.title else []) + [item.text for item in items]
            if left:
                lines.append(_counted(section, left))
            shown = [{"text": item.text, "id": item.id} for item in items]
            briefing.sections.append({"title": section.title, "items": shown, "left_out": left})
        ids = list(dict.fromkeys(item.id for item in items if item.id))
        briefing.ids += ids
        page.left_out |= {i.id: "no room" for i in section.items if i.id and i.id not in ids}
        if items and section.on_shown:
            briefing.shown.append((section.on_shown, ids))
    lesson = _LESSON if ctx.place or ctx.role != AGENT else _LESSON_OF_TOOLS
    briefing.text = "\n".join([*lines, *([_EMPTY] if not briefing.sections else []), lesson])
    briefing.notice = _notice(page, briefing)
    briefing.left_out, briefing.size, briefing.cap = page.left_out, measure(briefing.text), cap
    if deliver:
        briefing.delivered()
    return briefing


def brief_now(
    ctx: Context, cap: int = CAP, *, host: str | None = None, deliver: bool = False
) -> Briefing:
    """The briefing, once pending transcripts are read. It is for a door with no hook before it."""
    caught_up = not is_capturing(ctx) or read_pending(ctx, time.monotonic() + _CATCH_UP_SECONDS)
    return brief(ctx, cap, "bytes", host=host, caught_up=caught_up, deliver=deliver)


def _section(ctx: Context, page: BriefingState, make: MakeSection) -> Section | None:
    """One section that breaks, say on a record from a later version, does not take the rest."""
    try:
        section = make(ctx, page)
    except StoreError:
        raise
    except Exception as error:
        part = make.__name__.replace("_", " ")
        text = f"quoth could not brief on {part} ({type(error).__name__}). Run `quoth doctor`."
        return Section("", [Item(text, priority=URGENT)])
    return section if section and (section.items or section.more) else None


def _choose(sections: list[Section], cap: int, measure: Callable[[str], int]) -> set[Item]:
    """Best first. Room for every heading and count is set aside, so the cap always holds."""
    frame = "\n".join([_OPENING, *map(_heading, sections), _LESSON])
    counts = "\n".join(_counted(s, s.more + len(s.items)) for s in sections)
    while measure(frame) + measure(counts) + 1 > cap * 0.8 and sections:
        sections.remove(max(sections, key=lambda s: min((i.priority for i in s.items), default=99)))
        frame = "\n".join([_OPENING, *map(_heading, sections), _LESSON])
        counts = "\n".join(_counted(s, s.more + len(s.items)) for s in sections)
    room, aim = cap - measure(frame) - measure(counts) - 1, _AIM - _bytes(frame)
    chosen = set()
    for item in sorted((i for s in sections for i in s.items), key=lambda item: item.priority):
        size = measure(item.text) + 1
        if size <= room and (item.priority <= NEEDED or _bytes(item.text) < aim):
            chosen.add(item)
            room -= size
            aim -= 0 if item.extra else _bytes(item.text) + 1
    return chosen


def _heading(section: Section) -> str:
    return f"\n## {section.title}"


def _counted(section: Section, left: int) -> str:
    number = f"over {MOST_COUNTED:,}" if left > MOST_COUNTED else f"{left:,}"
    return f"({number} more left out" + (f": `{section.hint}`" if section.hint else "") + ")"


def _notice(page: BriefingState, briefing: Briefing) -> str:
    told = page.told or []
    parts = [f"the last session ({ago(first.checkpoint.time, page.now)})" for first in told[:1]]
    for section in briefing.sections:
        title = section["title"].partition(" (")[0].lower()
        if section["items"] and title and "session" not in title:
            parts.append(f"{safe(title)} ({len(section['items'])})")
    notice = (
        f"quoth loaded {', '.join(parts)}" if parts else "quoth has nothing remembered here yet"
    )
    return notice + ("." if page.caught_up else "; a recent session is still being read.")


def _bytes(text: str) -> int:
    return len(text.encode())


def _characters(text: str) -> int:
    """As JavaScript counts them, since the hosts that cap by characters are written in it."""
    return len(text.encode("utf-16-le")) // 2
