"""Filters and counts go by the tallies, which must agree with the turns whatever befalls those."""

import gzip
from collections import Counter
from pathlib import Path

import pytest
from basics import files_holding, make_repo
from transcripts import Claude, Threaded

import quoth
from quoth.capture.store_turns import tally_earlier
from quoth.ledger.store import local, reads, tallies

RELEASED = Path(__file__).parent / "released/1/quoth.db.gz"


def assert_agree(memory, paths=("src/tax.py", "menu.md", "src"), branches=("main", "vat")):
    """With what a reading of every turn gives."""
    ctx = memory._ctx
    records = reads.everything(ctx.db, ctx.searchable)
    turns = [turn for turn in records if turn.type == "turn" and turn.status == "live"]
    stats = memory.stats()
    assert stats["speakers"] == Counter(turn.kind for turn in turns)
    assert stats["sessions"] == len({turn.session for turn in turns})
    for path in paths:
        changing = {
            turn.session
            for turn in turns
            if any(f"/{path}/" in f"/{own}/" for own in turn.data.get("changed", ()))
        }
        assert {one.id for one in memory.sessions(file=path)} == changing, path
    for branch in branches:
        said = {t.id for t in turns if t.kind != "tool" and t.data.get("branch") == branch}
        hits = memory.search(deep=True, branch=branch, kinds=["user", "assistant"], limit=100)
        assert {hit.id for hit in hits} == said, branch


@pytest.fixture
def sessions(memory, project):
    vat = Threaded(project, days_ago=3).user("Look at the rounding").agent("It is wrong.")
    vat.fields["gitBranch"] = "vat"
    vat.user("Round VAT once").edit("src/tax.py").edit("src/tax.py").agent("It is rounded once.")
    menu = Threaded(project, days_ago=1).user("Translate the menu").agent("Into which language?")
    menu.user("French").edit("menu.md").agent("The menu is in French now.")
    memory.ingest([vat.path, menu.path])
    return vat, menu


def test_they_follow_new_rewound_and_forgotten_turns(memory, person, sessions):
    vat, menu = sessions
    assert [one.id for one in memory.sessions(file="menu.md")] == [menu.id]
    assert_agree(memory)
    memory.ingest([menu.rewind().user("Mend the tax first").edit("src/tax.py").agent("Done.").path])
    assert {one.id for one in memory.sessions(file="tax.py")} == {vat.id, menu.id}
    assert_agree(memory, paths=["src/tax.py"])
    [step, _] = memory.search(deep=True, session=vat.id, kind="tool")
    person.forget(step.id)
    assert_agree(memory, paths=["src/tax.py"])
    person.forget(session=vat.id)
    assert_agree(memory, paths=["src/tax.py"])
    person.forget(session=menu.id)
    assert memory._ctx.db.rows("SELECT * FROM tallies") == []


def test_a_forgotten_name_of_a_file_or_branch_leaves_them(memory, person, project, home):
    session = Claude(project, gitBranch="initech-deal").user("Draft it").edit("zanzibar/plan.md")
    memory.ingest([session.agent("It is drafted.").path])
    assert memory.sessions(file="zanzibar") and memory.sessions(branch="initech-deal")
    for word in ("zanzibar", "initech"):
        person.forget(text=word)
        assert word not in str(memory._ctx.db.rows("SELECT * FROM tallies"))
        assert files_holding(home, word) == []
    assert memory.sessions(file="zanzibar") == memory.sessions(branch="initech-deal") == []
    assert [one.id for one in memory.sessions(file="plan.md")] == [session.id]


def test_another_project_is_not_counted(sessions, tmp_path):
    with quoth.open(make_repo(tmp_path / "other")) as other:
        assert (other.stats()["turns"], other.stats()["sessions"]) == (0, 0)
        assert other.sessions(file="menu.md") == other.sessions(host="claude-code") == []


def test_turns_from_before_an_upgrade_are_counted_once(memory, person, sessions, monkeypatch):
    vat, db = sessions[0], memory._ctx.db
    with db:  # as the migration leaves a released store
        db.run("DELETE FROM tallies")
        local.put(db, "tallies:due", db.value("SELECT MAX(id) FROM entries"))
    monkeypatch.setattr(tallies, "_SLICE", 3)
    assert tallies.count_earlier(db)
    memory.ingest([vat.user("And the credit notes").edit("src/credit.py").agent("Those too.").path])
    for step in memory.search(deep=True, session=vat.id, kind="tool")[1:]:
        person.forget(step.id)
    assert_agree(memory, paths=["menu.md", "src"])
    assert not tallies.count_earlier(db)
    for session in sessions:
        person.forget(session=session.id)
    assert db.rows("SELECT * FROM tallies") == []


@pytest.mark.sqlite_only
def test_what_the_earlier_versions_worker_stores_as_it_leaves_is_counted(
    home, project, monkeypatch
):
    (home / "quoth.db").write_bytes(gzip.decompress(RELEASED.read_bytes()))
    early, late = (Claude(project).user("Mend it").edit("src/tax.py").agent("Done.") for _ in "ab")
    with quoth.open(project) as memory:
        memory.ingest([early.path])
        assert_agree(memory)
        with monkeypatch.context() as patch:
            patch.setattr(tallies, "add", lambda *_: None)
            memory.ingest([late.path])
        while tally_earlier(memory._ctx):
            pass
        assert {one.id for one in memory.sessions(file="tax.py")} == {early.id, late.id}
        assert_agree(memory)


def test_a_session_is_found_by_its_file_however_many_came_after(memory, project):
    old = Claude(project, days_ago=300).user("Mend the tax").edit("src/tax.py").agent("Mended.")
    later = [
        Claude(project, days_ago=200 - day).user(f"Dish {day}").edit("menu.md").agent("Added.")
        for day in range(110)
    ]
    memory.ingest([session.path for session in (old, *later)])
    assert [one.id for one in memory.sessions(file="tax.py", limit=1)] == [old.id]
    assert [one.id for one in memory.sessions(file="menu.md", limit=1)] == [later[-1].id]
    assert memory.sessions(file="tax.py", since="250d") == []


def test_an_odd_path_is_stored_and_found(memory, project):
    paths = ["設計書/概要書.md", "100%_done.md", "/".join(f"folder-{n}" for n in range(60))]
    session = Claude(project).user("Write them")
    for path in paths:
        session.edit(path)
    talk = Claude(project).user("What is 概要書.md for?").agent("It sums the design up.")
    memory.ingest([session.agent("They are written.").path, talk.path])
    for path in paths:
        assert [one.id for one in memory.sessions(file=path)] == [session.id]
    assert {hit.session for hit in memory.search(deep=True, file=paths[0])} == {session.id, talk.id}


@pytest.mark.parametrize("hash", ["4be1a07", "12a3ded", "97ce79e9", "deadbeef"])
def test_a_hash_is_found_where_it_was_said_and_where_it_was_made(memory, project, hash):
    made = Claude(project).user("Store it").shell("git commit -m x", f"[main {hash}] Round it")
    said = Claude(project).user("What broke it?").agent(f"It was {hash}55aa, last week.")
    memory.ingest([made.agent("Stored.").path, said.path])
    assert {hit.session for hit in memory.search(hash, deep=True)} == {made.id, said.id}
