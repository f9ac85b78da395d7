"""Sync at the events that cannot leave it to the worker. An unconnected store loads none of it."""

from __future__ import annotations

import os
import time

from quoth.access.context import JOINED
from quoth.errors import QuothError
from quoth.ledger.store import failures, local
from quoth.system.home import switched_on

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.hosts.dialect import HookEvent, Reply

_JUST_NOW_SECONDS = 2


def fetch_news(ctx: Context, event: HookEvent, reply: Reply) -> None:
    if ctx.config["sync.url"] or os.environ.get("QUOTH_URL"):
        # A sandbox that has only now joined has had its wait.
        has_waited = 0 <= time.time() - local.get(ctx.db, JOINED, 0) < _JUST_NOW_SECONDS
        problem = failures.message_of(ctx.db, failures.SYNC) if has_waited else _sync(ctx)
        if problem and switched_on("QUOTH_REQUIRED"):
            reply.notify(f"quoth: {problem} Prompts are stopped while QUOTH_REQUIRED is set.")


def require_server(ctx: Context, event: HookEvent, reply: Reply) -> None:
    """In required mode, a prompt does not go ahead on memory that is known to be behind."""
    if not switched_on("QUOTH_REQUIRED") or not failures.get(ctx.db, failures.SYNC):
        return
    if problem := _sync(ctx):
        reply.block(f"quoth: {problem} The prompt was stopped because QUOTH_REQUIRED is set.")


def push_from_sandbox(ctx: Context, event: HookEvent, reply: Reply) -> None:
    """A sandbox may be gone before its worker gets a turn."""
    if os.environ.get("QUOTH_URL"):
        from quoth.capture.queue import read_pending
        from quoth.sharing.sync.background import send_on

        read_pending(ctx, time.monotonic() + 1, event.transcript)
        send_on(ctx)


def _sync(ctx: Context) -> str | None:
    try:
        from quoth.sharing.sync.background import sync_within

        sync_within(ctx)
    except QuothError as error:
        return str(error)
    return None
