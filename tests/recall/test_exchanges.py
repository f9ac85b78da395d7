"""Search in an agent's sessions, where a hit is an exchange; exact matches; filters alone."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mcp_support import connected
from transcripts import Claude, chat

from quoth.doors.mcp.stdio import local_server
from quoth.recall import query
from quoth.recall.index import extended

GUESS = "The flaky checkout test is probably a timeout. Let me look."
CAUSE = "I was wrong: the flaky checkout test shares a port with the mail server."
ERROR = "connection refused by upstream peer"


@pytest.fixture
def work(memory, project):
    flaky = Claude(project, days_ago=2, gitBranch="ports").user("Why does CI go red at random?")
    flaky.agent(GUESS).shell("make test", f"error: {ERROR}", failed=True)
    flaky.edit("tests/conftest.py").edit("tests/conftest.py").agent(CAUSE).user(
        "go ahead and comit"
    )
    flaky.shell("git commit -m Ports", "[ports 4be1a07] Give each test a port\n 1 file changed")
    flaky.agent("Opened https://github.com/example/shop/pull/41 for it.")
    other = Claude(project, days_ago=1).user("Which peer refused the upstream connection by error?")
    other.agent("There were 41 of them, and #410 has the list. See also 4be1a99.")
    other.user("Is conftest.py needed at all?").agent("It is, for the fixtures.")
    memory.ingest([flaky.path, other.path])
    return flaky


def test_an_exchange_is_one_hit_and_shows_its_conclusion(memory, cli, work):
    [hit] = memory.search("flaky checkout test", deep=True, limit=1)
    assert (hit.text, hit.session) == (CAUSE, work.id)
    assert hit.asked["text"] == "Why does CI go red at random?"
    assert GUESS not in [hit.text for hit in memory.search("flaky checkout", deep=True)]
    assert "asked  1d ago  Why does CI go red" in cli("search", "flaky checkout", "--deep")


def test_only_an_outcome_that_is_read_is_shortened(memory, work, monkeypatch):
    shortened = []
    monkeypatch.setattr(query, "gist", lambda text, _: shortened.append(text) or text)
    [hit] = memory.search("probably a timeout", deep=True)
    assert shortened == []
    assert [hit.outcome["text"]] == shortened == [CAUSE]


def test_words_that_only_one_turn_has_find_that_turn_with_the_outcome(memory, work):
    [hit] = memory.search("probably a timeout", deep=True)
    assert (hit.text, hit.outcome["text"]) == (GUESS, CAUSE)
    then = memory.search("probably a timeout", deep=True, as_of=hit.record.time)
    assert then[0].outcome["text"] == GUESS


@pytest.mark.parametrize("hash", ["4be1a0", "4be1a07", "4BE1A07c93d1", "4be1a07" + "0" * 33])
def test_a_hash_of_any_length_finds_the_exchange_that_made_it(memory, work, hash):
    [hit] = memory.search(hash, deep=True)
    assert hit.record.data["commits"] == ["4be1a07 Give each test a port"]
    assert hit.asked["text"] == "Why does CI go red at random?"  # not "go ahead and comit"


@pytest.mark.parametrize("query", ["#41", "PR 41", "what happened to pull request 41"])
def test_a_pull_request_is_not_any_such_number(memory, work, query):
    assert memory.search(query, deep=True)[0].text.endswith("/pull/41 for it.")


def test_an_error_line_and_an_id_match_exactly(memory, work):
    assert ERROR in memory.search(ERROR, deep=True)[0].text
    note = memory.remember("We invoice in EUR")
    assert [hit.id for hit in memory.search(note.id)] == [note.id]
    assert [hit.id for hit in memory.search(note.id[:8])] == [note.id]


def test_repeats_are_folded(memory, project):
    runs = [Claude(project, days_ago=n).user("Check the quince crop") for n in range(1, 5)]
    memory.ingest([run.agent("The quince crop is fine.").path for run in runs])
    [hit] = memory.search("quince", deep=True)
    assert hit.repeats == 3


def test_filters_work_with_no_query(memory, cli, work, project):
    memory.ingest([chat(project / "talk.jsonl", "Plum jam", time="2020-01-01T12:00:00Z")])
    about_file = [hit["text"] for hit in cli.json("search", "--file", "tests/conftest.py")]
    assert about_file == ["It is, for the fixtures.", CAUSE]
    assert [hit.session for hit in memory.search(branch="ports")] == [work.id] * 2
    assert len(memory.search(host="claude")) == 4
    assert memory.search(host="codex") == memory.search("peer", deep=True, branch="port") == []
    assert [hit.text for hit in memory.search(until="3 weeks ago")] == ["Plum jam"]
    assert memory.search() == []


def test_a_search_over_mcp_is_short_and_says_what_was_asked(memory, project):
    session = Claude(project)
    for n in range(12):
        session.user(f"Tell me of quince orchard {n}. " * 30).agent(f"Quince orchard {n}. " * 200)
    memory.ingest([session.path])
    with connected(local_server()) as tools:
        found = tools("search", query="quince", deep=True, when="3d")
        assert tools("search", query="", host="codex")["results"] == []
    assert len(found["results"]) == 6 and len(json.dumps(found)) < 3500
    assert all(row.keys() & {"asked", "outcome"} for row in found["results"])


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 9), st.booleans()), min_size=2))
def test_rows_get_the_same_exchange_however_they_arrive(rows):
    session, time, opens = map(np.array, zip(*rows, strict=True))
    columns = {"session": session, "time": time, "seq": np.arange(len(rows))}
    found = np.empty(0, np.intp)
    for count in range(1, len(rows) + 1):
        found = extended(found, {name: c[:count] for name, c in columns.items()}, opens[:count])
    for row, opener in enumerate(found):
        earlier = sorted((time[r], r) for r in range(len(rows)) if session[r] == session[row])
        earlier = [r for _, r in earlier[: earlier.index((time[row], row)) + 1]]
        assert opener == ([earlier[0]] + [r for r in earlier if opens[r]])[-1]


@pytest.mark.parametrize("words", ["quince", ""])
def test_an_outcome_is_from_the_branch_that_was_asked_for(memory, project, words):
    session = Claude(project, gitBranch="quince").user("Weigh the quince, then count the medlars")
    session.edit("quince.py").agent("The crop weighs two tons.")
    session.fields["gitBranch"] = "medlars"
    memory.ingest([session.edit("medlars.py").agent("There are forty medlar trees.").path])
    for branch, last in (("quince", "The crop weighs"), ("medlars", "There are forty")):
        [hit] = memory.search(words, branch=branch, deep=True)
        assert (hit.outcome["text"] if hit.outcome else hit.text).startswith(last)
