"""Format versions. Folder `N` holds the SQL that takes a store from version N-1 to N.

`NAME.sql` runs on both databases, then `NAME.sqlite.sql` or `NAME.postgres.sql` on its own.
A released folder never changes.
"""

from __future__ import annotations

import os

from quoth.errors import StoreError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.ledger.store.database import Database

VERSION = 2


def refuse_newer(db: Database) -> None:
    if (found := db.version()) > VERSION:
        raise StoreError(
            f"This store has format {found}, from a newer quoth; this one reads up to {VERSION}. "
            "It was left untouched. Run `quoth update`."
        )


def migrate(db: Database) -> None:
    """Bring the store to VERSION in one transaction, so an interrupted upgrade leaves no trace."""
    if db.version() == VERSION:
        return
    with db:
        refuse_newer(db)
        for version in range(db.version() + 1, VERSION + 1):
            for statement in _statements(db, version):
                db.define(statement)
            db.set_version(version)
        # The newest records at once, since the next briefing shows them. The worker does the rest.
        if db.rows("SELECT 1 FROM records LIMIT 1"):
            from quoth.ledger.store.rescreening import redact_earlier

            redact_earlier(db)


def _statements(db: Database, version: int) -> list[str]:
    folder = os.path.join(os.path.dirname(__file__), f"{version:03d}")
    names = sorted(os.listdir(folder))
    shared = [name for name in names if name.count(".") == 1]
    own = [name for name in names if name.endswith(f".{db.dialect}.sql")]
    statements = []
    for name in shared + own:
        with open(os.path.join(folder, name), encoding="utf-8") as file:
            statements += file.read().format_map(db.column_types).split(";\n")
    return [statement for statement in statements if statement.strip()]
