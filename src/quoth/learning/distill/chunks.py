"""A session's unread turns in chunks of whole exchanges, each of which is one call to a model."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import zip_longest

from quoth.access.context import Context
from quoth.learning.distill.excerpts import Excerpt, excerpt, is_an_answer
from quoth.learning.distill.queue import distilled_to
from quoth.ledger.exchanges import Exchange, exchanges
from quoth.ledger.records import Turn
from quoth.ledger.store import turns as stored_turns

CHUNK_BYTES = 24_000


@dataclass
class Chunk:
    parts: list[tuple[Exchange, Excerpt]] = field(default_factory=list)
    is_last: bool = False

    @property
    def turns(self) -> list[Turn]:
        """Those that the model is shown, in whole or in part."""
        return list({turn.id: turn for _, shown in self.parts for turn in shown.turns}.values())

    @property
    def last_seq(self) -> int:
        """Of every turn that it covers. One that was stored late lies beyond the next chunks."""
        covered = [turn for exchange, _ in self.parts for turn in exchange.turns]
        in_place = [turn for turn in covered if self.is_last or "late" not in turn.meta]
        return max(turn.seq for turn in in_place or covered)

    @property
    def text(self) -> str:
        return "\n".join(line for _, shown in self.parts for line in shown.lines)

    @property
    def is_worth_asking(self) -> bool:
        return any(shown.is_worth_asking for _, shown in self.parts)


def own_turns(ctx: Context, session: str, after: int = 0) -> list[Turn]:
    found = stored_turns.session_turns(ctx.db, ctx.searchable, session, after=after)
    return [turn for turn in found if ctx.owns(turn.audience)]


def unread(ctx: Context, session: str, room: int = CHUNK_BYTES) -> Iterator[Chunk]:
    return chunks(own_turns(ctx, session, distilled_to(ctx, session)), room)


def chunks(turns: Iterable[Turn], room: int = CHUNK_BYTES) -> Iterator[Chunk]:
    """Each holds up to `room` bytes, or else a single exchange."""
    every = exchanges(turns)
    chunk, seen, size, at = Chunk(), set[str](), 0, 0
    pairs = list(zip_longest(every, every[1:]))
    while at < len(pairs):
        exchange, following = pairs[at]
        shown = excerpt(exchange, following, seen)
        size += sum(len(line.encode()) + 1 for line in shown.lines)
        if size <= room or not chunk.parts:
            chunk.parts.append((exchange, shown))
            at += 1
            continue
        if is_an_answer(exchange) and len(chunk.parts) > 1:  # it stays with its question
            chunk.parts.pop()
            at -= 1
        yield chunk
        chunk, seen, size = Chunk(), set(), 0
    if chunk.parts:
        chunk.is_last = True
        yield chunk
