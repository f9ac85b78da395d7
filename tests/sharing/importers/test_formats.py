"""What each product's lifecycle, dates and privacy become."""

import json
import os
import re
import shutil
import sqlite3
from contextlib import closing

import pytest
from basics import files_holding, make_repo

import quoth
from quoth.memories.blocks import list_blocks
from quoth.memories.forget.erase import forget
from quoth.sharing.importers.daimon import text_key
from quoth.sharing.importers.haeres import _wordless


def append(path, *rows):
    with path.open("a", encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)


def change(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def test_daimon_keeps_dates_and_lifecycle_but_not_trust(owner, samples, texts):
    owner.import_("daimon", samples / "daimon/0.16.0")
    assert texts("closed") == {"Check whether the refund webhook retries"}
    assert "Has the tax branch been merged?" in texts()  # resolved, then reopened
    [belief] = owner.list("fact")
    shown = owner.show(belief.id)
    assert (shown["time"][:10], shown["session"]) == ("2026-12-30", "sess-001")
    assert (shown["trust"], shown["evidence"]) == ("inferred", [])
    assert shown["source"]["quote"] == "Invoices are always issued in euros."


def test_daimon_logs_supersede_forget_and_withhold(owner, samples, texts, home):
    logs = samples / "daimon/0.61.0/checkpoints/-home-dev-shop"
    late = {"ts": "2027-01-02T06:00:00Z"}
    append(
        logs / "events.jsonl",
        late | {"item_ref": "r-c8a5484e6de4", "status": "superseded-by:r-37552d02dc80"},
        late | {"item_ref": "x", "status": "forgotten:" + text_key("ADOPT  ruff fоr linting")},
        "not an event",
    )
    held = {"event": "quarantined", "ratified": True, "order": 1}
    append(
        logs / "trust.jsonl",
        held | {"quarantine_id": "a", "value_key": text_key("Invoices are issued in euros")},
        held | {"quarantine_id": "b", "item_id": "o-b6aa38791169"},
        {"quarantine_id": "b", "event": "released", "order": 2},
        "not a row",
    )
    report = owner.import_("daimon", samples / "daimon/0.61.0")
    assert report.skipped == {
        "forgotten in the source": 1,
        "quarantined in the source": 1,
        "damaged line of events.jsonl": 1,
        "damaged line of trust.jsonl": 1,
    }
    assert not files_holding(home, "ruff") and not files_holding(home, "euros")
    assert "Write the backfill script for old orders" in texts()
    [old] = owner.list(status="superseded")
    shown = owner.show(old.id)
    assert owner.show(shown["superseded_by"][0])["replaces"] == old.id
    assert [event["time"] for event in shown["history"]] == [late["ts"]]
    assert texts("pending") == {
        "Tried and rejected: Sharding the cart table: No faster than one table"
    }


def test_a_text_has_the_key_that_daimon_gave_it():
    assert text_key("Mascot codename is Pelican") == "0b6facef29e6da03"  # the sample's tombstone


def test_kiokuko_keeps_lifecycle_and_whose_it_is(owner, samples, texts, home):
    source = samples / "hermes-kiokuko/0.1.25/kiokuko.db"
    change(
        source,
        """UPDATE memory_entries SET principal_id = 'principal_example' WHERE claim LIKE 'Answer%';
        UPDATE memory_entries SET valid_until = '2020-01-01T00:00:00Z' WHERE claim LIKE '請求%'""",
    )
    owner.import_("kiokuko", source)
    assert texts("superseded") == {"Deploys go out on Tuesday."}
    assert "請求書はユーロで発行する" in texts("closed")
    assert texts("pending") == {
        "The team prefers squash merges.",
        "Use npm for installs.",
        "Use pnpm for installs.",
    }
    assert not files_holding(home, "birch") and not files_holding(home, "Tests are optional")
    with quoth.open() as agent:
        seen = " ".join(memory.text for memory in agent.list())
    assert "Thursday" in seen and "British" not in seen and "Stand-up" not in seen


def test_kiokuko_export(owner, samples, texts, tmp_path):
    with closing(sqlite3.connect(samples / "hermes-kiokuko/0.1.4/kiokuko.db")) as connection:
        connection.row_factory = sqlite3.Row
        rows = [dict(row) for row in connection.execute("SELECT * FROM memory_entries")]
    export = tmp_path / "export.json"
    text = json.dumps({"format": "kiokuko.export.v1", "entries": [*rows, {"id": "x"}]})
    export.write_text(text, encoding="utf-8-sig")
    assert owner.import_("kiokuko", export).skipped["damaged entry"] == 1
    assert "Deploys go out on Thursday." in texts()


def test_rows_still_in_the_write_ahead_log_are_read(owner, samples, texts):
    source = samples / "yaucca/0.10.0/yaucca.db"
    with closing(sqlite3.connect(source, isolation_level=None)) as running:
        running.execute("PRAGMA journal_mode = WAL")
        running.execute("UPDATE passages SET text = 'Fresh' WHERE text LIKE 'Write the%'")
        owner.import_("yaucca", source)
    assert texts(kind="todo") == {"Fresh"}
    assert texts("closed") == {"Renew the staging certificate"}


def test_of_several_projects_only_the_namesake_goes_to_the_named_one(owner, samples, texts):
    source = samples / "claude-mem/13.15.3/claude-mem.db"
    change(source, "UPDATE observations SET project = 'ferry' WHERE id = 2")
    report = owner.import_("claude-mem", source)
    assert (report.unplaced, report.added.total()) == (["ferry"], 5)
    assert texts(kind="decision") == set()


@pytest.fixture
def notes(project, tmp_path):
    folder = tmp_path / "user/.claude/projects" / re.sub(r"\W|_", "-", str(project)) / "memory"
    folder.mkdir(parents=True)
    (folder / "MEMORY.md").write_text("# Index\n- [Tests](tests.md) - how\n", encoding="utf-8")
    header = "---\nname: tests\ndescription: how: and why\nmetadata:\n  type: feedback\n---\n"
    (folder / "tests.md").write_text(
        f"{header}\nUse a real database.\n", "utf-8-sig", newline="\r\n"
    )
    os.utime(folder / "tests.md", (1_700_000_000, 1_700_000_000))
    return folder


def test_claude_memory_follows_its_files(person, notes):
    (notes / "picture.md").write_bytes(b"\x89PNG\0")
    report = person.import_("claude-memory", "~/.claude")
    assert report.skipped == {"picture.md is not UTF-8 text": 1}
    [first] = person.list()
    assert (first.text, first.kind, first.time) == ("Use a real database.", "lesson", 1.7e9)
    (notes / "tests.md").write_text("Use two real databases.", encoding="utf-8")
    assert [person.import_("claude-memory", notes).added.total() for _ in "12"] == [1, 0]
    assert [(m.text, m.subject) for m in person.list()] == [("Use two real databases.", first.id)]


def test_a_slug_that_fits_two_folders_is_not_placed(person, notes, tmp_path):
    make_repo(tmp_path / "ferry/api"), make_repo(tmp_path / "ferry-api")
    notes.parent.rename(notes.parent.with_name(notes.parent.name.replace("shop", "ferry-api")))
    report = person.import_("claude-memory", "~/.claude")
    assert (len(report.unplaced), report.added) == (1, {})


def test_a_file_fact_is_verified_here_or_closed(owner, samples, project, home):
    (project / "package.json").write_text('{"engines": {"node": "20"}}', encoding="utf-8")
    owner.import_("kiokuko", samples / "hermes-kiokuko/0.1.25")
    [fact] = owner.list("fact")
    assert (fact.text, fact.trust) == ("`package.json` `engines.node` is `20`", "verified")
    (project / "package.json").write_text('{"engines": {"node": "22"}}', encoding="utf-8")
    assert owner.show(fact.id)["recheck"]["withdrawn"]
    (other := project.parent / "second").mkdir()
    shutil.copy(home / "config.toml", other)  # or its worker would outlive the test
    with quoth.open(project, home=other) as second:
        second.import_("kiokuko", samples / "hermes-kiokuko/0.1.25")
        assert second.list("fact") == []


@pytest.mark.parametrize(("as_person", "live"), [(True, 3), (False, 1)])
def test_blocks_are_the_persons_and_keep_to_their_limit(as_person, live, samples, project):
    source = samples / "yaucca/0.10.0/yaucca.db"
    change(source, f"UPDATE blocks SET value = '{'long ' * 3000}' WHERE label = 'patterns'")
    with quoth.open(project, as_person=as_person) as client:
        assert client.import_("yaucca", source).pending == 3 - live
        assert sum(bool(block.text) for block in list_blocks(client._ctx)) == live
        assert [len(m.text) for m in client.list("note") if "block" in m.tags] == [14_999]


def test_haeres_notes_become_posts(person, samples):
    board = samples / "haeres/0.1.0/ACTA"
    (board / "picture.md").write_bytes(b"\x89PNG\0")
    assert "picture.md" in str(person.import_("haeres", board))
    assert (len(person.list("letter")), len(person.list("letter", status="closed"))) == (5, 1)
    assert {post.data["topic"] for post in person.list("letter")} >= {"all", "finance"}
    (board / "plain-note.md").rename(board / ".archive/plain-note.md")
    assert not person.import_("haeres", board).added
    assert len(person.list("letter")) == 4


def test_what_is_forgotten_here_stays_forgotten(person, notes, home):
    person.import_("claude-memory", notes)
    forget(person._ctx, id=person.list()[0].id)
    (notes / "tests.md").write_text("Use a real database. Always.", encoding="utf-8")
    assert not person.import_("claude-memory", notes).added
    assert not files_holding(home, "real database")


def test_setup_offers_to_import_and_only_a_yes_switches_off(cli, notes):
    settings = notes.parents[2] / "settings.json"
    settings.write_text('{"theme": "dark"}', encoding="utf-8")
    assert "Imported 1" in cli("setup", "--host", "claude-code", "--yes")
    assert "autoMemoryEnabled" not in settings.read_text("utf-8")
    done = cli.run("setup", "--host", "claude-code", person=True, stdin="y\n" + "n\n" * 5)
    assert "Import the" not in done.stderr
    assert json.loads(settings.read_bytes())["autoMemoryEnabled"] is False
    cli("setup", "--remove", "--yes")
    assert settings.read_text("utf-8") == '{"theme": "dark"}'


def test_a_daimon_item_that_was_reworded_has_its_last_words(owner, samples, texts):
    folder = samples / "daimon/0.16.0/checkpoints"

    def session(day, text):
        decisions = {"recent_decisions": [{"id": "r-123456", "text": text}]}
        envelope = {"session_id": f"s{day}", "created": f"2027-02-0{day}T09:00:00Z"}
        envelope |= {"project_slug": "-home-dev-shop", "working_context": decisions}
        append(folder / f"s{day}.json", envelope)

    session(1, "Retry refunds twice"), session(2, "Retry refunds three times")
    owner.import_("daimon", folder)
    session(3, "Retry refunds five times")
    assert owner.import_("daimon", folder).added == {"decision": 1}
    assert {text for text in texts() if "Retry" in text} == {"Retry refunds five times"}
    assert texts("superseded") == {"Retry refunds three times"}


def test_a_daimon_item_keeps_the_date_of_its_replacement_long_after(owner, samples):
    folder, late = samples / "daimon/0.61.0/checkpoints", "2027-02-01T09:00:00Z"
    decisions = [{"id": f"r-{n}", "text": f"Choice {n}"} for n in range(600)]
    envelope = {"session_id": "s", "created": late, "project_slug": "-home-dev-shop"}
    append(folder / "s.json", envelope | {"working_context": {"recent_decisions": decisions}})
    event = {"ts": late, "item_ref": "r-c8a5484e6de4", "status": "superseded-by:r-0"}
    append(folder / "-home-dev-shop/events.jsonl", event)
    owner.import_("daimon", folder)
    [old] = owner.list(status="superseded")
    assert [event["time"] for event in owner.show(old.id)["history"]] == [late]


def test_a_haeres_id_bears_out_no_guess_at_its_words(person, tmp_path):
    names = [f"2027-01-02-1352-codename-{n}" for n in range(600)]
    assert len(set(map(_wordless, names))) <= 256
    (board := tmp_path / "ACTA").mkdir()
    for name in names:
        (board / f"{name}.md").write_text(name, encoding="utf-8")
    assert [person.import_("haeres", board).added.total() for _ in "12"] == [600, 0]


def test_a_haeres_name_that_is_used_again_is_a_new_post(person, samples):
    board = samples / "haeres/0.1.0/ACTA"
    person.import_("haeres", board)
    (board / "plain-note.md").rename(board / ".archive/plain-note.md")
    (board / "plain-note.md").write_text("The ferry is late", encoding="utf-8")
    person.import_("haeres", board)
    assert "The ferry is late" in {post.text for post in person.list("letter")}
    assert (len(person.list("letter")), len(person.list("letter", status="closed"))) == (5, 2)


@pytest.mark.parametrize(
    ("written", "kind", "text"),
    [
        ("# Tests\n\n---\nType: feedback\n---\nNo mocks.", "lesson", "# Tests\n\nNo mocks."),
        ("---\nNo mocks.\n---\nEver.", "note", "---\nNo mocks.\n---\nEver."),
    ],
)
def test_claude_memory_files_as_people_edit_them(written, kind, text, person, notes):
    (notes / "tests.md").write_text(written, encoding="utf-8")
    person.import_("claude-memory", notes)
    assert [(memory.kind, memory.text) for memory in person.list()] == [(kind, text)]


def test_lettas_own_notices_are_not_the_users_words(owner, tmp_path):
    call = {"function": {"name": "send_message", "arguments": '{"message": "At nine."}'}}
    messages = [
        {"role": "user", "content": '{"type": "login", "last_login": "Never"}'},
        {"role": "user", "content": '{"type": "user_message", "message": "When do we sail?"}'},
        {"role": "assistant", "content": "I should look it up.", "tool_calls": [call]},
        {"role": "user", "content": '{"type": "heartbeat", "reason": "Function call"}'},
    ]
    append(source := tmp_path / "a.af", {"name": "a", "core_memory": [], "messages": messages})
    assert owner.import_("letta", source).skipped == {"a system or tool message": 2}
    said = {turn.kind: turn.text for turn in owner.recent_turns()}
    assert said == {"user": "When do we sail?", "assistant": "At nine."}
