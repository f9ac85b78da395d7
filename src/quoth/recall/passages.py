"""Parts of a long text: the passages that are embedded, and the snippet that is shown."""

from collections.abc import Mapping

from quoth.ledger.records import Record

PASSAGE = 800  # characters, or about 200 tokens
MOST_PASSAGES = 128
_MOST_FROM_A_PROGRAM = 16
_BREAKS = ("\n\n", "\n", ". ", "? ", "! ", "。", "; ", ", ", " ")

SNIPPET = 240
_WORDS_AGAINST_COSINE = 0.03


def split(text: str, size: int = PASSAGE) -> list[str]:
    """Pieces of about equal length and at most `size`, cut at the best break near each end."""
    pieces, start = [], 0
    while (left := len(text) - start) > size:
        share = left // -(-left // size)
        low, high = start + share * 2 // 3, start + min(size, share * 5 // 4)
        cuts = (at + len(mark) for mark in _BREAKS if (at := text.rfind(mark, low, high)) >= 0)
        end = next(cuts, high)
        pieces.append(text[start:end])
        start = end
    return [piece.strip() for piece in (*pieces, text[start:]) if piece.strip()]


def passages(record: Record) -> list[str]:
    """What is embedded of a record. Past the last passage, only keywords find it."""
    if record.type == "commit":  # its reason comes first, and a list of changes after
        return split(record.text[:PASSAGE])[:1] or ["-"]
    most = _MOST_FROM_A_PROGRAM if record.kind == "program" else MOST_PASSAGES
    if record.data.get("aside") == "summary":  # it retells turns that have their own vectors
        most = 1
    name = record.data.get("name")
    pieces = split(record.text[: most * PASSAGE]) or ["-"]
    return [f"{name}: {piece}" for piece in pieces] if name else pieces


def best_passage(record: Record, weights: Mapping[str, float], cosines: Mapping[int, float]) -> str:
    """By the query's weighted stems, and by the cosine of each passage that has a vector."""
    pieces = split(record.text) or [""]
    if len(pieces) == 1:
        return pieces[0]
    least, whole = min(cosines.values(), default=0.0), sum(weights.values()) or 1
    scores = [
        cosines.get(part, least) + _WORDS_AGAINST_COSINE * 2 * held(piece, weights) / whole
        for part, piece in enumerate(pieces)
    ]
    return pieces[scores.index(max(scores))]


def snippet(text: str, passage: str, weights: Mapping[str, float]) -> str:
    """A line's worth of the passage, with an ellipsis at each end where the text goes on."""
    pieces = split(passage, SNIPPET // 2) if len(passage) > SNIPPET else [passage]
    windows = [pieces[at : at + 2] for at in range(len(pieces))]
    # The first piece counts twice, so that the match is not lost where a table cuts the line.
    window = max(windows, key=lambda w: held(" ".join(w), weights) + held(w[0], weights))
    whole = text.strip()
    lead, trail = not whole.startswith(window[0]), not whole.endswith(window[-1])
    return ("…" if lead else "") + " ".join(" ".join(window).split()) + ("…" if trail else "")


def held(text: str, weights: Mapping[str, float]) -> float:
    """The summed weight of the stems that the text holds."""
    # A stem is the start of its words, but for the `i` that stands for a final `y`.
    lowered = text.lower()
    return sum(weight for stem, weight in weights.items() if stem.removesuffix("i") in lowered)
