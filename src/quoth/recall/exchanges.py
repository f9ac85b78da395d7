"""Search over an agent's sessions, in which the exchange is the unit: its ranking and its hits."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from quoth.access.context import Context
from quoth.ledger.exchanges import Exchange
from quoth.ledger.records import Record
from quoth.ledger.store import reads
from quoth.ledger.store.database import Database
from quoth.recall import semantic
from quoth.recall.filters import naming_branch
from quoth.recall.index import Floats, Mask, Rows, SearchIndex
from quoth.recall.passages import PASSAGE, best_passage
from quoth.recall.query import Query
from quoth.recall.ranking import DATE, EXACT, Ranking, timeliness, top
from quoth.recall.rerank import Candidate
from quoth.recall.semantic import Probe
from quoth.recall.sessions.key_sentences import conclusion_of
from quoth.recall.sessions.session import says_little

# What each of these adds, for each deviation of meaning or for the best match in words.
WEIGHTS = {
    "meaning": 1.0,  # of its best turn, words included
    "keywords": 3.8,  # in the exchange as one text
    "prompt": 0.15,
    "conclusion": 0.2,
    "before": 0.25,  # the exchange before it, since a thread ends with what it came to
    "after": 0.15,
    "session keywords": 3.3,
    "session": 3.5,  # its best turns
    "session length": -0.8,  # for each factor of e: a long session has some turn on anything
    "unanswered": -4.0,  # a prompt that got no reply was most often typed again
    "reranker": 0.6,  # for each logit
}
# These take the place of `meaning` where vectors can be whitened.
NEAREST, WHOLE = 0.45, 0.75
_SHORT = 0.6  # deviations lost for each factor of e by which a turn is short
_UNSAID = 1.0  # and by a tool step or a program's output
_FULL_LENGTH = 400
_SHORTLIST = 100

_REPLIES_READ = 4
_ERRANDS_PASSED = 3
_CHOICES_PASSED = 16  # a dialog holds several questions, and dialogs follow one another
# A shorter turn is "Let me check the tests" or "fix it", and says little without its exchange.
_STANDS_ALONE = {"assistant": 300, "user": 150}
_CURT = 80  # characters, as in "Done, and pushed."
_AS_GOOD = 1.0  # deviations by which a conclusion may match less well than an earlier reply


# The first ranking of an agent's sessions, in which the exchange is the unit.
#
# An agent spreads one answer over many turns, and the prompt alone may say what they are about. The
# weights were fitted on real histories; see docs/benchmarks.md.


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
        if closer := semantic.whitened_nearness(
            self.index, self.probes, wanted, self.of_row, weights
        ):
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
            "unanswered": weights["unanswered"] * (last == self.firsts),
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


# From the turns that matched to hits: what was asked, what it came to, and which turn to show.


def add_context(ctx: Context, index: SearchIndex, found: Sequence[Candidate], query: Query) -> None:
    """Give each turn its exchange's `asked` and `outcome`, within the query's time and branch."""
    db, columns, until = ctx.db, index.columns, query.as_of
    standing = index.present & (columns["time"] <= (np.inf if until is None else until))
    openers = index.opener[[one.row for one in found]].tolist()
    answers = standing & index.among("kind", ["assistant"])
    if query.branch:  # the exchange may have gone on to other work, on another branch
        answers &= naming_branch(ctx, index, query.branch)
    replies = _last_replies(index, answers, openers)
    prompts = {one: _prompts_back(index, standing, one, _ERRANDS_PASSED) for one in set(openers)}
    turns = _turns(db, index, [r for some in (*replies.values(), *prompts.values()) for r in some])
    for one, opener in zip(found, openers, strict=True):
        near = [turns[row] for row in prompts[opener] if row in turns]
        if near and all(map(_is_choice, near)):
            further = _prompts_back(index, standing, opener, _CHOICES_PASSED)
            near = list(_turns(db, index, further).values())
        asked = [turn for turn in near if Exchange(turn).prompt and not _is_choice(turn)]
        # After "yes, go ahead", what was asked is what was asked before that.
        one.asked = next((t for t in asked if not says_little(t.text)), next(iter(asked), None))
        said = [turns[row] for row in replies.get(opener, []) if row in turns]
        if not all(turn.data.get("question") for turn in said):  # a dialog's next is no outcome
            exchange = Exchange(said[0])
            exchange.turns = said
            one.outcome = conclusion_of(exchange)


def prefer_conclusions(ranking: Ranking, found: Sequence[Candidate], by_file: bool) -> None:
    """Show an exchange by its conclusion, unless the turn that matched says more to the point."""
    seqs = ranking.index.columns["seq"]
    ends = np.flatnonzero(np.isin(seqs, [one.outcome.seq for one in found if one.outcome]))
    rows = dict(zip(seqs[ends].tolist(), ends.tolist(), strict=True))
    cosines = ranking.near.cosines_of(ends)
    for one in found:
        row = rows.get(one.outcome.seq) if one.outcome else None
        if row is None or not ranking.allowed[row]:
            if by_file and one.record.kind == "tool" and one.asked:
                _show(one, one.asked, {})
        elif one.outcome and row != one.row and not _stays(ranking, one, row, by_file):
            _show(one, one.outcome, cosines[row])


def without_repeats(found: Sequence[Candidate]) -> list[Candidate]:
    """The first of those that say the same, with the others as its `repeats`."""
    first: dict[tuple[str, str], Candidate] = {}
    for one in found:
        text = " ".join(one.record.text.lower().split())
        # "Done." is a repeat only if it answers the same request.
        asked = one.asked.text if one.asked and len(text) < _STANDS_ALONE["user"] else ""
        if (kept := first.setdefault((text, asked), one)) is not one:
            kept.repeats.append(one.record)
    return list(first.values())


def _stays(ranking: Ranking, one: Candidate, conclusion: int, by_file: bool) -> bool:
    record = one.record
    if record.kind == "tool" and by_file:
        return False
    if ranking.exact[one.row] > ranking.exact[conclusion]:
        return True
    is_aside = "subagent" in record.meta or "aside" in record.data
    is_plain, length = record.kind in _STANDS_ALONE and not is_aside, len(record.text)
    # It has every word that was asked for, and is not so long that it has them by chance.
    if one.coverage > 0.99 > ranking.matches.coverage[conclusion] and (
        is_plain or length <= PASSAGE
    ):
        return True
    is_better = ranking.own[one.row] > ranking.own[conclusion] + _AS_GOOD
    is_curt = ranking.index.columns["length"][conclusion] < _CURT
    return bool(is_plain and length >= _STANDS_ALONE[record.kind] and (is_better or is_curt))


def _show(one: Candidate, turn: Record, cosines: dict[int, float]) -> None:
    one.matched = one.record, one.passage
    one.record, one.turn = turn, turn.meta.get("turn")
    one.passage = best_passage(turn, one.weights, cosines)


def _last_replies(index: SearchIndex, replies: Mask, openers: list[int]) -> dict[int, list[int]]:
    rows = np.flatnonzero(replies & np.isin(index.opener, openers))
    found: dict[int, list[int]] = {}
    for row in rows[np.argsort(index.columns["time"][rows], kind="stable")].tolist():
        found.setdefault(int(index.opener[row]), []).append(row)
    return {opener: some[-_REPLIES_READ:] for opener, some in found.items()}


def _turns(db: Database, index: SearchIndex, rows: list[int]) -> dict[int, Any]:
    """The turns of those rows that are still stored, by row and in the order given."""
    seqs = dict(zip(rows, index.columns["seq"][rows].tolist(), strict=True))
    records = reads.by_seqs(db, index.circles, list(seqs.values()))
    return {row: records[seq] for row, seq in seqs.items() if seq in records}


def _is_choice(turn: Record) -> bool:
    """The agent worded it, and it asks for nothing."""
    return turn.data.get("answer") == "chosen"


def _prompts_back(index: SearchIndex, standing: Mask, opener: int, count: int) -> list[int]:
    """An exchange's first row, and those of `count` before it."""
    rows = [opener]
    for _ in range(count):
        rows.append(int(index.opener[index.before[rows[-1]]]))
    return [row for row in dict.fromkeys(rows) if standing[row]]
