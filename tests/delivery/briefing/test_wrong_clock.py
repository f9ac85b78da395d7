"""A session from a clock that was far ahead neither stays the last nor hides today's work."""

import itertools

import pytest
from transcripts import Claude


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_todays_session_leads_whenever_the_other_was_read(project, memory, order):
    sessions = [
        Claude(project, days_ago=-365)
        .user("Rework the quince importer")
        .todos(sort_quinces="pending"),
        Claude(project, days_ago=0.1).user("Fix the damson refunds").todos(test_damsons="pending"),
        Claude(project, days_ago=2).user("Tidy the medlar tables"),
    ]
    for number in order:
        memory.ingest([sessions[number].agent("That is done, and the tests pass.").path])
    memory.remember("Call the bank", kind="todo")
    sections = {part.split()[0]: part for part in memory.brief().split("\n## ")}
    assert "damson" in sections["Last"]
    assert "quince" not in sections["Last"]
    assert "quince" in sections["Earlier"]
    assert "test damsons" in sections["Open"]
    assert "Call the bank" in sections["Open"]


def test_alone_it_is_still_told(project, memory):
    session = Claude(project, days_ago=-365).user("Rework the quince importer").agent("It is done.")
    memory.ingest([session.path])
    assert "quince" in memory.brief()
