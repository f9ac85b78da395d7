"""The briefing's sections on what was learned from many sessions: lessons and habits."""

from __future__ import annotations

from quoth.access.scopes import without_colleagues
from quoth.delivery.briefing.lines import safe
from quoth.delivery.briefing.section import NEEDED, USEFUL, Item, Section
from quoth.delivery.hints.hint import given_habit, habit_line
from quoth.learning.distill.queue import PREFERENCE, distilled_to
from quoth.learning.habits.read import list_habits
from quoth.learning.mutes import unmuted
from quoth.ledger.kinds import in_section
from quoth.ledger.records import new_id
from quoth.ledger.store import hints, local, memories
from quoth.ledger.store.circles import circle_of
from quoth.ledger.store.habits import COMMAND, ERROR, REQUEST
from quoth.ledger.times import DAY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.delivery.briefing.section import BriefingState
    from quoth.learning.habits.read import Worded
    from quoth.ledger.records import Memory


_CANDIDATES = 100
_SHOWN = 10
_SURE = 6  # so many go in even when the briefing has reached its aim
_HABIT = 2  # repeats that make a preference one for every session
_REPEAT_WORTH = 30 * DAY

_PILED_UP = 10  # sessions
_SUGGEST_EVERY = 14 * DAY

_MOST = {REQUEST: 5, COMMAND: 3, ERROR: 2}


# The lessons that every session needs, and the rare suggestion to learn more of them.


def standing_lessons(ctx: Context, page: BriefingState) -> Section:
    """Those cued `always`, and the preferences that the user keeps repeating."""
    view = without_colleagues(ctx, page.view)
    found = memories.standing_lessons(ctx.db, view, in_section("decisions"), _CANDIDATES)
    if not found:
        return Section("", [])
    repeats = memories.repeats(ctx.db, [memory.id for memory in found])

    def times(memory: Memory) -> int:
        return repeats.get(memory.id, (0, 0))[0]

    def recency(memory: Memory) -> float:
        count, last = repeats.get(memory.id, (0, memory.time))
        return (
            max(memory.time, last) + (min(count, 6) + (PREFERENCE in memory.tags)) * _REPEAT_WORTH
        )

    def labels(memory: Memory) -> list[str]:
        is_reworded = PREFERENCE in memory.tags and not memory.is_persons_words
        found = ["drawn from the user's words"] if is_reworded else []
        return found + ([f"came up in {times(memory) + 1} sessions"] if times(memory) else [])

    standing = [
        memory
        for memory in sorted(found, key=recency, reverse=True)
        if memory.id not in page.offered
        and (memory.data.get("cues", {}).get("always") or times(memory) >= _HABIT)
    ]
    items = page.items(
        standing[:_SHOWN],
        lambda memory: NEEDED if memory in standing[:_SURE] else NEEDED + 0.1,
        labels,
    )
    return Section("How work is done here", items)


def unread_sessions(ctx: Context, page: BriefingState) -> Section | None:
    """With no back end, says now and then that the working agent could draw the lessons."""
    if ctx.config["distil.backend"] != "off" or not ctx.place:
        return None
    key = f"learning suggested:{ctx.estate}"
    last, times = local.get(ctx.db, key, (0, 0))
    # Twice as long after each time, since whoever ignores it does not want it.
    if page.now - last < _SUGGEST_EVERY * 2 ** (times - 1) or ctx.config["keep_turns"] == "none":
        return None
    view = without_colleagues(ctx, page.view)
    latest = memories.newest_of_kind(ctx.db, view, "summary", "attended", _PILED_UP)
    if len(latest) < _PILED_UP or any(distilled_to(ctx, m.session or "") for m in latest):
        return None
    text = (
        f"\nNo lessons were drawn from the last {_PILED_UP} sessions. When the work pauses, offer "
        "the user that once; if they agree, run `quoth consolidate --past`."
    )
    return Section(
        "",
        [Item(text, priority=NEEDED, extra=True)],
        on_shown=lambda _: local.put(ctx.db, key, (page.now, times + 1)),
    )


# The briefing's habits: the strongest few, as observations and not as rules.


def habits(ctx: Context, page: BriefingState) -> Section | None:
    if not ctx.config["hints.habits"] or not (every := list_habits(ctx, page.view)):
        return None
    fresh = [h for h in unmuted(ctx.db, every) if not (page.files and page.files.say(h.text))]
    # Why a second try passed is not known: it may have run outside the host's sandbox.
    fresh = [habit for habit in fresh if habit.kind != ERROR or habit.has_remedy]
    chosen = [
        habit
        for kind, most in _MOST.items()
        for habit in [habit for habit in fresh if habit.kind == kind][:most]
    ]

    def note(ids: list[str]) -> None:
        if ctx.session and not ctx.read_only:
            logged = hints.Logged(new_id(), ctx.session, page.now, hints.BRIEFING, "")
            logged.parts = [given_habit(h, "a strong habit") for h in chosen if h.turn.id in ids]
            hints.add(ctx.db, circle_of(ctx.db, (ctx.private,)), logged)

    def line(habit: Worded) -> str:
        return f"{habit_line(habit, page.now)} {safe(habit.outcome)}".rstrip()

    items = [
        Item(line(habit), habit.turn.id, USEFUL - 1.5 + 0.2 * number)
        for number, habit in enumerate(chosen)
    ]
    return Section("Habits (observed, not rules)", items, hint="quoth habits", on_shown=note)
