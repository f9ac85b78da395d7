"""Loading a project's hint index at a session's start, so that its first prompt does not wait."""

from __future__ import annotations

from quoth.delivery.hints.hint import Hint
from quoth.errors import StoreError
from quoth.ledger.store import digests, jobs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context


def load_ahead(ctx: Context) -> None:
    """It is a job, since the worker may not be running yet."""
    view = Hint(ctx, "prompt", "", 0).view
    if ctx.config["worker.enabled"] and digests.exist(ctx.db, view):
        try:
            jobs.add(ctx.db, "load hints", ctx.estate, {"project": ctx.project, "view": view})
        except StoreError:
            pass  # the first hint loads the index itself
