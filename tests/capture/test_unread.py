"""Nothing in a host's folder is passed over in silence."""

import sys

import pytest
from transcripts import Rollout, Threaded, write_rows

from quoth.errors import Invalid

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

RULE = "Never edit the generated client."


def test_new_kinds_of_row_are_counted_once_by_status_and_doctor(cli, project):
    session = Threaded(project).user(RULE).bare("voice-note", words="secret plans")
    session.bare("attachment", attachment={"type": "whiteboard"}).bare("system", subtype="vote")
    session.row("assistant", [{"type": "song"}]).call("Bash", command="make")
    rollout = Rollout(project).user("hello").event("hum").event("hum").event("token_count")
    cli("ingest", session.path, rollout.path)
    cli("ingest", session.result().bare("voice-note").bare("ai-title").path)
    assert cli.json("status")["unread"] == {
        "claude-code": {
            "row voice-note": 2,
            "attachment whiteboard": 1,
            "system vote": 1,
            "block song": 1,
        },
        "codex": {"event hum": 2},
    }
    assert "event hum" in cli("status")
    assert "row voice-note" in cli("doctor")
    rollout.path.unlink()
    assert "codex" not in cli.json("status")["unread"]


def test_a_kind_never_holds_what_was_said(cli, project):
    cli("ingest", Threaded(project).user(RULE).bare("my password is not a row's type!").path)
    assert cli.json("status")["unread"] == {"claude-code": {"other": 1}}


def test_doctor_counts_files_that_no_reader_takes(cli, project):
    cli("setup", "--yes", "--host", "codex", person=True)
    folder = Rollout(project).path.parent
    assert "unread" not in cli("doctor")
    write_rows(folder / "rollout-1.cbor", [{}])
    assert "file .cbor" in cli("doctor")


def test_codexs_archived_and_packed_rollouts_are_found(cli, memory, project):
    path = Rollout(project).user(RULE).agent("Noted.").path
    archive = path.parents[1] / "archived_sessions"
    archive.mkdir()
    (archive / f"{path.name}.zst").write_bytes(zstd.compress(path.read_bytes()))
    path.unlink()
    cli("backfill", "summaries", "--yes", person=True)
    assert [rule.text for rule in memory.list("rule")] == [RULE]


def test_a_packed_file_that_is_cut_short_says_so(memory, project):
    path = Rollout(project).user(RULE).path
    packed = project / "cut.jsonl.zst"
    packed.write_bytes(zstd.compress(path.read_bytes())[:-9])
    with pytest.raises(Invalid, match="cannot be unpacked"):
        memory.ingest([packed])


def test_specstorys_speakers_are_known(memory, project, sql):
    saved = project / "story.md"
    saved.write_text(
        "# A title\n\n_**User (2026-03-01 10:30Z)**_\n\nfix the cart\n\n---\n\n"
        "_**Agent (model m-1, mode Agent)**_\n\nIt is fixed.\n",
        encoding="utf-8",
    )
    memory.ingest([saved])
    turns = sql("SELECT kind, text FROM records WHERE type = 'turn' ORDER BY seq")
    assert turns[1:] == [("user", "fix the cart"), ("assistant", "It is fixed.")]
