"""A session read as a conversation: pages of exchanges, with the tool steps folded."""

from __future__ import annotations

from collections import Counter
from itertools import groupby

from quoth.access.context import Context
from quoth.errors import Invalid, NotFound
from quoth.ledger.exchanges import Exchange, exchanges, tasks, with_subagents_in_place
from quoth.ledger.records import Memory
from quoth.ledger.store import memories as stored_memories
from quoth.ledger.store import sessions as stored_sessions
from quoth.ledger.store import turns as stored_turns
from quoth.ledger.text import counted
from quoth.ledger.times import to_iso
from quoth.memories import read
from quoth.recall.sessions.listing import get_session, session_id
from quoth.recall.sessions.session import Session, recap_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any, NotRequired, TypedDict

    from quoth.ledger.records import Record, Turn

    class Part(TypedDict):
        """A message, or with `steps`, so many tool steps in one line. `id` is the first's."""

        id: str
        speaker: str
        time: str
        text: str
        steps: NotRequired[int]
        label: NotRequired[str]  # what kind of message it is, where it is not a plain one


PAGE = 10  # exchanges
END = "end"
_FILES, _TOOLS = 4, 4

_MOST = 150


class Page:
    """Some of a session's exchanges, from the one numbered `first`, of `total`.

    `earlier` is the id to read `before`, and `later` the one to read `after`, or None at an end.
    """

    def __init__(self, session: Session, every: list[Exchange], start: int, stop: int) -> None:
        self.session = session
        self.exchanges = every[start:stop]
        self.first, self.total = start + 1, len(every)
        self.earlier = every[start].turns[0].id if self.exchanges and start else None
        self.later = every[stop - 1].turns[0].id if self.exchanges and every[stop:] else None

    def to_json(self, *, steps: bool = False) -> dict[str, Any]:
        return {
            **self.session.to_json(),
            "type": "session",
            "exchanges": [parts_of(exchange, steps=steps) for exchange in self.exchanges],
            **{name: getattr(self, name) for name in ("first", "total", "earlier", "later")},
        }


def read_session(
    ctx: Context,
    id: str,
    *,
    after: str = "",
    before: str = "",
    around: str = "",
    limit: int = PAGE,
    view: list[int] | None = None,
) -> Page:
    """From the start, or the exchanges `after`, `before` or `around` a turn's.

    `before` may be "end". `view` narrows the circles that are read. A subagent's id gives its
    own work, in which each task opens an exchange.
    """
    if limit < 1:
        raise Invalid("A page holds at least one exchange.")
    if after and before:
        raise Invalid("Give either `after` or `before`.")
    view = ctx.readable if view is None else view
    session = get_session(ctx, view, id)
    mark = read.get_record(ctx, after or before) if after or before not in ("", END) else None
    turns = stored_turns.outline(ctx.db, view, session.id, mark.id if mark else around)
    own = [turn for turn in turns if turn.meta.get("subagent", "").startswith(id)]
    named = set() if session.id.startswith(id) else {turn.meta["subagent"] for turn in own}
    is_subagents = len(named) == 1
    every = tasks(own) if is_subagents else exchanges(with_subagents_in_place(turns))
    if before:
        stop = _place(every, mark) if mark else len(every)
        start = max(stop - limit, 0)
    else:
        start = _place(every, mark) + 1 if mark else 0
        for place, exchange in enumerate(every if around and not mark else ()):
            if any(turn.id == around for turn in exchange.turns):
                start = place - place % limit
        stop = start + limit
    if is_subagents:
        return Page(Session(named.pop(), recap_of(own)), every, start, stop)
    return Page(session, _filled(ctx, view, every, start, stop), start, stop)


def _filled(
    ctx: Context, view: list[int], outline: list[Exchange], start: int, stop: int
) -> list[Exchange]:
    """A session's exchanges from its outline, with those from `start` to `stop` read whole."""
    if not outline[start:stop]:
        return outline
    first, end = outline[start].turns[0], outline[stop].turns[0].seq if outline[stop:] else None
    turns = stored_turns.turns_between(ctx.db, view, first.session or "", first.seq, end)
    by_seq = {turn.seq: turn for one in outline for turn in one.turns}
    by_seq |= {turn.seq: turn for turn in turns}
    return exchanges(with_subagents_in_place(by_seq[seq] for seq in sorted(by_seq)))


def exchange_of(ctx: Context, turn: Record) -> Page | None:
    """A page of the one exchange that a turn is in. None for a turn that was withdrawn."""
    if turn.type != "turn" or turn.status != "live" or not turn.session:
        return None
    view = ctx.readable
    turns = stored_turns.outline(ctx.db, view, turn.session, turn.id)
    every = exchanges(with_subagents_in_place(turns))
    place = _place(every, turn)
    every = _filled(ctx, view, every, max(place - 2, 0), place + 1)
    place = _place(every, turn)
    page = Page(get_session(ctx, view, turn.session), every, place, place + 1)
    if "answer" in every[place].turns[0].data:  # which means little without its question
        asked = [t for one in every[max(place - 2, 0) : place] for t in one.turns]
        every[place].turns[:0] = [t for t in asked if t.data.get("question")][-1:]
    return page


def resolve(ctx: Context, given: str) -> Record | str:
    """The memory or turn that an id names, or else the id of the session that it names."""
    view = ctx.readable
    # A chat's session may be called `1`, which is also how one record in sixteen begins.
    if given.isprintable() and stored_sessions.exists(ctx.db, view, given):
        return given
    try:
        return read.get_record(ctx, given)
    except NotFound:
        if session := session_id(ctx, view, given):
            return session if session.startswith(given.strip()) else given  # else a subagent's
    turns = (
        stored_sessions.with_transcript_id(ctx.db, view, given, 2) if given.isprintable() else []
    )
    if len(turns) != 1:
        raise NotFound(
            f"No memory has the id {given!r}, and no turn or session has."
            " Find it with `quoth search`, `list` or `sessions`."
        )
    return turns[0]


def show(
    ctx: Context,
    id: str,
    *,
    after: str = "",
    before: str = "",
    limit: int = PAGE,
    steps: bool = False,
) -> dict[str, Any]:
    """A memory with its evidence and history, a turn with its `exchange`, or a session's page."""
    found = resolve(ctx, id)
    if isinstance(found, str):
        page = read_session(ctx, found, after=after, before=before, limit=limit)
        return page.to_json(steps=steps)
    if after or before:
        raise Invalid(f"Only a session is read in pages, and {id} is a {found.type}.")
    return show_record(ctx, found, steps=steps)


def show_record(ctx: Context, record: Record, *, steps: bool = False) -> dict[str, Any]:
    described = read.describe(ctx, record.id) | {"type": record.type}
    if around := exchange_of(ctx, record):
        parts = parts_of(around.exchanges[0], steps=steps, unfolded=record.id)
        described |= {"exchange": parts, "earlier": around.earlier, "later": around.later}
    return described


def parts_of(exchange: Exchange, *, steps: bool = False, unfolded: str = "") -> list[Part]:
    """Each run of steps is one part, unless `steps`. The turn `unfolded` stands by itself."""
    parts: list[Part] = []
    foldable = step_ids(exchange) - {unfolded}
    for folds, run in groupby(exchange.turns, lambda turn: turn.id in foldable):
        turns = list(run)
        if folds and not steps:
            folded: Part = {**part_of(turns[0]), "speaker": "tool", "text": in_one_line(turns)}
            folded.pop("label", None)
            parts.append({**folded, "steps": len(turns)})
        else:
            parts += map(part_of, turns)
    return parts


def in_one_line(steps: Sequence[Turn]) -> str:
    """Such as "12 steps (Read 7, Edit 3, Bash 2), 1 failed; changed cart.py"."""
    tools = Counter(
        "subagent" if "subagent" in s.meta else s.data.get("tool", "tool") for s in steps
    )
    named = ", ".join(f"{tool} {count}" for tool, count in tools.most_common(_TOOLS))
    line = f"{counted(len(steps), 'step')} ({named}{', …' if len(tools) > _TOOLS else ''})"
    if failed := sum(step.data.get("outcome") in ("failed", "denied") for step in steps):
        line += f", {failed} failed"
    if changed := list(dict.fromkeys(p for step in steps for p in step.data.get("changed", ()))):
        more = f" and {len(changed) - _FILES} more" if changed[_FILES:] else ""
        line += f"; changed {', '.join(changed[:_FILES])}{more}"
    return line + "".join(f"; committed {c}" for s in steps for c in s.data.get("commits", ()))


def step_ids(exchange: Exchange) -> set[str]:
    """Its tool steps, and what subagents said, unless their work is all that it holds."""
    delegated = {turn.id for turn in exchange.turns if "subagent" in turn.meta}
    tools = {turn.id for turn in exchange.steps}
    return tools if len(delegated) == len(exchange.turns) else tools | delegated


def part_of(turn: Turn) -> Part:
    part: Part = {"id": turn.id, "speaker": turn.kind, "time": to_iso(turn.time), "text": turn.text}
    if label := "subagent" if "subagent" in turn.meta else turn.label or turn.data.get("name"):
        part["label"] = label
    return part


def _place(every: list[Exchange], turn: Record) -> int:
    for place, exchange in enumerate(every):
        if any(one.id == turn.id for one in exchange.turns):
            return place
    raise Invalid(f"{turn.id} is not a turn of this session.")


# The memories that a session left, beside its own summaries.


def contributed(ctx: Context, session: str) -> list[Memory]:
    """The first of them, whatever their status."""
    return stored_memories.contributed(ctx.db, ctx.searchable, session, _MOST)[0]


def count_contributed(ctx: Context, sessions: list[str]) -> dict[str, int]:
    view = ctx.searchable
    return {id: stored_memories.contributed(ctx.db, view, id, 0)[1] for id in sessions}


def left_anything(ctx: Context, session: str) -> bool:
    """Whether a turn, a summary or a memory of the session with this whole id can be read here."""
    if not session.isprintable():
        return False
    return stored_sessions.exists(ctx.db, ctx.searchable, session) or bool(
        contributed(ctx, session)
    )
