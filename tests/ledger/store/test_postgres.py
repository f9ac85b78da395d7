import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress

import numpy as np
import pytest
from basics import eventually

from quoth.errors import StoreError
from quoth.ledger.records import Memory
from quoth.ledger.store import jobs, keywords, reads, vectors, writes
from quoth.ledger.store.postgres import open_postgres
from quoth.ledger.store.sqlite import open_store

ALL = range(9)


@pytest.fixture
def connect(postgres):
    with ExitStack() as stack:
        yield lambda: stack.enter_context(closing(open_postgres(postgres)))


def note(id, text="a note", audience="k/public"):
    return Memory(id=id, kind="note", time=1, author="a", audience=[audience], text=text)


def test_a_transaction_that_commits_late_is_not_skipped_by_a_cursor(connect):
    slow, quick, reader = connect(), connect(), connect()
    writes.append(reader, [note("first")])
    cursor = reads.last_seq(reader)
    racer = threading.Thread(target=writes.append, args=(quick, [note("quick")]))
    with slow:
        writes.append(slow, [note("slow")])
        racer.start()
        waiting = "SELECT 1 FROM pg_locks WHERE NOT granted AND pid = ?"
        pid = quick.connection.info.backend_pid
        eventually(lambda: not racer.is_alive() or reader.rows(waiting, (pid,)))
        seen = reads.page(reader, ALL, cursor, 10)
    racer.join()
    seen += reads.page(reader, ALL, seen[-1].seq if seen else cursor, 10)
    assert [record.id for record in seen] == ["slow", "quick"]


def test_replicas_that_start_together_claim_each_job_once(connect):
    with ThreadPoolExecutor(4) as pool:
        replicas = list(pool.map(lambda _: connect(), range(4)))
        for number in range(40):
            jobs.add(replicas[0], "kind", str(number))
        claims = pool.map(lambda db: list(iter(lambda: jobs.claim(db, ["kind"]), None)), replicas)
        keys = [int(job.key) for claimed in claims for job in claimed]
    assert sorted(keys) == list(range(40))


def test_a_transaction_in_which_a_statement_failed_is_not_acknowledged(connect):
    db = connect()
    with pytest.raises(StoreError, match="nothing was stored"), db:
        writes.append(db, [note("lost")])
        with suppress(StoreError):
            db.run("SELECT * FROM missing")
    writes.append(db, [note("kept")])
    assert [record.id for record in reads.everything(db, ALL)] == ["kept"]


def test_text_stays_text(connect):
    db, word = connect(), "".join(chr(0x4E00 + n * 7) for n in range(2000))
    text = f"100% of 'what?' $1 \\x {word}"
    writes.append(db, [note("odd", text)])
    assert [record.text for record in reads.everything(db, ALL)] == [text]
    assert db.rows("SELECT '?%', ?", ("a\0b",)) == [("?%", "a␀b")]


def test_a_newer_store_is_refused(connect):
    connect().set_version(99)
    with pytest.raises(StoreError, match="newer quoth"):
        connect()


def test_keywords_are_counted_as_on_sqlite_and_only_in_the_circles(connect, home):
    texts = ["Invoices, invoicing and invoiced cafés", "one invoice", "請求書 cafe"]
    found = []
    for db in (sqlite := open_store(str(home)), connect()):
        writes.append(db, [note(str(n), text) for n, text in enumerate(texts)])
        writes.add_event(db, "1", "forgotten", "a")
        found.append(keywords.index_of(db).occurrences([1], "memory", ["invoic", "cafe", "no"]))
    sqlite.close()
    assert found[0] == found[1] == ["1,1,1", "1,3", ""]
    writes.append(db, [note("other", "invoice", "other/public")])
    assert keywords.index_of(db).occurrences([1], "memory", ["invoic"]) == ["1,1,1"]


def test_vectors_are_compared_within_the_circles_and_the_space(connect):
    db = connect()
    writes.append(db, [note("a"), note("b"), note("c")])
    writes.append(db, [note("hidden", audience="other/public")])
    table = vectors.table_of(db)
    table.add(1, [(1, 0, b"\x03\x04"), (2, 0, b"\xff\0"), (3, 0, b"\0\0"), (4, 0, b"\x01\0")])
    table.add(2, [(1, 0, b"\x01\x01\x01")])
    packed = table.cosines(1, [1], "memory", b"\x7f\0", ([], False))
    found = np.frombuffer(packed, vectors.PASSAGE).tolist()
    assert found == [(1, 0, pytest.approx(0.6)), (3, 0, 0), (2, 0, -1)]


@pytest.mark.parametrize("dimensions", [1024, 1025, 3072])
def test_a_vector_may_be_too_long_for_an_index(connect, dimensions):
    db, vector = connect(), random.Random(0).randbytes(dimensions)
    writes.append(db, [note("a")])
    vectors.table_of(db).add(1, [(1, 0, vector)])
    packed = vectors.table_of(db).cosines(1, [1], "memory", vector, ([], False))
    assert np.frombuffer(packed, vectors.PASSAGE).tolist() == [(1, 0, pytest.approx(1))]


def test_a_claim_is_one_replicas_until_it_dies(connect):
    first, second = connect(), connect()
    assert first.claim("chores")
    assert not second.claim("chores")
    first.close()
    assert eventually(lambda: second.claim("chores"))
