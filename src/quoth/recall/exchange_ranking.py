"""The first ranking of an agent's sessions, in which the exchange is the unit.

An agent spreads one answer over many turns, and the prompt alone may say what they are about.
The weights were fitted on real histories; see docs/benchmarks.md.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from quoth.recall import whitening
from quoth.recall.index import Floats, Rows
from quoth.recall.ranking import DATE, EXACT, Ranking, timeliness, top
from quoth.recall.semantic import Probe

# What each of these adds, for each deviation of meaning or for the best match in words.
WEIGHTS = {
    "meaning": 1.0,  # of its best turn, words included
    "keywords": 3.8,  # in the exchange as one text
    "prompt": 0.15,
    "conclusion": 0.2,
    "before": 0.25,  # the exchange before it, since a thread ends with what it came to
    "after": 0.15,
    "session keywords": 3.3,
    "session": 2.8,  # its best turns
    "session length": -0.8,  # for each factor of e: a long session has some turn on anything
}
# These take the place of `meaning` where vectors can be whitened.
NEAREST, WHOLE = 0.45, 0.75
_SHORT = 0.6  # deviations lost for each factor of e by which a turn is short
_UNSAID = 1.0  # and by a tool step or a program's output
_FULL_LENGTH = 400
_SHORTLIST = 100


class ExchangeRanking:
    """Ranks exchanges, each of which is known by the row that matches best in it."""

    def __init__(self, turns: Ranking, probes: Sequence[Probe]) -> None:
        self.turns, self.probes, self.index = turns, probes, turns.index
        columns = self.index.columns
        # Exchanges are numbered so that neighbours in a session are neighbours here.
        firsts = np.flatnonzero(self.index.opener == np.arange(len(self.index)))
        firsts = firsts[np.lexsort((columns["time"][firsts], columns["session"][firsts]))]
        number = np.zeros(len(self.index), np.intp)
        number[firsts] = np.arange(len(firsts))
        self.firsts, self.of_row = firsts, number[self.index.opener]
        self.said = self.index.among("kind", ["user", "assistant"])
        self.fullness = columns["length"].clip(1, _FULL_LENGTH) / np.float32(_FULL_LENGTH)
        self.own = turns.own + _SHORT * np.log(self.fullness) - _UNSAID * ~self.said
        self.by_exchange = self._signals()

    def signals(self, rows: Rows) -> dict[str, Floats]:
        return {name: values[self.of_row[rows]] for name, values in self.by_exchange.items()}

    def best(self, count: int) -> Rows:
        """Best first."""
        turns = self.turns
        is_eligible = np.bincount(self.of_row, turns.eligible, len(self.firsts)) > 0
        chosen = top(np.where(is_eligible, self._scores(), -np.inf), max(count, _SHORTLIST))
        wanted = np.isin(self.of_row, chosen) & turns.eligible
        weights = self.fullness * np.where(self.said, np.float32(1), np.float32(0.1))
        if closer := whitening.nearness(self.index, self.probes, wanted, self.of_row, weights):
            nearest, whole = closer
            # One that has no vector yet is taken to be as near in meaning as it is in words.
            embedded = np.bincount(self.of_row, ~np.isnan(turns.near.margin), len(nearest)) > 0
            meaning = NEAREST * nearest + WHOLE * whole
            self.by_exchange["meaning"] = np.where(embedded, meaning, self.by_exchange["meaning"])
        chosen = chosen[np.argsort(-self._scores()[chosen], kind="stable")[:count]]
        rows = np.flatnonzero(wanted)
        rows = rows[np.argsort((self.own + EXACT * turns.exact)[rows], kind="stable")]
        leading = dict(zip(self.of_row[rows].tolist(), rows.tolist(), strict=True))
        return np.array([leading[exchange] for exchange in chosen.tolist()], np.intp)

    def _scores(self) -> Any:
        return sum(self.by_exchange.values())

    def _signals(self) -> dict[str, Floats]:
        turns, index, weights = self.turns, self.index, WEIGHTS
        session = index.columns["session"][self.firsts]
        replies = np.flatnonzero(index.among("kind", ["assistant"]))
        last = self.firsts.copy()
        last[self.of_row[replies]] = replies  # of several, the last is kept
        meaning = self._greatest(self.own * turns.allowed)
        keywords = turns.wordiness * turns.matches.exchange[self.firsts]
        alone = meaning + 2 * keywords
        before, after = (
            np.where(np.roll(session, step) == session, np.roll(alone, step), alone)
            for step in (1, -1)
        )
        found = {
            "meaning": weights["meaning"] * meaning,
            "keywords": weights["keywords"] * keywords,
            "prompt": weights["prompt"] * turns.own[self.firsts].clip(0),
            "conclusion": weights["conclusion"] * turns.own[last].clip(0),
            "neighbours": weights["before"] * before + weights["after"] * after,
            "session": (
                weights["session keywords"] * turns.wordiness * turns.matches.session
                + weights["session"] * turns.dwelling
            )[session]
            + weights["session length"] * np.log(np.bincount(session)[session]),
            "exact": EXACT * self._greatest(turns.exact),
        }
        if turns.span:
            found["date"] = 2 * DATE * self._greatest(timeliness(index.columns["time"], turns.span))
        return found

    def _greatest(self, by_row: Floats) -> Floats:
        found = np.zeros(len(self.firsts), np.float32)
        np.maximum.at(found, self.of_row, np.asarray(by_row, np.float32))
        return found
