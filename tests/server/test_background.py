"""What a server does unasked, on both databases."""

import pytest
from basics import eventually
from serving import serving

from quoth.ledger.store import jobs, local, tokens
from quoth.server.serve import remove_expired
from quoth.system.settings import set_config
from quoth.worker import JOBS

pytestmark = pytest.mark.sqlite_only  # each test names its database

NOTES = ["Invoices are sent in euros", "The cat sleeps on the sofa", "Deploys happen on Tuesdays"]


@pytest.fixture(params=["sqlite", "postgres"])
def database(request):
    return request.getfixturevalue("postgres") if request.param == "postgres" else None


def test_what_is_stored_is_embedded_and_found_by_a_paraphrase(home, database, meaning):
    with serving(home, database) as server:
        secret = server.token()
        client = server.client(secret)
        client.post("/api/batch/memories", json={"texts": NOTES[1:]}).raise_for_status()
        with server.tools(secret) as tools:
            id = tools("remember", text=NOTES[0])["id"]
        eventually(lambda: client.get("/api/index").json()["embedded"] == 3, 90)
        client.post(f"/api/memories/{id}/share", json={}).raise_for_status()
        assert client.get("/api/index").json()["waiting"] == 0  # its vectors went with it
        found = client.post("/api/search", json={"query": "which currency do we bill in?"}).json()
        assert (found["items"][0]["text"], found["note"]) == (NOTES[0], None)
        done = {"profile": "default", "ready": True, "waiting": 0}
        eventually(lambda: client.get("/health").json()["index"] == done)


def test_embedding_that_fails_shows_in_health_and_keywords_go_on(home, tmp_path, database):
    set_config(str(home), "recall.profile", "default")
    set_config(str(home), "recall.models", str(tmp_path / "no-models"))
    with serving(home, database) as server:
        client = server.client(server.token())
        client.post("/api/batch/memories", json={"texts": NOTES}).raise_for_status()
        eventually(lambda: client.post("/api/index/backfill").json()["failure"])
        health = server.client().get("/health").json()
        assert (health["status"], health["failing"]) == ("degraded", ["embed_some"])
        assert "quoth_failures 1.0" in client.get("/metrics").text
        found = client.post("/api/search", json={"query": "invoices"}).json()
        assert (found["items"][0]["text"], "keyword" in found["note"]) == (NOTES[0], True)


def count_run(ctx, job):
    with ctx.db:
        local.put(ctx.db, f"ran:{job.key}", local.get(ctx.db, f"ran:{job.key}", 0) + 1)


def test_two_replicas_run_each_job_once(home, database, monkeypatch):
    monkeypatch.setitem(JOBS, "count", f"{__name__}:count_run")
    with (
        serving(home, database) as first,
        serving(home, database) as second,
        first.service.connection() as db,
    ):
        for number in range(20):
            jobs.add(db, "count", str(number))
        first.service.written.set()
        second.service.written.set()
        eventually(lambda: not jobs.queued(db))
        assert list(local.under(db, "ran:").values()) == [1] * 20


def test_only_what_has_long_expired_is_removed(server):
    client = server.client(server.token())
    with server.service.connection() as db, db:
        tokens.put_oauth(db, "request", "old", "{}", -1)
        tokens.put_oauth(db, "request", "new", "{}", 60)
        local.delete(db, "expired:removed")
        remove_expired(server.service.own_context(db))
        assert db.column("SELECT id FROM oauth") == ["new"]
    assert client.get("/api/me").is_success
