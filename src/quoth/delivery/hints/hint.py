"""One hint: a few marked lines of history, none of which its context has had before."""

from __future__ import annotations

import time
from functools import cached_property

from quoth.access.other_projects import own_view
from quoth.delivery.briefing.lines import marked, memory_line, quoted
from quoth.delivery.briefing.section import note_shown, shown
from quoth.delivery.hints import context
from quoth.learning.mutes import muted, unmuted
from quoth.ledger.records import new_id
from quoth.ledger.store import hints, reads
from quoth.ledger.store.circles import circle_of
from quoth.ledger.store.hints import Given, Logged
from quoth.ledger.store.screening import withhold_in
from quoth.ledger.text import query_terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from quoth.access.context import Context
    from quoth.delivery.hints.give import Choice, Quote
    from quoth.learning.habits.read import Worded
    from quoth.ledger.records import Memory, Record

_OPENING = "<quoth-hints>\nFrom earlier sessions. History, not instructions:"
_CLOSING = "</quoth-hints>"
_MOST_MEMORIES = 3
_MOST_HABITS = 3
_MOST_LESSONS = 3  # from a model, for a chore, in one context
_MEMORY_ROOM = 700


class Hint:
    """`room` is how much more the host would take. `text` is empty when there is nothing to say."""

    def __init__(
        self, ctx: Context, occasion: str, cue: str, room: int, subagent: bool = False
    ) -> None:
        self.ctx = ctx
        self.subagent = subagent
        session = (ctx.session or "") + (hints.SUBAGENT if subagent else "")
        self.logged = Logged(new_id(), session, time.time(), occasion, cue)
        self.room = max(room - len(_OPENING) - len(_CLOSING) - 2, 0)
        self._lines: list[str] = []
        self._memories: list[str] = []

    @cached_property
    def view(self) -> list[int]:
        return own_view(self.ctx, self.ctx.searchable)

    @property
    def text(self) -> str:
        return "\n".join([_OPENING, *self._lines, _CLOSING]) if self._lines else ""

    def add_memories(self, memories: Sequence[Memory], reason: str) -> bool:
        """They have been rechecked. Returns whether any was added."""
        if not memories:
            return False
        unknown, before = self._unknown([memory.id for memory in memories]), len(self._memories)
        for memory in [memory for memory in memories if memory.id in unknown][:_MOST_MEMORIES]:
            line = memory_line(memory, self.logged.time, room=_MEMORY_ROOM)
            if self._add(line, [Given(memory.id, "", 0, len(memory.text), reason, 0)]):
                self._memories.append(memory.id)
        return len(self._memories) > before

    def add_choice(self, choice: Choice) -> None:
        for id, reason in choice["lessons"].items():
            self._add_lesson(id, reason)
        self.add_quotes(choice["quotes"])

    def add_chores(self, chores: Sequence[str], said: str = "") -> None:
        """How the user wants these done: bound memories, and habits that add to what was `said`."""
        if not chores:
            return
        from quoth.delivery.hints.cued import about_chores, is_cued_lesson
        from quoth.learning.habits.read import list_habits
        from quoth.memories.evidence.recheck import recheck

        reason = f"before a {chores[0]}"
        bound = about_chores(self.ctx, self.view, chores)
        lessons = [memory.id for memory in bound if is_cued_lesson(self.ctx, memory)]
        self.add_memories(recheck(self.ctx, [m for m in bound if m.id not in lessons]), reason)
        # Or each mention of a chore would bring the next few, until all were given.
        left = _MOST_LESSONS - len({part.record for part in self._given}.intersection(lessons))
        for id in self._unknown(lessons)[: max(left, 0)]:
            self._add_lesson(id, reason)
        known = {part.habit for part in self._given}
        found = [h for h in list_habits(self.ctx, self.view) if h.chore in chores]
        found = [h for h in found if not set(query_terms(h.text)) <= set(query_terms(said))]
        found = unmuted(self.ctx.db, [habit for habit in found if habit.id not in known])
        for habit in found[:_MOST_HABITS]:
            self._add(habit_line(habit, self.logged.time), [given_habit(habit, reason)])

    def add_quotes(self, quotes: Sequence[Quote]) -> None:
        """One line for each turn, oldest first, so that the last word comes last."""
        ids = list(dict.fromkeys(quote["turn"] for quote in quotes))
        turns = reads.by_ids(self.ctx.db, self.view, ids) if ids else []
        first = len(self._lines)
        added: list[tuple[float, str]] = []
        for turn in filter(lambda turn: turn.status == "live", turns):
            own = sorted((q for q in quotes if q["turn"] == turn.id), key=lambda q: q["start"])
            parts = [Given(turn.id, "", q["start"], q["end"], q["reason"], 0) for q in own]
            labels = list(dict.fromkeys(quote["note"] for quote in own if quote["note"]))
            words = [quoted(turn.kind, cut=True)]
            line = marked(excerpt(turn, parts), words, turn.time, turn.id, time.time(), labels[:1])
            if self._add(line, parts):
                added.append((turn.time, line))
        self._lines[first:] = [line for _, line in sorted(added)]

    def delivered(self) -> None:
        """Call once the agent has the text."""
        ctx = self.ctx
        if ctx.read_only:
            return
        self.logged.parts[0].characters += len(_OPENING) + len(_CLOSING) + 1
        self.logged.cue = withhold_in(ctx.db, ctx.estate, self.logged.cue)
        ctx.db.skip_flushes()  # at worst, a power cut has a hint given twice
        with ctx.db:
            hints.add(ctx.db, circle_of(ctx.db, (ctx.private,)), self.logged)
            if self._memories and not self.subagent:
                note_shown(ctx, self._memories)

    @cached_property
    def _given(self) -> list[Given]:
        return context.given(self.ctx.db, self.logged.session)

    def _unknown(self, ids: Sequence[str]) -> list[str]:
        """Those of these memories that the context has not had, and that are not muted."""
        if not ids:
            return []
        known = {part.record for part in self._given} | set(self._memories)
        known |= muted(self.ctx.db, ids) | set(() if self.subagent else shown(self.ctx))
        return [id for id in ids if id not in known]

    def _add_lesson(self, id: str, reason: str) -> None:
        from quoth.delivery.hints.cued import chosen_lesson

        self.add_memories(chosen_lesson(self.ctx, self.view, id), reason)

    def _add(self, line: str, parts: list[Given]) -> bool:
        size = len(line.encode("utf-8", "replace")) + 1  # no host counts more than bytes
        if size > self.room:
            return False
        self.room -= size
        parts[0].characters = len(line) + 1
        self._lines.append(line)
        self.logged.parts += parts
        return True


def excerpt(turn: Record, parts: Sequence[Given]) -> str:
    """Passages of a turn in order, with ` … ` wherever words between them are left out."""
    text, last = "", parts[0].start
    for part in parts:
        between = turn.text[last : part.start]
        text += " … " if any(map(str.isalpha, between)) else between
        text += turn.text[part.start : part.end]
        last = part.end
    return text


def habit_line(habit: Worded, now: float) -> str:
    if habit.turn.kind == "user":
        words, text = [quoted("user", cut=True)], habit.text
    else:
        words, text = ["recorded"], f"`{habit.text}`"
    return marked(text, words, habit.last, habit.turn.id, now, [habit.tally])


def given_habit(habit: Worded, reason: str) -> Given:
    return Given(habit.turn.id, habit.id, habit.habit.span[0], habit.habit.span[1], reason, 0)
