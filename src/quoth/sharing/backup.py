"""Copies of a whole SQLite store."""

from __future__ import annotations

import os
import time
from contextlib import closing
from pathlib import Path

from quoth.access.context import Context, open_home
from quoth.access.gate import AGENT
from quoth.errors import Forbidden, Invalid, StoreError
from quoth.ledger.store import exchange, local, tokens, writes
from quoth.ledger.store.migrations import refuse_newer
from quoth.ledger.store.sqlite import FILE, Sqlite
from quoth.memories.forget.erase import scrub_if_due
from quoth.system.home import find_home, make_home

BACKUPS = "backups"


def backup(ctx: Context, path: str | os.PathLike[str] | None = None) -> str:
    """Copy the store to a new file, by default in the home's `backups` folder."""
    _refuse_agents(ctx.role)
    if not isinstance(ctx.db, Sqlite):
        raise Invalid("Back up a PostgreSQL server with pg_dump.")
    target = os.path.abspath(os.path.expanduser(path or os.path.join(ctx.home, BACKUPS)))
    if not path:
        make_home(target)
    if os.path.isdir(target):
        target = os.path.join(target, f"quoth-{_stamp()}.db")
    if os.path.exists(target):
        raise Invalid(f"{target} exists, and a backup never overwrites. Choose another name.")
    ctx.db.copy_to(target)
    local.put(ctx.db, BACKUPS, [*local.get(ctx.db, BACKUPS, []), target])  # for `forget` to name
    return target


def restore(home: str | None, role: str, path: str) -> str | None:
    """Put a backup in the store's place. Returns where the store as it was is kept, if any.

    What was forgotten since the backup stays forgotten, and a token that was revoked, revoked.
    """
    _refuse_agents(role)
    home, source = find_home(home), Path(path).expanduser().resolve()
    _check(source)
    current = os.path.join(home, FILE)
    kept, tombstones, backups, revoked = None, [], [], []
    if os.path.exists(current):
        try:
            with open_home(home, role=role) as ctx:
                kept, tombstones = backup(ctx), exchange.tombstones(ctx.db)
                backups, revoked = local.get(ctx.db, BACKUPS), tokens.revoked(ctx.db)
        except StoreError:
            kept = _set_aside(current)
    make_home(home)
    with closing(Sqlite(current)) as store, closing(Sqlite(str(source))) as copy:
        store.replace_with(copy)
    with open_home(home, role=role) as ctx:
        known = [*local.get(ctx.db, BACKUPS, []), *backups, str(source), *filter(None, [kept])]
        local.put(ctx.db, BACKUPS, list(dict.fromkeys(known)))
        with ctx.db:
            writes.append(ctx.db, tombstones)
            for id in revoked:
                tokens.spend(ctx.db, id)
        scrub_if_due(ctx)
    return kept


def _check(source: Path) -> None:
    if not source.is_file():
        raise Invalid(f"There is no file {source}. `quoth backup` prints where it puts one.")
    try:
        with closing(Sqlite(str(source))) as copy:
            refuse_newer(copy)
            whole = copy.version() and copy.is_whole()
    except StoreError as error:
        raise Invalid(f"{source} cannot be restored, and nothing was changed. {error}") from error
    if not whole:
        raise Invalid(f"{source} is not a whole quoth backup. Nothing was changed.")


def _set_aside(store: str) -> str:
    aside = f"{store}.damaged-{_stamp()}"
    for suffix in ("", "-wal", "-shm"):
        if os.path.exists(store + suffix):
            os.rename(store + suffix, aside + suffix)
    return aside


def _stamp() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"


def _refuse_agents(role: str) -> None:
    if role == AGENT:
        raise Forbidden(
            "A backup holds every project's memory, so an agent cannot make or restore one. "
            "`quoth export` gives this project's."
        )
