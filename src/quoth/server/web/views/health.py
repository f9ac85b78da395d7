"""Health: what is failing, what has been captured, and what it has cost."""

from datetime import timedelta
from typing import Literal

from fastapi import Response

from quoth.doors.health.status import status
from quoth.learning.distill.queue import spending
from quoth.memories import browsing
from quoth.recall.profiles import index_state
from quoth.server.web.guard import Visit, new_router

router = new_router()

SPANS = {"month": (30, 1), "year": (52, 7)}  # bars, and the days in each


@router.get("/status")
def health(page: Visit, span: Literal["month", "year"] = "month") -> Response:
    ctx = page.ctx
    # A server's queue, failures and spending are everyone's together, so only its operator's.
    operates = ctx.guild.id == page.request.app.state.service.operator.id
    spent = spending(ctx) if operates else None
    bars, days = SPANS[span]
    sessions = browsing.activity(ctx, bars, days, sessions=True)
    daily = spent["days"] if spent else {}
    tokens = {
        first: sum(daily.get(str(first + timedelta(day)), 0) for day in range(days))
        for first in sessions
    }
    return page.show(
        "health",
        report=status(ctx) if operates else None,
        span=span,
        sessions=sessions,
        memories=browsing.activity(ctx, bars, days),
        index=index_state(ctx),
        spent=spent,
        tokens=tokens,
    )
