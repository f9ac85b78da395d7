"""PostgreSQL returns only the nearest vectors, so it must apply the filters first."""

import pytest
from guilds import texts


@pytest.mark.parametrize("wanted", [1, 12])
def test_a_filter_comes_before_the_cut(endpoint, memory, monkeypatch, wanted):
    monkeypatch.setattr("quoth.ledger.store.postgres._NEAREST", 3)
    memory.remember_many([f"car {n}" for n in range(8)], kind="note")
    memory.remember("car insurance", kind="decision")
    memory.remember_many([f"orchard quince {n}" for n in range(wanted - 1)], kind="decision")
    memory.index()
    assert texts(memory.search("automobile", kinds="decision"))[:1] == ["car insurance"]
