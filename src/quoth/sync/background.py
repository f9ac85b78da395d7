"""Sync that nobody asked for just now: in the worker, and in hooks within a deadline."""

from __future__ import annotations

import os
import threading
import time
from contextlib import suppress

from quoth.access.context import Context, open_home
from quoth.access.gate import PROGRAM
from quoth.model.errors import QuothError, Unavailable
from quoth.store import local
from quoth.sync.client import FAILURE, LAST_SYNC, STATE, is_behind, sync
from quoth.sync.connection import adopt_environment

_EVERY_SECONDS = 60
_RETRY_SECONDS = 20
_JOIN_SECONDS = 10
_PUSH_SECONDS = 3


def sync_when_due(ctx: Context) -> bool:
    """The worker's chore. Returns whether any record moved."""
    now = time.time()
    failed = local.get(ctx.db, FAILURE, {"time": 0})["time"]
    fresh = 0 <= now - local.get(ctx.db, LAST_SYNC, 0) < _EVERY_SECONDS
    if not ctx.config["sync.url"] or 0 <= now - failed < _RETRY_SECONDS:
        return False
    if fresh and not is_behind(ctx):
        return False
    try:
        report = sync(ctx, unasked=True)
    except QuothError:
        return False  # `sync` has noted it
    return bool(report.pushed or report.pulled)


def join_sandbox(ctx: Context) -> None:
    """In a new sandbox, the first use by any door fetches the memory. Status shows a failure."""
    if os.environ.get("QUOTH_URL") and not ctx.config["sync.url"]:
        with suppress(QuothError):
            sync_within(ctx, _JOIN_SECONDS)


def send_on(ctx: Context) -> None:
    """After a write in a process that stays. A sandbox may be gone before its worker has a turn."""
    if os.environ.get("QUOTH_URL"):
        with suppress(QuothError):
            sync_within(ctx, _PUSH_SECONDS)
    elif ctx.config["sync.url"]:
        ctx.wake_worker()


def sync_within(ctx: Context, seconds: float) -> None:
    """Sync, but wait no longer than this, even for a name look-up. Raises Unavailable if cut off.

    What is cut off is safe, and the worker carries on with it.
    """
    try:
        adopt_environment(ctx)
        _wait_for_sync(ctx, seconds)
    except QuothError as error:
        local.put(ctx.db, FAILURE, {"time": time.time(), "message": str(error)})
        raise


def _wait_for_sync(ctx: Context, seconds: float) -> None:
    outcome: list[BaseException | None] = []

    def run() -> None:
        try:
            with open_home(ctx.home, role=PROGRAM) as own:
                sync(own, unasked=True)
            outcome.append(None)
        except BaseException as error:
            outcome.append(error)

    started = local.get(ctx.db, STATE)
    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    thread.join(seconds)
    if outcome and outcome[0]:
        raise outcome[0]
    if not outcome:
        ctx.wake_worker()
        if local.get(ctx.db, STATE) == started:  # else the server is there, with a lot of news
            raise Unavailable(
                f"No answer from {ctx.config['sync.url']} in time, so news from other machines "
                "may be missing. `quoth sync` tries again."
            )
