"""Sync that nobody asked for just now: in the worker, and in hooks within a deadline."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from quoth.access.context import Context, open_home
from quoth.access.gate import PROGRAM
from quoth.errors import QuothError, Unavailable
from quoth.ledger.store import failures, local
from quoth.sharing.sync.client import STATE, is_behind, sync
from quoth.sharing.sync.connection import adopt_environment

T = TypeVar("T")

NEWS_SECONDS = 0.85  # with the imports, a second
_EVERY_SECONDS = 60
_RETRY_SECONDS = 20
_PUSH_SECONDS = 3


def sync_when_due(ctx: Context) -> bool:
    """The worker's routine. Returns whether any record moved."""
    now = time.time()
    failure = failures.get(ctx.db, failures.SYNC)
    failed = failure["time"] if failure else 0
    fresh = 0 <= now - local.get(ctx.db, local.LAST_SYNC, 0) < _EVERY_SECONDS
    if not ctx.config["sync.url"] or 0 <= now - failed < _RETRY_SECONDS:
        return False
    if fresh and not is_behind(ctx):
        return False
    try:
        report = sync(ctx, automatic=True)
    except QuothError:
        return False  # `sync` has noted it
    return bool(report.pushed or report.pulled)


def send_on(ctx: Context) -> None:
    """After a write in a process that stays. A sandbox may be gone before its worker has a turn."""
    if os.environ.get("QUOTH_URL"):
        with suppress(QuothError):
            sync_within(ctx, _PUSH_SECONDS)
    elif ctx.config["sync.url"]:
        ctx.wake_worker()


def sync_within(ctx: Context, seconds: float = NEWS_SECONDS, *, has_answered: bool = False) -> None:
    """Sync, but wait no longer than this. Raises Unavailable if the server said nothing.

    What is cut off is safe, and the worker carries on with it.
    """

    def run() -> None:
        with open_home(ctx.home, role=PROGRAM) as own:
            sync(own, automatic=True)

    with noting_failure(ctx):
        adopt_environment(ctx)
        started = local.get(ctx.db, STATE)
        try:
            within(ctx, seconds, run)
        except _CutOff:
            ctx.wake_worker()
            # Otherwise the server is there, with a lot of news.
            if not has_answered and local.get(ctx.db, STATE) == started:
                raise


class _CutOff(Unavailable):
    pass


def within(ctx: Context, seconds: float, work: Callable[[], T]) -> T:
    """What `work` returns, unless that takes too long, even in a name look-up."""
    results: list[T] = []
    errors: list[BaseException] = []

    def run() -> None:
        try:
            results.append(work())
        except BaseException as error:
            errors.append(error)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    thread.join(seconds)
    if errors:
        raise errors[0]
    if not results:
        raise _CutOff(
            f"No answer from {ctx.config['sync.url']} in time, so news from other machines "
            "may be missing. `quoth sync` tries again."
        )
    return results[0]


@contextmanager
def noting_failure(ctx: Context) -> Iterator[None]:
    try:
        yield
    except QuothError as error:
        failures.note(ctx.db, failures.SYNC, str(error))
        raise
