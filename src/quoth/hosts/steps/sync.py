"""Sync at the moments that cannot leave it to the worker. An unconnected store loads none of it."""

from __future__ import annotations

import os
import time

from quoth.access.context import JOINED
from quoth.model.errors import QuothError
from quoth.store import local
from quoth.system.switches import switched_on
from quoth.system.tables import load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.hosts.moment import Moment
    from quoth.hosts.reply import Reply

_JUST_NOW_SECONDS = 2


def fetch_news(ctx: Context, moment: Moment, reply: Reply) -> None:
    if ctx.config["sync.url"] or os.environ.get("QUOTH_URL"):
        # A sandbox that has only now joined has had its wait.
        has_waited = 0 <= time.time() - local.get(ctx.db, JOINED, 0) < _JUST_NOW_SECONDS
        problem = local.get(ctx.db, "failure:sync", {}).get("message") if has_waited else _sync(ctx)
        if problem and switched_on("QUOTH_REQUIRED"):
            reply.notify(f"quoth: {problem} Prompts are stopped while QUOTH_REQUIRED is set.")


def require_server(ctx: Context, moment: Moment, reply: Reply) -> None:
    """In required mode, a prompt does not go ahead on memory that is known to be behind."""
    if not switched_on("QUOTH_REQUIRED") or not local.get(ctx.db, "failure:sync"):
        return
    if problem := _sync(ctx):
        reply.block(f"quoth: {problem} The prompt was stopped because QUOTH_REQUIRED is set.")


def push_from_sandbox(ctx: Context, moment: Moment, reply: Reply) -> None:
    """A sandbox may be gone before its worker gets a turn."""
    if os.environ.get("QUOTH_URL"):
        load("quoth.capture.queue:catch_up")(ctx, time.monotonic() + 1, moment.transcript)
        load("quoth.sync.background:send_on")(ctx)


def _sync(ctx: Context) -> str | None:
    try:
        load("quoth.sync.background:sync_within")(ctx)
    except QuothError as error:
        return str(error)
    return None
