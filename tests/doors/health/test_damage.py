import random

import pytest

import quoth

pytestmark = pytest.mark.sqlite_only
PAGE = 4096
LONG = "A long note, which overflows its page. " * 150


@pytest.fixture
def store(project, home):
    with quoth.open() as memory:
        memory.remember_many([f"Note {n} about the invoices of shop {n}" for n in range(400)])
        memory.remember(LONG)
        memory.close(memory.remember("Fix the rounding", kind="todo").id)
    return home / "quoth.db"


def wipe(path, *pages):
    with path.open("r+b") as file:
        for page in pages:
            file.seek(page * PAGE)
            file.write(random.Random(page).randbytes(PAGE))


def pages_holding(path, text):
    data = path.read_bytes()
    return [n for n in range(len(data) // PAGE) if text in data[n * PAGE : (n + 1) * PAGE]]


def salvaged(cli, store):
    damaged = store.read_bytes()
    told = cli.run("doctor")
    assert told.returncode == 1
    assert f"{store} is damaged" in told.stdout
    assert store.read_bytes() == damaged
    assert cli.run("doctor").stdout == told.stdout
    kept = cli.json("doctor", "--use-salvage")["damaged"]
    assert store.with_name(kept.rpartition("/")[2]).read_bytes() == damaged
    assert cli.json("doctor")["ok"]
    return {memory["text"] for memory in cli.json("list", "-n", "1000")}


def test_with_its_header_gone_everything_is_saved(cli, store):
    wipe(store, 0)
    assert "quoth doctor" in cli.fails("list")
    assert cli.run("status").returncode == 1
    saved = salvaged(cli, store)
    assert len(saved) == 401
    assert LONG.strip() in saved
    assert cli.json("search", "shop 217")[0]["text"].startswith("Note 217")


def test_a_lost_page_costs_only_its_own_notes(cli, store):
    wipe(store, *pages_holding(store, b"Note 200 about"))
    saved = salvaged(cli, store)
    assert 370 < len(saved) < 401
    assert "Note 200 about the invoices of shop 200" not in saved


def test_lost_events_leave_the_project_readable_and_closed_work_closed(cli, store):
    wipe(store, *pages_holding(store, b"eventcreated"), *pages_holding(store, b"eventclosed"))
    saved = salvaged(cli, store)
    assert len(saved) > 350
    assert "Fix the rounding" not in saved


def test_a_file_cut_short_gives_up_what_it_still_holds(cli, store):
    [last] = pages_holding(store, b"Note 300 about")
    store.write_bytes(store.read_bytes()[: last * PAGE + 100])
    assert "Note 100 about the invoices of shop 100" in salvaged(cli, store)


def test_writes_that_were_still_in_the_log_are_saved(cli, store, home):
    with quoth.open() as memory:
        memory.remember("Only in the log")
        files = {path: path.read_bytes() for path in (store, home / "quoth.db-wal")}
    for path, content in files.items():
        path.write_bytes(content)
    wipe(store, *pages_holding(store, b"Note 200 about"))
    assert "Only in the log" in salvaged(cli, store)


def test_a_sound_store_is_never_replaced(cli, store):
    assert "not damaged" in cli.fails("doctor", "--use-salvage")
