"""Matching a cue, such as a prompt or a command's output, with every exchange and sentence."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import log

import numpy as np

from quoth.recall.embedding import Floats
from quoth.recall.hints import terms
from quoth.recall.hints.index import HintIndex, Ints

_FIELDS = ("words", "asked", "ran", "pairs", "keys", "files", "edited")
_SENTENCE_FIELDS = {"words": terms.WORD, "pairs": terms.PAIR, "files": terms.FILE}
_SENTENCE_ROWS = np.full(8, -1)  # by field
_SENTENCE_ROWS[list(_SENTENCE_FIELDS.values())] = range(len(_SENTENCE_FIELDS))
_FEWEST = 25  # in a small history, no word is yet known to be common
_COMMON_SHARE, _COMMON_COUNT = 0.2, 100  # of the exchanges; a common term is in more than both


class Scores:
    """Some signals, for every exchange or every sentence: each a row of `sums` times its scale."""

    def __init__(self, names: Sequence[str], sums: Floats, scales: Floats | None = None) -> None:
        self._names = names
        self._sums = sums
        self._scales = np.ones(len(names), np.float32) if scales is None else scales
        self._with_shares = [*names, *(f"{name}, of the best" for name in names)]
        self._best = np.maximum(sums.max(axis=1) * self._scales, 1e-3)

    def at(self, rows: Ints) -> dict[str, Floats]:
        """Each signal for these rows, both as it is and as a share of its best value."""
        values = self._sums.take(rows, axis=1) * self._scales[:, None]
        shares = values / self._best[:, None]
        return dict(zip(self._with_shares, [*values, *shares], strict=True))

    def mixed(self, weights: Mapping[str, float]) -> Floats:
        """The weighted sum of the shares of those signals that it has."""
        each = np.array([weights.get(name, 0) for name in self._names], np.float32)
        return np.asarray((each * self._scales / self._best) @ self._sums)


class Cue:
    """Terms with their counts. It keeps its sums, so that a step costs only what it adds.

    One that `skips_common` terms leaves out most of the work, and little of the score.
    """

    def __init__(
        self, name: str, counts: Mapping[int, float], *, skips_common: bool = False
    ) -> None:
        self.name = name
        self.skips_common = skips_common
        self._counted: dict[int, float] = {}
        self._new = Counter(counts)
        self._allowed = np.empty(0, np.bool_)  # the exchanges for which the sums hold

    def add(self, counts: Mapping[int, float]) -> None:
        self._new.update(counts)

    def match(self, index: HintIndex, allowed: np.ndarray) -> tuple[Scores, Scores]:
        """Of the exchanges and of the sentences. Those that are not `allowed` get none."""
        if allowed is not self._allowed:
            self.add(self._counted)
            self._counted, self._allowed = {}, allowed
            self._squares = np.zeros(8)  # by field
            self._whole = np.zeros((8, len(allowed)), np.float32)
            self._each = np.zeros((len(_SENTENCE_FIELDS), len(index.sentences)), np.float32)
        if self._new:
            self._count_new(index)
        # So that a long prompt's many words do not add up to more than a short one's few.
        scales = (1 / np.sqrt(self._squares + 1)).astype(np.float32)
        # No cue names a branch, so that row is free for the best exchange of each one's session.
        by_session = highest(self._whole[terms.WORD], index.sessions)
        self._whole[terms.BRANCH] = by_session[index.sessions]
        scales[terms.BRANCH] = scales[terms.WORD]
        whole = [f"{self.name} {field}" for field in (*_FIELDS, "session words")]
        each = [f"{self.name} sentence {field}" for field in _SENTENCE_FIELDS]
        own_scales = scales[list(_SENTENCE_FIELDS.values())]
        return Scores(whole, self._whole, scales), Scores(each, self._each, own_scales)

    def overlap(self, index: HintIndex) -> dict[str, Floats]:
        """What each sentence has in common with this cue, once it has been matched."""
        given, count = np.fromiter(self._counted, np.uint32), len(index.sentences)
        words, pairs = (given[given & 7 == field] for field in (terms.WORD, terms.PAIR))
        rare = self._rarity(len(words), *index.terms.find(words)[:2]).astype(np.float32)
        which, owners, _ = index.sentence_terms.find(words)
        found = {
            "shared words": np.bincount(owners, minlength=count),
            "shared pairs": np.bincount(index.sentence_terms.find(pairs)[1], minlength=count),
            "prompt covered": np.bincount(owners, rare[which] ** 2, count) / (rare @ rare + 0.3),
            "prompt rarest word": highest(rare[which], owners, count),
        }
        return {name: values.astype(np.float32) for name, values in found.items()}

    def _count_new(self, index: HintIndex) -> None:
        new, counted, allowed = self._new, self._counted, self._allowed
        before = np.array([counted.get(term, 0) for term in new], np.float32)
        after = before + np.fromiter(new.values(), np.float32)
        given = np.fromiter(new, np.uint32)
        counted.update(zip(new, after.tolist(), strict=True))
        new.clear()
        gains = (2 * after / (after + 1)) ** 2 - (2 * before / (before + 1)) ** 2

        is_word, is_file = given & 7 == terms.WORD, given & 7 == terms.FILE
        words, edited = given[is_word], given[is_file] - terms.FILE + terms.EDITED
        wanted = np.concatenate([given, words | terms.ASKED, words | terms.RAN, edited])
        gains = np.concatenate([gains, gains[is_word], gains[is_word], gains[is_file]])
        order = wanted.argsort()  # neighbours in the index are found faster together
        wanted, gains = wanted[order], gains[order]
        fields = (wanted & 7).astype(np.intp)
        most = max(_COMMON_SHARE * len(allowed), _COMMON_COUNT) if self.skips_common else None
        which, owners, held = index.terms.find(wanted, most)
        weights = (self._rarity(len(wanted), which, owners) ** 2 * gains).astype(np.float32)
        self._squares += np.bincount(fields, weights, 8)
        _add(self._whole, fields[which], owners, weights[which] * held * allowed[owners])

        some = np.flatnonzero((_SENTENCE_ROWS[fields] >= 0) & (weights > 0))
        which, owners, held = index.sentence_terms.find(wanted[some])
        scores = weights[some][which] * held * allowed[index.exchange_of[owners]]
        _add(self._each, _SENTENCE_ROWS[fields[some]][which], owners, scores)

    def _rarity(self, count: int, which: Ints, owners: Ints) -> np.ndarray:
        """Of each of so many terms, from where they are found. 0 for one that is not."""
        holders = np.bincount(which, self._allowed[owners], count)
        among = max(int(np.count_nonzero(self._allowed)), _FEWEST)
        rarity = np.log1p((among - holders + 0.5) / (holders + 0.5)) / log(among)
        return np.asarray(rarity * (holders > 0))


def _add(sums: Floats, rows: Ints, columns: Ints, values: Floats) -> None:
    np.add.at(sums.ravel(), rows * sums.shape[1] + columns, values)  # far slower by two indexes


def highest(values: np.ndarray, groups: Ints, count: int = 0) -> np.ndarray:
    """Each group's greatest value."""
    found = np.zeros(count or groups.max() + 1, values.dtype)
    np.maximum.at(found, groups, values)
    return found
