"""Which lessons are on one subject, so that a model is shown them side by side."""

from collections import Counter
from collections.abc import Sequence
from math import sqrt

from quoth.ledger.records import Memory
from quoth.ledger.store.keywords import stems
from quoth.ledger.text import query_terms
from quoth.recall.keyword_only import rarity

_READ = 500  # characters of a lesson
_ALIKE = 0.15  # the cosine from which two lessons are put in one group
_CLOSE = 0.25


class Related:
    """Compares lessons by the cosine of their rare words. Subjects and files count as words."""

    def __init__(self, lessons: Sequence[Memory]) -> None:
        held = list(map(set, stems([" ".join(query_terms(_about(m))) for m in lessons])))
        holders = Counter(stem for own in held for stem in own)
        self._weights: dict[str, dict[str, float]] = {}
        for memory, own in zip(lessons, held, strict=True):
            weights = {stem: rarity(holders[stem], len(lessons)) for stem in own}
            length = sqrt(sum(weight**2 for weight in weights.values()))
            self._weights[memory.id] = {stem: w / length for stem, w in weights.items()}

    def nearness(self, old: Sequence[Memory], new: Sequence[Memory]) -> dict[str, float]:
        """By id, how near each of `old` is to the nearest of `new`.

        What reverses a lesson may end that one's neighbours too, so they get a share.
        """
        direct = {memory.id: self._nearest(memory, new) for memory in old}
        close = [memory for memory in old if direct[memory.id] >= _CLOSE]
        return {memory.id: direct[memory.id] + self._nearest(memory, close) / 2 for memory in old}

    def groups(self, lessons: Sequence[Memory]) -> list[list[Memory]]:
        """Each lesson is in one group with its nearest, if that is near. All are oldest first."""
        lessons = sorted(lessons, key=lambda memory: (memory.time, memory.seq))
        group_of = {memory.id: memory.id for memory in lessons}
        for memory in lessons:
            others = [other for other in lessons if other is not memory]
            nearest = max(others, key=lambda other: self._cosine(memory, other), default=memory)
            if self._cosine(memory, nearest) >= _ALIKE:
                old, new = group_of[memory.id], group_of[nearest.id]
                group_of = {id: new if group == old else group for id, group in group_of.items()}
        found: dict[str, list[Memory]] = {}
        for memory in lessons:
            found.setdefault(group_of[memory.id], []).append(memory)
        return list(found.values())

    def _nearest(self, memory: Memory, others: Sequence[Memory]) -> float:
        return max((self._cosine(memory, m) for m in others if m is not memory), default=0)

    def _cosine(self, one: Memory, other: Memory) -> float:
        a, b = self._weights[one.id], self._weights[other.id]
        return sum(a[stem] * b[stem] for stem in sorted(a.keys() & b.keys()))


def _about(memory: Memory) -> str:
    files = (path.rpartition("/")[2] for path in memory.data.get("files", ()))
    return " ".join([memory.text[:_READ], *memory.data.get("cues", {}).get("subjects", ()), *files])
