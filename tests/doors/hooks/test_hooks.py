"""The loop through the hooks, and what they do when things go wrong."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from basics import eventually, files_holding, make_repo
from hooks import context, hook
from transcripts import Claude, write_rows

from quoth.doors.hooks import run
from quoth.ledger.hook_faults import note_fault

RULE = "Never edit the generated client."
EVENTS = [
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "Stop",
    "PreCompact",
    "SessionEnd",
]
TOOL = {"tool_name": "Bash", "tool_input": {"command": "ls"}, "prompt": "Go on with the invoices"}


def of(session):
    return {"session_id": session.id, "transcript_path": session.path}


def failures(cli):
    return json.dumps(json.loads(cli.run("status", "--json").stdout)["failures"])


@pytest.fixture
def session(project, tmp_path):
    """Outside the hosts' folders, so that only its hooks can tell of it."""
    return Claude(project, path=tmp_path / "session.jsonl").user(RULE).agent("Understood.")


@pytest.mark.parametrize("host", ["claude-code", "codex", "gemini-cli"])
def test_the_next_session_knows_even_with_no_worker_and_no_goodbye(cli, session, host):
    assert hook("Stop", **of(session)) == {}
    answer = hook("SessionStart", host, source="startup")
    assert RULE in context(answer)
    assert answer["systemMessage"].startswith("quoth loaded")
    status = cli.json("status")
    assert (status["agent"], status["project"]) == ("shop", "shop")
    assert (status["last_capture"]["outcome"], status["failures"]) == ("ok", [])


def test_the_worker_captures_a_session_that_has_ended(cli, home, session):
    (home / "config.toml").write_text('recall.profile = "off"', encoding="utf-8")
    hook("SessionEnd", **of(session))
    eventually(lambda: RULE in cli("list"))


def test_a_session_stays_in_the_project_where_it_began(cli, session, tmp_path):
    other = make_repo(tmp_path / "other")
    hook("SessionStart", source="startup", **of(session))
    hook("Stop", cwd=other, **of(session))
    assert RULE in context(hook("SessionStart", source="compact", cwd=other, **of(session)))
    assert cli.json("list", cwd=other) == []


def test_the_briefing_comes_back_once_after_gemini_compresses(cli, tmp_path):
    cli("remember", "We invoice in EUR")
    path = write_rows(tmp_path / "chat.jsonl", [{"sessionId": "session-1", "projectHash": "0"}])
    fields = {"prompt": "yes", "transcript_path": path}
    assert hook("PreCompress", "gemini-cli", **fields) == {}
    assert hook("UserPromptSubmit", "gemini-cli", **fields) == {}
    with path.open("a", encoding="utf-8") as file:
        file.write('{"$patch":{"removeIds":["a","b"]}}\n')
    assert "We invoice in EUR" in context(hook("UserPromptSubmit", "gemini-cli", **fields))
    assert hook("UserPromptSubmit", "gemini-cli", **fields) == {}


def test_a_start_after_compaction_spares_the_next_prompt(cli):
    hook("PreCompact")
    assert "While you were away" in context(hook("SessionStart", source="compact"))
    assert hook("UserPromptSubmit", prompt="yes") == {}


def test_hooks_from_both_the_plugin_and_the_settings_brief_once(cli):
    assert context(hook("SessionStart", source="startup"))
    assert hook("SessionStart", source="startup", words=["--via", "plugin"]) == {}


def test_a_disabled_session_gets_nothing_and_is_never_captured(cli, project, home):
    cli("setup", "--yes", "--host", "claude-code")
    session = Claude(project, days_ago=0).user(RULE).agent("Understood.")
    for event in ("SessionStart", "Stop"):
        assert hook(event, env={"QUOTH_DISABLE": "1"}, **of(session)) == {}
    assert RULE not in context(hook("SessionStart", env={"QUOTH_DISABLE": "0"}))
    assert files_holding(home, RULE) == []


def test_a_project_that_is_off_gets_nothing_and_gives_nothing(cli, session, home):
    cli("project", "off", person=True)
    assert [hook(event, **of(session)) for event in ("Stop", "SessionStart")] == [{}, {}]
    assert cli.json("status")["queue"]["waiting"] == 0


def test_a_model_that_calls_the_hook_reaches_no_other_project_and_quotes_no_one(
    cli, session, tmp_path
):
    other = make_repo(tmp_path / "other")
    cli("remember", "quince-4471", cwd=other)
    shell = {"AI_AGENT": "claude-code_agent", "CLAUDE_CODE_SESSION_ID": "session-1"}
    hook("SessionStart")
    assert hook("SessionStart", cwd=other, env=shell) == {}
    assert "quince" not in cli("list", env=shell)
    hook("SessionEnd", env=shell, **of(session))
    assert RULE not in context(hook("SessionStart"))


@pytest.mark.sqlite_only
def test_a_corrupt_store_blocks_nothing_and_is_reported(cli, home):
    (home / "quoth.db").write_bytes(b"not a store" * 1000)
    answers = [hook(event, **TOOL) for event in EVENTS]
    assert "quoth doctor" in answers[0]["systemMessage"]
    assert "cannot read its memory" in context(answers[0])
    assert answers[1:] == [{}] * 6
    assert all(event in failures(cli) for event in EVENTS)


@pytest.mark.sqlite_only
@pytest.mark.parametrize("host", ["claude-code", "codex", "gemini-cli"])
def test_required_mode_stops_the_prompt_only_when_memory_cannot_be_read(cli, home, sql, host):
    required = {"QUOTH_REQUIRED": "1"}
    assert hook("UserPromptSubmit", host, prompt="yes", env=required) == {}
    sql("PRAGMA wal_checkpoint(TRUNCATE)")  # or the log of a running standby still holds it all
    (home / "quoth.db").write_bytes(b"not a store" * 1000)
    answer = hook("UserPromptSubmit", host, prompt="yes", env=required)
    assert answer["decision"] == "block"
    assert "not a database" in answer["reason"]


@pytest.mark.sqlite_only
def test_required_mode_notices_damage_in_a_store_that_still_opens(cli, home):
    cli("remember", "We invoice in EUR")
    data = bytearray((home / "quoth.db").read_bytes())
    start = data.index(b"We invoice in EUR") // 4096 * 4096
    data[start : start + 4096] = b"\xff" * 4096
    (home / "quoth.db").write_bytes(data)
    assert "cannot read its memory" in context(hook("SessionStart"))
    assert (
        hook("UserPromptSubmit", prompt="yes", env={"QUOTH_REQUIRED": "1"})["decision"] == "block"
    )


@pytest.mark.skipif(os.name != "posix", reason="needs an alarm")
def test_a_hook_whose_input_never_ends_gives_up(cli):
    script = "from quoth.doors.cli import hook; hook._SECONDS = 1; exit(hook.hook(['codex']))"
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE) as process:
        assert process.wait(timeout=30) == 0
    assert "ran out of time" in failures(cli)


@pytest.mark.sqlite_only
def test_a_locked_store_still_briefs_and_loses_nothing(cli, home, session):
    cli("remember", "We invoice in EUR")
    hook("SessionStart", **{**of(session), "transcript_path": None})
    with closing(sqlite3.connect(home / "quoth.db", isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        answers = [hook(event, **TOOL, **of(session)) for event in EVENTS]
        assert "locked" in failures(cli)
    assert "We invoice in EUR" in context(answers[0])
    assert not any("decision" in answer for answer in answers)
    hook("Stop", **of(session))
    briefing = context(hook("SessionStart"))
    assert RULE in briefing and "Failures" not in briefing


def test_a_fault_that_passes_by_itself_is_told_once_it_recurs(cli, home):
    told = []
    for _ in range(3):
        note_fault(str(home), "codex Stop hook", "The store is locked.", passing=True)
        told.append("is locked" in context(hook("SessionStart")))
    assert told == [False, False, True]
    assert "passes by itself" in cli("status")


def test_a_fault_that_passes_by_itself_hides_none_that_needs_mending(home):
    note_fault(str(home), "codex Stop hook", "The disk is full.")
    note_fault(str(home), "codex Stop hook", "The store is locked.", passing=True)
    assert "The disk is full." in context(hook("SessionStart"))


@pytest.mark.parametrize(
    "stdin", ["", "{", "[]", "{}", "[" * 100_000, '{"hook_event_name": 7}'], ids=lambda s: s[:22]
)
def test_bad_input_is_told_in_status_and_once_in_the_briefing(cli, stdin):
    assert cli("hook", "codex", stdin=stdin) == ""
    assert "codex hook" in failures(cli)
    assert "codex hook failed" in context(hook("SessionStart"))
    assert "codex hook failed" not in context(hook("SessionStart"))


def test_odd_words_and_fields_never_give_a_blocking_exit(cli):
    for words in ([], ["emacs"], ["codex", "--what"], ["codex", "--home"]):
        cli("hook", *words, stdin="{}")
    cli("heal")
    odd = {"cwd": 7, "session_id": None, "tool_input": "ls", "prompt": [], "transcript_path": {}}
    for event in (*EVENTS, "SomethingNew"):
        hook(event, **odd)
    cli("hook", "codex", stdin="\ufeff" + json.dumps({"hook_event_name": "Stop"}) + "\r\n")
    assert failures(cli) == "[]"


def test_a_missing_transcript_is_reported_until_it_turns_up(cli, project, tmp_path):
    session = Claude(project, path=tmp_path / "late.jsonl")
    for event in ("SessionStart", "SessionEnd"):  # quit before the first prompt
        hook(event, **of(session))
    assert failures(cli) == "[]"
    hook("Stop", **of(session))
    assert "late.jsonl is missing" in failures(cli)
    session.user(RULE)
    assert cli.json("heal")["failures"] == []
    assert RULE in cli("list")


def broken_step(ctx, hook_event, reply):
    raise ValueError("codename Marzipan")


def test_one_broken_step_does_not_stop_the_others(cli, home, monkeypatch, capsys):
    from quoth.doors.hooks.run import answer_hook

    monkeypatch.setitem(sys.modules, "broken", sys.modules[__name__])
    monkeypatch.setitem(run.STEPS, "start", ["broken:broken_step", *run.STEPS["start"]])
    answers = []
    payload = b'{"hook_event_name": "SessionStart"}'
    answer_hook(str(home), "codex", "codex", lambda: payload, answers.append)
    assert "While you were away" in context(answers[0])
    assert "ValueError" in failures(cli)
    assert files_holding(home, "Marzipan") == []


@pytest.mark.parametrize(("host", "encoding"), [("claude-code", "utf-16-le"), ("codex", "utf-8")])
@pytest.mark.parametrize(
    "note", ["Note {} on rounding in invoices. ", "請求書{}の丸め処理を変更した。"]
)
def test_a_crowded_briefing_stays_within_the_hosts_cap(person, host, encoding, note):
    person.pin(person.remember("Never deploy on Fridays", kind="rule").id)
    for number in range(40):
        person.pin(person.remember(note.format(number) * 40).id)
    person.remember_many([note.format(number) for number in range(3000)])
    person.remember(note * 400)
    person.remember("Fix the rounding today", kind="todo")
    briefing = context(hook("SessionStart", host))
    assert len(briefing.encode(encoding)) <= (10_000 if host == "codex" else 20_000)
    assert "Never deploy on Fridays" in briefing
    assert "Fix the rounding today" in briefing
    assert "more left out" in briefing


def workers_of(home):
    lines = subprocess.run(["ps", "-ww", "-eo", "args"], capture_output=True, text=True).stdout
    return [line for line in lines.splitlines() if line.endswith(f"quoth.worker {home}")]


@pytest.mark.skipif(os.name != "posix", reason="lists processes with ps")
def test_killed_sessions_leave_one_worker_at_most_and_then_none(cli, home, project):
    config = 'recall.profile = "off"\nworker.idle_seconds = 2'
    (home / "config.toml").write_text(config, encoding="utf-8")
    for number in range(15):
        payload = {"hook_event_name": "SessionStart", "session_id": str(number)}
        command = [sys.executable, "-m", "quoth", "hook", "codex"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(command, **pipes) as process:
            process.stdin.write(json.dumps(payload).encode())
            process.stdin.close()
            if number % 3:
                process.stdout.readline()
            if number % 3 == 2:  # a hook starts the worker only after it has answered
                process.wait()
            process.kill()
    eventually(lambda: len(workers_of(home)) == 1)
    eventually(lambda: not workers_of(home))


def test_a_session_that_reads_twelve_folders_leaves_the_repository_as_it_was(cli, project, session):
    paths = [project / f"part{number}" / "a.py" for number in range(12)]
    for path in paths:
        path.parent.mkdir()
        path.write_text("x = 1\n", encoding="utf-8")
        session.call("Read", file_path=str(path)).result("x = 1")
    before = {path: path.stat().st_mtime_ns for path in project.rglob("*")}
    cli("setup", "--yes", "--host", "claude-code")
    for event, path in zip(EVENTS * 2, paths, strict=False):
        tool = {"tool_name": "Read", "tool_input": {"file_path": str(path)}, "prompt": "Read a.py"}
        hook(event, cwd=path.parent, **tool, **of(session))
    assert RULE in context(hook("SessionStart"))
    assert {path: path.stat().st_mtime_ns for path in project.rglob("*")} == before


@pytest.mark.parametrize("event", EVENTS)
def test_hooks_import_nothing_heavy(cli, session, event, hook_path):
    hook("Stop", **of(session))
    hook("SessionStart")
    payload = json.dumps({"hook_event_name": event, **TOOL, **of(session)}, default=str)
    source = Path(run.__file__).parents[3]
    env = {"PYTHONPATH": str(source), "PYTHONPROFILEIMPORTTIME": "1"}
    command = [sys.executable, "-S", "-m", "quoth", "hook", "claude-code"]
    done = subprocess.run(
        command, input=payload, env=os.environ | env, text=True, capture_output=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert ("quoth.doors.hooks.run" if hook_path == "alone" else "quoth.doors.cli.hook") in imported
    heavy = {"argparse", "dataclasses", "logging", "pathlib", "shutil", "subprocess", "typing"}
    assert imported & {*heavy, "datetime", "hashlib"} == set()
    assert failures(cli) == "[]"
