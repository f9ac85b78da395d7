"""What capture does once a `forget` is stored: new summaries, and bookmarks without the words."""

from __future__ import annotations

from quoth.access.context import Context
from quoth.access.gate import PROGRAM
from quoth.capture.checkpoint.write import remake_checkpoint
from quoth.capture.queue import CURSOR
from quoth.ledger.store import local, roster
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
            for path, cursor in local.under(ctx.db, CURSOR).items():
                state = cursor.get("state", {})
                if not (branch := state.get("branch")):
                    continue
                if state.get("session") in sessions or any(w.spans(branch) for w in plan.wordings):
                    state["branch"] = None
                    local.put(ctx.db, CURSOR + path, cursor)
