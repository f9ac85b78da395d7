"""Where commit messages go among a search's other hits."""

import re
from collections.abc import Sequence

from quoth.ledger.records import GitCommit
from quoth.ledger.store import commit_links, commits
from quoth.ledger.store.database import Database
from quoth.recall.rerank import GOOD, SURE, Candidate

_HEAD_START = 0.5  # in fit: a conversation says more than its commit's message
_SHARE = 5  # one hit in so many may be a commit, while there are others to show
_SURE_PLACE = 3
_MOST_HASHES = 20


def named_by_hash(db: Database, view: Sequence[int], text: str) -> list[GitCommit]:
    """Among other words a hash needs seven characters, since `face` and `2026` are hashes too."""
    starts = re.findall(r"^[0-9a-f]{4,6}$|\b[0-9a-f]{7,64}\b", text.lower())[:_MOST_HASHES]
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
