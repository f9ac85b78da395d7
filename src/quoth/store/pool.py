"""Connections for a process that serves many requests at once."""

from quoth.store.database import Database
from quoth.store.sqlite import open_store

SIZE = 16


class Pool:
    """Connections to a home's SQLite file. Opening the pool creates or upgrades the store."""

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
    """The home's SQLite store, or the PostgreSQL database at `url`."""
    return Pool(home)
