"""Reopening a memory, as every door does it."""

from __future__ import annotations

import time

from quoth.capture.queue import is_capturing, read_pending
from quoth.memories import lifecycle

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.ledger.records import Memory

_CATCH_UP_SECONDS = 5


def reopen(ctx: Context, id: str, reason: str = "", quote: str = "") -> Memory:
    """A `quote` may have been said a moment ago, so transcripts are read up to date first."""
    if quote and ctx.place and is_capturing(ctx):
        read_pending(ctx, time.monotonic() + _CATCH_UP_SECONDS)
    return lifecycle.reopen(ctx, id, reason, quote)
