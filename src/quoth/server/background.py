"""A server's background work. Every replica offers to do it, and the database says who does."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from quoth.access.context import Context
from quoth.errors import QuothError
from quoth.ledger.store import local, tokens
from quoth.ledger.times import DAY
from quoth.recall import profiles
from quoth.recall.embed_backlog import fetch_models, load_models
from quoth.server.errors import log_fault
from quoth.server.service import Service
from quoth.worker import run_next_job

_POLL_SECONDS = 5
_GATHER_SECONDS = 0.5  # so that a stream of writes is embedded in batches
_STOP_SECONDS = 5
_EXPIRED_STAY = 30 * DAY  # so that a token is refused as expired, not as unknown


@contextmanager
def working(service: Service) -> Iterator[None]:
    stop = threading.Event()
    thread = threading.Thread(target=_work, args=(service, stop), daemon=True)
    thread.start()
    threading.Thread(target=_warm_up, args=(service,), daemon=True).start()
    try:
        yield
    finally:
        stop.set()
        service.written.set()
        thread.join(_STOP_SECONDS)  # what is cut short is taken up again


def remove_expired(ctx: Context) -> bool:
    """A chore, once a day."""
    now = time.time()
    if not 0 <= now - local.get(ctx.db, "expired:removed", 0) < DAY:
        with ctx.db:
            tokens.remove_expired(ctx.db, now - _EXPIRED_STAY)
            tokens.remove_expired_oauth(ctx.db)
            local.put(ctx.db, "expired:removed", now)
    return False


def _warm_up(service: Service) -> None:
    """Each replica searches with models of its own. The embedding chore reports what fails."""
    with suppress(QuothError):
        with service.connection() as db:
            profile = profiles.chosen(ctx := service.own_context(db))
        if profile:  # these read only the settings
            fetch_models(ctx, profile)
            load_models(ctx, profile)


def _work(service: Service, stop: threading.Event) -> None:
    while not stop.is_set():
        service.written.clear()
        try:
            worked = _step(service)
        except Exception as error:  # the database is away, and may come back
            log_fault(error)
            worked = False
        if not worked:
            service.written.wait(_POLL_SECONDS)
        if not worked or service.written.is_set():
            stop.wait(_GATHER_SECONDS)


def _step(service: Service) -> bool:
    with service.connection() as db:
        ctx = service.own_context(db)
        if run_next_job(ctx):
            return True
        if not db.claim("chores"):
            return False
        try:
            return service.chores.run_some(ctx)
        finally:
            db.release("chores")
