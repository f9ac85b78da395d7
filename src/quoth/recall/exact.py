"""What a query names exactly: a commit's hash, a record's id, a pull request, or a whole line."""

import re
from collections.abc import Iterator

import numpy as np

from quoth.ledger.records import Record
from quoth.ledger.store import commit_links, reads
from quoth.ledger.store import sessions as stored_sessions
from quoth.ledger.store.database import Database
from quoth.recall.index import Floats, Mask, SearchIndex
from quoth.recall.ranking import Matches
from quoth.recall.rerank import named_by_hash

NAMED, MADE = 1.0, 2.0  # it names the thing; it is the thing, or made it
_LONGEST = 400  # a longer query, such as a log, is about more than any one thing in it
_MOST_KEYS, _MOST_READ = 4, 200
_LINE_WORDS = 3
_SHORT_HASH = 7
# Among other words a hash needs seven characters.
_HEX = r"^(?=.*\d)(?=.*[a-f])[0-9a-f]{4,6}$|\b[0-9a-f]{7,64}\b"
_PULL = r"(?:(?<![\w&])#|/pull/|/merge_requests/|\b(?:pr|mr|pull request|issue) (?:[a-z]+ )?#?)"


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
    said = re.findall(rf"\b{key[:_SHORT_HASH]}[0-9a-f]*\b", text.lower())
    return any(hash.startswith(key) or key.startswith(hash) for hash in said)


def _pulls(db: Database, index: SearchIndex, text: str) -> Iterator[tuple[int, float]]:
    for number in re.findall(rf"{_PULL}(\d{{1,7}})\b", text)[:_MOST_KEYS]:
        for record in _holding(db, index, number, _MOST_READ * 10):
            if re.search(rf"{_PULL}{number}\b", record.text.lower()):
                # "#2" is more often the second finding of a review than a pull request.
                is_plain = len(number) > 1 or re.search(
                    rf"(?:/|pr #?){number}\b", record.text, re.I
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
            if re.search(rf"(?<!\w){re.escape(line)}(?!\w)", " ".join(record.text.lower().split())):
                yield seq, NAMED


def _holding(
    db: Database, index: SearchIndex, letters: str, most: int = _MOST_READ
) -> list[Record]:
    return stored_sessions.with_letters(db, index.circles, index.type, letters, most)
