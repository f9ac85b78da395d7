"""`keep_turns`: how long turns stay. Memories keep their quotes when the turns go."""

from __future__ import annotations

import time

from quoth.model.times import DAY
from quoth.store import keywords, ledger, local, transcripts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context

_PROGRESS = "capture:expiry"
_EVERY_SECONDS = 3600
_SLICE = 500


def horizon(ctx: Context) -> float:
    """Turns from before this time are not kept."""
    keep = ctx.config["keep_turns"]
    if keep == "forever":
        return float("-inf")
    return float("inf") if keep in ("none", 0) else time.time() - keep * DAY


def expire_turns(ctx: Context) -> bool:
    """Drop a slice of the turns that are past their time. Returns whether there may be more."""
    keep, now = ctx.config["keep_turns"], time.time()
    if keep == "forever":
        return False
    done = local.get(ctx.db, _PROGRESS, {})
    after = done.get("after", 0) if done.get("keep") == keep else 0
    if not after and done.get("keep") == keep and 0 <= now - done["time"] < _EVERY_SECONDS:
        return False
    with ctx.db:
        old = transcripts.turns_older_than(ctx.db, min(horizon(ctx), 1e18), after, _SLICE)
        ledger.drop(ctx.db, old)
        if after and not old:
            keywords.scrub(ctx.db)
        local.put(
            ctx.db, _PROGRESS, {"keep": keep, "time": now, "after": old[-1].seq if old else 0}
        )
    return bool(old)
