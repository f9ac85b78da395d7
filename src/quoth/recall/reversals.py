"""A memory that takes back an older one, which nobody superseded, is put just above it."""

import re

from quoth.model.terms import query_terms
from quoth.recall.candidates import Candidate
from quoth.store.stems import stems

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
