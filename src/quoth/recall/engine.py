"""Search, in the process that holds the models: the worker, a server, or a caller with neither."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from quoth.access.context import Context
from quoth.model.errors import Unavailable
from quoth.model.redaction import redact
from quoth.recall import filters, lexical, merging, profiles, semantic
from quoth.recall.candidates import GOOD, RELATED, SURE, Candidate, Judge, related, rerank
from quoth.recall.dates import RELATIVE_WORDS, span_named
from quoth.recall.embedding import Embedder
from quoth.recall.indexing import catch_up
from quoth.recall.query import Query
from quoth.recall.ranking import DATE, Ranking, crowding
from quoth.recall.shelves import Rows, shelf_of
from quoth.recall.snippets import best_passage, snippet
from quoth.recall.words import weighted_stems
from quoth.store import entries, reads
from quoth.system.tables import load

# Characters that the reranker reads for one query. Two cores take about 80 ms over 10,000.
_TURN_BUDGET = 9000
_MEMORY_BUDGET = 2500
_LONGEST_DATED = 400  # in a longer query, such as a log, a date is just part of the text
_LONGEST_EMBEDDED = 1200
_FEWEST = 24


def answer(ctx: Context, request: dict[str, Any]) -> dict[str, Any]:
    """Search the circles in `view`, which the asker had from the gate. JSON in and out."""
    search = _Search(ctx, request["view"], Query(**request["query"]))
    if not request.get("unreached"):
        search.use_models()
    elif profiles.chosen(ctx, search.query.profile):
        search.note = "The worker did not answer in time, so this is by keyword only."
    return {
        "hits": [_as_json(candidate) for candidate in search.run()],
        "note": search.note,
        "keyword_only": not search.probes,
    }


class _Search:
    def __init__(self, ctx: Context, view: Sequence[int], query: Query) -> None:
        self.ctx, self.view, self.query = ctx, view, query
        self.embedders: list[Embedder] = []
        self.probes: list[semantic.Probe] = []
        self.judge: Judge | None = None
        self.note: str | None = None

    def use_models(self) -> None:
        ctx, query = self.ctx, self.query
        if not (profile := profiles.chosen(ctx, query.profile)):
            return
        if profile.english and not _mostly_latin(query.text):
            self.note = (
                "The models in use read English, so this is by keyword only."
                " For other languages, run `quoth profile use multilingual`."
            )
            return
        try:
            embedders = [Embedder(ctx, member, patient=False) for member in profile.members]
            text = redact(query.text)[:_LONGEST_EMBEDDED]
            probes = [semantic.Probe(ctx, embedder, text) for embedder in embedders]
            if query.rerank and profiles.RERANKER in profiles.local_models(ctx, profile):
                load_model = load("quoth.recall.models.local:load_model")
                self.judge = load_model(ctx.config, profiles.RERANKER).judge
        except Unavailable as error:
            self.note = f"This is by keyword only. {error}"
        else:
            self.embedders, self.probes = embedders, probes

    def run(self) -> list[Candidate]:
        query = self.query
        if query.purpose == "prompt" and not self.probes:
            return []  # the asker has a stricter way with keywords alone
        memories = self._find("memory")
        if query.purpose != "search":
            least = SURE if self.probes else GOOD
            return [memory for memory in memories if memory.fit >= least][: query.limit]
        thin = not any(memory.fit >= GOOD for memory in memories)
        turns = (
            self._find("turn") if query.mode == "deep" or (query.mode == "auto" and thin) else []
        )
        hits = merging.merge(self.ctx.db, self.view, memories, turns)
        if len(hits) < query.limit and (thin or query.mode != "auto" or query.kinds):
            # A checkpoint repeats its session, so it stands in only where no turn does.
            shown = {turn.record.session for turn in turns}
            summaries = self._find("memory", checkpoints=True)
            least = 0.6 if self.probes else 0  # it has no vector to tell a chance word by
            hits += [s for s in summaries if s.record.session not in shown and s.coverage >= least]
        return hits[: query.limit]

    def _find(self, type: str, *, checkpoints: bool = False) -> list[Candidate]:
        """The related records of a type, best first."""
        ctx, query = self.ctx, self.query
        if not entries.holding(ctx.db, self.view, type):
            return []
        probes = [] if checkpoints else self.probes
        if probes:
            self._catch_up(type)
        shelf = shelf_of(ctx, self.view, type, [probe.space for probe in probes])
        allowed = filters.allowed(ctx, shelf, query)
        if type == "memory":
            allowed &= shelf.among("kind", ["checkpoint"]) == checkpoints
        if not allowed.any():
            return []
        now = time.time() if query.as_of is None else query.as_of
        latest = float(shelf.columns["time"].max(where=allowed, initial=0))
        span = span_named(query.text, now, latest) if len(query.text) <= _LONGEST_DATED else None
        stems = weighted_stems(query.text, RELATIVE_WORDS if span else ())
        matches = lexical.match(ctx.db, shelf, allowed, stems)
        near = semantic.nearness(ctx.db, shelf, allowed, probes)
        ranking = Ranking(shelf, allowed, matches, near, query.text, span)
        ranked = self._candidates(
            ranking, ranking.best(max(query.limit + 10, _FEWEST)), bool(probes)
        )
        for candidate in ranked if span and len(stems) <= 1 else ():
            candidate.timely = candidate.why["date"] > 0.99 * DATE
        if type == "memory":  # the reranker rescues nothing that is far off, so spare it those
            ranked = [candidate for candidate in ranked if candidate.fit >= RELATED - 1]
        if self.judge and probes and ranked:
            rerank(
                self.judge, query.text, ranked, _TURN_BUDGET if type == "turn" else _MEMORY_BUDGET
            )
        return _in_order(related(ranked, int(allowed.sum())))

    def _catch_up(self, type: str) -> None:
        try:
            if not all([catch_up(self.ctx, e, self.view, type) for e in self.embedders]):  # noqa: C419
                self.note = "Some records are not embedded yet, and were searched by keyword."
                self.note += " `quoth index` embeds them now."
        except Unavailable as error:
            self.note = f"The newest records were searched by keyword only. {error}"

    def _candidates(self, ranking: Ranking, rows: Rows, by_meaning: bool) -> list[Candidate]:
        shelf, weights = ranking.shelf, ranking.matches.weights
        seqs, leads = (shelf.columns["seq"][at].tolist() for at in (rows, shelf.before[rows]))
        wanted = [*seqs, *(leads[:_FEWEST] if self.judge else ())]
        records = reads.by_seqs(self.ctx.db, self.view, wanted)
        signals = {name: values.tolist() for name, values in ranking.signals(rows).items()}
        cosines, found = ranking.near.cosines_of(rows), []
        for at, row in enumerate(rows.tolist()):
            if not (record := records.get(seqs[at])) or record.forgotten:
                continue
            why = {name: values[at] for name, values in signals.items()}
            coverage = float(ranking.matches.coverage[row])
            margin = float(np.nan_to_num(ranking.near.margin[row], nan=GOOD * coverage))
            candidate = Candidate(record, why, coverage, margin if by_meaning else None)
            candidate.weights = weights
            candidate.passage = best_passage(record, weights, cosines[row])
            if (lead := records.get(leads[at])) and lead is not record:
                candidate.lead = lead.text
            found.append(candidate)
        return found


def _in_order(candidates: list[Candidate]) -> list[Candidate]:
    ranked = sorted(candidates, key=lambda candidate: -candidate.score)
    if ranked and ranked[0].record.type == "turn":
        losses = crowding([turn.record.session for turn in ranked])
        for turn, loss in zip(ranked, losses.tolist(), strict=True):
            turn.why["crowding"] = loss
    return sorted(ranked, key=lambda candidate: -candidate.score)


def _mostly_latin(text: str) -> bool:
    letters = [character for character in text if character.isalpha()]
    return sum(letter < "\u0250" for letter in letters) * 2 >= len(letters)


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
