"""Who counts as the person, and whose agent a model is."""

import json

import pytest
from basics import make_repo
from folders import note, plain
from hooks import hook

MARKERS = ["WINDSURF_CASCADE_TERMINAL", "CLINE_ACTIVE", "COPILOT_CLI", "COPILOT_AGENT", "QWEN_CODE"]
MARKERS += ["PI_CODING_AGENT", "CLAUDE_CODE_CHILD_SESSION"]


@pytest.mark.parametrize(
    ("env", "terminal", "caller"),
    [
        *(({marker: "1", "CLAUDECODE": "1"}, True, "agent") for marker in MARKERS),
        ({"AGENT": "amp"}, True, "agent"),
        ({"AGENT": "build-7"}, True, "person"),
        ({"CLAUDECODE": "1"}, True, "person"),
        ({"CLAUDECODE": "1"}, False, "agent"),
    ],
)
def test_the_caller(cli, env, terminal, caller):
    assert cli.json("status", env=env, person=terminal)["caller"] == caller


def start(cli, host, folder):
    if host == "cursor":
        event = {"hook_event_name": "sessionStart", "conversation_id": folder.name}
        cli("hook", host, stdin=json.dumps(event | {"workspace_roots": [str(folder)]}))
    else:
        hook("SessionStart", host, cwd=folder, session_id=folder.name)


@pytest.mark.parametrize(("host", "marker"), [("opencode", "OPENCODE"), ("cursor", "CURSOR_AGENT")])
def test_cd_leads_an_agent_to_no_other_project(cli, tmp_path, host, marker):
    note(own := plain(tmp_path / "own"), "its own")
    note(other := make_repo(tmp_path / "other"), "the other's")
    start(cli, host, own)
    assert "its own" in cli("list", cwd=plain(own / "src"), env={marker: "1"})
    for words in (["list"], ["remember", "planted"], ["export"]):
        assert "began in another" in cli.fails(*words, cwd=other, env={marker: "1"})
    start(cli, host, other)
    assert "the other's" in cli("list", cwd=other, env={marker: "1"})
    assert "its own" in cli("list", cwd=own, env={marker: "1"})


def test_of_two_open_sessions_the_one_that_ran_the_command_counts(cli, project, tmp_path):
    note(other := make_repo(tmp_path / "other"), "the other's")
    for folder in (project, other):
        start(cli, "opencode", folder)
    call = {"tool_name": "bash", "tool_input": {"command": "cd ../other && quoth list"}}
    hook("PreToolUse", "opencode", session_id="shop", **call)
    assert "began in another" in cli.fails("list", cwd=other, env={"OPENCODE": "1"})
