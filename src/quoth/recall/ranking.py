"""The first ranking of an index: a weighted sum of signals, in standard deviations of meaning.

One set of weights was tuned on four public sets together; see docs/benchmarks.md.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from quoth.ledger.times import DAY
from quoth.recall.bm25 import Matches
from quoth.recall.dates import Span
from quoth.recall.index import Floats, Mask, Rows, SearchIndex
from quoth.recall.semantic import Nearness

KEYWORDS = 1.7  # for the best match
WORDINESS = 2.5  # how many times more that counts in a long query
SESSION_KEYWORDS = 1.4
SESSION = (0.42, 0.2, 0.2)  # of its three best turns: to dwell on a subject is more than to name it
NEIGHBOURS = (0.2, 0.13, 0.04)  # of the turn before, the one before that, and the next
DATE = 3.2
EXACT = 50.0  # which no likeness makes up for
SUBSTANCE = 0.85  # for each factor of e by which a turn is shorter than _FULL_LENGTH
SPEAKERS = {"assistant": -0.5, "tool": -0.5}
SAME_SESSION = -0.1  # for each better hit from the session
_FULL_LENGTH = 400
_SHORTLIST = 4


class Ranking:
    """`signals` gives what each one adds for some rows; `best` picks rows by their sum."""

    def __init__(
        self,
        index: SearchIndex,
        allowed: Mask,
        matches: Matches,
        near: Nearness,
        text: str,
        span: Span | None,
        exact: Floats,
    ) -> None:
        self.exact = exact
        self.index, self.matches, self.near, self.span = index, matches, near, span
        self.allowed = allowed
        self.wordiness = 1 + WORDINESS * float(np.clip((len(matches.weights) - 8) / 16, 0, 1))
        embedded = ~np.isnan(near.margin)
        # A row with no vector is taken to be as near in meaning as it is in words.
        guess = matches.own * matches.coverage * max(float(near.standard.max()), 1)
        self.meaning = np.where(embedded, near.standard, guess)
        # Among few memories, the best match may be one chance word, and then counts for less.
        strength = float(matches.coverage.max()) if index.type == "memory" else 1
        weight = KEYWORDS * self.wordiness * (strength if self.wordiness == 1 else 1)
        self.own = (self.meaning + weight * matches.own) * allowed
        self.eligible = allowed & (embedded | (matches.coverage > 0))
        if span and not matches.weights:
            self.eligible |= allowed & (timeliness(index.columns["time"], span) == 1)
        if exact.any():  # nothing is merely like a hash or a number
            self.eligible = (exact > 0) | (self.eligible & (len(text.split()) > 2))
        if index.type == "turn":
            self.dwelling = _best_turns(index.columns["session"], self.own, len(matches.session))
            self.by_session = SESSION_KEYWORDS * self.wordiness * matches.session + self.dwelling

    def signals(self, rows: Any) -> dict[str, Floats]:
        index, columns, own = self.index, self.index.columns, self.own
        found = {"meaning": self.meaning[rows], "keywords": own[rows] - self.meaning[rows]}
        found["exact"] = EXACT * self.exact[rows]
        if self.span:
            found["date"] = DATE * timeliness(columns["time"][rows], self.span)
        if index.type != "turn":
            return found
        session, before = columns["session"][rows], index.before[rows]
        nearby = (before, index.before[before], index.after[rows])
        found["neighbours"] = sum(
            share * own[at] for share, at in zip(NEIGHBOURS, nearby, strict=True)
        )
        found["session"] = self.by_session[session]
        length = columns["length"][rows].clip(1, _FULL_LENGTH)
        found["length"] = SUBSTANCE / self.wordiness * np.log(length / _FULL_LENGTH)
        kinds = [SPEAKERS.get(kind or "", 0) for kind in list(index.codes["kind"])]
        found["speaker"] = np.array(kinds, np.float32)[columns["kind"][rows]]
        return found

    def best(self, count: int) -> Rows:
        """Best first."""
        scores = np.where(self.eligible, sum(self.signals(slice(None)).values()), -np.inf)
        rows = top(scores, count * _SHORTLIST)
        if self.index.type == "turn":  # one long session must not fill the list
            sessions = self.index.columns["session"][rows].tolist()
            rows = rows[np.argsort(-scores[rows] - 3 * crowding(sessions), kind="stable")]
        return rows[:count]


def crowding(sessions: Sequence[object]) -> Floats:
    """What each of some ranked turns loses for those of its session that are above it."""
    seen: dict[object, int] = {}
    above = []
    for session in sessions:
        above.append(seen.get(session, 0))
        seen[session] = above[-1] + 1
    return SAME_SESSION * np.array(above, np.float32)


def timeliness(times: Any, span: Span) -> Floats:
    """1 inside the span. It fades more slowly after it, since things are told afterwards."""
    start, end = span
    slack = (end - start) / 10
    early, late = (start - times).clip(0) / (DAY + slack), (times - end).clip(0) / (4 * DAY + slack)
    return np.asarray(np.exp(-(early + late).clip(max=50)), np.float32)


def _best_turns(sessions: Any, scores: Floats, count: int) -> Floats:
    """Each session's shares of its best scores. A turn that is said again counts once."""
    total, rows = np.zeros(count, np.float32), np.flatnonzero(scores > 0)
    for share in SESSION:
        best = np.zeros(count, np.float32)
        np.maximum.at(best, sessions[rows], scores[rows])
        total += share * best
        rows = rows[scores[rows] < best[sessions[rows]]]
    return total


def top(scores: Floats, count: int) -> Rows:
    """The rows with the highest finite scores, the newer first among equals."""
    least = np.partition(scores, -count)[-count] if count < len(scores) else -np.inf
    rows = np.flatnonzero(scores >= least if np.isfinite(least) else np.isfinite(scores))[::-1]
    return rows[np.argsort(-scores[rows], kind="stable")[:count]]
