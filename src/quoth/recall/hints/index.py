"""One caller's digests, held in memory as arrays, with an inverted index of their terms."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from quoth.recall.embedding import Floats, quantised
from quoth.recall.hints.digests import SENTENCE, TRAITS, Digest

Ints = NDArray[np.intp]

_MERGE_RATIO = 8
_MOSTLY = 0.8
_PRIOR = {"user": 0.4, "place": -0.2, "preference": 1, "knowledge": 0.8, "record": 0.3}


class _Segment(NamedTuple):
    terms: NDArray[np.uint32]  # sorted
    owners: NDArray[np.int32]
    weights: Floats


class Postings:
    """Which exchanges, or sentences, hold each term. Adding a few does not sort them all again."""

    def __init__(self) -> None:
        self._segments: list[_Segment] = []

    def add(self, postings: NDArray[np.void], owners: Ints) -> None:
        weights = postings["weight"].astype(np.float32)
        parts = [_Segment(postings["term"], owners.astype(np.int32), weights)]
        size = len(postings)
        while self._segments and len(self._segments[-1].terms) < _MERGE_RATIO * size:
            parts.insert(0, self._segments.pop())
            size += len(parts[0].terms)
        terms, *rest = map(np.concatenate, zip(*parts, strict=True))
        order = np.argsort(terms, kind="stable")
        self._segments.append(_Segment(terms[order], *(column[order] for column in rest)))

    def find(
        self, terms: NDArray[np.uint32], most: float | None = None
    ) -> tuple[Ints, Ints, Floats]:
        """For each occurrence of one of `terms`: which one, its owner and its weight.

        A term that occurs more than `most` times is left out.
        """
        found = [(np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0, np.float32))]
        firsts = [segment.terms.searchsorted(terms) for segment in self._segments]
        sizes = np.subtract([s.terms.searchsorted(terms, "right") for s in self._segments], firsts)
        if most is not None:
            sizes *= sizes.sum(axis=0) <= most
        for segment, starts, counts in zip(self._segments, firsts, sizes, strict=True):
            which = np.repeat(np.arange(len(terms)), counts)
            places = np.arange(len(which)) + (starts - counts.cumsum() + counts)[which]
            found.append((which, segment.owners[places], segment.weights[places]))
        which, owners, weights = map(np.concatenate, zip(*found, strict=True))
        return which, owners, weights


class HintIndex:
    """Exchanges and sentences are known by their rows here. Rows are only added, or retired."""

    def __init__(self) -> None:
        self.ids = np.empty(0, np.int64)  # of each exchange's digest
        self.times = np.empty(0)
        self.sessions = np.empty(0, np.intp)
        self.present = np.empty(0, np.bool_)
        self.session_numbers: dict[str, int] = {}
        self.sentences = np.empty(0, SENTENCE)
        self.exchange_of = np.empty(0, np.intp)  # of each sentence
        self.is_users = np.empty(0, np.bool_)
        self.priors = np.empty(0, np.float32)  # what each is worth whatever the cue
        self.vectors = np.empty((0, 0), np.int8)
        self.embedded = np.empty(0, np.bool_)
        self.terms = Postings()
        self.sentence_terms = Postings()

    def add(self, digests: Mapping[int, Digest]) -> None:
        if not (new := list(digests.values())):
            return
        rows = len(self.ids) + np.arange(len(new))
        counts = np.array([len(digest.sentences) for digest in new])
        firsts = len(self.sentences) + counts.cumsum() - counts
        whole, each = [d.terms for d in new], [d.sentence_terms for d in new]
        self.terms.add(np.concatenate(whole), np.repeat(rows, list(map(len, whole))))
        postings = np.concatenate(each)
        owners = np.repeat(firsts, list(map(len, each))) + postings["sentence"]
        self.sentence_terms.add(postings, owners)

        numbers = self.session_numbers
        sessions = [numbers.setdefault(digest.session, len(numbers)) for digest in new]
        self.ids = np.append(self.ids, list(digests))
        self.times = np.append(self.times, [digest.time for digest in new])
        self.sessions = np.append(self.sessions, sessions)
        self.present = np.append(self.present, [True] * len(new))
        sentences = np.concatenate([digest.sentences for digest in new])
        self.sentences = np.concatenate([self.sentences, sentences])
        self.is_users = np.append(self.is_users, sentences["traits"][:, 0] > 0)
        prior = np.array([_PRIOR.get(trait, 0) for trait in TRAITS], np.float32)
        self.priors = np.append(self.priors, sentences["traits"] @ prior)
        self.exchange_of = np.append(self.exchange_of, np.repeat(rows, counts))
        self._add_vectors(new)

    def retire(self, ids: Collection[int]) -> None:
        if ids:  # a new array, by which a `Situation` knows that the index has changed
            self.present = self.present & ~np.isin(self.ids, list(ids))

    def compares(self, vector: Floats) -> bool:
        """Whether enough sentences have vectors like this one to be compared by meaning."""
        embedded = self.embedded[self.present[self.exchange_of]]
        return len(vector) == self.vectors.shape[1] and bool(embedded.mean() >= _MOSTLY)

    def cosines(self, vector: Floats) -> Floats:
        """Of every sentence with a unit vector; 0 for one that has none."""
        import simsimd  # here, since search by keyword must work without it

        distances = simsimd.cdist(self.vectors, quantised(vector)[None], "cosine")
        return np.where(self.embedded, 1 - np.asarray(distances, np.float32).ravel(), 0)

    def _add_vectors(self, new: Sequence[Digest]) -> None:
        blocks = [self.vectors, *(digest.vectors for digest in new)]
        width = max(block.shape[1] for block in blocks)
        has = [np.full(len(block), block.shape[1] > 0) for block in blocks[1:]]
        self.embedded = np.concatenate([self.embedded, *has])
        self.vectors = np.concatenate(
            [b if b.shape[1] else np.zeros((len(b), width), np.int8) for b in blocks]
        )
