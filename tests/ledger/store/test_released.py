"""Stores that released versions wrote open whole. `released/write.py` made them."""

import gzip
import json
import os
import subprocess
from collections import Counter
from pathlib import Path

import psycopg
import pytest
from cluster import PROGRAMS
from serving import serving

from quoth.access.entities import find, local_guild
from quoth.ledger.kinds import KINDS
from quoth.ledger.records import new_id
from quoth.ledger.store import tallies

pytestmark = pytest.mark.sqlite_only  # it chooses its databases itself
RELEASED = Path(__file__).parent / "released"
VERSIONS = sorted(folder.name for folder in RELEASED.iterdir() if folder.name.isdigit())


def unpacked(version, name):
    return gzip.decompress((RELEASED / version / f"{name}.gz").read_bytes())


def restored(cluster, version):
    schema = f"s{new_id()}"
    with psycopg.connect(cluster.url) as connection:
        connection.execute("SELECT pg_advisory_xact_lock(1)")
        psql = [os.path.join(PROGRAMS, "psql"), "-q", "-v", "ON_ERROR_STOP=1", cluster.url]
        subprocess.run(psql, input=unpacked(version, "postgres.sql"), check=True)
        connection.execute(f"ALTER SCHEMA released RENAME TO {schema}")
    return f"{cluster.url}&options=-csearch_path%3D{schema},public"


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_a_released_store_opens_whole(version, database, home, request):
    expected, url = json.loads(unpacked(version, "expected.json")), None
    if database == "sqlite":
        (home / "quoth.db").write_bytes(unpacked(version, "quoth.db"))
    else:
        url = restored(request.getfixturevalue("cluster"), version)
    records = expected["records"]
    assert {record["kind"] for record in records if record["type"] == "memory"} == set(KINDS)

    with serving(home, url) as server:
        with server.service.connection() as db:
            columns = [name for name in records[0] if name != "circle"]
            rows = db.rows(f"SELECT {', '.join(columns)} FROM records ORDER BY seq")
            stored = [dict(zip(columns, row, strict=True)) for row in rows[: len(records)]]
            assert stored == [{name: record[name] for name in columns} for record in records]
            turns = [r for r in records if r["type"] == "turn" and r["status"] == "live"]
            speakers = tallies.speakers(db, db.column("SELECT id FROM circles"))
            assert turns and speakers == Counter(turn["kind"] for turn in turns)
            people = {local_guild(db).person}
            agents = {name: find(db, "agent", name, people) for name in expected["lists"]}

        for name, memories in expected["lists"].items():
            http = server.client(server.token("me", agent=agents[name]))
            listed = http.get("/api/memories?limit=99").json()["items"]
            assert [(m["id"], m["text"], m["status"]) for m in listed] == [
                (m["id"], m["text"], m["status"]) for m in memories
            ]

        http = server.client(server.token("me", agent=agents["shop"]))

        def found(query):
            answer = http.post("/api/search", json={"query": query, "deep": True}).json()
            return [hit["text"] for hit in answer["items"]]

        assert "We invoice in EUR" in found("EUR")
        assert "The totals now include tax." in found("totals tax")
        assert found("marzipan") == found("ferry leaves") == []
        assert http.post("/api/memories", json={"text": "Written since"}).is_success
        assert found("written since") == ["Written since"]
