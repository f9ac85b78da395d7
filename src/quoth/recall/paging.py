"""A search as pages: its best hits, and then every other record that holds the query's words.

The others are counted and ordered as arrays, and only those on the wanted page are read.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from quoth.recall.exchanges import ExchangeRanking
from quoth.recall.index import Rows
from quoth.recall.ranking import Ranking
from quoth.recall.rerank import HOLDS_THE_WORDS, Candidate

if TYPE_CHECKING:
    from quoth.recall.finder import Finder


def page(finder: Finder, best: list[Candidate], skip: int) -> tuple[list[Candidate], int]:
    """The hits from `skip` on, and how many there are in all. `best` is the first page."""
    end, total = skip + finder.query.limit, len(best)
    found = best[skip:end]
    shown = [record.seq for one in best for record in (one.record, *one.repeats)]
    shown += [one.matched[0].seq for one in best if one.matched]
    for ranking in finder.rankings:
        is_turns = ranking.index.type == "turn"
        scorer = finder.exchanges if is_turns else None
        rows = _others(ranking, scorer, shown)
        wanted = rows[max(skip - total, 0) : max(end - total, 0)]
        more = finder.candidates(ranking, wanted, by_meaning=False, scorer=scorer)
        found += finder.in_context(ranking, more) if is_turns and more else more
        total += len(rows)
    return found, total


def _others(ranking: Ranking, scorer: ExchangeRanking | None, shown: list[int]) -> Rows:
    """The rows that hold the words and are not shown, best first, and one for each exchange."""
    index = ranking.index
    unit = index.opener if scorer else np.arange(len(index))
    holds = (ranking.matches.coverage >= HOLDS_THE_WORDS) | (ranking.exact > 0)
    is_shown = np.isin(unit, unit[np.isin(index.columns["seq"], shown)])
    rows = np.flatnonzero(holds & ranking.eligible & ~is_shown)[::-1]
    if scorer:
        rows = rows[np.argsort(-scorer.own[rows], kind="stable")]
        rows = rows[np.unique(unit[rows], return_index=True)[1][::-1]]
    scores = np.sum(list((scorer or ranking).signals(rows).values()), axis=0)
    return rows[np.argsort(-scores, kind="stable")]
