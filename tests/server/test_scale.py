from contextlib import closing

import numpy as np
import pytest
from basics import eventually, needs
from cluster import PROGRAMS, running_cluster
from serving import serving, serving_process
from signing_in import App

from quoth.ledger.store import reads, vectors
from quoth.ledger.store.postgres import open_postgres

pytestmark = pytest.mark.sqlite_only


def texts(client, query):
    found = client.post("/api/search", json={"query": query}).raise_for_status()
    return sorted(hit["text"] for hit in found.json()["items"])


def test_a_replica_may_be_killed_and_another_answers(postgres, home, cli):
    secret = cli("token", "create", "--person", "ada", env={"QUOTH_DATABASE": postgres}).strip()
    with serving_process(home, postgres) as first, serving(home, postgres) as second:
        one, two = first.client(secret), second.client(secret)
        assert texts(two, "invoices") == []
        one.post("/api/memories", json={"text": "We invoice in EUR"}).raise_for_status()
        first.process.kill()
        assert texts(two, "invoices") == ["We invoice in EUR"]
    assert not (home / "quoth.db").exists()


def test_one_replica_finishes_the_sign_in_that_another_began(postgres, home):
    with serving(home, postgres) as first, serving(home, postgres) as second:
        app = App(first)
        code = app.code(first.token())
        app.http = second.client()
        with first.tools(app.redeem(code).json()["access_token"]) as tools:
            assert tools("whoami")["agent"] == "Claude"


def test_the_server_outlives_a_crash_of_its_database(home):
    needs(PROGRAMS, "PostgreSQL with pgvector in QUOTHTEST_POSTGRES")
    with running_cluster() as cluster, serving(home, cluster.url) as server:
        client = server.client(server.token())
        client.post("/api/memories", json={"text": "We invoice in EUR"}).raise_for_status()
        cluster.crash()
        try:
            assert client.get("/health").status_code == 503
        finally:
            cluster.start()
        eventually(lambda: client.get("/health").is_success)
        assert texts(client, "invoices") == ["We invoice in EUR"]


def test_a_server_moves_from_sqlite_to_postgres(postgres, home, cli):
    with serving(home) as server:
        secret = server.token()
        client = server.client(secret)
        notes = ["We invoice in EUR", "Invoices are due in 30 days", "A closed invoice"]
        *_, closed = client.post("/api/batch/memories", json={"texts": notes}).json()
        client.post(f"/api/memories/{closed['id']}/close")
        with server.service.connection() as db:
            vectors.table_of(db).add(7, [(1, 0, b"\x03\xfc")])
            before = [(r.seq, r.to_json()) for r in reads.everything(db, range(99))]
        assert "Stop the server" in cli.fails("database", "move", postgres)
    assert cli.json("database", "move", postgres)["records"] == len(before)
    assert "empty" in cli.fails("database", "move", postgres)
    with closing(open_postgres(postgres)) as db:
        assert [(r.seq, r.to_json()) for r in reads.everything(db, range(99))] == before
        packed = vectors.table_of(db).cosines(7, range(99), "memory", b"\x03\xfc", ([], False))
        [(_, _, cosine)] = np.frombuffer(packed, vectors.PASSAGE).tolist()
        assert cosine == pytest.approx(1)
    with serving(home, postgres) as server:
        client = server.client(secret)
        client.post("/api/memories", json={"text": "New invoice", "scope": "guild"})
        assert texts(client, "invoice") == sorted([*notes[:2], "New invoice"])


@pytest.mark.parametrize(
    ("url", "advice"),
    [
        ("mysql://ada:hunter2@localhost/quoth", "starts with postgresql://"),
        ("postgresql://ada:hunter2%zz@/quoth?host={folder}", "USER:PASSWORD"),
        ("postgresql://ada:hunter2@/quoth?host={folder}", "is running"),
    ],
)
def test_a_wrong_database_gets_advice_without_its_password(cli, tmp_path, url, advice):
    error = cli.fails("token", "list", "--database", url.format(folder=tmp_path))
    assert advice in error
    assert "hunter2" not in error
