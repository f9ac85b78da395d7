"""A page of a session reads only its own exchanges, and holds what the whole session has there."""

import pytest
from transcripts import Claude

EXCHANGES = 7


@pytest.fixture
def session(memory, project):
    session = Claude(project).agent("I am ready.")
    path = session.path.with_suffix("") / "subagents" / "agent-a1.jsonl"
    helper = Claude(project, path=path, sessionId=session.id, isSidechain=True, agentId="a1")
    for number in range(1, EXCHANGES):
        session.user(f"Mend part {number}").edit(f"part{number}.py")
        if number % 2:
            helper.time = session.time
            session.time = helper.agent(f"Part {number} looks sound.").time
        session.agent(f"Part {number} is mended.")
    memory.ingest([session.path, helper.path])
    return session


def test_pages_in_either_direction_add_up_to_the_whole(memory, session):
    whole = memory.show(session.id, limit=EXCHANGES, steps=True)["exchanges"]
    assert [len(parts) for parts in whole] == [1, 4, 3, 4, 3, 4, 3]
    for limit in (1, 2, 3):
        pages = [memory.show(session.id, limit=limit, steps=True)]
        while later := pages[-1]["later"]:
            pages.append(memory.show(session.id, after=later, limit=limit, steps=True))
        assert [parts for page in pages for parts in page["exchanges"]] == whole
        pages = [memory.show(session.id, before="end", limit=limit, steps=True)]
        while earlier := pages[0]["earlier"]:
            pages.insert(0, memory.show(session.id, before=earlier, limit=limit, steps=True))
        assert [parts for page in pages for parts in page["exchanges"]] == whole
        assert {page["total"] for page in pages} == {EXCHANGES}


def test_any_turn_leads_to_its_exchange_and_to_the_next(memory, session):
    whole = memory.show(session.id, limit=EXCHANGES, steps=True)["exchanges"]
    for place, parts in enumerate(whole):
        ids = [part["id"] for part in parts]
        for id in ids:
            assert [part["id"] for part in memory.show(id, steps=True)["exchange"]] == ids
            following = memory.show(session.id, after=id, limit=1, steps=True)["exchanges"]
            assert following == whole[place + 1 : place + 2]
