"""The tokens that distillation has spent, by day in UTC, on all of a store's projects together."""

from __future__ import annotations

import time

from quoth.model.times import to_iso
from quoth.store import local

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from quoth.access.context import Context

_SPENT = "spent:"


def spending(ctx: Context) -> dict[str, Any]:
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
