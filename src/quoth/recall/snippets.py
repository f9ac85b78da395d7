"""The part of a text that a query is about."""

from collections.abc import Mapping

from quoth.model.records import Record
from quoth.recall.passages import split

SNIPPET = 240
_WORDS_AGAINST_COSINE = 0.03


def best_passage(record: Record, weights: Mapping[str, float], cosines: Mapping[int, float]) -> str:
    """By the query's weighted stems, and by the cosine of each passage that has a vector."""
    pieces = split(record.text) or [""]
    if len(pieces) == 1:
        return pieces[0]
    least, whole = min(cosines.values(), default=0.0), sum(weights.values()) or 1
    scores = [
        cosines.get(part, least) + _WORDS_AGAINST_COSINE * 2 * _held(piece, weights) / whole
        for part, piece in enumerate(pieces)
    ]
    return pieces[scores.index(max(scores))]


def snippet(text: str, passage: str, weights: Mapping[str, float]) -> str:
    """A line's worth of the passage, with an ellipsis at each end where the text goes on."""
    pieces = split(passage, SNIPPET // 2) if len(passage) > SNIPPET else [passage]
    windows = [pieces[at : at + 2] for at in range(len(pieces))]
    # The first piece counts twice, so that the match is not lost where a table cuts the line.
    window = max(windows, key=lambda w: _held(" ".join(w), weights) + _held(w[0], weights))
    whole = text.strip()
    lead, trail = not whole.startswith(window[0]), not whole.endswith(window[-1])
    return "…" * lead + " ".join(" ".join(window).split()) + "…" * trail


def _held(text: str, weights: Mapping[str, float]) -> float:
    # A stem is the start of its words, but for the `i` that stands for a final `y`.
    lowered = text.lower()
    return sum(weight for stem, weight in weights.items() if stem.removesuffix("i") in lowered)
