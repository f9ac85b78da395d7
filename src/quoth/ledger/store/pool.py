"""Connections for a process that serves many requests at once."""

from typing import Protocol

from quoth.errors import Invalid
from quoth.ledger.store.database import Database
from quoth.ledger.store.sqlite import open_store
from quoth.system.installer import require_server_extra

SIZE = 16


class Pool(Protocol):
    def take(self) -> Database: ...
    def give_back(self, db: Database) -> None: ...
    def close(self) -> None: ...


class SqlitePool:
    def __init__(self, home: str) -> None:
        self._home = home
        self._idle: list[Database] = [open_store(home)]

    def take(self) -> Database:
        try:
            return self._idle.pop()
        except IndexError:
            return open_store(self._home)

    def give_back(self, db: Database) -> None:
        self._idle.append(db)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()


def open_pool(home: str, url: str | None = None) -> Pool:
    """The PostgreSQL database at `url`, else the home's store. Creates or upgrades it."""
    if not url:
        return SqlitePool(home)
    from quoth.ledger.store.postgres import PostgresPool

    pool: Pool = PostgresPool(postgres_url(url), SIZE)
    return pool


def postgres_url(url: str) -> str:
    """The URL, once it is known to name PostgreSQL and the driver is installed."""
    if not url.strip().startswith(("postgresql://", "postgres://")):
        raise Invalid(
            "A database is a URL that starts with postgresql://. "
            "For SQLite give none: the store is in QUOTH_HOME."
        )
    require_server_extra("psycopg", "psycopg_pool")
    return url.strip()
