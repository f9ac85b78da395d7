"""Text as a person must see it before they answer for it."""

_JOINERS = "\n\t\u200c\u200d\u00a0\u3000"  # which ordinary writing needs


def visible(text: str) -> str:
    """The text with its control and invisible characters spelled out."""
    return "".join(
        char if char.isprintable() or char in _JOINERS else f"<U+{ord(char):04X}>" for char in text
    )
