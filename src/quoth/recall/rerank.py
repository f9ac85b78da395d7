"""The final order of the best rows: the reranker, memories that take back older ones, commits."""

import math
import re
from collections.abc import Callable, Sequence
from typing import Any

from quoth.ledger.records import GitCommit, Record
from quoth.ledger.store import commit_links, commits
from quoth.ledger.store.database import Database
from quoth.ledger.store.keywords import stems
from quoth.ledger.text import query_terms

Judge = Callable[[str, Sequence[str]], list[float]]

RERANKER = 0.2  # for each logit
# `fit` says how well a record bears on the query, whatever else is stored.
LOOSE = 1.0  # may follow a related hit
RELATED = 3.0  # worth showing to someone who asked
GOOD = 5.0  # enough of an answer that turns need not be searched
SURE = 7.25  # worth showing unasked
HOLDS_THE_WORDS = 0.5  # of the query's weight; such a record is a match, whatever its meaning
_COVERAGE = 4.0
_NO_ANSWER = -9.0  # what the reranker gives to text that is merely on the subject, at best
_LONGEST_QUERY = 300
_LEAD = 120
_FEWEST_JUDGED = 4

_CHANGE = re.compile(
    r"\b(?:no longer|any ?more|instead|stop(?:ped)?|dropped|replaced|switched|reverted|reversed"
    r"|abandoned|(?:moved|migrated)(?: \w+){0,3} (?:off|from|away))\b",
    re.IGNORECASE,
)
_MAYBE_A_CHANGE = re.compile(
    r"\b(?:not|never|now|changed|moved|raised|lowered)\b|n['’]t\b", re.IGNORECASE
)
_LONGEST = 400  # a longer text says many things, and such a word may be about any of them
_FIRST = 3

_HEAD_START = 0.5  # in fit: a conversation says more than its commit's message
_SHARE = 5  # one hit in so many may be a commit, while there are others to show
_SURE_PLACE = 5
_MOST_HASHES = 20


class Candidate:
    """`margin` is None in a search by keyword, and `logit` until the reranker has read it."""

    def __init__(
        self, record: Record, why: dict[str, float], coverage: float, margin: float | None
    ) -> None:
        self.record = record
        self.why = why
        self.coverage = coverage
        self.margin = margin
        self.logit: float | None = None
        self.least_fit = -math.inf  # where it bears on the query by more than its own words
        self.passage = ""
        self.lead = ""  # the turn before it
        self.row = 0  # in its index
        self.asked: Record | None = None  # of a turn: its exchange's prompt and conclusion
        self.outcome: Record | None = None
        self.matched: tuple[Record, str] | None = None  # another turn of it, and its passage
        self.repeats: list[Record] = []  # turns that say the same, and are not shown
        self.weights: dict[str, float] = {}
        self.turn: str | None = record.meta.get("turn") if record.type == "turn" else None

    @property
    def score(self) -> float:
        return sum(self.why.values())

    @property
    def fit(self) -> float:
        if self.margin is None:  # words are all there is to go by
            return max(RELATED + (SURE - RELATED) * self.coverage / 0.75, self.least_fit)
        answers = 0 if self.logit is None else max(self.logit - _NO_ANSWER, 0) * 0.3
        fit: float = first_fit(self.margin, self.coverage) + answers
        return max(fit, self.least_fit, GOOD if self.coverage > 0.99 else fit)

    def as_read(self) -> str:
        """What the reranker is shown. A reply often means little without the words before it."""
        name = self.record.data.get("name")
        lead = self.lead if len(self.lead) <= _LEAD else self.lead[-_LEAD:].partition(" ")[2]
        return f"{lead} {f'{name}: ' if name else ''}{self.passage}".strip()


def first_fit(margin: Any, coverage: Any) -> Any:
    """The fit before the reranker has had its say, of one record or of arrays of them."""
    return margin + _COVERAGE * coverage


def rerank(
    judge: Judge, query: str, ranked: Sequence[Candidate], characters: int, weight: float = RERANKER
) -> None:
    """Judge as many from the top as fit in the budget. The rest count as the poorer of those."""
    query = query[:_LONGEST_QUERY]
    texts: list[str] = []
    for candidate in ranked:
        text = candidate.as_read()
        characters -= len(query) + len(text) + 30
        if characters < 0 and len(texts) >= _FEWEST_JUDGED:
            break
        texts.append(text)
    logits = judge(query, texts)
    poor = sorted(logits)[len(logits) // 5]
    for candidate, logit in zip(ranked, logits, strict=False):
        candidate.logit = logit
        candidate.why["reranker"] = weight * (logit - poor)


def related(ranked: Sequence[Candidate], among: int) -> list[Candidate]:
    """Nothing, unless the best fit is more than chance would give among so many rows."""
    if not ranked:
        return []
    # Words do not meet by chance as vectors do, and a date leaves few rows to choose from.
    exact = any(c.margin is None or c.why.get("date", 0) > 1 for c in ranked)
    chance = 0 if exact else 0.35 * math.log(max(among / 30, 1))
    best = max(candidate.fit for candidate in ranked)
    if best < RELATED + chance:
        return []
    # A turn may matter for its place in a session; a memory stands alone.
    least = LOOSE if ranked[0].record.type == "turn" else max(RELATED, best / 2)
    return [
        c for c in ranked if c.fit >= least or c.margin is None or c.coverage >= HOLDS_THE_WORDS
    ]


def with_reversals(kept: list[Candidate], ranked: list[Candidate]) -> list[Candidate]:
    """`kept`, which is best first, and those of `ranked` that take back one of its first few."""
    lifted = []
    for old in kept[:_FIRST]:
        if later := [new for new in ranked if _takes_back(new, old)]:
            new = max(later, key=_when)
            new.least_fit = max(new.least_fit, old.fit)
            new.why["newer"] = new.why.get("newer", 0) + max(old.score - new.score + 0.01, 0)
            lifted.append(new)
    return list(dict.fromkeys([*kept, *lifted]))


def _takes_back(new: Candidate, old: Candidate) -> bool:
    """It is later, speaks of a change, and repeats most of the older one's words."""
    texts = new.record.text, old.record.text
    if _when(new) <= _when(old) or max(map(len, texts)) > _LONGEST:
        return False
    if new.record.kind != old.record.kind or new.record.status != "live":
        return False
    as_apt = new.coverage >= old.coverage
    if not _changes(texts[0], as_apt) or _changes(texts[1], as_apt):
        return False
    said, said_before = map(set, stems([" ".join(query_terms(text)) for text in texts]))
    return 2 * len(said & said_before) > len(said_before)


def _changes(text: str, loosely: bool) -> bool:
    return bool(_CHANGE.search(text) or (loosely and _MAYBE_A_CHANGE.search(text)))


def _when(memory: Candidate) -> tuple[float, int]:
    return memory.record.time, memory.record.seq


# Where commit messages go among a search's other hits.


def named_by_hash(db: Database, view: Sequence[int], text: str) -> list[GitCommit]:
    """Among other words a hash needs seven characters, since `face` and `2026` are hashes too."""
    starts = re.findall(r"(?a)^[0-9a-f]{4,6}$|\b[0-9a-f]{7,64}\b", text.lower())[:_MOST_HASHES]
    return [commit for start in starts for commit in commits.by_hash(db, view, start)]


def each_once(db: Database, found: Sequence[Candidate]) -> list[Candidate]:
    """Of a commit and its rewrites, the default branch's copy or else the latest."""
    known = commits.known(db, [one.record.id for one in found])
    best: dict[str, tuple[tuple[bool, float], Candidate]] = {}
    for one in found:
        if its := known.get(one.record.id):
            rank = (its.trunk, its.committed)
            if its.change not in best or rank > best[its.change][0]:
                best[its.change] = (rank, one)
    return list({one.record.text: one for _, one in best.values()}.values())


def with_commits(
    db: Database, view: Sequence[int], hits: list[Candidate], found: list[Candidate], limit: int
) -> list[Candidate]:
    """A commit that fits well follows the hits that fit as well. The rest fill what room is left.

    One whose own session is among the first hits adds little, so it takes no place from them.
    """
    links = commit_links.of_commits(db, view, [one.record.id for one in found])
    shown = {hit.record.session for hit in hits[:_SHARE]}
    placed, spare = list(hits), []
    for commit in found:
        if commit.fit < GOOD or len(placed) - len(hits) >= max(limit // _SHARE, 1):
            spare.append(commit)
            continue
        place = sum(hit.fit + _HEAD_START > commit.fit for hit in placed)
        if commit.fit >= SURE:  # long pastes fit anything, and must not bury it
            place = min(place, _SURE_PLACE + len(placed) - len(hits))
        own = (link for link in links.get(commit.record.id, ()) if link.sure != "possible")
        is_told = any(link.session in shown for link in own)
        placed.insert(max(place, _SHARE) if is_told else place, commit)
    return placed + spare
