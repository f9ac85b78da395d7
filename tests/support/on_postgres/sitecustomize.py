"""Puts each home's store in PostgreSQL, for a test run with QUOTHTEST_DATABASE=postgres.

`databases.py` runs this in the tests' process, and has Python run it in those they start.
"""

import os
from functools import cache

from cluster import schema_url

from quoth.ledger.records import derive_id
from quoth.ledger.store import sqlite
from quoth.ledger.store.postgres import open_postgres
from quoth.system.home import make_home

url_of = cache(schema_url)


def open_store(home, wait=None):
    make_home(home)
    name = derive_id(os.path.realpath(home))
    return open_postgres(url_of(os.environ["QUOTHTEST_CLUSTER"], name))


sqlite.open_store = open_store
