"""Search, in the process that holds the models: the worker, a server, or a lone caller."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from quoth.access.context import Context
from quoth.ledger.records import Memory
from quoth.ledger.store import reads
from quoth.ledger.store.database import Database
from quoth.recall import paging, profiles
from quoth.recall.finder import Finder
from quoth.recall.passages import snippet
from quoth.recall.query import Query
from quoth.recall.rerank import GOOD, SURE, Candidate, with_commits

if TYPE_CHECKING:
    from quoth.recall.query import Found, SearchAnswer, SearchRequest

_HEAD_START = 1.0  # in fit: someone chose to keep a memory
_TURNS_TO_A_LESSON = 4


def merge(
    db: Database, view: Sequence[int], memories: list[Candidate], turns: list[Candidate]
) -> list[Candidate]:
    """Sure memories lead. Any other follows as many turns as fit better than it does.

    A memory that quotes a turn stands for it, in the better of their two places. A model's lesson
    does neither: it says less than its exchange, and a project has hundreds.
    """
    quoted = [_quoted(memory) for memory in memories]
    ids = list({id for id in quoted if id})
    turn_of = {turn.id: turn.meta.get("turn") for turn in reads.by_ids(db, view, ids)}
    places = {turn.record.id: place for place, turn in enumerate(turns)}
    placed: list[tuple[int, Candidate]] = []
    lessons = 0
    for memory, id in zip(memories, quoted, strict=True):
        head_start = _HEAD_START if _was_chosen(memory) else 0
        better = sum(turn.fit > memory.fit + head_start for turn in turns)
        memory.turn = turn_of.get(id)
        if _is_models(memory):
            place = min(better, _TURNS_TO_A_LESSON) if memory.fit >= SURE else better
            place = max(place, min(lessons * _TURNS_TO_A_LESSON, len(turns)))
            lessons += 1
        else:
            place = 0 if memory.fit >= SURE and head_start else better
            place = min(place, places.pop(id, place))
        placed.append((place, memory))
    placed += [(place, turns[place]) for place in places.values()]
    return [candidate for _, candidate in sorted(placed, key=lambda pair: pair[0])]


def _was_chosen(memory: Candidate) -> bool:
    """No one chose to keep a task from the agent's own list, or what a model distilled."""
    is_task = memory.record.kind == "todo" and "by_code" in memory.record.meta
    return not (is_task or _is_models(memory))


def _is_models(memory: Candidate) -> bool:
    record = memory.record
    return isinstance(record, Memory) and "distilled" in record.meta and not record.pinned


def _quoted(memory: Candidate) -> str:
    """The id of the first turn in a memory's evidence."""
    return next((p["turn"] for p in memory.record.data.get("evidence", ()) if p.get("turn")), "")


def answer(ctx: Context, request: SearchRequest) -> SearchAnswer:
    """Search the circles in `view`, which the asker had from the gate. JSON in and out."""
    finder = Finder(ctx, request["view"], Query(**request["query"]))
    if not finder.query.text:
        return {"hits": list(map(_as_json, _latest(finder))), "note": None, "keyword_only": True}
    if not request.get("unreached"):
        finder.use_models()
    elif profiles.chosen(ctx, finder.query.profile):
        finder.note = "The worker did not answer in time, so this is by keyword only."
    found = _search(finder) if finder.query.purpose == "search" else _sure(finder)
    found, total = found[: finder.query.limit], None
    if finder.query.skip is not None:
        found, total = paging.page(finder, found, finder.query.skip)
    return {
        "hits": [_as_json(candidate) for candidate in found],
        "note": finder.note,
        "keyword_only": not finder.probes,
        "total": total,
    }


def _search(finder: Finder) -> list[Candidate]:
    query, memories = finder.query, finder.memories()
    thin = not any(memory.fit >= GOOD and _was_chosen(memory) for memory in memories)
    turns = finder.turns() if query.mode == "deep" or (query.mode == "auto" and thin) else []
    hits = merge(finder.ctx.db, finder.view, memories, turns)
    has_room = len(hits) < query.limit or query.skip is not None
    if has_room and (thin or query.mode != "auto" or query.kinds):
        # A checkpoint repeats its session, so it stands in only where no turn does.
        shown = {one.session for turn in turns for one in (turn.record, *turn.repeats)}
        hits += [found for found in finder.checkpoints() if found.record.session not in shown]
    if query.mode == "curated" and "commit" not in query.kinds:
        return hits
    named, commits = finder.commits(by_message=thin or query.mode == "deep")
    return named + with_commits(finder.ctx.db, finder.view, hits, commits, query.limit)


def _latest(finder: Finder) -> list[Candidate]:
    query, types = finder.query, ["memory"]
    types += ["turn"] if query.mode != "curated" else []
    types += ["commit"] if "commit" in query.kinds else []
    found = [one for type in types for one in finder.latest(type)]
    return sorted(found, key=lambda one: -one.record.time)[: query.limit]


def _sure(finder: Finder) -> list[Candidate]:
    if finder.query.purpose == "prompt" and not finder.probes:
        return []  # the asker has a stricter way with keywords alone
    return [m for m in finder.memories() if m.fit >= (SURE if finder.probes else GOOD)]


def _as_json(candidate: Candidate) -> Found:
    why = {name: round(value, 2) for name, value in candidate.why.items() if abs(value) >= 0.005}
    matched, passage = candidate.matched or (None, "")
    beside = {"asked": candidate.asked, "outcome": candidate.outcome, "matched": matched}
    return {
        "seq": candidate.record.seq,
        "beside": {name: turn.seq for name, turn in beside.items() if turn},
        "match": snippet(matched.text, passage, candidate.weights) if matched else "",
        "repeats": len(candidate.repeats),
        "turn": candidate.turn,
        "score": round(candidate.score, 3),
        "snippet": snippet(candidate.record.text, candidate.passage, candidate.weights),
        "why": why,
        "fit": round(candidate.fit, 2),
    }
