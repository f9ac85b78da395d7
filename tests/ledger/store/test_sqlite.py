import sqlite3
import stat
import subprocess
import sys
import time
from contextlib import closing

import pytest

import quoth

pytestmark = pytest.mark.sqlite_only

WRITER = """
import quoth, sys
with quoth.open() as memory:
    for n in range(50):
        memory.remember(f"note {sys.argv[1]} {n}")
"""
KILLED_UPGRADE = """
import os, quoth
from quoth.ledger.store import migrations
def statements(db, version):
    yield "ALTER TABLE records ADD COLUMN later TEXT"
    yield "DELETE FROM records"
    os._exit(9)
migrations.VERSION, migrations._statements = migrations.VERSION + 1, statements
quoth.open()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX modes")
def test_the_store_is_owner_only(tmp_path):
    with quoth.open(home=tmp_path / "new") as memory:
        memory.list()
        paths = [tmp_path / "new", *(tmp_path / "new").iterdir()]
        assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in paths} == {0}


def test_contention_loses_no_write(memory, home, sql):
    with closing(sqlite3.connect(home / "quoth.db", isolation_level=None)) as holder:
        holder.execute("BEGIN IMMEDIATE")
        writers = [subprocess.Popen([sys.executable, "-c", WRITER, str(n)]) for n in range(8)]
        time.sleep(2)
    assert [writer.wait() for writer in writers] == [0] * 8
    assert len(memory.list(kind="note")) == 400
    assert sql("PRAGMA integrity_check") == [("ok",)]


def test_a_killed_upgrade_leaves_the_store_as_it_was(cli, sql):
    cli("remember", "survivor")
    schema = sql("SELECT sql FROM sqlite_master")
    assert subprocess.run([sys.executable, "-c", KILLED_UPGRADE]).returncode == 9
    assert "survivor" in cli("list")
    assert sql("SELECT sql FROM sqlite_master") == schema


def test_a_newer_store_is_refused_untouched(cli, home, sql):
    cli("remember", "from the future")
    sql("PRAGMA user_version = 99")
    before = (home / "quoth.db").read_bytes()
    assert "newer quoth" in cli.fails("list")
    assert (home / "quoth.db").read_bytes() == before


def test_a_failed_read_never_says_there_are_no_memories(cli, home):
    (home / "quoth.db").write_bytes(b"not a database" * 100)
    assert "quoth doctor" in cli.fails("list")
