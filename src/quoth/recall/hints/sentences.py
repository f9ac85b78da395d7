"""The sentences of an exchange that a hint may quote."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from quoth.hosts.transcripts.authorship import typed_spans
from quoth.ledger.exchanges import Exchange
from quoth.ledger.records import Turn
from quoth.ledger.text import Span, is_under_prohibition, passages

USER, CONCLUSION, IN_PASSING = range(3)

_SHORTEST = 18
_STANDS_ALONE = 60  # a shorter sentence is quoted with the next
_TAG = 35  # and so short a one with the one before
_JOINED = 260
_LONGEST = 340
_READ = 12_000
_SUBSTANTIAL = 400  # a shorter message before the conclusion only says what the agent will do next
# How many sentences are taken from the start of a message, and from its end.
_TAKEN = {USER: (5, 3), CONCLUSION: (22, 8), IN_PASSING: (8, 0)}
_MOST_IN_PASSING = 8
_CODE = re.compile(r"(?ms)^ *```[^\n]*\n(.*?)\n *```")
_REPEATED_WORDS = 6


class Sentence(NamedTuple):
    turn: Turn
    start: int
    end: int
    role: int
    number: int  # in its message
    among: int

    @property
    def text(self) -> str:
        return self.turn.text[self.start : self.end]


def quotable(exchange: Exchange) -> Iterator[Sentence]:
    """What the user typed and what the agent said. Never a paste, nor the agent's copy of one."""
    prompt, replies = exchange.prompt, exchange.replies
    typed = typed_spans(prompt.text) if prompt and _is_users_wording(prompt) else []
    if prompt and typed:
        own = [
            (start + a, start + b)
            for start, end in typed
            for a, b in _spans(prompt.text[start:end], with_code=False)
        ]
        yield from _numbered(prompt, own, USER)
    foreign = _runs(_outside(prompt.text, typed)) if prompt and prompt.kind == "user" else set()
    earlier = [turn for turn in replies[:-1] if len(turn.text) > _SUBSTANTIAL]
    # A compaction summary retells what other exchanges hold, pastes and all.
    earlier += [turn for turn in exchange.asides if turn.data["aside"] != "summary"]
    spoken = [(turn, IN_PASSING) for turn in earlier[-_MOST_IN_PASSING:]]
    for turn, role in [*spoken, *((turn, CONCLUSION) for turn in replies[-1:])]:
        spans = _spans(turn.text, with_code=True)
        spans = [(a, b) for a, b in spans if not _copies(turn.text[a:b], foreign)]
        yield from _numbered(turn, spans, role)


def _is_users_wording(turn: Turn) -> bool:
    return turn.kind == "user" and turn.data.get("answer") != "chosen"


def _numbered(turn: Turn, spans: list[Span], role: int) -> Iterator[Sentence]:
    first, last = _TAKEN[role]
    if len(spans) > first + last:
        spans = spans[:first] + spans[len(spans) - last :]
    for number, (start, end) in enumerate(spans):
        yield Sentence(turn, start, end, role, number, len(spans))


def _spans(text: str, *, with_code: bool) -> list[Span]:
    """Sentences and short blocks of code, with short ones joined and very long ones left out."""
    text = text[:_READ]
    whole = passages(text)
    found = [span for n, span in enumerate(whole) if not is_under_prohibition(text, whole[: n + 1])]
    if with_code:
        found = sorted(found + [block.span(1) for block in _CODE.finditer(text)])
    joined: list[Span] = []
    for start, end in found:
        if joined and _belong_together(text, joined[-1], (start, end)):
            start = joined.pop()[0]
        joined.append((start, end))
    return [(a, b) for a, b in joined if _SHORTEST <= b - a <= _LONGEST and "█" not in text[a:b]]


def _belong_together(text: str, first: Span, second: Span) -> bool:
    gap = text[first[1] : second[0]]
    if second[1] - first[0] > _JOINED or len(gap) > 12 or text.startswith("#", second[0]):
        return False
    is_tag = second[1] - second[0] < _TAG and "\n\n" not in gap
    return first[1] - first[0] < _STANDS_ALONE or is_tag


def _outside(text: str, spans: list[Span]) -> str:
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    return " ".join(text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))


def _runs(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text[:100_000].lower())
    return set(zip(*(words[n:] for n in range(_REPEATED_WORDS)), strict=False))


def _copies(text: str, foreign: set[tuple[str, ...]]) -> bool:
    own = _runs(text) if foreign else set()
    return 3 * len(own & foreign) > len(own)
