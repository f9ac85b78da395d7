"""The store as one owner-only SQLite file."""

from __future__ import annotations

import _sqlite3 as sqlite3  # the package only adds adapters for dates, which are slow to import
import os
import time

from quoth.errors import StoreError
from quoth.ledger.store import choices
from quoth.ledger.store.database import Database
from quoth.ledger.store.migrations import migrate, refuse_newer
from quoth.system.home import make_home, owner_only

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

    from quoth.ledger.store.database import Row

    FileIdentity = tuple[int, int]

FILE = "quoth.db"
WAIT_SECONDS = 30.0
_OLDEST = (3, 35)  # the first with RETURNING
_MOST_SPARE = 2  # the worker has a connection for its own work, and one for a hook's call

_UNWRITABLE = (
    "Make its folder writable, or set QUOTH_HOME. From a sandboxed shell, use quoth's MCP tools."
)
_ADVICE = {
    sqlite3.SQLITE_BUSY: "Another process is writing to it; try again.",
    sqlite3.SQLITE_FULL: "Free some disk space; nothing stored so far is lost.",
    sqlite3.SQLITE_IOERR: "Check the disk space and quota, then run `quoth doctor`.",
    sqlite3.SQLITE_READONLY: _UNWRITABLE,
    sqlite3.SQLITE_CANTOPEN: _UNWRITABLE,
}


class SpareConnection:
    """Until it is closed, this process keeps connections to a home's store between openings.

    A new one must parse the schema, and has no statement or page cached. It is for a process
    that opens the store for each of many short requests.
    """

    def __init__(self, home: str) -> None:
        self.path = os.path.join(home, FILE)
        self.idle: list[tuple[FileIdentity, sqlite3.Connection]] = []
        _spares[self.path] = self

    def take(self, identity: FileIdentity) -> sqlite3.Connection | None:
        """None if the file has since been replaced, or written by anything but the log."""
        while True:
            try:
                kept_at, connection = self.idle.pop()
            except IndexError:  # not tested for beforehand, since another thread may take it
                return None
            if kept_at == identity:
                return connection
            connection.close()

    def close(self) -> None:
        del _spares[self.path]
        while self.idle:
            self.idle.pop()[1].close()


_spares: dict[str, SpareConnection] = {}


class Sqlite(Database):
    dialect = "sqlite"

    def __init__(self, path: str, wait: float = WAIT_SECONDS, *, frozen: bool = False) -> None:
        """A `frozen` file is only read, with no locks and no side files."""
        super().__init__()
        self.path = path
        self.journal = os.path.join(os.path.dirname(path), choices.FILE)
        self.column_types = {
            "serial": "INTEGER PRIMARY KEY AUTOINCREMENT",
            "id": "TEXT",
            "blob": "BLOB",
        }
        self._is_closed = False
        self.is_reused = False
        self._spare = None if frozen else _spares.get(path)
        try:
            if not os.path.exists(path):  # SQLite gives its side files the same mode
                os.close(owner_only(path, os.O_CREAT | os.O_WRONLY))
            found = os.stat(path)
            self._identity = found.st_ino, found.st_ctime_ns
            if self._spare and (connection := self._spare.take(self._identity)):
                self.connection, self.is_reused = connection, True
                connection.execute(f"PRAGMA busy_timeout = {round(wait * 1000)}")
                return
            name = _immutable(path) if frozen else path
            self.connection = sqlite3.connect(
                name, timeout=wait, isolation_level=None, check_same_thread=False, uri=frozen
            )
        except (OSError, sqlite3.Error) as error:
            raise self._failure(error) from error

    def rows(self, sql: str, parameters: Sequence[Any] = ()) -> list[Row]:
        try:
            return self.connection.execute(sql, parameters).fetchall()
        except sqlite3.Error as error:
            raise self._failure(error) from error

    def run_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        try:
            self.connection.executemany(sql, rows)
        except sqlite3.Error as error:
            raise self._failure(error) from error

    def version(self) -> int:
        return int(self.value("PRAGMA user_version"))

    def set_version(self, version: int) -> None:
        self.run(f"PRAGMA user_version = {version:d}")

    def close(self) -> None:
        if self._is_closed:  # another may have the connection by now
            return
        self._is_closed, spare = True, self._spare
        has_room = spare and self.path in _spares and len(spare.idle) < _MOST_SPARE
        if spare and has_room and not self.connection.in_transaction:
            spare.idle.append((self._identity, self.connection))
        else:
            self.connection.close()

    def skip_flushes(self) -> None:
        self.run("PRAGMA synchronous = NORMAL")

    def stop_waiting(self) -> None:
        self.run("PRAGMA busy_timeout = 0")

    def changes(self) -> int:
        """A number that differs once another connection has written."""
        return int(self.value("PRAGMA data_version"))

    def copy_to(self, path: str) -> None:
        """A consistent, compact copy, taken while others go on writing."""
        os.close(owner_only(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY))
        try:
            self.run("VACUUM INTO ?", (path,))
        except StoreError:
            os.remove(path)
            raise

    def replace_with(self, other: Sqlite) -> None:
        """Take on another store's content in one step, which other processes then simply see."""
        try:
            other.connection.backup(self.connection)
        except sqlite3.Error as error:
            raise self._failure(error) from error

    def is_whole(self) -> bool:
        tables = self.column("SELECT name FROM sqlite_master")
        return "derivations" in tables and self.column("PRAGMA quick_check") == ["ok"]

    def use_wal(self, wait: float) -> None:
        # Changing the journal mode does not wait for other processes as a write does.
        deadline = time.monotonic() + wait
        while True:
            try:
                self.connection.execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.Error as error:
                if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise self._failure(error) from error
                time.sleep(0.01)

    def _begin(self) -> None:
        self.run("BEGIN IMMEDIATE")

    def _write_choices(self) -> None:
        try:
            with open(self.journal, "a", encoding="utf-8", opener=owner_only) as file:
                file.write("\n".join(["", *self.choices]))  # the last line may have been cut off
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise StoreError(
                f"Cannot write {self.journal}: {error.strerror}. Nothing was changed."
            ) from error

    def _rollback(self, sql: str) -> None:
        if self.connection.in_transaction:  # a full disk has rolled back already
            self.run(sql)

    def _failure(self, error: Exception) -> StoreError:
        code = sqlite3.SQLITE_CANTOPEN if isinstance(error, OSError) else _code(error)
        advice = _ADVICE.get(code, "Run `quoth doctor`.")
        failure = StoreError(f"The store {self.path} failed: {error}. {advice}")
        failure.busy = code == sqlite3.SQLITE_BUSY
        failure.unwritable = advice == _UNWRITABLE
        return failure


def _code(error: Exception) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


def open_store(home: str, wait: float = WAIT_SECONDS) -> Sqlite:
    """Open a home's store, creating or upgrading it. `wait` bounds each wait for a lock."""
    if tuple(map(int, sqlite3.sqlite_version.split("."))) < _OLDEST:
        raise StoreError(
            f"quoth needs SQLite {_OLDEST[0]}.{_OLDEST[1]} or later, and this Python has "
            f"{sqlite3.sqlite_version}. Install quoth with a newer Python, such as one from uv."
        )
    make_home(home)
    path = os.path.join(home, FILE)
    try:
        return _prepared(Sqlite(path, wait), wait)
    except StoreError as error:
        if not error.unwritable or not os.path.exists(path) or os.path.exists(f"{path}-wal"):
            raise
    # SQLite makes side files even to read. With no log beside it, the file alone is the store.
    return _prepared(Sqlite(path, frozen=True), wait)


def _prepared(db: Sqlite, wait: float) -> Sqlite:
    try:
        if not db.is_reused:
            refuse_newer(db)
            db.use_wal(wait)
            db.run("PRAGMA secure_delete = ON")
        db.run("PRAGMA synchronous = FULL")
        migrate(db)
        if not os.path.exists(db.journal):
            _begin_journal(db)
    except BaseException:
        db.close()
        raise
    return db


def _begin_journal(db: Sqlite) -> None:
    try:
        with db:
            db.choices.append("")  # so that there is a file, even with no choice yet
            choices.note_all(db)
    except StoreError:
        pass  # a store that cannot be written now can still be read; the next opening tries again


def _immutable(path: str) -> str:
    from pathlib import Path  # too slow for a hook, and seldom needed

    return f"{Path(path).as_uri()}?immutable=1"
