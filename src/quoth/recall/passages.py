"""Cutting a long text into passages, so that its middle can be found."""

from quoth.model.records import Record

PASSAGE = 800  # characters, or about 200 tokens
MOST_PASSAGES = 128
_MOST_FROM_A_PROGRAM = 16
_BREAKS = ("\n\n", "\n", ". ", "? ", "! ", "。", "; ", ", ", " ")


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
    most = _MOST_FROM_A_PROGRAM if record.kind == "program" else MOST_PASSAGES
    name = record.data.get("name")
    pieces = split(record.text[: most * PASSAGE]) or ["-"]
    return [f"{name}: {piece}" for piece in pieces] if name else pieces
