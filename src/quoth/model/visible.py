"""Text as a person is shown it."""

_JOINERS = "\n\t\u200c\u200d\u00a0\u3000"  # which ordinary writing needs


def visible(text: str) -> str:
    """With control and invisible characters spelled out, for whoever must answer for it."""
    return "".join(
        char if char.isprintable() or char in _JOINERS else f"<U+{ord(char):04X}>" for char in text
    )


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length].rstrip() + "…"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
