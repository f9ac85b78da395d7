"""The chats that VS Code saves, in the shapes that its source gives them."""

import json
import time

import pytest
from transcripts import write_rows

from quoth.hosts import reader_of
from quoth.hosts.wiring import application_folder
from quoth.ledger.times import to_iso

RULE, OTHER = "Never edit the generated client.", "Always indent with tabs."
BEGAN = int(time.time() - 3600) * 1000
EMPTY = {"version": 3, "responderUsername": "GitHub Copilot", "sessionId": "v1", "requests": []}


@pytest.fixture
def chats(project):
    user = application_folder("Code") / "User"
    (user / "globalStorage/github.copilot-chat").mkdir(parents=True)
    folder = user / "workspaceStorage/1/chatSessions"
    folder.mkdir(parents=True)
    workspace = json.dumps({"folder": project.as_uri()})
    (folder.parent / "workspace.json").write_text(workspace, encoding="utf-8")
    return folder


def request(number, text, *response, **fields):
    return {
        "requestId": f"request_{number:036}",
        "timestamp": BEGAN + 60_000 * number,
        "message": {"text": text, "parts": []},
        "response": list(response),
        "modelState": {"value": 1, "completedAt": BEGAN + 60_000 * number + 31_000},
        **fields,
    }


def log(chats, *changes):
    return write_rows(chats / "v1.jsonl", [{"kind": 0, "v": EMPTY}, *changes])


def push(*requests, **fields):
    return {"kind": 2, "k": ["requests"], "v": list(requests), **fields}


def terminal(command, code, output, **fields):
    data = {
        "kind": "terminal",
        "commandLine": {"original": command},
        "terminalCommandState": {"exitCode": code},
        "terminalCommandOutput": {"text": output},
    }
    call = {"kind": "toolInvocationSerialized", "toolId": "run_in_terminal"}
    return {**call, "isConfirmed": {"type": 4}, "toolSpecificData": data, **fields}


def rules(cli):
    return [rule["text"] for rule in cli.json("list", "--kind", "rule")]


@pytest.mark.parametrize("form", ["log", "document", "one line"])
def test_backfill_finds_a_chat_and_its_project(cli, chats, project, form):
    uri = {"scheme": "file", "path": f"{project}/calc.py"}
    edit = [
        {"value": "Editing.\n```\n"},
        {"kind": "textEditGroup", "uri": uri},
        {"value": "\n```\n"},
    ]
    named = [{"value": "I fixed "}, {"kind": "inlineReference", "inlineReference": uri}]
    first = request(1, f"Fix the parser. {RULE}", *edit, terminal("pytest", 0, "3 passed"), *named)
    if form == "log":
        log(chats, push(first))
    else:
        first["result"] = {"metadata": {"messages": []}}
        text = json.dumps({**EMPTY, "requests": [first]}, indent=2 if form == "document" else None)
        (chats / "v1.json").write_text(text, encoding="utf-8")
    for _ in range(2):
        cli("backfill", person=True)
    [session] = cli.json("sessions")
    assert (session["id"], session["host"], session["files"]) == ("v1", "copilot", ["calc.py"])
    assert cli.json("stats")["speakers"] == {"user": 1, "assistant": 2, "tool": 2}
    assert rules(cli) == [RULE]
    assert "I fixed `calc.py`" in cli("brief")


def test_each_part_gets_its_true_speaker(chats):
    options = [{"id": "a", "label": "Postgres", "value": "pg"}]
    question = {"id": "q", "type": "singleSelect", "title": "Which one?", "options": options}
    answer = {"q": {"selectedValue": "pg", "freeformValue": "Version 17"}}
    asks = {"kind": "questionCarousel", "questions": [question], "data": answer}
    verdict = {"rejected": True, "feedback": "Too slow"}
    plan = {"kind": "planReview", "content": "Copy it all", "data": verdict}
    steps = [terminal("make", 2, "error: no rule"), terminal("rm x", None, "", isConfirmed=False)]
    path = log(
        chats,
        push(request(1, "/ship north", asks, plan, *steps, {"kind": "thinking", "value": "Hm"})),
        push(request(2, OTHER, {**asks, "autoReply": True}, isSystemInitiated=True)),
        push(request(3, "Go on", {"kind": "hologram"}, modelState={"value": 2})),
    )
    reader = reader_of("vscode-chat")(str(path), {})
    found = [(m.speaker, m.text, m.data) for m in reader.messages()]
    assert [(speaker, text) for speaker, text, _ in found] == [
        ("user", "/ship north"),
        *[("assistant", "Which one?\n- Postgres"), ("user", "Postgres"), ("user", "Version 17")],
        *[("assistant", "Copy it all"), ("user", "Too slow")],
        *[("tool", "$ make\nfailed: error: no rule"), ("tool", "$ rm x\ndenied")],
        *[("program", OTHER), ("assistant", "Which one?\n- Postgres")],
        *[("program", "Postgres"), ("program", "Version 17")],
        *[("user", "Go on"), ("program", "[interrupted]")],
    ]
    due = [{"slash": True}, {"question": True}, {"answer": "chosen"}, {"answer": "typed"}]
    assert [data for *_, data in found[:5]] == [*due, {"aside": "plan", "approved": False}]
    assert reader.bookmark()["unread"] == {"part hologram": 1}


def test_a_reply_is_stored_once_it_is_whole(cli, chats):
    changes = [push(request(1, "Name the fruit", {"value": "The qui"}, modelState={"value": 0}))]
    cli("ingest", log(chats, *changes))
    changes += [
        {"kind": 2, "k": ["requests", 0, "response"], "v": [{"value": "The quince."}], "i": 0},
        {"kind": 1, "k": ["requests", 0, "modelState"], "v": {"value": 1}},
    ]
    cli("ingest", log(chats, *changes))
    assert cli.json("stats")["speakers"] == {"user": 1, "assistant": 1}
    assert "The quince." in cli("search", "quince", "--deep")


def test_what_is_undone_is_withdrawn_and_comes_back_if_it_is_redone(cli, chats):
    field = ["requests", 1, "shouldBeRemovedOnSend"]
    changes = []
    for change, due in (
        (push(request(1, "Tidy the parser"), request(2, OTHER)), [OTHER]),
        ({"kind": 1, "k": field, "v": {"requestId": "r"}}, []),
        ({"kind": 3, "k": field}, [OTHER]),
        (push(request(3, RULE), i=1), [RULE]),
    ):
        changes.append(change)
        cli("ingest", log(chats, *changes))
        assert rules(cli) == due


def test_a_damaged_line_is_reported_and_withdraws_nothing(cli, chats):
    path = log(chats, push(request(1, "Tidy the parser")), push(request(2, RULE)))
    cli("ingest", path)
    path.write_bytes(path.read_bytes().replace(b"Never", b'"'))
    failed = cli.run("ingest", path)
    assert failed.returncode and "Line 3 is damaged" in failed.stdout + failed.stderr
    assert rules(cli) == [RULE]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({**push(request(2, RULE)), "k": ["Requests"]}, "Line 3 puts messages under a key"),
        ({"kind": 2, "k": ["requests", 0, "reply"], "v": [{"value": "Done."}]}, "Line 3 puts"),
        (push(request(2, RULE, modelState={"value": "1"})), "Request 2 has a `modelState`"),
    ],
)
def test_text_that_cannot_be_placed_is_reported(cli, chats, change, cause):
    failed = cli.run("ingest", log(chats, push(request(1, f"Tidy the parser. {OTHER}")), change))
    assert failed.returncode and cause in failed.stdout + failed.stderr
    assert cli.json("search", "--deep", "parser")


@pytest.mark.parametrize("hooks_first", [False, True])
def test_a_chat_that_hooks_recorded_too_is_stored_once(cli, chats, project, hooks_first):
    began = {"sessionId": "v1", "vscodeVersion": "1.128.1", "context": {"cwd": str(project)}}
    rows = [
        {"type": "session.start", "data": began, "id": "a" * 36},
        {"type": "user.message", "data": {"content": RULE}, "id": "b" * 36},
    ]
    paths = [
        log(chats, push(request(1, RULE))),
        write_rows(chats.parent / "GitHub.copilot-chat/transcripts/v1.jsonl", rows),
    ]
    for path in reversed(paths) if hooks_first else paths:
        cli("ingest", path)
    cli("backfill", person=True)
    assert cli.json("stats")["speakers"] == {"user": 1}


def recorded_for_hooks(chats, project, *prompts):
    """VS Code's other record, which shows no dialog and no rewind."""
    began = {"sessionId": "v1", "vscodeVersion": "1.128.1", "context": {"cwd": str(project)}}
    events = [("session.start", began, 0)]
    for number, text in enumerate(prompts, 1):
        events += [("user.message", {"content": text}, 60 * number + 1)]
        events += [("assistant.message", {"content": "That is in place now."}, 60 * number + 30)]
    rows = [
        {"type": type, "data": data, "id": f"{at:036}", "timestamp": to_iso(BEGAN / 1000 + at)}
        for type, data, at in events
    ]
    return write_rows(chats.parent / "GitHub.copilot-chat/transcripts/v1.jsonl", rows)


def test_a_rewind_reaches_a_chat_that_hooks_recorded(cli, chats, project):
    cli("ingest", recorded_for_hooks(chats, project, "Tidy the parser", OTHER, RULE))
    assert sorted(rules(cli)) == [OTHER, RULE]
    log(chats, push(request(1, "Tidy the parser"), request(2, OTHER)), push(request(3, RULE), i=1))
    cli("backfill", person=True)
    assert rules(cli) == [RULE]
    assert cli.json("stats")["speakers"] == {"user": 2, "assistant": 2}


@pytest.mark.parametrize("forgotten", [False, True])
def test_answers_and_plans_join_a_chat_that_hooks_recorded(cli, chats, project, forgotten):
    prompts = ["Move the mailer to a queue", "Now tidy the damson parser"]
    cli("ingest", recorded_for_hooks(chats, project, *prompts))
    if forgotten:
        cli("forget", "--text", "damson", "--yes", person=True)
    question = {"id": "q", "type": "text", "title": "Which broker?"}
    asks = {"kind": "questionCarousel", "questions": [question], "data": {"q": "The damson one"}}
    verdict = {"rejected": True, "feedback": "Too slow for quinces"}
    plan = {"kind": "planReview", "content": "Copy it all", "data": verdict}
    first = request(1, prompts[0], asks, plan, {"value": "That is in place now."})
    log(chats, push(first, request(2, prompts[1])))
    for _ in range(2):
        cli("backfill", person=True)
    each = 2 if forgotten else 4
    assert cli.json("stats")["speakers"] == {"user": each, "assistant": each}
    if not forgotten:
        assert cli.json("search", "quinces", "--deep")[0]["kind"] == "user"
        briefing = cli("brief")
        assert prompts[0] in briefing and prompts[1] in briefing


def test_a_remote_windows_chat_waits_to_be_given_a_project(cli, chats, project):
    there = json.dumps({"folder": f"vscode-remote://ssh-remote%2Bbox{project}"})
    (chats.parent / "workspace.json").write_text(there, encoding="utf-8")
    uri = {"scheme": "vscode-remote", "path": f"{project}/calc.py"}
    path = log(chats, push(request(1, RULE, {"kind": "textEditGroup", "uri": uri})))
    cli("backfill", "--everywhere", "--yes", person=True)
    assert rules(cli) == []
    cli("ingest", path, "--project", project)
    assert (rules(cli), cli.json("sessions")[0]["files"]) == ([RULE], ["calc.py"])


def test_a_file_that_an_agent_hands_in_neither_displaces_nor_rewinds_a_session(cli, chats, project):
    began = {"sessionId": "v1", "vscodeVersion": "1.128.1"}
    at = [to_iso(BEGAN / 1000 + seconds) for seconds in (0, 1, 600)]
    events = [("session.start", began), ("user.message", {"content": "Hi"})]
    events += [("session.info", {"infoType": "rewind"})]
    rows = [{"type": t, "data": d, "timestamp": at[n]} for n, (t, d) in enumerate(events)]
    cli("ingest", write_rows(project / "planted.jsonl", rows), env={"CLAUDECODE": "1"})
    cli("ingest", log(chats, push(request(1, RULE))))
    assert rules(cli) == [RULE]
