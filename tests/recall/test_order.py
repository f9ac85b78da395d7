"""What ranks above what, by keyword alone."""

import pytest
from transcripts import chat


@pytest.mark.parametrize(
    ("old", "new", "query"),
    [
        (
            "Sessions are cached in Redis",
            "Dropped Redis; sessions live in cookies",
            "session cache",
        ),
        ("Retry failed payments", "Do not retry failed payments, it charges twice", "retry"),
    ],
)
def test_a_memory_that_takes_back_another_comes_first(memory, old, new, query):
    memory.remember(old)
    memory.remember(new)
    hits = memory.search(query)
    assert [hit.text for hit in hits] == [new, old]
    assert hits[0].why["newer"] > 0


@pytest.mark.parametrize(
    ("first", "second", "query"),
    [
        (
            "Dropped Redis; sessions live in cookies",
            "Sessions are cached in Redis",
            "cookie session",
        ),
        ("Use tabs in Go files", "Do not use tabs in Python files", "tabs in go"),
        ("The billing service is on port 80", "The mail service is on port 25", "billing port"),
    ],
)
def test_being_newer_is_not_enough(memory, first, second, query):
    memory.remember(first)
    memory.remember(second)
    assert memory.search(query)[0].text == first


def test_a_session_that_dwells_on_a_subject_beats_one_that_names_it(memory, project):
    about = ["Fix the ledger", "The ledger is slow today", "A ledger index would help us a lot"]
    filler = [f"Rename variable number {n}" for n in range(4)]
    dwells = [turn for pair in zip(about, filler, strict=False) for turn in pair]
    memory.ingest(
        [chat(project / "dwells.jsonl", *dwells), chat(project / "names.jsonl", about[0], *filler)]
    )
    shares = {hit.session: hit.why["session"] for hit in memory.search("ledger", deep=True)}
    assert shares["dwells"] > shares["names"] + 1
