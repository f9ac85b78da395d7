"""Cutting a long text into passages, so that its middle can be found."""

PASSAGE = 800  # characters, or about 200 tokens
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
