"""What capture does once a `forget` is stored: new summaries, and bookmarks without the words."""

from __future__ import annotations

from collections.abc import Callable

from quoth.access.context import Context
from quoth.access.gate import PROGRAM
from quoth.capture.checkpoint.write import remake_checkpoint
from quoth.capture.queue import CURSOR
from quoth.ledger.store import hints, local, roster, writes
from quoth.ledger.store.database import Database
from quoth.ledger.store.screening import withhold_in
from quoth.memories.forget.plan import Plan


def mend_capture(ctx: Context, plan: Plan) -> None:
    for erased in plan.remade:
        if roster.facts(ctx.db, erased.author).get("type") == "agent":
            own = ctx.replace(role=PROGRAM, agent=erased.author, project=erased.project, place=None)
            if own.remembering and own.private in erased.audience:
                remake_checkpoint(own, erased)
    sessions = {session for _, session in plan.sessions}
    if plan.wordings or sessions:
        with ctx.db:
            _drop_branches(
                ctx.db,
                lambda session, name: (
                    session in sessions or any(wording.spans(name) for wording in plan.wordings)
                ),
            )


def mend_restored(ctx: Context) -> None:
    """A backup's bookmarks and log of hints may hold what has been forgotten since."""
    db = ctx.db

    def is_kept_out(text: str) -> bool:
        return withhold_in(db, ctx.guild.person, text) != text

    with db:
        hints.forget_cues(db, is_kept_out)
        _drop_branches(
            db,
            lambda session, name: (
                bool(roster.having(db, f"{roster.FORGOT}{session}")) or is_kept_out(name)
            ),
        )
        local.put(db, writes.SCRUB_DUE, True)


def _drop_branches(db: Database, is_forgotten: Callable[[str, str], bool]) -> None:
    """From the bookmarks for whose session and branch that is true."""
    for path, cursor in local.under(db, CURSOR).items():
        state = cursor.get("state", {})
        if state.get("branch") and is_forgotten(state.get("session"), state["branch"]):
            state["branch"] = None
            local.put(db, CURSOR + path, cursor)
