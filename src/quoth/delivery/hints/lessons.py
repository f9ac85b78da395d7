"""Which of a model's lessons a prompt or a tool call is about. It runs beside the hint index.

A lesson scores for the words that it shares with a text, each by how rare it is in this project's
sessions. The words of its subjects count most, and a subject that is named whole counts again.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from quoth.access.context import Context
from quoth.delivery.hints.give import ANCHORED
from quoth.ledger.exchanges import Exchange
from quoth.ledger.kinds import LESSONS
from quoth.ledger.records import Record
from quoth.ledger.store import hints, reads
from quoth.recall.hints import terms
from quoth.recall.hints.index import HintIndex
from quoth.recall.keyword_only import rarity

if TYPE_CHECKING:
    from quoth.delivery.hints.give import Step

IsKnown = Callable[[str], bool]  # whether a lesson, by its id, is not to be given

_AT_PROMPT = 0.8  # the least score
_AT_STEP = 1.0
_MOST_AT_PROMPT = 2
_OF_LAST_REPLY = 0.4  # its weight beside the prompt's
_TOUCHED = 0.15  # the last reply adds only to a lesson that the prompt gives this score
_NAMED = 0.3  # and a step must name subjects that weigh this much

_CONSIDERED = 2000
_READ_OF_PROMPT = 3000
_READ = 1500  # characters of a reply, a command or an output
_SHORT = 8  # words; a longer text shares some by chance


class _Lesson(NamedTuple):
    id: str
    size: int
    words: frozenset[int]
    subjects: list[frozenset[int]]


class Chosen(NamedTuple):
    id: str
    size: int
    reason: str


class _Match(NamedTuple):
    score: float
    named: float  # the weight of the subjects that the text holds whole


_lessons: dict[tuple[str, tuple[int, ...]], dict[int, _Lesson]] = {}  # by store and view, then seq


class LessonPicker:
    """For one exchange. It holds hashed words, and none of the text."""

    def __init__(
        self,
        ctx: Context,
        view: list[int],
        index: HintIndex,
        prompt: str,
        earlier: Sequence[Exchange],
    ) -> None:
        self._lessons = live_lessons(ctx, view)
        self._gave_at_step = False
        replies = earlier[-1].replies if earlier else []
        self._asked = self._matches(index, prompt[:_READ_OF_PROMPT])
        self._before = self._matches(index, replies[-1].text[-_READ:] if replies else "")

    def at_prompt(self, is_known: IsKnown) -> list[Chosen]:
        """No weaker lesson takes the place of one that the context has had."""
        scores = {
            seq: self._of_task(seq) for seq, match in self._asked.items() if match.score > _TOUCHED
        }
        best = sorted(scores, key=lambda seq: (scores[seq], seq), reverse=True)[:_MOST_AT_PROMPT]
        found = [self._lessons[seq] for seq in best if scores[seq] >= _AT_PROMPT]
        return [Chosen(one.id, one.size, "its subject") for one in found if not is_known(one.id)]

    def at_step(
        self, index: HintIndex, step: Step, anchored: Collection[str], is_known: IsKnown
    ) -> list[Chosen]:
        """At most one until the next prompt. `anchored` are the ids of those on its files."""
        if self._gave_at_step or not self._lessons:
            return []
        half, output = _READ // 2, step["output"]
        text = "\n".join([step["text"][:_READ], output[:half], output[half:][-half:]])
        matches = self._matches(index, text)
        scores = {seq: match.score for seq, match in matches.items() if match.named > _NAMED}
        for seq, lesson in self._lessons.items() if anchored else ():
            if lesson.id in anchored:
                scores[seq] = _AT_STEP + (matches[seq].score if seq in matches else 0)
        score, seq = max(((s + self._of_task(n), n) for n, s in scores.items()), default=(0, 0))
        if score < _AT_STEP or is_known((best := self._lessons[seq]).id):
            return []
        self._gave_at_step = True
        return [Chosen(best.id, best.size, ANCHORED if best.id in anchored else "its subject")]

    def _of_task(self, seq: int) -> float:
        asked, before = (found.get(seq, _Match(0, 0)) for found in (self._asked, self._before))
        return asked.score + _OF_LAST_REPLY * before.score

    def _matches(self, index: HintIndex, text: str) -> dict[int, _Match]:
        """By seq, for the lessons that share a word with the text."""
        if not self._lessons or not (words := set(terms.words(text))):
            return {}
        weights, length, found = _weights(index, words), (max(len(words) / _SHORT, 1)) ** 0.4, {}
        for seq, lesson in self._lessons.items():
            if shared := lesson.words & words:
                whole = set().union(*(one for one in lesson.subjects if one <= shared))
                cued = shared & set().union(*lesson.subjects)
                named = sum(weights[word] for word in whole)
                loose = sum(weights[word] ** 2 * (1 if word in cued else 0.5) for word in shared)
                found[seq] = _Match((named + loose) / length, named)
        return found


def live_lessons(ctx: Context, view: list[int]) -> dict[int, _Lesson]:
    """By seq. Only those that are new since the last call are read."""
    seqs = hints.cued_lessons(ctx.db, view, LESSONS, _CONSIDERED)
    had = _lessons.pop((ctx.home, tuple(view)), {})
    new = reads.by_seqs(ctx.db, view, [seq for seq in seqs if seq not in had])
    had |= {seq: _lesson(memory) for seq, memory in new.items()}
    if found := {seq: had[seq] for seq in seqs if seq in had}:
        _lessons[ctx.home, tuple(view)] = found
    return found


def _lesson(memory: Record) -> _Lesson:
    given = memory.data.get("cues", {}).get("subjects", ())
    subjects = [words for subject in given if (words := frozenset(terms.words(subject)))]
    words = frozenset(terms.words(memory.text)).union(*subjects)
    return _Lesson(memory.id, len(memory.text), words, subjects)


def _weights(index: HintIndex, words: Collection[int]) -> dict[int, float]:
    """1 for a word that at most one exchange holds, and near 0 for one that most do."""
    which, owners, _ = index.terms.find(np.fromiter(words, np.uint32, len(words)))
    holders = np.bincount(which, index.present[owners], len(words)).astype(int).tolist()
    among = int(index.present.sum())
    weights = (rarity(max(count, 1), among) / rarity(1, among) for count in holders)
    return dict(zip(words, weights, strict=True))
