"""The first ranking of an index: BM25, and the weighted sum of it and the other signals.

One set of weights was tuned on four public sets together; see docs/benchmarks.md.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from quoth.ledger.languages import word_count
from quoth.ledger.records import Record
from quoth.ledger.store import commit_links, keywords, reads
from quoth.ledger.store import sessions as stored_sessions
from quoth.ledger.store.database import Database
from quoth.ledger.times import DAY
from quoth.recall.dates import Span
from quoth.recall.index import Floats, Mask, Rows, SearchIndex
from quoth.recall.keyword_only import rarity
from quoth.recall.rerank import named_by_hash
from quoth.recall.semantic import Nearness

_SATURATION = 2.0
_LENGTH_BIAS = 0.95
# Above BM25's 1: a long query, such as a whole bug report, is told by its rarest words.
_RARITY_POWER = 2

NAMED, MADE = 1.0, 2.0  # it names the thing; it is the thing, or made it
_LONGEST = 400  # a longer query, such as a log, is about more than any one thing in it
_MOST_KEYS, _MOST_READ = 4, 200
_LINE_WORDS = 3
_SAMPLE_STEP = 64
_SHORT_HASH = 7
# Among other words a hash needs seven characters. With `(?a)`, a word ends where Japanese starts.
_HEX = r"(?a)^(?=.*\d)(?=.*[a-f])[0-9a-f]{4,6}$|\b[0-9a-f]{7,64}\b"
_PULL = (
    r"(?a)(?:(?<![\w&])#|/pull/|/merge_requests/|\b(?:pr|mr|pull request|issue) (?:[a-z]+ )?#?"
    r"|\bpr#?)"
)


# BM25 over a search index, for each row, and for each exchange and session as a whole.


class Matches(NamedTuple):
    own: Floats  # each row's score, the best being 1
    session: Floats  # by session, the best being 1; empty but for turns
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
    lengths = length if allowed.all() else length * allowed
    sessions = _Groups(index.columns["session"], lengths) if index.type == "turn" else None
    exchanges = _Groups(index.opener, lengths) if by_exchange else None
    rows_in_all, characters = int(np.count_nonzero(allowed)), float(lengths.sum(dtype=np.float64))
    weights, asked = {}, 0.0
    for stem, rows, counts in _postings(db, index, allowed, list(stems)):
        rare = rarity(max(len(rows), 1), rows_in_all)
        asked += stems[stem] * rare
        if not len(rows):
            continue
        coverage[rows] += stems[stem] * rare
        weights[stem] = weight = stems[stem] * rare**_RARITY_POWER
        own[rows] += weight * _saturated(counts, length[rows] * (rows_in_all / characters))
        if sessions:
            sessions.add(rows, counts, weight / rare)
        if exchanges:
            exchanges.add(rows, counts, stems[stem])
    by_session, of_exchanges = (_scaled(g.scores) if g else own[:0] for g in (sessions, exchanges))
    coverage /= asked or 1
    return Matches(_scaled(own), by_session, of_exchanges, coverage, weights)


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
    """In place. With a million rows, each new array costs a millisecond."""
    scores /= np.float32(scores.max() or 1)
    return scores


# The first ranking of an index: a weighted sum of signals, in standard deviations of meaning.


KEYWORDS = 1.7  # for the best match
WORDINESS = 2.5  # how many times more that counts in a long query
SESSION_KEYWORDS = 1.7
SESSION = (0.34, 0.16, 0.16)  # of its three best turns: to dwell on a subject counts
NEIGHBOURS = (0.05, 0.4, 0.2, 0.1)  # of the turn before, the one before that, and the next two
DATE = 3.2
EXACT = 50.0  # which no likeness makes up for
SUBSTANCE = 0.6  # for each factor of e by which a turn is shorter than _FULL_LENGTH
SPEAKERS = {"assistant": -0.5, "tool": -0.5}
SAME_SESSION = -0.13  # for each better hit from the session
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
        self.meaning, lacking = near.standard.copy(), np.flatnonzero(~embedded)
        scale = max(float(near.standard.max()), 1)
        self.meaning[lacking] = matches.own[lacking] * matches.coverage[lacking] * scale
        # Among few memories, the best match may be one chance word, and then counts for less.
        strength = float(matches.coverage.max()) if index.type == "memory" else 1
        weight = KEYWORDS * self.wordiness * (strength if self.wordiness == 1 else 1)
        self.own = weight * matches.own
        self.own += self.meaning
        self.own *= allowed
        self.eligible = allowed & (embedded | (matches.coverage > 0))
        if span and not matches.weights:
            self.eligible |= allowed & (timeliness(index.columns["time"], span) == 1)
        if exact.any():  # nothing is merely like a hash or a number
            self.eligible = (exact > 0) | (self.eligible & (word_count(text) > 2))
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
        after = index.after[rows]
        nearby = (before, index.before[before], after, index.after[after])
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
        scores = np.where(self.eligible, np.float32(0), np.float32(-np.inf))
        for signal in self.signals(slice(None)).values():
            scores += signal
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
    least = _nth_highest(scores, count)
    rows = np.flatnonzero(scores >= least if np.isfinite(least) else np.isfinite(scores))[::-1]
    return rows[np.argsort(-scores[rows], kind="stable")[:count]]


def _nth_highest(scores: Floats, count: int) -> float:
    """A sample gives a floor first, since partitioning is slow where most scores are equal."""
    floor = -np.inf
    if len(scores) > 2 * count * _SAMPLE_STEP:
        floor = np.sort(scores[::_SAMPLE_STEP])[-count]
        scores = scores[scores > floor]
    return float(np.partition(scores, -count)[-count] if count <= len(scores) else floor)


# What a query names exactly: a commit's hash, a record's id, a pull request, or a whole line.


def exactness(
    db: Database, index: SearchIndex, allowed: Mask, text: str, matches: Matches
) -> Floats:
    """For each row NAMED, MADE or 0."""
    found = np.zeros(len(index), np.float32)
    text = " ".join(text.lower().split())
    if len(text) <= _LONGEST:
        every = (*_lines(db, index, text, matches), *_pulls(db, index, text))
        grades = dict(sorted((*every, *_hashes(db, index, text))))
        rows = np.flatnonzero(np.isin(index.columns["seq"], list(grades)) & allowed)
        found[rows] = [grades[seq] for seq in index.columns["seq"][rows].tolist()]
    return found


def _hashes(db: Database, index: SearchIndex, text: str) -> Iterator[tuple[int, float]]:
    """Of a hash, each speaker may have given more or less than the query does."""
    keys = re.findall(_HEX, text)[:_MOST_KEYS]
    for key in keys:
        if len(key) > _SHORT_HASH:
            yield from ((record.seq, MADE) for record in reads.by_prefix(db, index.circles, key))
        for record in _holding(db, index, key[:_SHORT_HASH]):
            if _has_hash(" ".join(record.data.get("commits", ())), key):
                yield record.seq, MADE
            elif _has_hash(record.text, key):
                yield record.seq, NAMED
    if index.type == "turn" and (named := named_by_hash(db, index.circles, text) if keys else []):
        links = commit_links.of_commits(db, index.circles, [commit.id for commit in named])
        steps = [link.turn for some in links.values() for link in some if link.sure != "possible"]
        yield from ((step.seq, MADE) for step in reads.by_ids(db, index.circles, steps))


def _has_hash(text: str, key: str) -> bool:
    said = re.findall(rf"(?a)\b{key[:_SHORT_HASH]}[0-9a-f]*\b", text.lower())
    return any(hash.startswith(key) or key.startswith(hash) for hash in said)


def _pulls(db: Database, index: SearchIndex, text: str) -> Iterator[tuple[int, float]]:
    for number in re.findall(rf"{_PULL}(\d{{1,7}})\b", text)[:_MOST_KEYS]:
        for record in _holding(db, index, number, _MOST_READ * 10):
            if re.search(rf"{_PULL}{number}\b", record.text.lower()):
                # "#2" is more often the second finding of a review than a pull request.
                is_plain = len(number) > 1 or re.search(
                    rf"(?a)(?:/|pr ?#?){number}\b", record.text, re.I
                )
                yield record.seq, NAMED if is_plain else 0


def _lines(
    db: Database, index: SearchIndex, text: str, matches: Matches
) -> Iterator[tuple[int, float]]:
    """Records that hold the whole query as it stands, as they would an error's line."""
    line = text.strip("\"'`")
    # A question that was asked before is not its own answer.
    if len(re.findall(r"\w+", line)) >= _LINE_WORDS and not line.endswith("?"):
        seqs = index.columns["seq"][matches.coverage > 0.99][-_MOST_READ:].tolist()
        for seq, record in reads.by_seqs(db, index.circles, seqs).items():
            said = " ".join(record.text.lower().split())
            if re.search(rf"(?a)(?<!\w){re.escape(line)}(?!\w)", said):
                yield seq, NAMED


def _holding(
    db: Database, index: SearchIndex, letters: str, most: int = _MOST_READ
) -> list[Record]:
    return stored_sessions.with_letters(db, index.circles, index.type, letters, most)
