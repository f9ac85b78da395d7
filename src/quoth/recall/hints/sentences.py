"""The sentences of an exchange that a hint may quote."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from quoth.hosts.transcripts.authorship import own_spans
from quoth.ledger.exchanges import Exchange
from quoth.ledger.records import Turn
from quoth.ledger.text import Span, is_under_prohibition, passages
from quoth.recall.hints.pastes import Pastes, reads_the_web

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
_FRONT_MATTER = re.compile(r"---\r?\n\w+:.*\n(?:.*\n){0,20}?---\s")  # as a host's memory note has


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


def quotable(exchange: Exchange, pastes: Pastes) -> Iterator[Sentence]:
    """What the user typed and what the agent said. Never a paste, nor the agent's copy of one."""
    prompt, replies = exchange.prompt, exchange.replies
    if prompt:
        own = [
            (start + a, start + b)
            for start, end in own_spans(prompt)
            for a, b in _spans(prompt.text[start:end], with_code=False)
        ]
        yield from _numbered(prompt, own, USER)
    # A page's text is not stored, so its orders cannot be told from the agent's own words.
    if reads_the_web(exchange):
        return
    earlier = [turn for turn in replies[:-1] if len(turn.text) > _SUBSTANTIAL]
    # A compaction summary retells what other exchanges hold, pastes and all.
    earlier += [turn for turn in exchange.asides if turn.data["aside"] != "summary"]
    spoken = [(turn, IN_PASSING) for turn in earlier[-_MOST_IN_PASSING:]]
    for turn, role in [*spoken, *((turn, CONCLUSION) for turn in replies[-1:])]:
        spans = _spans(turn.text, with_code=True)
        spans = [(a, b) for a, b in spans if not pastes.are_copied(turn.text[a:b], exchange)]
        yield from _numbered(turn, spans, role)


def _numbered(turn: Turn, spans: list[Span], role: int) -> Iterator[Sentence]:
    first, last = _TAKEN[role]
    if len(spans) > first + last:
        spans = spans[:first] + spans[len(spans) - last :]
    for number, (start, end) in enumerate(spans):
        yield Sentence(turn, start, end, role, number, len(spans))


def _spans(text: str, *, with_code: bool) -> list[Span]:
    """Sentences and short blocks of code, with short ones joined and very long ones left out."""
    is_cut, text = len(text) > _READ, text[:_READ]
    if front := _FRONT_MATTER.match(text):
        text = "\n" * front.end() + text[front.end() :]
    whole = passages(text)[: -1 if is_cut else None]
    found = [span for n, span in enumerate(whole) if not is_under_prohibition(text, whole[: n + 1])]
    blocks = [block.span(1) for block in _CODE.finditer(text)] if with_code else []
    joined: list[Span] = []
    for start, end in sorted(found + blocks):
        if joined and _belong_together(text, joined[-1], (start, end)):
            start = joined.pop()[0]
        elif (start, end) in blocks and _is_forbidden(text, whole, (start, end)):
            continue
        joined.append((start, end))
    return [(a, b) for a, b in joined if _SHORTEST <= b - a <= _LONGEST and "█" not in text[a:b]]


def _is_forbidden(text: str, sentences: list[Span], block: Span) -> bool:
    before = [span for span in sentences if span[1] <= block[0]]
    return is_under_prohibition(text, [*before[-1:], block])


def _belong_together(text: str, first: Span, second: Span) -> bool:
    gap = text[first[1] : second[0]]
    if second[1] - first[0] > _JOINED or len(gap) > 12 or text.startswith("#", second[0]):
        return False
    is_tag = second[1] - second[0] < _TAG and "\n\n" not in gap
    return first[1] - first[0] < _STANDS_ALONE or is_tag
