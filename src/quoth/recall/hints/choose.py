"""From judged candidates to the few sentences that a hint quotes, if it is to speak at all."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from quoth.recall.embedding import Floats, unit
from quoth.recall.hints import terms
from quoth.recall.hints.digests import TRAITS
from quoth.recall.hints.index import HintIndex, Ints
from quoth.recall.hints.model import BEST_FEW

# Gives the text of those of these rows that may be quoted.
Texts = Callable[[list[int]], Mapping[int, str]]

FRAME = 80  # characters around a hint's lines
_MARK = 38  # and before each turn's sentences
_GAP = 3
_CONSIDERED = 30
_LEAST_SHARE = 0.025  # of what the best few are worth together, for a sentence to be quoted
_SAME = 0.85  # two sentences this alike say the same
_SAME_SUBJECT = 0.65
_REVERSAL, _LENGTH = TRAITS.index("reversal"), TRAITS.index("length")


def may_speak(index: HintIndex, rows: Ints, worth: Floats) -> bool:
    """False at most prompts and calls, whatever the context has been shown."""
    return bool(np.sort(_value(index, rows, worth))[-BEST_FEW:].sum() >= 1)


def _value(index: HintIndex, rows: Ints, worth: Floats) -> Floats:
    lengths = np.exp(index.sentences["traits"][rows, _LENGTH], dtype=np.float32)  # as in English
    return np.asarray(worth * np.sqrt(150 / (lengths + 30)))


def choose(
    index: HintIndex,
    rows: Ints,
    worth: Floats,
    *,
    shown: Sequence[int],
    room: int,
    texts_of: Texts,
) -> list[int]:
    """Rows of sentences, best first, that fit in `room`. `shown` are in the context already."""
    if not may_speak(index, rows, worth):
        return []
    value = _value(index, rows, worth)
    value[np.isin(rows, shown)] = 0
    order = np.argsort(-value)[:_CONSIDERED]
    if (together := value[order[:BEST_FEW]].sum()) < 1:
        return []
    best = rows[order[value[order] >= _LEAST_SHARE * together]].tolist()
    reversals = rows[index.sentences["traits"][rows, _REVERSAL] > 0].tolist()
    texts = texts_of([*best, *reversals, *shown]) if best else {}
    alike = _likeness(index, texts)
    reversals = [row for row in reversals if row in texts]
    said = [row for row in shown if row in texts]

    chosen: list[int] = []
    turns: set[int] = set()
    room -= FRAME
    for row in filter(texts.__contains__, best):
        row = _last_word(index, row, reversals, alike)
        seq = int(index.sentences["seq"][row])
        cost = len(texts[row]) + (_GAP if seq in turns else _MARK)
        if cost <= room and all(alike(row, other) < _SAME for other in (*said, *chosen)):
            chosen.append(row)
            turns.add(seq)
            room -= cost
    return chosen


def _last_word(
    index: HintIndex, row: int, reversals: list[int], alike: Callable[[int, int], float]
) -> int:
    """The latest sentence that takes something back on the same subject, else this one."""

    def time(row: int) -> float:
        return float(index.times[index.exchange_of[row]])

    later = [r for r in reversals if time(r) > time(row) and alike(row, r) >= _SAME_SUBJECT]
    return max(later, key=time, default=row)


def _likeness(index: HintIndex, texts: Mapping[int, str]) -> Callable[[int, int], float]:
    """The cosine of two of these sentences: of their vectors, or with none, of their words."""
    place = {row: number for number, row in enumerate(texts)}
    if by_meaning := index.embedded[list(texts)].all():
        matrix = index.vectors[list(texts)].astype(np.float32)
    else:
        columns: dict[int, int] = {}
        held = [
            [columns.setdefault(w, len(columns)) for w in terms.words(t)] for t in texts.values()
        ]
        matrix = np.zeros((len(texts), len(columns)), np.float32)
        for number, some in enumerate(held):
            matrix[number, some] = 1
    matrix = unit(matrix)
    # Sentences share fewer words than meaning. The root puts the two on one scale.
    cosines: list[list[float]] = ((matrix @ matrix.T) ** (1 if by_meaning else 0.5)).tolist()
    return lambda one, other: cosines[place[one]][place[other]]
