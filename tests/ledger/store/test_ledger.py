import copy
import itertools

from hypothesis import given
from hypothesis import strategies as st

from quoth.ledger.records import Event, Memory, Turn
from quoth.ledger.store import reads, writes
from quoth.ledger.store.sqlite import open_store

COMMON = {"time": 1, "author": "a", "audience": ["k/public"]}
ACTIONS = ["closed", "reopened", "pinned", "unpinned", "approved", "rejected", "forgotten"]
folders = itertools.count()


def state_after(tmp_path, batches):
    db = open_store(str(tmp_path / str(next(folders))))
    if db.dialect == "sqlite":
        db.run("PRAGMA synchronous = OFF")
    for batch in batches:
        writes.append(db, copy.deepcopy(batch))
    found = {r.id: (r.status, r.pinned, r.text) for r in reads.everything(db, range(9))}
    db.close()
    return found


def event(id, action, subject="m", **meta):
    return Event(id=id, kind=action, subject=subject, meta=meta, text="why", time=1, author="a")


@given(st.data(), st.lists(st.sampled_from(ACTIONS), max_size=6))
def test_state_does_not_depend_on_the_order_of_arrival(tmp_path, data, actions):
    records = [
        Turn(id="t", kind="user", text="said", **COMMON),
        Memory(id="m", kind="note", text="kept", sources=["t"], **COMMON),
    ]
    for n, action in enumerate(actions):
        follows = [f"e{n - 1}"] if n and data.draw(st.booleans()) else []
        subjects = ["m", "t", *follows] if action == "forgotten" else ["m"]
        records.append(
            event(f"e{n}", action, data.draw(st.sampled_from(subjects)), follows=follows)
        )
    shuffled = [[record] for record in data.draw(st.permutations(records))]
    assert state_after(tmp_path, shuffled) == state_after(tmp_path, [records])


def test_open_beats_closed_only_when_they_are_concurrent(tmp_path):
    memory = Memory(id="m", kind="todo", text="x", **COMMON)
    concurrent = [memory, event("1", "closed"), event("2", "reopened")]
    assert state_after(tmp_path, [concurrent])["m"][0] == "live"
    later = [*concurrent, event("3", "closed", follows=["1", "2"])]
    assert state_after(tmp_path, [later])["m"][0] == "closed"


def test_a_tombstone_erases_what_derives_from_it_even_if_that_comes_later(tmp_path):
    turn = Turn(id="t", kind="user", text="one two", **COMMON)
    derived = Memory(id="m", kind="note", text="two", sources=["t"], **COMMON)
    found = state_after(tmp_path, [[event("x", "forgotten", "t")], [derived], [turn]])
    assert found["m"] == found["t"] == ("forgotten", False, "")
    found = state_after(tmp_path, [[event("x", "forgotten", "t", span=[4, 7])], [turn]])
    assert found["t"] == ("live", False, "one ███")
