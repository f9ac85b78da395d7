"""The cost of distilling a long history goes by a sample, and no session is passed over for it."""

import pytest
from transcripts import Claude

from quoth.access.context import open_context
from quoth.learning.distill import estimate

SESSIONS = 24


@pytest.fixture
def history(memory, project):
    paths = []
    for number in range(SESSIONS):
        session = Claude(project, days_ago=SESSIONS - number)
        for part in range(1 + number % 7):
            session.user(f"In session {number}, part {part} of the footer stays as it is.")
            session.agent(f"The root cause of fault {part} is that the cache keeps stale rows.")
        paths.append(session.path)
    memory.ingest(paths)


def test_a_sample_is_near_the_whole(history, cli, monkeypatch):
    whole = cli.json("backfill", "distil", "--estimate")
    assert (whole["waiting"], whole["sampled"]) == (SESSIONS, False)
    assert "sample" not in cli("backfill", "distil", "--estimate")
    monkeypatch.setattr(estimate, "NEWEST", 2)
    monkeypatch.setattr(estimate, "SAMPLED", 4)
    with open_context("python") as ctx:
        sessions = estimate.waiting(ctx)
    assert [each.is_read for each in sessions[:2]] == [True, True]
    assert sum(each.is_read for each in sessions) == 6 and len(sessions) == SESSIONS
    assert sum(each.tokens for each in sessions) == pytest.approx(whole["estimate"], rel=0.02)


def test_a_long_history_is_sampled_and_all_of_it_is_distilled(model, memory, project, cli):
    count = estimate.NEWEST + estimate.SAMPLED + 10
    # All but one are empty, so the sample may well say that there is nothing to read.
    paths = [Claude(project, days_ago=1 + day).user("thanks").path for day in range(count)]
    old = Claude(project, days_ago=count + 5).user("The footer stays as it is.")
    longer = Claude(project, days_ago=count + 6).user("thanks").agent("You are most welcome. " * 9)
    memory.ingest([*paths, old.path, longer.path])
    assert "going by a sample" in cli("backfill", "distil", "--estimate")
    assert cli.json("backfill", "distil", "--yes")["sampled"]
    [prompt] = model.prompts
    assert "The footer stays" in prompt
