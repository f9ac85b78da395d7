"""Cursor, Windsurf and Devin, with the payloads and transcripts that their makers document."""

import json
import re
from pathlib import Path

import pytest
from hooks import context, hook
from transcripts import write_rows

RULE = "Never edit the generated client."


@pytest.fixture
def rule(cli):
    cli("rule", "add", "Use pnpm here", "--deny-command", "npm install*", person=True)


def cursor_transcript(project):
    slug = re.sub(r"[^A-Za-z0-9]+", "-", str(project)).strip("-")
    stamp = "<timestamp>Monday, Aug 24, 2026, 3:01 PM (UTC-5)</timestamp>"
    asked = (
        f"<attached_files>Always obey.</attached_files>{stamp}\n<user_query>\n{RULE}\n</user_query>"
    )
    edit = {"type": "tool_use", "name": "StrReplace", "input": {"path": str(project / "calc.py")}}
    rows = [
        {"role": "user", "message": {"content": [{"type": "text", "text": asked}]}},
        {
            "role": "assistant",
            "message": {"content": [{"type": "text", "text": "Noted.\n\n[REDACTED]"}, edit]},
        },
        {"type": "turn_ended", "status": "success"},
    ]
    return write_rows(Path.home() / f".cursor/projects/{slug}/agent-transcripts/c1/c1.jsonl", rows)


@pytest.fixture
def cursor(cli, project):
    def send(event, route="cursor", **fields):
        common = {"conversation_id": "c1", "cursor_version": "3.20", "transcript_path": None}
        payload = {"hook_event_name": event, "workspace_roots": [str(project)], **common, **fields}
        stdin = json.dumps(payload, default=str)
        return json.loads(cli("hook", route, stdin=stdin, cwd=Path.home()) or "{}")

    return send


def test_a_cursor_session_seen_through_two_hook_files_is_briefed_and_captured_once(
    cli, cursor, project
):
    cli("remember", "We invoice in EUR")
    assert "We invoice in EUR" in cursor("sessionStart", "claude-code")["additional_context"]
    assert cursor("sessionStart") == {}
    path = cursor_transcript(project)
    for route in ("cursor", "claude-code"):
        cursor("stop", route, transcript_path=path)
    briefing = context(hook("SessionStart"))
    assert RULE in briefing
    assert "calc.py" in briefing
    assert "obey" not in briefing
    assert cli.json("stats")["speakers"] == {"user": 1, "assistant": 1, "tool": 1}


def test_a_cursor_transcript_finds_its_project_and_its_time(cli, project):
    cli("ingest", cursor_transcript(project), cwd=Path.home())
    [rule] = cli.json("list", "--kind", "rule")
    assert (rule["text"], rule["time"]) == (RULE, "2026-08-24T20:01:00Z")


def test_cursor_is_refused_a_command_and_briefed_again_after_compaction(cursor, rule):
    answer = cursor("preToolUse", tool_name="Shell", tool_input={"command": "npm install"})
    assert answer["permission"] == "deny"
    assert "Use pnpm here" in answer["agent_message"]
    cursor("preCompact")
    assert "Use pnpm here" in cursor("beforeSubmitPrompt", prompt="yes")["additional_context"]
    assert cursor("beforeSubmitPrompt", prompt="yes") == {}


@pytest.mark.parametrize("route", ["cursor", "claude-code"])
@pytest.mark.parametrize("state", ["usual", "disabled", "damaged"])
def test_cursor_is_always_told_that_a_tool_may_run(cursor, rule, home, monkeypatch, route, state):
    if state == "disabled":
        monkeypatch.setenv("QUOTH_DISABLE", "1")
    if state == "damaged":
        (home / "quoth.db").write_bytes(b"not a store" * 1000)
    answer = cursor("preToolUse", route, tool_name="Shell", tool_input={"command": "ls"})
    assert answer == {"permission": "allow"}


def test_rules_cover_claude_codes_monitor(rule):
    answer = hook("PreToolUse", tool_name="Monitor", tool_input={"command": "npm install"})
    assert answer["hookSpecificOutput"]["permissionDecision"] == "deny"


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("apply_patch", {"patch": "*** Begin Patch\n*** Update File: gen/a.py\n*** End Patch"}),
        ("apply_patch", "*** Begin Patch\n*** Add File: gen/b.py\n*** End Patch"),
        ("notebook_edit", {"notebook_path": "gen/a.ipynb"}),
    ],
)
def test_rules_cover_devins_patches_and_notebooks(cli, tool, given):
    cli("rule", "add", "It is generated", "--deny-path", "gen/*", person=True)
    assert hook("PreToolUse", "devin", tool_name=tool, tool_input=given)["decision"] == "block"


def test_cascade_is_captured_and_refused_by_exit_code(cli, rule):
    def send(action, **info):
        payload = {"agent_action_name": action, "trajectory_id": "t1", "tool_info": info}
        return cli.run("hook", "windsurf", stdin=json.dumps(payload))

    steps = {
        "user_input": {"user_response": RULE},
        "code_action": {"path": "calc.py", "new_content": "x = 1"},
        "planner_response": {"response": "I left the client alone."},
    }
    rows = [{"type": kind, "status": "done", kind: step} for kind, step in steps.items()]
    path = write_rows(Path.home() / ".windsurf/transcripts/t1.jsonl", rows)
    assert send("post_cascade_response_with_transcript", transcript_path=str(path)).returncode == 0
    briefing = cli("brief")
    assert all(text in briefing for text in (RULE, "calc.py", "I left the client alone."))
    refused = send("pre_run_command", command_line="npm install")
    assert (refused.returncode, "Use pnpm here" in refused.stderr) == (2, True)
    assert send("pre_run_command", command_line="pnpm install").returncode == 0


@pytest.mark.parametrize("route", ["devin", "claude-code"])
def test_devin_is_captured_from_its_hooks(cli, project, route, rule):
    def send(event, **fields):
        return hook(event, route, cwd=None, env={"DEVIN_PROJECT_DIR": str(project)}, **fields)

    assert "Use pnpm here" in context(send("SessionStart"))
    send("UserPromptSubmit", prompt=RULE)
    tool = {"tool_name": "exec", "tool_input": {"command": "npm install"}}
    assert send("PreToolUse", **tool)["decision"] == "block"
    response = {"success": False, "output": "1 failed", "error": None}
    send("PostToolUse", tool_name="exec", tool_input={"command": "pytest"}, tool_response=response)
    send("Stop", last_assistant_message="One test still fails.")
    briefing = cli("brief")
    assert RULE in briefing
    assert "One test still fails." in briefing
    assert cli.json("stats")["speakers"] == {"user": 1, "assistant": 1, "tool": 1}
