"""Finding a claimed quote in stored turns. What comes back is always the turn's own text."""

from __future__ import annotations

import re

from quoth.evidence.sentences import lead_in, passages

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

    from quoth.evidence.sentences import Span
    from quoth.model.records import Turn

# Only these speak for themselves. A tool's output can be cited, but is never a verbatim memory.
VOICES = ("user", "assistant")
MAX_QUOTE = 1200
_WORD = r"[^\W_]+"
_TRIES = 5  # in one turn, which may be a pasted log that repeats itself
_SHORTEST_CLAIM = 6  # letters; anything shorter is found everywhere


class Quote:
    """Whole, contiguous sentences of one turn."""

    def __init__(self, turn: Turn, span: Span) -> None:
        self.turn = turn
        self.span = span
        self.text = turn.text[span[0] : span[1]]
        self.speaker = turn.kind

    def evidence(self, machine: str) -> dict[str, Any]:
        """An entry for a memory's `data["evidence"]`. `machine` is `ctx.guild.machine`."""
        return {
            "quote": self.text,
            "speaker": self.speaker,
            "machine": machine,
            "turn": self.turn.id,
            "span": list(self.span),
        }


def find_quote(claim: str, turns: Iterable[Turn], speakers: Sequence[str] = VOICES) -> Quote | None:
    """The sentences that hold the claim's words, in order and with none left out.

    Case, spacing and punctuation may differ. The earlier of `speakers` wins, so that an agent
    repeating the user does not take their words; then the later turn.
    """
    words = re.findall(_WORD, claim[: 2 * MAX_QUOTE])  # as written: "İ" in lower case is two signs
    if sum(map(len, words)) < _SHORTEST_CLAIM:
        return None
    longest = max(words, key=len).lower()
    likely = [turn for turn in turns if turn.kind in speakers and longest in turn.text.lower()]
    if not likely:
        return None
    pattern = re.compile(r"(?i)(?<![a-z0-9])" + r"[\W_]+".join(words) + "(?![a-z0-9])")
    likely.reverse()
    for turn in sorted(likely, key=lambda turn: speakers.index(turn.kind)):
        for match, _ in zip(pattern.finditer(turn.text), range(_TRIES), strict=False):
            if quote := widen(turn, match.span()):
                return quote
    return None


def widen(turn: Turn, span: Span) -> Quote | None:
    """A span grown to whole sentences, or in a tool's output to whole lines.

    None if it starts or ends in pasted text, is too long, or is partly forgotten.
    """
    text, (start, end) = turn.text, span
    if turn.kind in VOICES:
        spans = [(a, b) for a, b in passages(text) if a < end]
        touched = [(a, b) for a, b in spans if start < b]
        if not touched or start < touched[0][0] or touched[-1][1] < end:
            return None
        start, end = lead_in(text, spans[: len(spans) - len(touched) + 1]), touched[-1][1]
    else:
        start, end = text.rfind("\n", 0, start) + 1, f"{text}\n".index("\n", end)
    quote = Quote(turn, (start, end))
    return quote if len(quote.text) <= MAX_QUOTE and "█" not in quote.text else None


def words_of(text: str) -> list[str]:
    return re.findall(_WORD, text.lower())
