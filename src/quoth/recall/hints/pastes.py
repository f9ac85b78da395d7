"""Finding text that a session pasted or fetched, so that it is not quoted as the agent's word."""

import re
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from quoth.hosts.transcripts.authorship import own_spans, pasted_parts
from quoth.ledger.exchanges import Exchange, opens_exchange
from quoth.ledger.records import Turn
from quoth.ledger.text import UNSPACED

_READ = 100_000
_REPEATED_WORDS = 6
# How much of a sentence must come from its own exchange's paste, or from an earlier one. The second
# is more, since an agent goes on to mend a command that was pasted, and that is its own work.
_OF_ITS_OWN, _OF_AN_EARLIER = 1 / 3, 0.75
_WEB_TOOL = re.compile(r"(?i)web(?!storm|pack|socket|hook)|fetch|browse|url|http")
_DOWNLOAD = re.compile(r"\b(?:curl|wget)\b")
_HOST = re.compile(r"https?://([\w.-]*)")
_LOCAL = re.compile(r"localhost|127(?:\.\d+){3}")


class _Paste(NamedTuple):
    words: str  # with a space around each
    runs: NDArray[np.int64]


class Pastes:
    """Of one session's exchanges, in order. What `earlier` worked out is not worked out again."""

    def __init__(self, exchanges: Sequence[Exchange], earlier: "Pastes | None" = None) -> None:
        self._numbers = {exchange.turns[0].id: number for number, exchange in enumerate(exchanges)}
        known = earlier._pastes if earlier else {}
        self._pastes: dict[tuple[str, int], _Paste] = {}
        for first in (exchange.turns[0] for exchange in exchanges):
            key = first.id, hash(first.text)  # some of its words may since have been forgotten
            self._pastes[key] = known.get(key) or _paste_in(first)
        pastes = self._pastes.values()
        self._words = "".join(paste.words for paste in pastes)
        self._ends = list(accumulate(len(paste.words) for paste in pastes))
        runs = np.concatenate([np.empty(0, np.int64), *(paste.runs for paste in pastes)])
        order, sizes = np.argsort(runs), [len(paste.runs) for paste in pastes]
        self._runs = runs[order]
        self._owners = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)[order]

    def are_copied(self, text: str, exchange: Exchange) -> bool:
        """Whether a sentence of this exchange repeats what was pasted in it or before it."""
        number, words = self._numbers[exchange.turns[0].id], _words(text)
        if not len(runs := _runs(words)):
            return bool(words) and self._words.find(_spaced(words), 0, self._ends[number]) >= 0
        starts, ends = self._runs.searchsorted(runs), self._runs.searchsorted(runs, "right")
        if (starts == ends).all():
            return False
        owners = np.concatenate([self._owners[a:b] for a, b in zip(starts, ends, strict=True)])
        shares = np.bincount(owners, minlength=number + 1) / len(runs)
        return bool(shares[number] > _OF_ITS_OWN or (shares[:number] > _OF_AN_EARLIER).any())


def reads_the_web(exchange: Exchange) -> bool:
    """A browser or a download that names only this machine does not."""
    tools: list[str] = []
    hosts: list[str] = []
    for step in exchange.steps:
        tool, command = step.data.get("tool", ""), step.data.get("command", "")
        if _WEB_TOOL.search(tool):
            tools.append(tool.lower())
            hosts += _HOST.findall(step.text)
        elif _DOWNLOAD.search(command):
            hosts += _HOST.findall(command)
    if not hosts:
        return bool(tools)
    return not all(map(_LOCAL.fullmatch, hosts)) or any("browse" not in tool for tool in tools)


def is_fenced(text: str, at: int) -> bool:
    """Whether this place is inside a block of code."""
    return bool(text.count("```", 0, at) % 2)


def _paste_in(first: Turn) -> _Paste:
    is_users = first.kind == "user" and opens_exchange(first)
    words = _words(" ".join(pasted_parts(first.text, own_spans(first))) if is_users else "")
    return _Paste(_spaced(words), _runs(words))


def _words(text: str) -> list[str]:
    """In a script without spaces, each character stands for a word."""
    spaced = re.sub(UNSPACED, lambda run: f" {' '.join(run[0])} ", text[:_READ])
    return re.findall(r"\w+", spaced.lower())


def _spaced(words: list[str]) -> str:
    return f" {' '.join(words)} "


def _runs(words: list[str]) -> NDArray[np.int64]:
    """A hash of each distinct run of words, which holds only in this process."""
    runs = zip(*(words[n:] for n in range(_REPEATED_WORDS)), strict=False)
    return np.fromiter(set(map(hash, runs)), np.int64)
