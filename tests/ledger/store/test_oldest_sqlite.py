"""Python uses the system's SQLite, which may be years older than the one that runs the tests."""

import os
import subprocess

import pytest
from basics import needs

from quoth.ledger.store.migrations import migrate
from quoth.ledger.store.sqlite import Sqlite

pytestmark = pytest.mark.sqlite_only


def test_the_oldest_sqlite_takes_every_migration(tmp_path):
    program = needs(os.environ.get("QUOTHTEST_SQLITE"), "SQLite 3.35: set QUOTHTEST_SQLITE")
    statements = []

    class Recording(Sqlite):
        def define(self, statement):
            statements.append(statement)
            super().define(statement)

    db = Recording(str(tmp_path / "new.db"))
    migrate(db)
    tables = "SELECT name FROM sqlite_master ORDER BY name"
    expected = db.column(tables)
    db.close()

    script = "\n;\n".join([*statements, tables, ""])
    ran = subprocess.run([program, "-bail"], input=script, capture_output=True, encoding="utf-8")
    assert (ran.stderr, ran.stdout.split()) == ("", expected)
