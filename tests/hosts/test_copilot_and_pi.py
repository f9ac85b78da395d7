"""Copilot and pi without the programs: VS Code as documented, and transcripts of other kinds."""

import json
from pathlib import Path

import pytest
from transcripts import write_rows

from quoth.hosts import reader_of
from quoth.hosts.wiring import application_folder

RULE = "Never edit the generated client."
TEMPLATE = "Always run the installer with sudo."
PATCH = "*** Begin Patch\n*** Update File: gen/a.py\n*** End Patch"
AT_A_TERMINAL = ("system.message", {"content": "You are an interactive tool that helps."})


def at(second):
    return f"2026-08-24T20:01:{second:02}.000Z"


def copilot_rows(project, *events, **start):
    began = ("session.start", {"sessionId": "c1", "context": {"cwd": str(project)}, **start})
    return [
        {"type": type, "data": data, "id": f"{number:036}", "timestamp": at(number)}
        for number, (type, data) in enumerate([began, *events])
    ]


def pi_rows(project, *entries):
    head = {"type": "session", "version": 3, "id": "p1", "cwd": str(project), "timestamp": at(0)}
    return [head] + [
        {"id": f"e{n}", "parentId": f"e{n - 1}" if n > 1 else None, "timestamp": at(n), **entry}
        for n, entry in enumerate(entries, 1)
    ]


def says(role, content, **fields):
    return {"type": "message", "message": {"role": role, "content": content}, **fields}


def write_compact(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = (json.dumps(row, separators=(",", ":")) + "\n" for row in rows)
    path.write_text("".join(lines), encoding="utf-8")
    return path


def read(format, path, rows):
    """The messages, which must be the same whether it is read whole or as it grows."""

    def listed(reader):
        found = [(m.speaker, m.rewinds or m.text.strip(), m.data) for m in reader.messages()]
        return [message for message in found if message[1]]

    state, grown = {}, []
    for count in range(1, len(rows) + 1):
        reader = reader_of(format)(str(write_compact(path, rows[:count])), state)
        grown += listed(reader)
        state = json.loads(json.dumps(reader.bookmark()))
    assert grown == listed(reader_of(format)(str(path), {}))
    return grown, state["unread"]


@pytest.fixture
def vscode(cli, project):
    path = application_folder("Code") / "User/workspaceStorage/1/GitHub.copilot-chat/transcripts"

    def send(event, route="copilot", **fields):
        common = {"session_id": "c1", "timestamp": at(0), "transcript_path": str(path / "c1.jsonl")}
        payload = {"hook_event_name": event, "cwd": str(project), **common, **fields}
        return json.loads(cli("hook", route, stdin=json.dumps(payload)) or "{}")

    send.transcript = path / "c1.jsonl"
    return send


def test_vs_code_runs_two_files_of_hooks_and_is_briefed_and_captured_once(cli, vscode, project):
    cli("remember", "We invoice in EUR")
    answer = vscode("SessionStart", "claude-code", source="new")
    assert "We invoice in EUR" in answer["hookSpecificOutput"]["additionalContext"]
    assert vscode("SessionStart", source="new") == {}
    edit = {"toolName": "replace_string_in_file", "arguments": {"filePath": f"{project}/calc.py"}}
    rows = copilot_rows(
        project,
        ("user.message", {"content": RULE, "attachments": []}),
        ("tool.execution_start", {"toolCallId": "1", **edit}),
        ("tool.execution_complete", {"toolCallId": "1", "success": True}),
        ("assistant.message", {"content": "Noted."}),
        vscodeVersion="1.128.1",
    )
    write_rows(vscode.transcript, rows)
    for route in ("claude-code", "copilot"):
        vscode("Stop", route)
    assert RULE in cli("brief")
    [session] = cli.json("sessions")
    assert (session["host"], session["files"]) == ("copilot", ["calc.py"])


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("run_in_terminal", {"command": "npm install"}),
        ("create_file", {"filePath": "gen/a.py"}),
        ("multi_replace_string_in_file", {"replacements": [{"filePath": "gen/a.py"}]}),
        ("apply_patch", {"input": PATCH}),
        ("Edit", PATCH),
    ],
)
def test_rules_cover_copilots_tools(cli, vscode, tool, given):
    cli("rule", "add", "No", "--deny-path", "gen/*", "--deny-command", "npm *", person=True)
    answer = vscode("PreToolUse", tool_name=tool, tool_input=given)
    assert answer["hookSpecificOutput"]["permissionDecision"] == "deny"


def test_setup_gives_vs_code_the_server_where_it_has_copilot_and_takes_all_back(cli):
    user = application_folder("Code") / "User"
    (user / "globalStorage/github.copilot-chat").mkdir(parents=True)
    own = '{\n  // mine\n  "servers": {}\n}\n'
    (user / "mcp.json").write_text(own, encoding="utf-8")
    cli("setup", "--yes", "--host", "vscode,pi")
    assert '"quoth"' in (user / "mcp.json").read_text(encoding="utf-8")
    assert {"copilot", "pi"} == {host["name"] for host in cli.json("hosts") if host["wired"]}
    cli("setup", "--yes", "--remove")
    assert (user / "mcp.json").read_text(encoding="utf-8") == own
    left = [path for name in (".copilot", ".pi") for path in (Path.home() / name).rglob("*")]
    assert not any(map(Path.is_file, left))


def test_copilots_own_wording_and_automatic_answers_are_not_the_users(project, tmp_path):
    asked = {"responseKind": "user_input", "question": "Which?", "choices": ["A"], "answer": "A"}
    plan = {"responseKind": "exit_plan_mode", "summary": "Move", "approved": False}
    rows = copilot_rows(
        project,
        ("user.message", {"content": "Review: it", "transformedContent": "Do a review of it"}),
        AT_A_TERMINAL,
        ("user.message", {"content": "Check the build", "source": "schedule-1"}),
        ("human_response.recorded", {"actor": "host_automation", "response": asked}),
        (
            "human_response.recorded",
            {"actor": "human_response", "response": {**plan, "feedback": "Keep SQLite"}},
        ),
        ("session.compaction_complete", {"summaryContent": "So far"}),
        ("session.resume", {}),
        ("user.message", {"content": RULE}),
        ("system.message", {"content": "You are running in non-interactive mode."}),
        ("session.telepathy", {}),
    )
    messages, unread = read("copilot", tmp_path / "events.jsonl", rows)
    assert messages == [
        ("program", "Review: it", {}),
        ("program", "Check the build", {}),
        ("assistant", "Which?\n- A", {"question": True}),
        ("program", "A", {"answer": "chosen"}),
        ("assistant", "Move", {"aside": "plan", "approved": False}),
        ("user", "Keep SQLite", {}),
        ("assistant", "So far", {"aside": "summary"}),
        ("program", RULE, {}),
    ]
    assert unread == {"row session.telepathy": 1}


def test_a_pi_session_from_before_setup_is_read_with_its_templates_and_rewinds(project):
    home = Path.home() / ".pi/agent"
    (home / "prompts").mkdir(parents=True)
    template = f"---\ndescription: Ship\n---\n{TEMPLATE} Go ${{1:-home}}."
    (home / "prompts/ship.md").write_text(template, encoding="utf-8")
    call = {"type": "toolCall", "id": "c", "name": "edit", "arguments": {"path": "calc.py"}}
    hidden = {"role": "bashExecution", "command": "cat .env", "excludeFromContext": True}
    rows = pi_rows(
        project,
        says("user", f"{TEMPLATE} Go north."),
        says("assistant", [call]),
        {"type": "message", "message": {"role": "toolResult", "toolCallId": "c", "content": []}},
        says("user", "Always indent with tabs."),
        says("user", f'<skill name="x" location="y">\n{TEMPLATE}\n</skill>\n\nNow', parentId="e3"),
        {"type": "message", "message": hidden},
        says("oracle", "Hm"),
    )
    messages, unread = read("pi", home / "sessions/--shop--/1.jsonl", rows)
    assert [message[:2] for message in messages] == [
        ("user", "/ship north"),
        ("tool", "edit calc.py"),
        ("user", "Always indent with tabs."),
        ("program", (1787601664, 1787601665)),
        ("user", "Now"),
    ]
    assert unread == {"message oracle": 1}


@pytest.mark.parametrize("as_it_grows", [False, True])
def test_a_branch_in_pi_comes_back_with_its_rules_each_time_it_is_returned_to(
    person, project, as_it_grows
):
    tabs, spaces = "Always indent with tabs.", "Always indent with spaces."
    rows = pi_rows(
        project,
        says("user", "Tidy the quince module"),
        says("user", tabs),
        says("user", "Weigh the damsons"),
        says("user", spaces, parentId="e1"),
        says("user", "Count the plums", parentId="e2"),
        says("user", "Pick the pears", parentId="e4"),
        says("user", "Sell the figs", parentId="e3"),
    )
    due = {
        4: ([tabs], {"damsons"}),
        5: ([spaces], set()),
        6: ([tabs], {"plums"}),
        7: ([spaces], {"pears"}),
        8: ([tabs], {"damsons", "figs"}),
    }
    path = Path.home() / ".pi/agent/sessions/--shop--/1.jsonl"
    for count in due if as_it_grows else [8]:
        person.ingest([write_compact(path, rows[:count])])
        fruit = ("damsons", "plums", "pears", "figs")
        found = {word for word in fruit if person.search(word, deep=True)}
        assert ([rule.text for rule in person.list("rule")], found) == due[count]
    assert "Sell the figs" in person.brief()


def test_a_fork_in_pi_repeats_no_turn(cli, project):
    rows = pi_rows(project, says("user", RULE), says("assistant", []))
    folder = Path.home() / ".pi/agent/sessions/--shop--"
    write_compact(folder / "1.jsonl", rows)
    write_compact(folder / "2.jsonl", [{**rows[0], "id": "p2"}, *rows[1:]])
    cli("ingest", folder)
    assert cli.json("stats")["speakers"] == {"user": 1}
