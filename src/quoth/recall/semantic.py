"""How near in meaning each row of a search index is to a query."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from quoth.access.context import Context
from quoth.ledger.store.database import Database
from quoth.recall.embedding import Embedder, background, quantised, space_of, unit
from quoth.recall.index import Floats, Mask, Rows, SearchIndex

# The first model's share beside a second one: memories are found by paraphrase, turns by question.
_FIRST_SHARE = {"memory": 0.6, "turn": 0.4, "commit": 0.6}

_FEWEST, _SAMPLE = 500, 8000  # passages
_SHRINKAGE = 2.0  # in mean variances: directions in which little varies are mostly noise
_STALE = 1.25  # how much an index grows before its spread is measured again
_SHORT = 0.4  # deviations lost for each factor of e by which a turn is short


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
        if probe is probes[0]:
            np.subtract(best, probe.floor, out=margin, where=embedded)
            margin /= probe.spread
        best -= known.mean()  # in place, since it may be a million long
        best *= share / deviation
        np.add(standard, best, out=standard, where=embedded)
    return Nearness(standard, margin, passages)


# Nearness in meaning, once what all of a project's turns have in common is taken out.
#
# Every turn of a project is about that project, so a model finds them all alike. Whitening the
# vectors by the project's own spread makes what tells them apart count for more.


class Whitening:
    """Measured on a sample of an index's vectors, when it had `count` of them."""

    def __init__(self, vectors: Any, count: int) -> None:
        self.count = count
        sample = unit(vectors)
        self.mean = sample.mean(0)
        variances, axes = np.linalg.eigh(np.cov(sample.T))
        scale = np.sqrt(variances + _SHRINKAGE * variances.mean() + 1e-9)
        self.matrix = (axes / scale).astype(np.float32)
        self.sample = self.applied(sample[:: -(-len(sample) // _FEWEST)])

    def applied(self, vectors: Any) -> Floats:
        return unit((unit(vectors) - self.mean) @ self.matrix)


def whitened_nearness(
    index: SearchIndex, probes: Sequence[Probe], wanted: Mask, groups: Any, weights: Floats
) -> tuple[Floats, Floats] | None:
    """For each group, in deviations: how near its nearest passage is, and how near it is as one.

    Only the `wanted` rows are read. `groups` and `weights`, up to 1, are by row. It gives None
    where the index holds too few vectors, or the database keeps them to itself.
    """
    size = int(groups.max()) + 1
    nearest, whole = np.zeros((2, size), np.float32)
    for probe in probes:
        if not (whitening := _whitening(index, probe.space)):
            return None
        rows, vectors = index.vectors(probe.space, wanted)
        query, passages = whitening.applied(probe.vector), whitening.applied(vectors)
        deviation = max(float((whitening.sample @ query).std()), 1e-3)
        best = np.zeros(size, np.float32)
        scores = passages @ query / deviation + _SHORT * np.log(weights[rows])
        np.maximum.at(best, groups[rows], scores)
        order = np.argsort(groups[rows], kind="stable")
        some, starts = np.unique(groups[rows][order], return_index=True)
        sums = np.add.reduceat((passages * weights[rows, None])[order], starts)
        nearest += best / len(probes)
        whole[some] += unit(sums) @ query / deviation / len(probes)
    return (nearest, whole) if probes else None


def _whitening(index: SearchIndex, space: int) -> Whitening | None:
    known: Whitening | None = index.whitenings.get(space)
    if not known or index.count_vectors(space) > known.count * _STALE:
        every = -(-index.count_vectors(space) // _SAMPLE) or 1
        sampled = index.present & (np.arange(len(index)) % every == 0)
        if len(vectors := index.vectors(space, sampled)[1]) < _FEWEST:
            return None
        known = index.whitenings[space] = Whitening(vectors, index.count_vectors(space))
    return known
