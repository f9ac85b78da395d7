"""BM25 over a search index, for each row, and for each exchange and session as a whole."""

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
    exchange: Floats  # by an exchange's first row, the best being 1; empty unless asked for
    coverage: Floats  # the share of the query's weight that each row holds
    weights: dict[str, float]  # of the stems that were found


class _Groups:
    """BM25 with all the rows of a group read as one text."""

    def __init__(self, of_row: Any, lengths: Any) -> None:
        self.of_row = of_row
        self.lengths = np.bincount(of_row, lengths)
        self.count = int(np.count_nonzero(self.lengths))
        self.mean_length = float(self.lengths.sum()) / max(self.count, 1)
        self.scores = np.zeros(len(self.lengths), np.float32)

    def add(self, rows: Rows, counts: Any, weight: float) -> None:
        held = np.bincount(self.of_row[rows], counts)
        some = np.flatnonzero(held)
        weight *= rarity(len(some), self.count)
        self.scores[some] += weight * _saturated(held[some], self.lengths[some] / self.mean_length)


def match(
    db: Database,
    index: SearchIndex,
    allowed: Mask,
    stems: dict[str, float],
    *,
    by_exchange: bool = False,
) -> Matches:
    """Every count is taken over the allowed rows alone."""
    length = index.columns["length"]
    own, coverage = np.zeros((2, len(index)), np.float32)
    sessions = _Groups(index.columns["session"], length * allowed)
    exchanges = _Groups(index.opener, length * allowed) if by_exchange else None
    rows_in_all, characters = int(allowed.sum()), float(sessions.lengths.sum())
    weights, asked = {}, 0.0
    for stem, rows, counts in _postings(db, index, allowed, list(stems)):
        rare = rarity(max(len(rows), 1), rows_in_all)
        asked += stems[stem] * rare
        if not len(rows):
            continue
        coverage[rows] += stems[stem] * rare
        weights[stem] = weight = stems[stem] * rare**_RARITY_POWER
        own[rows] += weight * _saturated(counts, length[rows] * (rows_in_all / characters))
        sessions.add(rows, counts, weight / rare)
        if exchanges:
            exchanges.add(rows, counts, stems[stem])
    by_group = _scaled(sessions.scores), _scaled(exchanges.scores) if exchanges else own[:0]
    return Matches(_scaled(own), *by_group, coverage / (asked or 1), weights)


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
