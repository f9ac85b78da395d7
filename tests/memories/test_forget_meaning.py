"""A forget erases all that the person meant, and nothing else."""

import sqlite3
import unicodedata
from contextlib import closing
from itertools import pairwise

import pytest
from basics import files_holding
from guilds import another, in_process, texts
from transcripts import Claude

import quoth
from quoth.access.context import open_context
from quoth.ledger.records import derive_id
from quoth.memories import lifecycle, write

RULE = "Always use the zanzibar mirror for previews."
ODD = "Xq7vLm2pT9"  # a password with no name beside it


def said(client):
    return "\n".join(texts(client.recent_turns(100)))


def in_session(session, operation, *arguments, **options):
    with open_context("python", session=session) as ctx:
        return operation(ctx, *arguments, **options)


@pytest.fixture
def leaked(project, memory):
    session = Claude(project).user(f"Always log in to staging as ada with {ODD} first.")
    session.user(f"Now check the orders table, using {ODD} again")
    session.shell(f"dbtool -u ada -x {ODD} orders", "ok").agent("The table is fine.")
    memory.ingest([session.path])
    return session


@pytest.mark.parametrize("kind", ["summary", "rule"])
def test_it_shows_where_else_the_words_stand_and_erases_them_there(
    kind, home, leaked, memory, person
):
    [shown] = memory.list(kind)
    places = person.forget(shown.id, dry_run=True)["places"]
    assert ("tool", ODD) in {(p["kind"], p["words"]) for p in places if p["fate"] == "stays"}
    assert person.forget(shown.id, everywhere=True)["spared"] == []
    assert files_holding(home, ODD) == files_holding(home, ODD.lower()) == []
    assert f"dbtool -u ada -x {'█' * 10} orders" in texts(memory.search("dbtool", deep=True))[0]


@pytest.mark.sqlite_only
@pytest.mark.parametrize("answer", ["y", "n"])
def test_the_command_offers_that(answer, cli, home, leaked, memory):
    shown = cli("forget", memory.list("summary")[0].id, person=True, stdin=f"y\n{answer}\n")
    assert (files_holding(home, ODD) == []) == (answer == "y")
    assert ("also stand here" in shown.partition("Forgot")[2]) == (answer == "n")


def test_some_words_of_one_turn_can_go(leaked, memory, person):
    turn = next(turn for turn in memory.recent_turns(100) if turn.text.startswith("Now"))
    places = person.forget(turn.id, text=ODD, dry_run=True)["places"]
    assert [place["id"] for place in places if place["fate"] == "blanked"] == [turn.id]
    person.forget(turn.id, text=ODD)
    assert f"using {'█' * 10} again" in said(memory) and f"ada with {ODD}" in said(memory)
    with pytest.raises(quoth.NotFound):
        person.forget(turn.id, text="never said")


@pytest.mark.parametrize("text", [ODD, "Project  Marzipan", "p@ss w/ $igns", "請求書", "Ann"])
def test_a_forgotten_text_stays_out(text, home, project, memory, person):
    session = Claude(project).user(f"It is {text} today").agent("Fine.")
    memory.ingest([session.path])
    person.forget(text=text)
    session.user(f"Summary: ({text.upper()}), and planning", isCompactSummary=True)
    later = Claude(project).user(f"Again {text}, please").shell(f"echo '{text}'").agent(text)
    memory.ingest([session.path, later.user("More planning").agent("Yes").path])
    memory.remember(f"The name is {text}")
    assert files_holding(home, f" {text}") == files_holding(home, f"({text.upper()}") == []
    assert f"Again {'█' * len(text)}, please" in said(memory) and "More planning" in said(memory)


def test_the_person_can_say_it_again_or_let_it_in(cli, memory, person):
    memory.remember("Marzipan is the name")
    person.forget(text="Marzipan")
    assert person.remember("Marzipan is a sweet").text == "Marzipan is a sweet"
    assert "not being kept out" in cli.fails("forget", "--allow", "Nougat", person=True)
    cli.fails("forget", "--allow", "marzipan")
    cli("forget", "--allow", "marzipan", person=True)
    assert memory.remember("Buy Marzipan").text == "Buy Marzipan"


@pytest.mark.parametrize("how", ["text", "turn"])
@pytest.mark.parametrize("top", ["# New\n\nQuinces ripen late.\n\n", "Quinces ripen late.\n"])
def test_a_file_that_shifts_brings_nothing_back_and_loses_nothing(how, top, home, memory, person):
    notes = home.parent / "notes.md"
    body = f"# Vault\n\nThe vault opens with {ODD} at noon.\n\n# Tax\n\nTax is due in May.\n"
    notes.write_text(body, encoding="utf-8")
    memory.ingest([notes])
    [hit] = memory.search("vault", deep=True)
    person.forget(text=ODD) if how == "text" else person.forget(hit.id)
    notes.write_text(top + body, encoding="utf-8")
    memory.ingest([notes])
    assert files_holding(home, ODD) == []
    assert "Quinces ripen late." in texts(memory.search("quinces", deep=True))[0]


@pytest.mark.parametrize(
    ("stored", "typed"),
    [
        ("O’Brien", "O'Brien"),
        ("O'Brien", "o’brien"),
        (unicodedata.normalize("NFD", "José"), "José"),
        ("José", unicodedata.normalize("NFD", "JOSÉ")),
        ("Straße", "STRASSE"),
        ("ﬁnal–cut", "final-cut"),
        ("two\u00a0 words", "two words"),
    ],
)
def test_a_text_goes_however_it_was_typed(stored, typed, project, memory, person):
    memory.ingest([Claude(project).user(f"Ask  {stored} about it").agent("Yes").path])
    memory.remember(f"{stored} knows")
    person.forget(text=typed)
    assert memory.list("note") == [] and f"Ask  {'█' * len(stored)} about it" in said(memory)


def test_a_branch_name_goes_and_the_work_on_it_stays(home, project, memory, person):
    session = Claude(project, gitBranch="fix/zanzibar").user("Never round prices.")
    memory.ingest([session.user("Fix the tax bug in checkout").agent("It is fixed.").path])
    person.forget(text="fix/zanzibar")
    assert files_holding(home, "zanzibar") == []
    memory.ingest([session.user("Thanks, now the refund bug").agent("Done.").path])
    assert files_holding(home, "zanzibar") == []
    assert "Fix the tax bug" in memory.list("summary")[0].text and "Fix the tax" in said(memory)
    assert texts(memory.list("rule")) == ["Never round prices."]


@pytest.mark.parametrize("todo", ["gift wrap", "add gift wrap to the checkout"])
def test_a_todo_goes_alone(todo, project, memory, person):
    own = Claude(project).user("Build the checkout page").todos(**{todo: "pending", "vat": "x"})
    memory.ingest([own.agent("Later.").path])
    other = Claude(project).user(f"Do shops {todo} for free?").agent(f"Some {todo} for free.")
    memory.ingest([other.path])
    before = said(memory)
    person.forget(next(m.id for m in memory.list("todo") if m.text == todo))
    summaries = {summary.session: summary.text for summary in memory.list("summary")}
    assert said(memory) == before and todo not in texts(memory.list("todo"))
    assert todo in summaries[other.id] and todo not in summaries[own.id]


def test_a_summary_outlasts_a_rule_and_goes_on_from_there(project, memory, person):
    session = Claude(project).user(f"Fix the tax bug in checkout. {RULE}").edit("tax.py")
    memory.ingest([session.agent("The tax bug is fixed.").path])
    person.forget(memory.list("rule")[0].id)
    [summary] = memory.list("summary")
    assert "Fix the tax bug" in summary.text and "zanzibar" not in summary.text
    memory.ingest([session.user("Now mend the refund page").agent("Mended.").path])
    [summary] = memory.list("summary")
    assert "Fix the tax bug" in summary.text and "refund" in summary.text
    person.forget(summary.id)
    assert memory.list("summary") == []


def test_what_another_session_also_said_stays_on_its_word(project, memory, person):
    sessions = [Claude(project, days_ago=days) for days in (0.3, 0.2, 0.1)]
    for session in sessions:
        session.user(RULE).user("Build the checkout page").todos(add_refunds="pending")
        memory.ingest([session.agent("Later.").path])
        in_session(session.id, write.remember, ["The cache is cold at noon"], kind="gotcha")
    person.pin(memory.list("gotcha")[0].id)
    for undone, following in pairwise(sessions):
        assert len(person.forget(session=undone.id)["kept"]) == 3
        kept = {m.kind: m for m in memory.list() if m.kind != "summary"}
        assert {m.session for m in kept.values()} == {following.id} and len(kept) == 3
        assert (kept["rule"].trust, kept["rule"].speaker) == ("verbatim", "user")
        assert kept["gotcha"].pinned
    person.forget(session=sessions[-1].id)
    assert memory.list() == []


@pytest.mark.parametrize("undo_first", [True, False])
def test_a_todo_is_closed_while_any_session_has_ticked_it_off(undo_first, project, memory, person):
    def session(days_ago, status):
        one = Claude(project, days_ago).user("Work on refunds").todos(add_refunds=status)
        memory.ingest([one.agent("Yes.").path])
        return one.id

    session(0.3, "pending")
    ticked = session(0.2, "completed")
    if undo_first:
        assert [m["text"] for m in person.forget(session=ticked)["returning"]] == ["add refunds"]
    session(0.1, "completed")
    if not undo_first:
        assert person.forget(session=ticked)["returning"] == []
    assert memory.list("todo") == []


def test_a_chain_of_replacements_closes_over_what_is_forgotten(cli, memory, person):
    x = memory.remember("Port 1")
    y = in_session("a" * 8, lifecycle.supersede, x.id, "Port 2")
    in_session("b" * 8, lifecycle.supersede, y.id, "Port 3")
    assert person.forget(session="a" * 8)["returning"] == []
    assert texts(memory.list()) == ["Port 3"]
    shown = cli("forget", "--session", "b" * 8, "--yes", person=True)
    assert f"Live again:\n  {x.id[:8]}" in shown and texts(memory.list()) == ["Port 1"]


@pytest.mark.parametrize("closed", [False, True])
def test_forgetting_a_correction_leaves_the_old_one_as_it_was(closed, memory, person):
    old = memory.remember("Port 1")
    if closed:
        memory.close(old.id)
    new = memory.supersede(old.id, "Port 2")
    returning = person.forget(new.id, dry_run=True)["returning"]
    person.forget(new.id)
    assert [m["id"] for m in returning] == [m.id for m in memory.list()]
    assert memory.show(old.id)["status"] == ("closed" if closed else "live")


@pytest.mark.sqlite_only
def test_a_restore_over_a_damaged_store_keeps_it_gone_and_out(cli, home, project, tmp_path):
    session = Claude(project).user(f"The vault opens with {ODD}").agent("Fine.")
    cli("ingest", session.path)
    cli("backup", backup := tmp_path / "backup.db", person=True)
    cli("forget", "--text", ODD, "--yes", person=True)
    with (home / "quoth.db").open("r+b") as file:
        file.write(bytes(100))
    cli("restore", backup, "--yes", person=True)
    cli("ingest", session.user(f"Again, {ODD}").agent("Yes.").path)
    assert "The vault opens" in cli("export") and files_holding(home, ODD) == []


def test_an_imported_records_id_confirms_no_guess(cli, project, tmp_path, monkeypatch):
    (folder := tmp_path / "memory").mkdir()
    (folder / "divorce.md").write_text("The lawyer is paid.", encoding="utf-8")
    importing = ("import", "claude-memory", folder, "--project", project, "--yes")
    guesses = []  # every id that can be worked out with no key
    monkeypatch.setattr(
        "quoth.sharing.importers.save.derive_id",
        lambda *parts: guesses.append(derive_id(*parts)) or guesses[-1],
    )
    in_process(*importing)
    [imported] = cli.json("list")
    assert guesses and imported["id"] not in guesses
    cli("forget", imported["id"], "--yes", person=True)
    in_process(*importing)
    assert cli.json("list") == []


def test_a_large_plan_lets_other_projects_write_between_its_slices(
    project, memory, person, monkeypatch
):
    memory.remember_many([f"Note {number}" for number in range(30)])
    monkeypatch.setattr("quoth.memories.forget.erase._SLICE", 10)
    with another(project) as ferry:
        pauses = iter(range(99))
        monkeypatch.setattr("time.sleep", lambda _: ferry.remember(f"Pause {next(pauses)}"))
        person.forget(project="shop")
        assert memory.list() == [] and len(ferry.list()) >= 2


def test_a_secret_is_one_wherever_its_session_repeats_it(cli, home, project, memory):
    session = Claude(project).user(f"Try {ODD} on the staging box").agent("Trying.")
    memory.ingest([session.path])
    memory.ingest([session.shell(f"DB_PASSWORD={ODD} make").agent(f"So {ODD} works.").path])
    memory.ingest([session.user(f"Run it with -x{ODD}").agent("Done.").path])
    memory.index()
    assert files_holding(home, ODD) == []
    assert "So [redacted] works." in said(memory) and "with -x[redacted]" in said(memory)


@pytest.mark.sqlite_only
def test_what_the_first_version_stored_is_redacted_anew(cli, home, project, monkeypatch):
    session = Claude(project).user(f"Set DB_PW={ODD} first.").user(RULE).agent(f"I set {ODD}.")
    with monkeypatch.context() as patch, quoth.open() as earlier:
        patch.setattr("quoth.ledger.store.writes.screen", lambda *_: None)
        earlier.ingest([session.path])
    with closing(sqlite3.connect(home / "quoth.db")) as db, db:
        db.execute("INSERT INTO local SELECT 'redaction:due', MAX(seq) FROM records")
    assert files_holding(home, ODD)
    cli("index")
    assert files_holding(home, ODD) == []
    assert f"Set DB_PW={'█' * 10} first." in cli("export") and RULE in cli("brief")
