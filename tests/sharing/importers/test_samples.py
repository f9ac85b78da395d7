"""What holds for every format."""

import json

import pytest
from basics import make_repo

import quoth

DAIMON = {"summary": 2, "question": 4, "decision": 3, "fact": 1, "gotcha": 1, "note": 1}
KIOKUKO = {"note": 7, "decision": 2, "fact": 2}
YAUCCA = {"block": 4, "turn": 2, "summary": 1, "todo": 2, "note": 1}
SAMPLES = [
    ("daimon", "daimon/0.16.0/checkpoints", DAIMON | {"decision": 4}),
    ("daimon", "daimon/0.61.0", DAIMON | {"todo": 1, "lesson": 1}),
    ("kiokuko", "hermes-kiokuko/0.1.4/kiokuko.db", KIOKUKO),
    ("kiokuko", "hermes-kiokuko/0.1.25", KIOKUKO),
    ("yaucca", "yaucca/0.10.0/yaucca.db", YAUCCA),
    ("yaucca", "yaucca/0.1.0", YAUCCA),
    ("haeres", "haeres/0.1.0/ACTA", {"letter": 6}),
    ("letta", "letta/handmade-v1.af", {"block": 2}),
    ("letta", "letta/handmade-v2.af", {"block": 2, "turn": 1}),
    ("letta", "letta/handmade-v2-double-encoded.af", {"block": 2, "turn": 1}),
    (
        "claude-mem",
        "claude-mem/13.15.3/claude-mem.db",
        {"turn": 1, "gotcha": 1, "decision": 1, "note": 1, "fact": 1, "summary": 1},
    ),
]
FORMATS = sorted({format for format, _, _ in SAMPLES} | {"claude-memory"})


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(("format", "path", "kinds"), SAMPLES)
@pytest.mark.parametrize("as_person", [True, False])
def test_a_sample_imports_once(format, path, kinds, as_person, samples, project, sql):
    before = contents(samples)
    with quoth.open(project, as_person=as_person) as client:
        empty = sql("SELECT id FROM records")
        assert client.import_(format, samples / path, dry_run=True).added == kinds
        assert sql("SELECT id FROM records") == empty
        assert client.import_(format, samples / path).added == kinds
        stored = sql("SELECT * FROM records")
        again = client.import_(format, samples / path)
    assert (again.added, again.known) == ({}, sum(kinds.values()))
    assert sql("SELECT * FROM records") == stored
    assert contents(samples) == before
    assert not sql("SELECT 1 FROM records WHERE trust IN ('verbatim', 'approved')")


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("content", [None, b"", b"\x00\xff junk", b"[1, 2]", b'{"a": 1}'])
def test_something_else_is_refused_by_name(format, content, owner, tmp_path):
    path = tmp_path / "wrong.json"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(quoth.Invalid):
        owner.import_(format, path)


def test_a_project_is_asked_about_never_guessed(cli, samples, project):
    source = samples / "claude-mem/13.15.3"  # its one project has the name of this folder
    done = cli.run("import", "claude-mem", source, "--yes", "--json")
    assert (done.returncode, json.loads(done.stdout)["unplaced"]) == (3, ["shop"])
    assert cli.json("list") == []
    done = cli.run("import", "claude-mem", source, person=True, stdin=f"/no/such\n{project}\n")
    assert "Which folder is the project 'shop'?" in done.stderr
    assert "Imported 6" in done.stdout
    assert len(cli.json("list")) == 5


def test_a_map_places_a_project(cli, samples, tmp_path):
    other = make_repo(tmp_path / "other")
    source = samples / "claude-mem/13.15.3"
    assert "It has: shop" in cli.fails("import", "claude-mem", source, "--map", f"shoe={other}")
    cli("import", "claude-mem", source, "--map", f"shop={other}")
    assert (len(cli.json("list", cwd=other)), cli.json("list")) == (5, [])


def test_an_agent_neither_reaches_out_nor_speaks_for_the_user(cli, samples, tmp_path, sql):
    source, inside = samples / "claude-mem/13.15.3", {"CLAUDECODE": "1"}
    other = make_repo(tmp_path / "other")
    report = cli.json("import", "claude-mem", source, "--map", f"shop={other}", env=inside)
    assert report["added"] == 0
    assert cli.json("import", "claude-mem", source, "--map", "shop=.", env=inside)["added"] == 6
    assert sql("SELECT kind FROM records WHERE type = 'turn'") == [("program",)]


@pytest.mark.parametrize("as_person", [True, False])
def test_only_a_person_keeps_a_wide_audience(as_person, samples, project, tmp_path):
    with quoth.open(project, as_person=as_person) as client:
        client.import_("kiokuko", samples / "hermes-kiokuko/0.1.25")
    with quoth.open(make_repo(tmp_path / "other")) as other:
        seen = {memory.text for memory in other.list()}
        assert other.list(status="pending") == []
    wide = {"Answer in British English.", "Commit messages use the imperative mood."}
    assert seen == (wide if as_person else set())


def test_a_choice_made_here_outlasts_a_repeat(owner, samples):
    source = samples / "daimon/0.16.0"
    owner.import_("daimon", source)
    [closed] = owner.list(status="closed")
    owner.reopen(closed.id)
    owner.import_("daimon", source)
    assert owner.list(status="closed") == []
