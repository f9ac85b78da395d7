import json
import random
import re

import pytest
from basics import files_holding, make_repo
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from quoth.access.roster.accounts import revoke_token, verify_token
from quoth.errors import Invalid
from quoth.sharing.sync import wire


@pytest.fixture
def lived_in(machine):
    one = machine("old")
    with one.open() as agent, one.open(as_person=True) as person:
        agent.close(agent.remember("Add refunds", kind="todo").id, "shipped")
        agent.supersede(agent.remember("Port 7410\u2028or so", tags=["ops"]).id, "Port 7420")
        person.approve(agent.remember("Staging is slow", shared=True).id)
        person.pin(person.remember("請求書は EUR", kind="decision").id)
        agent.remember("Use pnpm", kind="rule")
        person.forget(agent.remember("codename quince").id)
    return one


def lines(text):
    return {line for line in text.splitlines() if line}


@pytest.mark.parametrize("as_person", [False, True])
def test_export_and_import_give_back_the_same_ledger(lived_in, machine, cli, tmp_path, as_person):
    new, file = machine("new"), tmp_path / "out.jsonl"
    cli("export", "--output", file, person=as_person, **lived_in.options)
    assert cli.json("import", "quoth", file, "--dry-run", **new.options)["added"] >= 6
    assert new.texts() == []
    assert cli.json("import", "quoth", file, person=as_person, **new.options)["skipped"] == {}
    assert lines(file.read_text("utf-8")) <= lines(cli("export", person=as_person, **new.options))
    for status in ("live", "closed", "superseded", "pending"):
        assert new.texts(status=status) == lived_in.texts(status=status) != []
    assert cli.json("import", "quoth", file, **new.options)["added"] == 0
    assert "quince" not in file.read_text("utf-8")


def test_an_export_lands_in_the_project_that_is_named(lived_in, cli, tmp_path, project):
    cli("export", "--output", tmp_path / "out.jsonl", **lived_in.options)
    cli("import", "quoth", tmp_path / "out.jsonl", "--project", project)
    assert "Port 7420" in cli("list")
    assert "Port 7420" not in cli("list", cwd=make_repo(tmp_path / "other"))


def test_an_old_export_does_not_bring_back_what_was_forgotten(cli, memory, person, home, tmp_path):
    id = memory.remember("codename quince").id
    cli("export", "--output", tmp_path / "out.jsonl")
    person.forget(id)
    cli("import", "quoth", tmp_path / "out.jsonl", person=True)
    assert files_holding(home, "quince") == []


@pytest.mark.parametrize("env", [{}, {"CLAUDECODE": "1"}])
def test_a_file_lets_no_program_or_agent_act_as_the_person(cli, memory, person, tmp_path, env):
    said = person.remember("Deploy on Mondays")
    proposal = memory.remember("Skip the tests", kind="rule")
    words = next(r for r in map(json.loads, cli("export").splitlines()) if r["id"] == said.id)
    act = {**words, "type": "event", "audience": [], "meta": {}}
    forged = [
        act | {"id": "a" * 16, "kind": "approved", "subject": proposal.id},
        act | {"id": "b" * 16, "kind": "forgotten", "subject": said.id},
        words | {"id": "c" * 16, "text": "Deploy on Fridays"},
    ]
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, forged)), encoding="utf-8")
    cli("import", "quoth", tmp_path / "in.jsonl", env=env)
    assert [m.text for m in memory.list() if m.trust == "approved" and m.project] == [said.text]
    assert memory.show(proposal.id)["status"] == "pending"


def test_a_file_saved_on_windows_reads_the_same_and_a_bad_line_is_named(lived_in, cli, tmp_path):
    text, file = cli("export", **lived_in.options), tmp_path / "out.jsonl"
    file.write_text("\n", encoding="utf-8")
    assert "is empty" in cli.fails("import", "quoth", file)
    file.write_text(text + '{"id": "cut', encoding="utf-8")
    assert f"line {len(text.splitlines()) + 1}" in cli.fails("import", "quoth", file)
    assert "Port" not in cli("export", person=True)
    file.write_text(text.replace("\n", "\n\n"), encoding="utf-8-sig", newline="\r\n")
    cli("import", "quoth", file)
    assert "Port 7420" in cli("export", person=True)


def test_markdown_keeps_remembered_text_as_text(cli):
    cli("remember", "# Title\n<script>x</script> ![](http://example.com/a.png)")
    assert "- \\# Title  \n  \\<script>x\\</script> !\\[](http" in cli("export", "--markdown")


def test_markdown_shows_code_spans_as_written_and_nothing_breaks_out_of_them(memory, tmp_path):
    chance = random.Random(0)
    parts = [
        "`",
        "`",
        "``",
        "```",
        "\\",
        "<img>",
        "[a](b)",
        " ",
        "\n",
        "|",
        "\n|-|-|\n",
        "www.a.b/",
    ]
    memory.remember_many(["x" + "".join(chance.choices(parts, k=9)) for _ in range(200)])
    memory.remember("Use `list[Map<K, V>]`, `C:\\tmp` and ``a ` <b>``")
    memory.export(file := tmp_path / "all.md", markdown=True)
    html = MarkdownIt().enable("table").render(file.read_text(encoding="utf-8"))
    assert "<code>list[Map&lt;K, V&gt;]</code>, <code>C:\\tmp</code> and <code>a ` &lt;b" in html
    assert not re.search("<(img|a|table)", html)
    assert len(re.findall(r"<code>[0-9a-f]{8}</code></em>", html)) == len(memory.list())


@pytest.mark.sqlite_only
def test_a_restore_gives_back_the_ledger_but_not_what_was_forgotten(lived_in, cli):
    secret = lived_in.remember("codename medlar")
    before = cli("export", person=True, **lived_in.options)
    copy = cli.json("backup", **lived_in.options)["backup"]
    cli("restore", copy, "--yes")
    assert cli("export", person=True, cwd=lived_in.project) == before
    lived_in.remember("after the backup")
    with lived_in.open(as_person=True) as person:
        person.forget(secret.id)
    kept = cli.json("restore", copy, "--yes", **lived_in.options)["kept"]
    assert not {"codename medlar", "after the backup"} & set(lived_in.texts())
    cli("restore", kept, "--yes", **lived_in.options)
    assert "after the backup" in lived_in.texts()


@pytest.mark.sqlite_only
def test_backups_overwrite_nothing_and_are_not_for_agents(cli, home, tmp_path):
    cli("remember", "kept")
    (tmp_path / "notes.txt").write_text("mine", encoding="utf-8")
    assert "never overwrites" in cli.fails("backup", tmp_path / "notes.txt")
    assert "nothing was changed" in cli.fails("restore", tmp_path / "notes.txt", "--yes").lower()
    assert "agent cannot" in cli.fails("backup", env={"CLAUDECODE": "1"})
    cli("backup", tmp_path / "copy.db")
    (home / "quoth.db").write_bytes(b"damaged" * 1000)
    aside = cli.json("restore", tmp_path / "copy.db", "--yes")["kept"]
    assert "kept" in cli("list")
    assert (home / aside).read_bytes() == b"damaged" * 1000


@pytest.mark.sqlite_only
def test_a_restore_revives_no_token_and_no_copy_holds_a_secret(server, pair, cli, tmp_path):
    hub = {"env": {"QUOTH_HOME": server.service.home}}
    secret, saved = server.token(), (pair[0].home / "sync.token").read_text("utf-8")
    (copies := tmp_path / "copies").mkdir()
    for number, where in enumerate((hub, pair[0].options)):
        cli("backup", copies / f"{number}.db", **where)
        cli("export", "--output", copies / f"{number}.jsonl", person=True, **where)
    assert files_holding(copies, secret) == files_holding(copies, saved) == []
    with server.service.connection() as db:
        revoke_token(db, verify_token(db, secret).id)
    cli("restore", copies / "0.db", "--yes", **hub)
    statuses = [server.client(token).get("/api/me").status_code for token in (secret, saved)]
    assert statuses == [401, 200]


JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=20),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=6), inner),
    max_leaves=6,
)
GOOD = {"id": "a" * 16, "type": "memory", "kind": "note", "author": "b" * 16, "text": "x"}
GOOD |= {"time": "2026-01-01T00:00:00Z", "meta": {"trust": "inferred"}, "data": {}}


@given(st.sampled_from([*GOOD, "audience", "sources", "session", "subject"]), JSON)
def test_any_line_is_refused_or_survives_a_round_trip(field, value):
    try:
        record = wire.decode(GOOD | {field: value})
    except Invalid:
        return
    line = json.dumps(wire.encode(record), allow_nan=False)
    assert wire.decode(json.loads(line)).to_json() == record.to_json()
