"""How far each session is distilled, which ones wait, and the tokens spent on each day in UTC."""

from __future__ import annotations

import time

from quoth.capture.queue import DISTIL
from quoth.ledger.store import jobs, local
from quoth.ledger.times import to_iso

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    from quoth.access.context import Context

    class Spending(TypedDict):
        """Tokens: the daily cap, and those spent."""

        backend: str
        cap: int
        today: int
        total: int
        days: dict[str, int]


FAILURE = "distillation"
PREFERENCE = "preference"  # the tag of a lesson on how the user wants work done

_SPENT = "spent:"


def distilled_to(ctx: Context, session: str) -> int:
    """The seq of the last turn of a session that a model has read, or that code passed over."""
    return int(local.get(ctx.db, f"distilled:{ctx.estate}:{session}", 0))


def mark_distilled(ctx: Context, session: str, seq: int) -> None:
    local.put(ctx.db, f"distilled:{ctx.estate}:{session}", max(seq, distilled_to(ctx, session)))


def resume_capped(ctx: Context) -> None:
    """Let the sessions that wait for tokens try now: the cap may have been raised."""
    for job in jobs.queued(ctx.db):
        if job.kind == DISTIL and "capped" in job.arguments:
            jobs.add(ctx.db, DISTIL, job.key, job.arguments)


def spending(ctx: Context) -> Spending:
    days = dict(sorted(local.under(ctx.db, _SPENT).items()))
    return {
        "backend": ctx.config["distil.backend"],
        "cap": ctx.config["distil.daily_tokens"],
        "today": days.get(today(), 0),
        "total": sum(days.values()),
        "days": days,
    }


def left_today(ctx: Context) -> int:
    return int(ctx.config["distil.daily_tokens"] - local.get(ctx.db, _SPENT + today(), 0))


def spend(ctx: Context, day: str, tokens: int) -> None:
    with ctx.db:
        local.put(ctx.db, _SPENT + day, local.get(ctx.db, _SPENT + day, 0) + tokens)


def today() -> str:
    return to_iso(time.time())[:10]


def tokens_in(text: str) -> int:
    """An estimate, on the high side for English."""
    return len(text.encode("utf-8", "replace")) * 2 // 7
