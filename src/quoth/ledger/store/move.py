"""Moving a store from SQLite to PostgreSQL. Every `seq` stays, so clients keep their cursors."""

import os
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby

from quoth.errors import Invalid, NotFound, StoreError
from quoth.ledger.store import keywords, vectors
from quoth.ledger.store.database import numbers
from quoth.ledger.store.postgres import Postgres, Row, open_postgres
from quoth.ledger.store.rows import select
from quoth.ledger.store.sqlite import FILE, Sqlite, open_store

_NOT_COPIED = ("quoth_format", "keywords", "vectors")  # these differ between the two
_PAGE = 2000


def move_to_postgres(home: str, url: str) -> dict[str, int]:
    """Copy a home's store into an empty database, all or nothing. Returns each table's rows."""
    if not os.path.exists(os.path.join(home, FILE)):
        raise NotFound(f"There is no store in {home}. Set QUOTH_HOME to the server's.")
    with closing(open_store(home, wait=1)) as source, closing(open_postgres(url)) as target:
        _keep_others_out(source)
        with target:
            if target.rows("SELECT 1 FROM records LIMIT 1"):
                raise Invalid("That database already holds a quoth store. Give an empty one.")
            tables = sorted(set(target.tables()).difference(_NOT_COPIED))
            counts = {table: _copy_table(source, target, table) for table in tables}
            _copy_indexes(source, target)
        target.run(f"ANALYZE {', '.join(target.tables())}")
    return counts


def _keep_others_out(source: Sqlite) -> None:
    """A server that went on running would acknowledge writes that the copy lacks."""
    try:
        source.run("PRAGMA locking_mode = EXCLUSIVE")
        with source:
            pass
    except StoreError as error:
        raise Invalid(
            "The store is in use. Stop the server, and any agent or worker on it, then try again."
        ) from error


def _copy_table(source: Sqlite, target: Postgres, table: str) -> int:
    columns = source.column("SELECT name FROM pragma_table_info(?)", (table,))
    names = ", ".join(f'"{column}"' for column in columns)
    target.copy_in(table, names, source.connection.execute(f"SELECT {names} FROM {table}"))
    # The highest number ever given out, whose row may be gone.
    if last := source.value("SELECT seq FROM sqlite_sequence WHERE name = ?", (table,)):
        serial = source.value("SELECT name FROM pragma_table_info(?) WHERE pk", (table,))
        target.run("SELECT setval(pg_get_serial_sequence(?, ?), ?)", (table, serial, last))
    return int(target.value(f"SELECT COUNT(*) FROM {table}"))


def _copy_indexes(source: Sqlite, target: Postgres) -> None:
    for rows in _pages(source, "SELECT seq, id FROM entries"):
        entry_of: dict[int, int] = dict(rows)
        records = select(source, f"seq IN ({numbers(entry_of)})")
        keywords.index_of(target).add({entry_of[record.seq]: record for record in records})
    for rows in _pages(source, "SELECT space, entry, part, vector FROM vectors"):
        for space, some in groupby(rows, lambda row: row[0]):
            vectors.table_of(target).add(space, [row[1:] for row in some])


def _pages(source: Sqlite, sql: str) -> Iterator[list[Row]]:
    cursor = source.connection.execute(sql)
    while rows := cursor.fetchmany(_PAGE):
        yield rows
