"""The overviews. Home has the work in progress, the hints and habits, and whether they help."""

from datetime import timedelta
from typing import Literal

from fastapi import Response

from quoth.access.context import Context
from quoth.delivery.hints import history, log
from quoth.doors.health.status import status
from quoth.errors import Invalid
from quoth.learning.chores import CHORES
from quoth.learning.distill.queue import spending
from quoth.learning.habits import manage
from quoth.learning.habits.read import list_habits
from quoth.memories import browsing
from quoth.recall.profiles import index_state
from quoth.recall.sessions.listing import in_progress
from quoth.server.web.guard import Field, Offset, Visit, new_router

router = new_router()

_HINTS, _MOST_HINTS = 5, 200
_NOTICES = {
    "muted": "Muted. Those words will not be given as a hint again. Search still finds them.",
    "unmuted": "Unmuted. Those words may be given as a hint again.",
    "ruled": "The habit is now a rule, in every briefing.",
    "bound": "Accepted. Your agent will be told just before that chore.",
    "dismissed": "Dismissed. That habit will not be offered or told again.",
}

Span = Literal["month", "year"]
SPANS = {"month": (30, 1), "year": (52, 7)}  # bars, and the days in each


@router.get("/")
def home(
    page: Visit,
    project: str = "",
    span: Span | None = None,
    hints: Offset = 0,
    done: str = "",
) -> Response:
    ctx, chosen = page.in_project(project)
    if not ctx:
        return page.show("home", **chosen)
    count = min(hints or _HINTS, _MOST_HINTS)
    given = log.latest_hints(ctx, count + 1)
    span = span or _span_with_sessions(ctx)
    bars, days = SPANS[span]
    sessions = browsing.activity(ctx, bars, days, sessions=True)
    counts, tokens = history.over_time(ctx, sessions, days)
    return page.show(
        "home",
        notice=_NOTICES.get(done),
        remembering=ctx.remembering,
        branches=in_progress(ctx),
        hints=given[:count],
        shown=hints,
        more=count * 4 if given[count:] and count < _MOST_HINTS else None,
        habits=[(habit, manage.wording(habit)) for habit in list_habits(ctx)],
        chores=CHORES,
        effects=log.hint_stats(ctx)["habits"],
        span=span,
        plots={"sessions": sessions, "hints": counts, "tokens": tokens},
        **chosen,
    )


def _span_with_sessions(ctx: Context) -> Span:
    return "month" if any(browsing.activity(ctx, 1, 30, sessions=True).values()) else "year"


@router.post("/hints/{change}")
def mute(
    page: Visit, change: Literal["mute", "unmute"], id: Field, project: Field, hints: Field = ""
) -> Response:
    log.mute(page.ctx, id, on=change == "mute")
    return page.go("/", f"{change}d", project=project, hints=hints)


@router.post("/habits/accept")
def accept(page: Visit, id: Field, project: Field, text: Field, chore: Field = "") -> Response:
    """As a rule for every session, or with `chore`, as a hint before that."""
    ctx = browsing.beside(page.ctx, project)
    # Unchanged, it stays tied to the turn that it repeats, and is erased with it.
    own = None if text.strip() == manage.wording(manage.get_habit(ctx, id)) else text
    if own is not None and not own.strip():
        raise Invalid("Write the words that your agent is to be told.")
    if chore:
        manage.bind(ctx, id, chore, own)
    else:
        manage.make_rule(ctx, id, own)
    return page.go("/", "bound" if chore else "ruled", project=project)


@router.post("/habits/dismiss")
def dismiss(page: Visit, id: Field, project: Field) -> Response:
    manage.dismiss(browsing.beside(page.ctx, project), id)
    return page.go("/", "dismissed", project=project)


# Health: what is failing, what has been captured, and what it has cost.


@router.get("/status")
def health(page: Visit, span: Span | None = None) -> Response:
    ctx = page.ctx
    span = span or _span_with_sessions(ctx)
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
