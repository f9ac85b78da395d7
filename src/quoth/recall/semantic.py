"""How near in meaning each row of a search index is to a query."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from quoth.access.context import Context
from quoth.ledger.store.database import Database
from quoth.recall.embedding import Embedder, background, quantised, space_of
from quoth.recall.index import Floats, Mask, Rows, SearchIndex

# The first model's share beside a second one: memories are found by paraphrase, turns by question.
_FIRST_SHARE = {"memory": 0.6, "turn": 0.4, "commit": 0.6}


class Probe:
    """A query in one space, with the cosine that unrelated text gets there, and its spread."""

    def __init__(self, ctx: Context, embedder: Embedder, text: str) -> None:
        space = space_of(ctx, embedder)
        vector, unrelated = embedder.query(space, text), background(space)
        pairs = (unrelated @ unrelated.T)[np.triu_indices(len(unrelated), 1)]
        self.space = space.id
        self.vector = quantised(vector)
        self.floor = float(np.median(unrelated @ vector))
        self.spread = max(float(pairs.std()), 1e-3)


class Nearness(NamedTuple):
    standard: Floats  # in standard deviations above the allowed rows' mean; 0 with no vector
    margin: Floats  # in spreads above unrelated text, by the first model; NaN with no vector
    passages: tuple[Rows, Any, Floats]  # each one's row, part and cosine, by the last model

    def cosines_of(self, rows: Rows) -> dict[int, dict[int, float]]:
        """For some rows, the cosine of each part."""
        found: dict[int, dict[int, float]] = {row: {} for row in rows.tolist()}
        wanted = np.zeros(len(self.standard), bool)
        wanted[rows] = True
        kept = np.flatnonzero(wanted[self.passages[0]])
        for row, part, cosine in zip(*(c[kept].tolist() for c in self.passages), strict=True):
            found[row][part] = cosine
        return found


def nearness(db: Database, index: SearchIndex, allowed: Mask, probes: Sequence[Probe]) -> Nearness:
    """A row is as near as its nearest passage."""
    standard = np.zeros(len(index), np.float32)
    margin = np.full(len(index), np.nan, np.float32)
    passages: Any = (np.empty(0, np.intp),) * 3
    first = _FIRST_SHARE[index.type] if len(probes) > 1 else 1.0
    for probe, share in zip(probes, (first, 1 - first), strict=False):
        rows, _, cosines = passages = index.cosines(db, probe.space, probe.vector, allowed)
        best = np.full(len(index), -2, np.float32)
        np.maximum.at(best, rows, cosines)
        embedded = allowed & (best > -2)
        if not len(known := best[embedded]):
            continue
        # Among a handful of rows, a trifling difference must not count as a deviation.
        deviation = max(float(known.std()), probe.spread / 3)
        standard += (best - known.mean()) * (embedded * np.float32(share / deviation))
        if probe is probes[0]:
            margin[embedded] = (known - probe.floor) / probe.spread
    return Nearness(standard, margin, passages)
