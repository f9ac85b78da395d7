"""Sample stores with one value spoiled: the rest comes in, or the cause is named."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import mkdtemp

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import quoth

SAMPLES = Path(__file__).parent / "samples"
SCALARS = [None, 0, -1, 2**62, 1e300, "", " ", "x", "\0", "a\0b", "[1]", "{}", '"x"', "../..", "~x"]
SCALARS += ["0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59-14:00", "x" * 300, "[" * 2000]
IN_JSON = [*SCALARS, True, float("nan"), "\ud83d", [], [None], [[]], {}, {"a": {}}, ["x", 1]]
IN_SQLITE = [*SCALARS, b"\xff\0", float("inf"), '["\\ud83d"]', "[NaN]", "[{}]", '{"project": []}']
EXAMPLES = 15


def places(value):
    """Each (container, key) inside a JSON value."""
    keys = value if isinstance(value, dict) else range(len(value)) if type(value) is list else ()
    for key in keys:
        yield value, key
        yield from places(value[key])


def spoil_json(path, choose):
    text = path.read_text("utf-8")
    rows = list(map(json.loads, text.splitlines() if path.suffix == ".jsonl" else [text]))
    container, key = choose(list(places(rows)))
    container[key] = choose(IN_JSON)
    path.write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")


def spoil_table(path, table, choose):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.executescript(f"""CREATE TABLE loose AS SELECT * FROM {table};
            DROP TABLE {table}; CREATE TABLE {table} AS SELECT * FROM loose""")
        column = choose([row[1] for row in db.execute(f"PRAGMA table_info({table})")])
        db.execute(f"UPDATE {table} SET {column} = ?", [choose(IN_SQLITE)])


def survives(format, source, project, home):
    with quoth.open(project, home=shutil.copytree(home, source.parent / "home")) as client:
        try:
            report = client.import_(format, source)
        except quoth.Invalid as error:
            assert "Check" in str(error) or "Give" in str(error) or "again" in str(error)
            assert not client.list()
            return
        json.dumps(report.to_json(), ensure_ascii=False).encode()
        assert not client.import_(format, source).added
        for memory in client.list():
            json.dumps(client.show(memory.id), allow_nan=False)
        client.brief(), client.export(source.parent / "export")


@pytest.mark.parametrize(
    ("format", "sample", "parts"),
    [
        ("daimon", "daimon/0.61.0/checkpoints", "sess-002.json */events.jsonl */refutations.jsonl"),
        ("yaucca", "yaucca/0.1.0", "api-blocks.json api-passages.json"),
        ("letta", "letta/handmade-v1.af", ""),
        ("letta", "letta/handmade-v2.af", ""),
        ("yaucca", "yaucca/0.10.0/yaucca.db", "blocks passages"),
        (
            "kiokuko",
            "hermes-kiokuko/0.1.25/kiokuko.db",
            "memory_entries memory_revisions memory_candidates verified_facts snapshot_roots",
        ),
        (
            "claude-mem",
            "claude-mem/13.15.3/claude-mem.db",
            "observations sdk_sessions session_summaries user_prompts",
        ),
    ],
)
@settings(max_examples=EXAMPLES)
@given(chance=st.randoms(use_true_random=True))
def test_one_value_is_spoiled(format, sample, parts, project, home, tmp_path, chance):
    source = Path(mkdtemp(dir=tmp_path), Path(sample).name)
    (shutil.copy if source.suffix in (".db", ".af") else shutil.copytree)(SAMPLES / sample, source)
    part = chance.choice(parts.split() or [""])
    if source.suffix == ".db":
        spoil_table(source, part, chance.choice)
    else:
        spoil_json(next(source.glob(part)) if part else source, chance.choice)
    survives(format, source, project, home)


PIECES = ["---\n", "name: ", "metadata: ", "  type: ", "ts: ", "to: ", "description: ", "&a ", "*a"]
PIECES += [
    "\n",
    "\r\n",
    "# ",
    "[",
    "{",
    "- ",
    "x",
    "0001-01-01",
    "\ufeff",
    "!!x ",
    "? ",
    '"\\ud83d"',
]


@pytest.mark.parametrize("format", ["haeres", "claude-memory"])
@settings(max_examples=EXAMPLES)
@given(header=st.lists(st.sampled_from(PIECES)).map("".join))
def test_no_header_costs_a_note_its_text(format, project, home, tmp_path, header):
    (source := Path(mkdtemp(dir=tmp_path), "notes")).mkdir()
    (source / "a.md").write_text(f"---\n{header}\n---\nThe ferry is late\n", encoding="utf-8")
    with quoth.open(project, home=shutil.copytree(home, source.parent / "home")) as client:
        client.import_(format, source)
        [note] = client.list("letter") or client.list()
        assert "The ferry is late" in client.show(note.id)["text"]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ("created_at_epoch = 1e300", "dated before 1970 or after 2999"),
        ("created_at_epoch = 0, created_at = '0001-01-01T00:00:00+14:00'", "damaged observation"),
        ("files_modified = '[NaN]'", "damaged decision"),
        (f"facts = '{'[' * 2000}'", "damaged observation"),
    ],
    ids=["far", "never", "nan", "deep"],
)
def test_a_spoiled_row_costs_only_itself(change, reason, owner, samples):
    source = samples / "claude-mem/13.15.3/claude-mem.db"
    with closing(sqlite3.connect(source, isolation_level=None)) as db:
        db.execute(f"UPDATE observations SET {change} WHERE id = 2")
    report = owner.import_("claude-mem", source)
    assert (report.skipped, report.added.total()) == ({reason: 1}, 5)
    assert owner.brief()
