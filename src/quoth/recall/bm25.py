"""BM25 over a search index, for each row and for each session as a whole."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from quoth.ledger.store import keywords
from quoth.ledger.store.database import Database
from quoth.recall.index import Floats, Mask, Rows, SearchIndex
from quoth.recall.keyword_only import rarity

_SATURATION = 2.0
_LENGTH_BIAS = 0.95
# Above BM25's 1: a long query, such as a whole bug report, is told by its rarest words.
_RARITY_POWER = 2


class Matches(NamedTuple):
    own: Floats  # each row's score, the best being 1
    session: Floats  # by session, the best being 1
    coverage: Floats  # the share of the query's weight that each row holds
    weights: dict[str, float]  # of the stems that were found


def match(db: Database, index: SearchIndex, allowed: Mask, stems: dict[str, float]) -> Matches:
    """Every count is taken over the allowed rows alone."""
    session, length = index.columns["session"], index.columns["length"]
    own, coverage = np.zeros((2, len(index)), np.float32)
    session_length = np.bincount(session, length * allowed)
    by_session = np.zeros(len(session_length), np.float32)
    rows_in_all, sessions_in_all = int(allowed.sum()), int(np.count_nonzero(session_length))
    characters = float(session_length.sum())
    weights, asked = {}, 0.0
    for stem, rows, counts in _postings(db, index, allowed, list(stems)):
        rare = rarity(max(len(rows), 1), rows_in_all)
        asked += stems[stem] * rare
        if not len(rows):
            continue
        coverage[rows] += stems[stem] * rare
        weights[stem] = weight = stems[stem] * rare**_RARITY_POWER
        own[rows] += weight * _saturated(counts, length[rows] * (rows_in_all / characters))
        in_session = np.bincount(session[rows], counts)
        some = np.flatnonzero(in_session)
        weight *= rarity(len(some), sessions_in_all) / rare
        relative = session_length[some] * (sessions_in_all / characters)
        by_session[some] += weight * _saturated(in_session[some], relative)
    return Matches(_scaled(own), _scaled(by_session), coverage / (asked or 1), weights)


def _postings(
    db: Database, index: SearchIndex, allowed: Mask, stems: list[str]
) -> Iterator[tuple[str, Rows, Any]]:
    found = keywords.index_of(db).occurrences(index.circles, index.type, stems)
    for stem, occurrences in zip(stems, found, strict=True):
        ids = np.fromstring(occurrences, np.int64, sep=",")
        edges = np.ones(len(ids) + 1, bool)
        edges[1:-1] = ids[1:] != ids[:-1]  # an entry's repeats lie together
        bounds = edges.nonzero()[0]
        rows, here = index.locate(ids[bounds[:-1]])
        counts = (bounds[1:] - bounds[:-1])[here]
        kept = allowed[rows]
        yield stem, rows[kept], counts[kept]


def _saturated(counts: Any, relative_length: Any) -> Any:
    return counts / (counts + _SATURATION * (1 - _LENGTH_BIAS + _LENGTH_BIAS * relative_length))


def _scaled(scores: Floats) -> Floats:
    return scores / np.float32(scores.max() or 1)
