"""Copies of a whole SQLite store."""

from __future__ import annotations

import os
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from quoth.access.context import Context, open_home
from quoth.access.gate import AGENT, PERSON
from quoth.access.off import SWITCH
from quoth.access.projects import Place, copy_switches, project_at
from quoth.capture.after_forgetting import mend_restored
from quoth.capture.commits.follow import sort_commits
from quoth.errors import Forbidden, Invalid, StoreError
from quoth.ledger.store import choices, local, roster
from quoth.ledger.store.local import BACKUPS
from quoth.ledger.store.migrations import refuse_newer
from quoth.ledger.store.salvage import salvage
from quoth.ledger.store.sqlite import FILE, Sqlite, open_store
from quoth.memories.forget.erase import keep_survivors, scrub_if_due
from quoth.system.home import find_home, make_home

_FOLDER = "backups"


def backup(ctx: Context, path: str | os.PathLike[str] | None = None) -> str:
    """Copy the store to a new file, by default in the home's `backups` folder."""
    _refuse_agents(ctx.role)
    if not isinstance(ctx.db, Sqlite):
        raise Invalid("Back up a PostgreSQL server with pg_dump.")
    target = os.path.abspath(os.path.expanduser(path or os.path.join(ctx.home, _FOLDER)))
    if not path:
        make_home(target)
    if os.path.isdir(target):
        target = os.path.join(target, f"quoth-{_timestamp()}.db")
    if os.path.exists(target):
        raise Invalid(f"{target} exists, and a backup never overwrites. Choose another name.")
    ctx.db.copy_to(target)
    local.put(ctx.db, BACKUPS, [*local.get(ctx.db, BACKUPS, []), target])  # for `forget` to name
    return target


def restore(home: str | None, role: str, path: str) -> str | None:
    """Put a backup in the store's place. Returns where the store as it was is kept, if any.

    No choice that made things more private is undone: see `store.choices`.
    """
    _refuse_agents(role)
    home, source = find_home(home), Path(path).expanduser().resolve()
    _check(source)
    current, journal = os.path.join(home, FILE), os.path.join(home, choices.FILE)
    kept, backups = None, []
    if os.path.exists(current):
        try:
            with open_home(home, role=role) as ctx:
                kept, backups = backup(ctx), local.get(ctx.db, BACKUPS)
        except StoreError:
            if not os.path.exists(journal):
                _salvage_journal(home)
            kept = _set_aside(current)
    make_home(home)
    # Prepared aside, so that no running session sees the backup without the choices.
    with TemporaryDirectory(dir=home) as folder:
        with closing(Sqlite(str(source))) as copy:
            copy.copy_to(os.path.join(folder, FILE))
        with open_home(folder, role=PERSON) as aside:
            keep_survivors(aside, choices.events_in(journal))
        with closing(open_store(folder)) as ready, closing(Sqlite(current)) as store:
            choices.apply(ready, journal)
            store.replace_with(ready)
    with open_home(home, role=role) as ctx:
        known = [*local.get(ctx.db, BACKUPS, []), *backups, str(source), *filter(None, [kept])]
        local.put(ctx.db, BACKUPS, list(dict.fromkeys(known)))
        with ctx.db:
            choices.apply(ctx.db, journal)  # any that were made meanwhile
            _carry_off_over(ctx)
            choices.note_all(ctx.db)  # the backup may hold some from another machine
        sort_commits(ctx)
        mend_restored(ctx)
        scrub_if_due(ctx)
    return kept


def _carry_off_over(ctx: Context) -> None:
    """A store that was begun anew, as on a new machine, had other ids for its folders."""
    db, guild = ctx.db, ctx.guild
    guilds = roster.aliases(db, [guild.id])
    for id, facts in roster.facts_of(db, roster.having(db, SWITCH)).items():
        if facts["guild"] not in guilds:
            for where in roster.targets(facts, "path:"):
                project = project_at(db, guild, Place(where.partition(":")[2]))
                copy_switches(db, guild, id, project)


def _salvage_journal(home: str) -> None:
    """For a store that was damaged before it had a journal: the choices that can still be read."""
    with TemporaryDirectory(dir=home) as folder, closing(open_store(folder)) as db:
        salvage(os.path.join(home, FILE), db)
        os.replace(os.path.join(folder, choices.FILE), os.path.join(home, choices.FILE))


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
    aside = f"{store}.damaged-{_timestamp()}"
    for suffix in ("", "-wal", "-shm"):
        if os.path.exists(store + suffix):
            os.rename(store + suffix, aside + suffix)
    return aside


def _timestamp() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"


def _refuse_agents(role: str) -> None:
    if role == AGENT:
        raise Forbidden(
            "A backup holds every project's memory, so an agent cannot make or restore one. "
            "`quoth export` gives this project's."
        )
