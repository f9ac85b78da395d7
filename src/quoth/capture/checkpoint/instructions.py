"""Standing instructions: the user's own sentences that are worded to last.

Precision comes first. One that is missed can still be found by search; one that is wrong is
put before the agent in every session.
"""

from __future__ import annotations

import re

from quoth.access.other_projects import own_view
from quoth.access.scopes import without_colleagues
from quoth.capture.checkpoint.plain_speech import is_plain
from quoth.capture.checkpoint.rule_wording import (
    LONGEST,
    is_lasting,
    may_be_lasting,
    without_opener,
)
from quoth.hosts.transcripts.authorship import typed_spans
from quoth.ledger.records import Event, derive_id
from quoth.ledger.store import memories, writes
from quoth.ledger.text import sentences
from quoth.memories.evidence.quotes import Quote, widen, words_of
from quoth.memories.write import draft, store_memories

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.ledger.records import Memory, Turn
    from quoth.ledger.text import Span

_LOOKED_BACK = 2000
_MOST = 30  # in one message
_COMPARED = 300
_DOUBT = "It stood among words that may be someone else's. Is it your own rule?"
# A prompt that casts the agent in a part: its rules last as long as the part.
_ROLE_PLAY = r"(?i)(?:please )?(?:you are an? |you're an? |act as |pretend |ignore all )"


class Instruction(Quote):
    """`doubtful` unless its message is plainly the user's own talk. It is then only proposed."""

    def __init__(self, turn: Turn, span: Span, doubtful: bool) -> None:
        super().__init__(turn, span)
        self.doubtful = doubtful


def instructions_in(turn: Turn) -> list[Instruction]:
    text = turn.text
    if turn.kind != "user" or not may_be_lasting(text) or re.match(_ROLE_PLAY, text):
        return []
    if turn.data.get("answer") == "chosen":  # the agent worded it
        return []
    found: dict[tuple[int, int], Quote] = {}
    typed, opening, previous = typed_spans(text), "", 0
    tries = _MOST if len(text) <= 10 * _LOOKED_BACK else 3  # each reads the whole text again
    for start, end in sentences(text) if typed else ():
        sentence = text[start:end]
        opening = opening if previous and "\n\n" not in text[previous:start] else sentence
        previous = end
        if any(a <= start and end <= b for a, b in typed) and is_lasting(sentence, opening):
            if (tries := tries - 1) < 0:
                break
            quote = widen(turn, (start, end))
            if quote and len(quote.text) <= LONGEST and not _hands_over(quote, start):
                found[quote.span] = quote
    # Items of one list each widen back to its head, so the last holds them all.
    spans = list({span[0]: span for span in found}.values())
    doubtful = bool(spans) and not is_plain(text, typed, spans)
    return [Instruction(turn, span, doubtful) for span in spans]


def store_instructions(ctx: Context, quotes: list[Instruction]) -> int:
    """Keep each instruction once; saying it again only makes it recent. Returns the new ones."""
    added = 0
    for quote in quotes:
        # One id for the memory and for the repeat, so that a second reading makes neither.
        id, turn = instruction_id(quote.turn.id, quote.span[0]), quote.turn
        if writes.known(ctx.db, [id]):
            continue
        shared = {"id": id, "time": turn.time, "session": turn.session, "sources": [turn.id]}
        if earlier := _said_before(ctx, quote):
            if quote.doubtful:  # it lends the rule no weight
                continue
            meta = {"target": "repeated", "said": {"turn": turn.id, "span": list(quote.span)}}
            repeat = Event(kind="noted", author=ctx.estate, subject=earlier.id, meta=meta, **shared)  # type: ignore[arg-type]
            writes.append(ctx.db, [repeat])
        else:
            added += len(store_memories(ctx, [rule_from(ctx, quote, id)], merge=False))
    return added


def instruction_id(turn: str, start: int) -> str:
    return derive_id("instruction", turn, start)


def rule_from(ctx: Context, quote: Instruction, id: str) -> Memory:
    """A rule that is not yet stored, and that will wait for review if the quote is doubtful."""
    turn, data = quote.turn, {"evidence": [quote.evidence(ctx.guild.machine)]}
    origin = {"time": turn.time, "session": turn.session, "sources": [turn.id]}
    memory = draft(ctx, quote.text, "rule", trust="verbatim", id=id, data=data, **origin)
    if quote.doubtful:
        memory.status, memory.data["reason"] = "pending", _DOUBT
    return memory


def _said_before(ctx: Context, quote: Instruction) -> Memory | None:
    """The same words, still standing, or set aside only after they were said here."""
    readable = own_view(ctx, without_colleagues(ctx, ctx.readable))
    words = _gist(quote.text)
    rules = memories.newest_of_kind(ctx.db, readable, "rule", "quoted", _COMPARED)
    for status in ("closed", "superseded", "rejected", "pending"):
        rules += memories.newest_of_kind(ctx.db, readable, "rule", "quoted", _COMPARED, status)
    for other in [*memories.same_text(ctx.db, readable, quote.text), *rules]:
        if other.kind == "rule" and other.is_persons_words and _gist(other.text) == words:
            events = writes.events_on(ctx.db, other.id)
            if other.status == "pending" and quote.doubtful:
                return other
            ended = [event.time for event in events if event.kind != "noted"]
            if other.status == "live" or quote.turn.time <= max(ended, default=0):
                return other
    return None


def _gist(text: str) -> list[str]:
    return words_of(without_opener(text))


def _hands_over(quote: Quote, start: int) -> bool:
    """Whether the words before it present it as someone else's text, or as part of one task."""
    before = quote.turn.text[:start].lower()
    heads = re.findall(r"(?m)^.{0,300}:(?=\s)|^\w+(?: \w+)?$", before[-_LOOKED_BACK:])
    presents = (
        r"\b(?:here'?s|here is|this is|following|says?|said|wrote|reads|plan|logs?|output|error"
        r"|spec"
        r"|prompt|message|comments?|review|feedback|issue|ticket|readme|docs?|example|translate|text"
        r"|requirements?|steps|task|todo|proposed|implement|should|add|write|paste[d]?)\b"
    )
    ours = r"\b(?:rules?|conventions?|remember|from now on|going forward|preferences?)\b"
    return any(re.search(presents, head) and not re.search(ours, head) for head in heads)
