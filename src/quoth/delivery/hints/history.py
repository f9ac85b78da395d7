"""The log of hints, looked back on: where in a session each came, and how many over time."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import TYPE_CHECKING

from quoth.access.context import Context
from quoth.delivery.briefing.section import shown
from quoth.delivery.hints.log import latest_hints, tokens
from quoth.ledger.exchanges import in_order, opens_exchange
from quoth.ledger.records import Memory, Turn
from quoth.ledger.store import hints
from quoth.ledger.store import turns as stored_turns
from quoth.ledger.times import from_iso
from quoth.memories.browsing import get_memories

if TYPE_CHECKING:
    from quoth.delivery.hints.log import GivenHint

_MOST = 500


@dataclass
class Added:
    """What quoth put into a session. `hints` are by the id of the turn that each came after.

    `memories` are the others that its agent was last known to have, from a briefing or a prompt.
    """

    hints: dict[str, list[GivenHint]]
    memories: list[Memory]


def added_to(ctx: Context, session: str) -> Added:
    given = [
        hint for id in (session, session + hints.SUBAGENT) for hint in latest_hints(ctx, _MOST, id)
    ]
    turns = in_order(stored_turns.session_turns(ctx.db, ctx.searchable, session)) if given else []
    placed: dict[str, list[GivenHint]] = {}
    for hint in sorted(given, key=lambda hint: from_iso(hint["time"])) if turns else ():
        placed.setdefault(_follows(hint, turns).id, []).append(hint)
    hinted = {line["id"] for hint in given for line in hint["lines"]}
    others = [id for id in shown(ctx.replace(session=session)) if id not in hinted]
    return Added(placed, get_memories(ctx, others))


def over_time(
    ctx: Context, firsts: Iterable[date], days: int
) -> tuple[dict[date, int], dict[date, int]]:
    """The hints, and their tokens, in the period of so many days from each of these dates."""
    view, counts, sizes = ctx.searchable, {}, {}
    for first in firsts:
        start = datetime(first.year, first.month, first.day)
        end = start + timedelta(days)
        totals = hints.totals(ctx.db, view, start.timestamp(), end.timestamp()).values()
        counts[first] = sum(count for count, _ in totals)
        sizes[first] = tokens(sum(characters for _, characters in totals))
    return counts, sizes


def _follows(hint: GivenHint, turns: list[Turn]) -> Turn:
    """A host may date a prompt just before its hook runs, or just after."""
    time = from_iso(hint["time"])
    prompts = list(filter(opens_exchange, turns)) if hint["trigger"] == "prompt" else []
    if prompts:
        return min(prompts, key=lambda turn: abs(turn.time - time))
    return turns[max(bisect_right(turns, time, key=lambda turn: turn.time) - 1, 0)]
