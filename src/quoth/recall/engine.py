"""Search, in the process that holds the models: the worker, a server, or a caller with neither."""

from typing import Any

from quoth.access.context import Context
from quoth.recall import merging, profiles
from quoth.recall.candidates import GOOD, SURE, Candidate
from quoth.recall.finder import Finder
from quoth.recall.query import Query
from quoth.recall.snippets import snippet


def answer(ctx: Context, request: dict[str, Any]) -> dict[str, Any]:
    """Search the circles in `view`, which the asker had from the gate. JSON in and out."""
    finder = Finder(ctx, request["view"], Query(**request["query"]))
    if not request.get("unreached"):
        finder.use_models()
    elif profiles.chosen(ctx, finder.query.profile):
        finder.note = "The worker did not answer in time, so this is by keyword only."
    found = _search(finder) if finder.query.purpose == "search" else _sure(finder)
    return {
        "hits": [_as_json(candidate) for candidate in found[: finder.query.limit]],
        "note": finder.note,
        "keyword_only": not finder.probes,
    }


def _search(finder: Finder) -> list[Candidate]:
    query, memories = finder.query, finder.memories()
    thin = not any(memory.fit >= GOOD for memory in memories)
    turns = finder.turns() if query.mode == "deep" or (query.mode == "auto" and thin) else []
    hits = merging.merge(finder.ctx.db, finder.view, memories, turns)
    if len(hits) < query.limit and (thin or query.mode != "auto" or query.kinds):
        # A checkpoint repeats its session, so it stands in only where no turn does.
        shown = {turn.record.session for turn in turns}
        hits += [found for found in finder.checkpoints() if found.record.session not in shown]
    return hits


def _sure(finder: Finder) -> list[Candidate]:
    if finder.query.purpose == "prompt" and not finder.probes:
        return []  # the asker has a stricter way with keywords alone
    return [m for m in finder.memories() if m.fit >= (SURE if finder.probes else GOOD)]


def _as_json(candidate: Candidate) -> dict[str, Any]:
    why = {name: round(value, 2) for name, value in candidate.why.items() if abs(value) >= 0.005}
    return {
        "seq": candidate.record.seq,
        "turn": candidate.turn,
        "score": round(candidate.score, 3),
        "snippet": snippet(candidate.record.text, candidate.passage, candidate.weights),
        "why": why,
        "fit": round(candidate.fit, 2),
    }
