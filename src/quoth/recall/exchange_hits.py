"""From the turns that matched to hits: what was asked, what it came to, and which turn to show."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from quoth.ledger.exchanges import Exchange
from quoth.ledger.records import Record
from quoth.ledger.store import reads
from quoth.ledger.store.database import Database
from quoth.recall.index import Mask, SearchIndex
from quoth.recall.passages import PASSAGE, best_passage
from quoth.recall.ranking import Ranking
from quoth.recall.rerank import Candidate
from quoth.recall.sessions.key_sentences import conclusion_of
from quoth.recall.sessions.requests import says_little

_REPLIES_READ = 4
_ERRANDS_PASSED = 3
# A shorter turn is "Let me check the tests" or "fix it", and says little without its exchange.
_STANDS_ALONE = {"assistant": 300, "user": 150}
_CURT = 80  # characters, as in "Done, and pushed."
_AS_GOOD = 1.0  # deviations by which a conclusion may match less well than an earlier reply


def add_context(
    db: Database, index: SearchIndex, found: Sequence[Candidate], until: float | None
) -> None:
    """Give each turn its exchange's `asked` and `outcome`, as they stood at a time."""
    columns = index.columns
    standing = index.present & (columns["time"] <= (np.inf if until is None else until))
    openers = index.opener[[one.row for one in found]].tolist()
    replies = _last_replies(index, standing & index.among("kind", ["assistant"]), openers)
    prompts = {opener: _prompts_back(index, standing, opener) for opener in set(openers)}
    rows = [row for some in (*replies.values(), *prompts.values()) for row in some]
    seqs = dict(zip(rows, columns["seq"][rows].tolist(), strict=True))
    records: Any = reads.by_seqs(db, index.circles, list(seqs.values()))

    def turns(rows: list[int]) -> list[Any]:
        return [records[seqs[row]] for row in rows if seqs[row] in records]

    for one, opener in zip(found, openers, strict=True):
        asked = [turn for turn in turns(prompts[opener]) if Exchange(turn).prompt]
        # After "yes, go ahead", what was asked is what was asked before that.
        one.asked = next((t for t in asked if not says_little(t.text)), next(iter(asked), None))
        if said := turns(replies.get(opener, [])):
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


def _prompts_back(index: SearchIndex, standing: Mask, opener: int) -> list[int]:
    """An exchange's first row, and those of the few before it."""
    rows = [opener]
    for _ in range(_ERRANDS_PASSED):
        rows.append(int(index.opener[index.before[rows[-1]]]))
    return [row for row in dict.fromkeys(rows) if standing[row]]
