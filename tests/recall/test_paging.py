"""Pages of a search hold every match once, and say how many there are."""

import pytest
from transcripts import Claude

from quoth.errors import Invalid
from quoth.recall.query import MAX_LIMIT
from quoth.recall.search import search


def pages(ctx, text, size, **options):
    total = search(ctx, text, limit=size, skip=0, **options).total
    found = [search(ctx, text, limit=size, skip=n, **options) for n in range(0, total + 1, size)]
    assert {page.total for page in found} == {total}
    hits = [hit for page in found for hit in page]
    assert len(hits) == len({hit.id for hit in hits}) == total
    return hits


def test_pages_go_past_the_most_that_one_search_returns(ctx, memory):
    refunds = [f"Refund number {n} went through" for n in range(MAX_LIMIT + 50)]
    memory.remember_many([*refunds, "Nothing to do with it"])
    assert {hit.text for hit in pages(ctx, "refund", 200)} == set(refunds)


@pytest.mark.parametrize("by_meaning", [False, True])
def test_an_exchange_is_on_one_page_and_the_first_page_is_the_usual_search(
    request, memory, project, by_meaning
):
    if by_meaning:
        request.getfixturevalue("meaning")
    said = Claude(project)
    for n in range(45):
        said.user(f"Look into refund {n} of the shop").shell(f"grep refund-{n} log")
        said.agent(f"The refund with the number {n} went through.")
    memory.ingest([said.path])
    memory.remember("A refund takes three days")
    ctx = request.getfixturevalue("ctx")
    hits = pages(ctx, "refund", 10, deep=True)
    assert len({hit.asked["id"] for hit in hits if hit.type == "turn"}) == 45
    assert sum(hit.type == "turn" for hit in hits) == 45
    assert [h.id for h in hits[:10]] == [h.id for h in search(ctx, "refund", deep=True)]


def test_filters_hold_on_every_page(ctx, memory):
    for kind in ("note", "decision"):
        memory.remember_many([f"A {kind} on refund {n}" for n in range(25)], kind=kind)
    assert [hit.kind for hit in pages(ctx, "refund", 10, kinds=["decision"])] == ["decision"] * 25
    assert search(ctx, "zeppelin", skip=0).total == 0
    with pytest.raises(Invalid):
        search(ctx, "refund", skip=-1)
