"""Cursor, Windsurf and Devin, with the payloads and transcripts that their makers document."""

import json
import re
import time
from pathlib import Path

import pytest
from basics import files_holding
from hooks import context, hook
from transcripts import write_rows

RULE = "Never edit the generated client."


@pytest.fixture
def rule(cli):
    cli("rule", "add", "Use pnpm here", "--deny-command", "npm install*", person=True)


def shell(command):
    return {"type": "tool_use", "name": "Shell", "input": {"command": command}}


def cursor_transcript(project, *commands, day="Monday, Aug 24, 2026"):
    slug = re.sub(r"[^A-Za-z0-9]+", "-", str(project)).strip("-")
    stamp = f"<timestamp>{day}, 3:01 PM (UTC-5)</timestamp>"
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
        *({"role": "assistant", "message": {"content": [shell(one)]}} for one in commands),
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


def ran(cursor, call, command, code, output):
    result = json.dumps({"exitCode": code, "stdout": output})
    given = {"tool_name": "Shell", "tool_input": {"command": command}, "tool_use_id": call}
    cursor("postToolUse", **given, tool_output=result)


def commands(cli):
    turns = [json.loads(line) for line in cli("export").splitlines()]
    steps = [turn["data"] for turn in turns if "command" in turn.get("data", {})]
    return [(step["command"], step.get("outcome"), step.get("error")) for step in steps]


def test_cursors_commands_get_their_results_from_its_hooks(cli, cursor, project, home):
    missing = "ModuleNotFoundError: No module named 'till'"
    ran(cursor, "1", "pytest", 1, f"{missing}\nDB_PASSWORD=hV9qLm42xTr")
    ran(cursor, "2", "pip install till", 0, "Installed")
    for _ in range(2):  # a hook may be run again
        ran(cursor, "3", "pytest", 0, "3 passed")
    refused = {"tool_input": {"command": "git push"}, "failure_type": "permission_denied"}
    cursor("postToolUseFailure", tool_name="Shell", error_message="No", **refused)
    assert files_holding(home, "hV9qLm42xTr") == []
    day = time.strftime("%A, %b %d, %Y", time.gmtime(time.time() - 2 * 86_400))
    said = ["pytest", "pip install till", "pytest", "git push"]
    cursor("sessionEnd", transcript_path=cursor_transcript(project, *said, day=day))
    cli("index")
    due = [
        ("pytest", "failed", f"{missing}\nDB_PASSWORD=[redacted]"),
        ("pip install till", "ok", None),
        ("pytest", "ok", None),
        ("git push", "denied", None),
    ]
    assert commands(cli) == due
    assert "pip install till" in cli.json("list", "--kind", "experience")[0]["text"]
    assert list((home / "results").iterdir()) == []
    ran(cursor, "4", "pytest", 0, "4 passed")
    cli("ingest", cursor_transcript(project, *said, "pytest", day=day))  # written anew
    assert commands(cli) == [*due, ("pytest", "ok", None)]


def test_a_result_that_may_be_another_runs_is_not_given_to_a_command(cli, cursor, project):
    ran(cursor, "2", "pytest", 0, "3 passed")
    cli("ingest", cursor_transcript(project, "pytest", "pytest"))
    assert commands(cli) == [("pytest", None, None)] * 2


def test_forgetting_reaches_results_that_still_wait(cli, cursor, home):
    ran(cursor, "1", "make", 2, "error: no rule for zanzibar")
    assert files_holding(home, "zanzibar")
    cli("remember", "The client is zanzibar")
    cli("forget", "--text", "zanzibar", "--yes", person=True)
    ran(cursor, "2", "make", 2, "error: no rule for zanzibar")
    assert files_holding(home, "zanzibar") == []


def test_devins_summary_at_a_compaction_is_kept_as_the_agents(cli):
    hook("PostCompaction", "devin", summary="The quince parser now reads dates.")
    [hit] = cli.json("search", "quince", "--deep")
    assert (hit["kind"], hit["text"]) == ("assistant", "The quince parser now reads dates.")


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
