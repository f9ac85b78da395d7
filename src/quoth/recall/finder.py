"""The candidates of one query among each type of record: memories, turns and commits."""

from __future__ import annotations

import re
import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from quoth.access.context import Context
from quoth.errors import Unavailable
from quoth.hosts import HOSTS
from quoth.ledger.redaction import redact
from quoth.ledger.store import entries, reads
from quoth.ledger.store.database import Database
from quoth.recall import chats, exchanges, filters, language, profiles, semantic
from quoth.recall.dates import relative_words, span_named, zone_at
from quoth.recall.embed_backlog import embed_pending
from quoth.recall.embedding import Embedder
from quoth.recall.exchanges import WEIGHTS, ExchangeRanking
from quoth.recall.index import Rows, SearchIndex, index_of
from quoth.recall.keyword_only import weighted_stems
from quoth.recall.models import files
from quoth.recall.passages import best_passage
from quoth.recall.query import Query
from quoth.recall.ranking import DATE, Ranking, crowding, exactness, match
from quoth.recall.rerank import (
    GOOD,
    RELATED,
    SURE,
    Candidate,
    Judge,
    each_once,
    first_fit,
    named_by_hash,
    related,
    rerank,
    with_reversals,
)

# Characters that the reranker reads for one query.
_TURN_BUDGET = 9000
_MEMORY_BUDGET = 2500
_COMMIT_BUDGET = 1500
_LONGEST_DATED = 400  # in a longer query, such as a log, a date is just part of the text
_LONGEST_EMBEDDED = 1200
_FEWEST = 24
_LEAD = 120  # characters of a prompt that the reranker reads before a passage
_CHECKPOINT_COVERAGE = 0.6
_ID = r"(?i)(?=.*\d)[0-9a-f]{7,64}"  # it has no meaning, but a model finds any other hash near it


class Finder:
    """`note` is for the user, when meaning should have been searched and was not."""

    def __init__(self, ctx: Context, view: Sequence[int], query: Query) -> None:
        self.ctx, self.view, self.query = ctx, view, query
        self.embedders: list[Embedder] = []
        self.probes: list[semantic.Probe] = []
        self.judge: Judge | None = None
        self.note: str | None = None
        self._holding: dict[str, list[int]] = {}  # by type, the circles that have any
        self.is_chat = self.by_exchange = False  # settled once the turns are ranked
        self.rankings: list[Ranking] = []  # those made so far
        self.exchanges: ExchangeRanking | None = None
        self.now = time.time() if query.as_of is None else query.as_of
        text = query.text
        self.zone = zone_at(query.utc_offset)
        self.dated = len(text) <= _LONGEST_DATED and bool(
            span_named(text, self.now, self.now, self.zone)
        )
        self.stems = weighted_stems(text, relative_words(text) if self.dated else ())

    def use_models(self) -> None:
        ctx, query = self.ctx, self.query
        profile = profiles.named(ctx, query.profile)
        self.note = profiles.why_unusable(profile)
        if self.note or not profile or re.fullmatch(_ID, query.text):
            return
        if not query.profile:
            profile = language.for_search(ctx, profile, self.view)
        if profile.english and not language.mostly_latin(query.text):
            advice = None if query.profile else language.notice(ctx, self.view)
            advice = advice or "For other languages, run `quoth profile use multilingual`."
            self.note = f"The models in use read English, so this is by keyword only. {advice}"
            return
        try:
            # Only the first model is needed. The others join once they are downloaded.
            second = profiles.members(ctx, profile, self.view)[1:]
            members = [profile, *(one for one in second if files.is_ready(ctx.config, one.model))]
            embedders = [Embedder(ctx, member, patient=False) for member in members]
            text = redact(query.text)[:_LONGEST_EMBEDDED]
            probes = [semantic.Probe(ctx, embedder, text) for embedder in embedders]
            reranker = profiles.reranker(ctx, profile)
            if query.rerank and reranker and files.is_ready(ctx.config, reranker):
                from quoth.recall.models.local import load_model

                self.judge = load_model(ctx.config, reranker).judge
        except Unavailable as error:
            self.note = f"This is by keyword only. {error}"
        else:
            self.embedders, self.probes = embedders, probes

    def memories(self) -> list[Candidate]:
        if not (ranking := self._rank("memory", self.probes)):
            return []
        rows = self._best(ranking)
        if self.probes and not self._only_a_time:  # the reranker rescues nothing that is far off
            fits = first_fit(_margins(ranking, rows), ranking.matches.coverage[rows])
            rows = rows[(fits >= RELATED - 1) | (ranking.exact[rows] > 0)]
        ranked, kept = self._judged(ranking, rows, _MEMORY_BUDGET)
        return _by_score(with_reversals(kept, ranked))

    def turns(self) -> list[Candidate]:
        if not (ranking := self._rank("turn", self.probes)):
            return []
        if self.by_exchange:
            return self._exchanges(ranking)
        _, ranked = self._judged(ranking, self._best(ranking), _TURN_BUDGET)
        losses = crowding([turn.record.session for turn in ranked])
        for turn, loss in zip(ranked, losses.tolist(), strict=True):
            turn.why["crowding"] = loss
        return self.in_context(ranking, _by_score(ranked))

    def latest(self, type: str) -> list[Candidate]:
        """What passes the filters, newest first: the answer to a query with no words."""
        if not (ranking := self._rank(type, [])):
            return []
        index = ranking.index
        rows = np.flatnonzero(ranking.allowed)[::-1]
        rows = rows[np.argsort(-index.columns["time"][rows], kind="stable")]
        if type == "turn" and self.by_exchange:
            # An exchange is listed by its last message, and by a step only if it has none.
            order = np.argsort(index.among("kind", ["tool"])[rows], kind="stable")
            rows = rows[np.sort(order[np.unique(index.opener[rows[order]], return_index=True)[1]])]
        found = self.candidates(ranking, rows[: self.query.limit], by_meaning=False)
        return self.in_context(ranking, found) if type == "turn" else found

    def _exchanges(self, turns: Ranking) -> list[Candidate]:
        ranking = self.exchanges = ExchangeRanking(turns, self.probes)
        rows = ranking.best(max(self.query.limit + 10, _FEWEST))
        ranked = self.candidates(turns, rows, by_meaning=bool(self.probes), scorer=ranking)
        exchanges.add_context(self.ctx, turns.index, ranked, self.query)
        for one in ranked:
            one.lead = (
                one.asked.text[:_LEAD] if one.asked and one.asked.seq != one.record.seq else ""
            )
        if self.judge and ranked:
            rerank(self.judge, self.query.text, ranked, _TURN_BUDGET, WEIGHTS["reranker"])
        found = _by_score(related(ranked, int(turns.eligible.sum())))
        exchanges.prefer_conclusions(turns, found, bool(self.query.file))
        return exchanges.without_repeats(found)

    def in_context(self, ranking: Ranking, found: list[Candidate]) -> list[Candidate]:
        found = found[: self.query.limit]
        exchanges.add_context(self.ctx, ranking.index, found, self.query)
        if self.by_exchange:
            exchanges.prefer_conclusions(ranking, found, bool(self.query.file))
        return found

    def commits(self, *, by_message: bool) -> tuple[list[Candidate], list[Candidate]]:
        """Those that the query names by hash, and those whose messages bear on it."""
        named = named_by_hash(self.ctx.db, self.view, self.query.text)
        if not (named or by_message) or not (ranking := self._rank("commit", self.probes)):
            return [], []
        is_named = np.isin(ranking.index.columns["seq"], [commit.seq for commit in named])
        rows = np.flatnonzero(is_named & ranking.allowed)
        exact = self.candidates(ranking, rows, by_meaning=False)
        for commit in exact:
            commit.least_fit = SURE
        rows = self._best(ranking) if by_message else rows
        _, kept = self._judged(ranking, rows[~is_named[rows]], _COMMIT_BUDGET)
        return exact, each_once(self.ctx.db, kept)

    def checkpoints(self) -> list[Candidate]:
        if not (ranking := self._rank("memory", [], checkpoints=True)):
            return []
        rows = self._best(ranking)
        if self.probes:  # they have no vector to tell a chance word by
            rows = rows[ranking.matches.coverage[rows] >= _CHECKPOINT_COVERAGE]
        return self.candidates(ranking, rows, by_meaning=False)

    @property
    def _only_a_time(self) -> bool:
        """As in "what happened yesterday"."""
        return self.dated and len(self.stems) <= 1

    def _rank(
        self, type: str, probes: list[semantic.Probe], *, checkpoints: bool = False
    ) -> Ranking | None:
        ctx, text = self.ctx, self.query.text
        if type not in self._holding:
            self._holding[type] = entries.holding(ctx.db, self.view, type)
        if not (circles := self._holding[type]):
            return None
        if probes and type != "commit":  # a search does not wait for commits to be embedded
            self._catch_up(type)
        index = index_of(ctx, circles, type, [probe.space for probe in probes])
        allowed = filters.allowed(ctx, self.view, index, self.query)
        if type == "memory":
            is_checkpoint = index.among("kind", ["checkpoint"])
            lists_them = not text and "summary" in self.query.kinds
            allowed &= (is_checkpoint == checkpoints) | lists_them
        if not allowed.any():
            return None
        span = None
        if self.dated:
            latest = index.columns["time"].max(where=allowed, initial=0)
            span = span_named(text, self.now, latest, self.zone)
        if type == "turn":
            self.is_chat = not _is_agents_work(ctx.db, index)
            self.by_exchange = not (self.is_chat or self.query.kinds)
        by_exchange = type == "turn" and self.by_exchange
        matches = match(ctx.db, index, allowed, self.stems, by_exchange=by_exchange)
        near = semantic.nearness(ctx.db, index, allowed, probes)
        exact = np.zeros(len(index), np.float32)
        if self.query.purpose == "search":
            exact = exactness(ctx.db, index, allowed, text, matches)
        self.rankings.append(Ranking(index, allowed, matches, near, text, span, exact))
        return self.rankings[-1]

    def _best(self, ranking: Ranking) -> Rows:
        return ranking.best(max(self.query.limit + 10, _FEWEST))

    def _judged(
        self, ranking: Ranking, rows: Rows, budget: int
    ) -> tuple[list[Candidate], list[Candidate]]:
        """All the rows' candidates, and the related ones, best first."""
        ranked = self.candidates(ranking, rows, by_meaning=bool(self.probes))
        if self.is_chat and ranking.index.type == "turn":
            chats.weigh_wording(ranked)
            ranked = _by_score(ranked)
        if self.judge and ranked:
            rerank(self.judge, self.query.text, ranked, budget)
        return ranked, _by_score(related(ranked, int(ranking.eligible.sum())))

    def _catch_up(self, type: str) -> None:
        try:
            done = [
                embed_pending(self.ctx, embedder, self.view, type) for embedder in self.embedders
            ]
        except Unavailable as error:
            self.note = f"The newest records were searched by keyword only. {error}"
            return
        if not all(done):
            self.note = (
                "Some records are not embedded yet, and were searched by keyword."
                " `quoth index` embeds them now."
            )

    def candidates(
        self,
        ranking: Ranking,
        rows: Rows,
        *,
        by_meaning: bool,
        scorer: ExchangeRanking | None = None,
    ) -> list[Candidate]:
        if not len(rows):
            return []
        index, weights = ranking.index, ranking.matches.weights
        seqs, leads = (index.columns["seq"][at].tolist() for at in (rows, index.before[rows]))
        judged = leads[:_FEWEST] if self.judge else []
        records = reads.by_seqs(self.ctx.db, self.view, seqs + (leads if self.is_chat else judged))
        scores = (scorer or ranking).signals(rows)
        signals = {name: values.tolist() for name, values in scores.items()}
        margins = _margins(ranking, rows).tolist() if by_meaning else [None] * len(rows)
        coverages = ranking.matches.coverage[rows].tolist()
        cosines, found = ranking.near.cosines_of(rows), []
        for at, row in enumerate(rows.tolist()):
            if not (record := records.get(seqs[at])) or record.forgotten:
                continue
            why = {name: values[at] for name, values in signals.items()}
            candidate = Candidate(record, why, coverages[at], margins[at])
            if by_meaning and self._only_a_time and why.get("date", 0) > 0.99 * DATE:
                candidate.least_fit = GOOD
            if ranking.exact[row]:
                candidate.least_fit = GOOD
            candidate.row, candidate.weights = row, weights
            candidate.passage = best_passage(record, weights, cosines[row])
            if (lead := records.get(leads[at])) and lead is not record:
                candidate.lead = lead.text
            found.append(candidate)
        return found


def _is_agents_work(db: Database, index: SearchIndex) -> bool:
    """In a chat or a document each message stands by itself, and is a hit by itself."""
    if "tool" in index.codes["kind"]:
        return True
    newest = reads.by_seqs(db, index.circles, index.columns["seq"][-1:].tolist())
    return any(turn.meta.get("host") in HOSTS for turn in newest.values())


def _margins(ranking: Ranking, rows: Rows) -> Any:
    """A row with no vector is taken to be as near in meaning as it is in words."""
    margins = ranking.near.margin[rows]
    return np.where(np.isnan(margins), GOOD * ranking.matches.coverage[rows], margins)


def _by_score(candidates: list[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: -candidate.score)
