"""Distilling a session one chunk at a time, from where it was left and within the day's cap."""

from collections.abc import Iterator

from quoth.access.context import Context
from quoth.capture.backends.backend import Backend
from quoth.capture.distillation.asking import ANSWER_TOKENS, ask
from quoth.capture.distillation.background import Background
from quoth.capture.distillation.chunks import CHUNK_BYTES, Chunk, chunks
from quoth.capture.distillation.keeping import Keeper
from quoth.model.records import Memory, Turn
from quoth.store import local, reads
from quoth.system import locks

OVERHEAD_TOKENS = 1500 + ANSWER_TOKENS  # with the instructions and the known memories
_SMALLEST_CHUNK = 1500
_PAGE = 500


def new_turns(ctx: Context, session: str) -> Iterator[Turn]:
    view, after = ctx.view, local.get(ctx.db, _cursor(ctx, session), 0)
    while page := reads.session_turns(ctx.db, view, session, after=after, limit=_PAGE):
        yield from (turn for turn in page if ctx.owns(turn.audience))
        after = page[-1].seq


def mark_distilled(ctx: Context, session: str, seq: int) -> None:
    local.put(ctx.db, _cursor(ctx, session), seq)


def chunk_size(ctx: Context, failures: int = 0) -> int:
    """Small enough for the cap, and halved with each failure, in case the model choked on it."""
    affordable: int = 3 * (ctx.config["distil.daily_tokens"] - OVERHEAD_TOKENS)
    return max(min(CHUNK_BYTES, affordable) >> failures, _SMALLEST_CHUNK)


def distil_chunk(
    ctx: Context, session: str, failures: int = 0
) -> tuple[Chunk | None, list[Memory]]:
    """The session's next chunk, if it has one, and what came of it. Raises Unavailable."""
    # One call at a time, or the worker and a backfill could both pay for the same turns.
    with locks.lock(ctx.home, "distil.lock", wait=-1):
        chunk = next(chunks(new_turns(ctx, session), chunk_size(ctx, failures)), None)
        if not chunk:
            return None, []
        if not chunk.is_worth_asking:
            mark_distilled(ctx, session, chunk.last_seq)
            return chunk, []
        known = Background(ctx, session)
        backend = Backend.configured(ctx.home, ctx.config)
        answer = ask(ctx, backend, known.question(chunk.text, is_last=chunk.is_last))
        keeper = Keeper(ctx, chunk.turns, known, batch=chunk.turns[0].id)
        kept = keeper.keep(
            answer, is_last=chunk.is_last, then=lambda: mark_distilled(ctx, session, chunk.last_seq)
        )
        return chunk, kept


def _cursor(ctx: Context, session: str) -> str:
    return f"distilled:{ctx.estate}:{session}"
