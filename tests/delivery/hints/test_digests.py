"""`index` makes digests on several threads, and the worker one at a time. They must agree."""

import pytest
from embeddings import tiny_bert
from transcripts import Claude

from quoth.access.context import open_context
from quoth.recall.hints import backlog


@pytest.fixture
def ctx(cli, project, tmp_path):
    cli("config", "set", "recall.models", tmp_path / "models")
    cli("config", "set", "recall.rerank", "false")
    cli("profile", "use", "default")
    tiny_bert(tmp_path / "models/sentence-transformers/all-MiniLM-L6-v2")
    cli("index")
    sessions = [Claude(project, days) for days in range(1, 7)]
    for count, session in enumerate(sessions, 1):
        for word in "apples pears plums limes figs dates"[: 6 * count].split():
            session.user(f"Why is the total for {word} wrong in shop {count}?")
            session.agent(f"The root cause is that {word} were rounded twice in shop {count}.")
    cli("ingest", *(session.path for session in sessions))
    with open_context("python") as opened:
        yield opened


def test_index_makes_the_digests_that_the_worker_would(ctx, monkeypatch):
    def made():
        columns = "signature, session, sentences, vectors, terms, sentence_terms"
        return ctx.db.rows(f"SELECT {columns} FROM digests ORDER BY signature")

    monkeypatch.setattr(backlog, "_SLICE_SECONDS", 0)
    while backlog.digest_some(ctx):
        pass
    by_the_worker = made()
    assert len(by_the_worker) == 21 and all(row[3] for row in by_the_worker)

    with ctx.db:
        ctx.db.run("INSERT INTO undigested SELECT DISTINCT circle, session, 0, 0 FROM digests")
        ctx.db.run("DELETE FROM digests")
    monkeypatch.setattr(backlog, "_MOST_UNSAVED", 2)
    backlog.digest_all(ctx)
    assert made() == by_the_worker
    assert not backlog.digest_some(ctx)


def test_a_failure_on_a_thread_is_raised_and_the_work_still_waits(ctx, monkeypatch):
    with monkeypatch.context() as broken, pytest.raises(ZeroDivisionError):
        broken.setattr(backlog, "digest", lambda *_: 1 / 0)
        backlog.digest_all(ctx)
    backlog.digest_all(ctx)
    assert ctx.db.value("SELECT COUNT(*) FROM digests") == 21
