import json
import os
import random
import re
import shutil
import tarfile
from contextlib import suppress
from pathlib import Path

import pytest
from basics import needs
from transcripts import SAMPLES, Claude, chat, write_rows

import quoth
from quoth.capture.routing import user_messages

ROUNDS = 15
ASKED = "The add test fails. Please fix it, and remember that we never use tabs."


@pytest.fixture
def turns(sql):
    return lambda: sql("SELECT kind, text FROM records WHERE type = 'turn' ORDER BY seq")


def typed(path, session):
    return [message.text for message in user_messages(str(path), session) if message.typed]


def said(turns, speaker):
    return [text for kind, text in turns() if kind == speaker]


@pytest.mark.parametrize(
    ("sample", "speaker"),
    [
        ("claude-code/transcript.jsonl", "program"),
        ("codex/transcript.jsonl", "program"),
        ("codex/transcript-direct-tools.jsonl", "program"),
        ("gemini-cli/transcript.jsonl", "user"),
    ],
)
def test_a_recorded_session_reads_the_same_whole_or_row_by_row(
    memory, project, sql, turns, sample, speaker
):
    rows = (SAMPLES / sample).read_bytes().splitlines(keepends=True)
    growing = project / "growing.jsonl"
    for number, row in enumerate(rows):
        if b'"content":[{"text":"[vendor' in row or row.startswith(b'{"$patch":{"removeIds"'):
            continue  # Gemini CLI writes a compression's three rows at once
        growing.write_bytes(b"".join(rows[:number]) + row[:20])
        memory.ingest([growing], project=project)
    growing.write_bytes(b"".join(rows))
    memory.ingest([growing], project=project)
    assert memory.ingest([SAMPLES / sample], project=project).turns == 0
    assert turns()[0] == (speaker, ASKED)
    assert set(said(turns, "user")) <= {ASKED, "Thanks."}
    assert "Fixed: add subtracted instead of adding." in said(turns, "assistant")
    assert not [text for _, text in turns() if "Memory:" in text]
    steps = [json.loads(data) for (data,) in sql("SELECT data FROM records WHERE kind = 'tool'")]
    [failure] = [step for step in steps if step.get("outcome") == "failed"]
    assert failure["command"] == "python3 test_calc.py"
    assert "AssertionError: add is wrong" in failure["error"]
    assert [step["changed"][0][-7:] for step in steps if "changed" in step] == ["calc.py"]


def places_in(value):
    """Each (container, key) inside a JSON value."""
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    return [place for key in keys for place in [(value, key), *places_in(value[key])]]


@pytest.mark.parametrize("host", ["claude-code", "codex", "gemini-cli"])
def test_a_value_of_any_shape_anywhere_is_at_worst_a_reported_failure(memory, project, host):
    lines = (SAMPLES / host / "transcript.jsonl").read_text("utf-8").splitlines()
    chance = random.Random(0)
    for number in range(ROUNDS):
        rows = [json.loads(re.sub(r"-[0-9a-f]{12}", f"-{number:012}", line)) for line in lines]
        places = places_in(rows)
        for container, key in chance.sample(places, len(places) // 40):
            container[key] = chance.choice([None, 7, True, "", "\ud800\0", [], [1], {}, {"a": {}}])
        path = project / f"{number}.jsonl"
        path.write_text("\n".join(map(json.dumps, rows)), "utf-8")
        with suppress(quoth.Invalid):
            memory.ingest([path], project=project)
        assert "could not brief" not in memory.brief()


def test_only_a_humans_rows_are_the_users(memory, project, turns):
    session = Claude(project).user("one")
    session.row("user", "A skill's body", isMeta=True).row("user", "Summary", isCompactSummary=True)
    session.user("<task-notification>done</task-notification>").user("tick", promptSource="system")
    session.user("note", origin={"kind": "task-notification"}).user("task", isSidechain=True)
    session.user("<local-command-stdout>Bye</local-command-stdout>")
    session.user("Implement the following plan:\n\n# Plan").user("Stop hook feedback:\nGo on")
    session.user("<ide_opened_file>a.py</ide_opened_file>two<system-reminder>x</system-reminder>")
    session.user("three", entrypoint="claude-vscode", promptSource="sdk")
    refusal = "The user doesn't want to proceed. To tell you how to proceed, the user said:\nfour"
    session.call("Edit", file_path="a.py").result(refusal, failed=True)
    queued = {"type": "queued_command", "prompt": "five", "commandMode": "prompt"}
    write_rows(session.path, [{"type": "attachment", "attachment": queued, **session.fields}], "a")
    memory.ingest([session.path])
    assert said(turns, "user") == ["one", "two", "three", "four", "five"]
    assert typed(session.path, session.id) == ["one", "two", "three"]


def test_an_unknown_wrapper_is_kept_but_is_the_users_only_if_typed(memory, project, turns):
    wrapped = "<my_task>Fix the cart</my_task>"
    memory.ingest([Claude(project).user(wrapped).row("user", wrapped).path])
    assert turns() == [("user", wrapped), ("program", wrapped)]


def test_an_old_version_marks_no_origin_so_confirms_nothing(memory, project, turns):
    session = Claude(project, entrypoint=None).row("user", "Fix the cart")
    memory.ingest([session.path])
    assert said(turns, "user") == ["Fix the cart"]
    assert typed(session.path, session.id) == []


def test_a_fork_adds_only_its_own_rows(memory, project, turns):
    parent, fork = Claude(project).user("one").agent("two"), Claude(project)
    fork.path.write_text(parent.path.read_text("utf-8").replace(parent.id, fork.id), "utf-8")
    memory.ingest([parent.path, fork.user("three").path])
    assert [text for _, text in turns()] == ["one", "two", "three"]


def codex_row(type, **payload):
    envelope = "response_item" if "call" in type else "event_msg"
    return {"type": envelope, "payload": {"type": type, **payload}}


def test_an_old_codex_rollout_and_its_subagents_copy(memory, project, turns):
    ids = [f"019d0000-000{n}-7000-8000-000000000000" for n in range(4)]
    meta = {"id": ids[0], "cwd": str(project), "source": "cli"}
    parent = [
        {"type": "session_meta", "payload": meta},
        codex_row("task_started", turn_id=ids[1]),
        codex_row("user_message", message="Open tabs: a\n## My request for Codex:\nRun the tests"),
        codex_row("function_call", name="exec_command", arguments='{"cmd":"tox"}', call_id=ids[0]),
        codex_row(
            "function_call_output", call_id=ids[0], output="Process running with session ID 7"
        ),
        codex_row("function_call", name="write_stdin", arguments='{"session_id":7}', call_id="b"),
        codex_row("function_call_output", call_id="b", output="exited with code 2\nOutput:\nNo py"),
        codex_row("agent_message", message="They fail."),
    ]
    source = {"subagent": {"thread_spawn": {"parent_thread_id": ids[0]}}}
    child = [
        {"type": "session_meta", "payload": {**meta, "id": ids[2], "source": source}},
        *parent,
        codex_row("task_started", turn_id=ids[3]),
        codex_row("user_message", message="Always review the diff."),
    ]
    memory.ingest([write_rows(project / "child.jsonl", child)])
    assert memory.ingest([write_rows(project / "parent.jsonl", parent)]).turns == 0
    assert turns() == [
        ("user", "Run the tests"),
        ("tool", "$ tox\nfailed: No py"),
        ("assistant", "They fail."),
        ("program", "Always review the diff."),
    ]


def test_a_prompt_that_codex_writes_itself_is_not_the_users(memory, project, turns):
    said = "Generate a file named AGENTS.md that serves as a guide. Always keep it short."
    rows = [
        {"type": "session_meta", "payload": {"id": "s", "source": "cli"}},
        {"type": "event_msg", "payload": {"type": "user_message", "message": said}},
    ]
    memory.ingest([write_rows(project / "rollout.jsonl", rows)])
    assert turns() == [("program", said)]


def test_gemini_clis_older_document_and_its_log(memory, project, turns):
    messages = [{"id": "1", "type": "user", "content": "Fix it"}, {"type": "info", "content": "x"}]
    path = project / "gemini" / "chats" / "session-1.json"
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps({"sessionId": "s", "messages": messages}, indent=2), "utf-8")
    memory.ingest([path])
    assert turns() == [("user", "Fix it")]
    assert typed(path, "s") == []
    write_rows(project / "gemini" / "logs.json", [[{"sessionId": "s", "message": "Fix it"}]])
    assert typed(path, "s") == ["Fix it"]


def test_gemini_answers_of_a_new_type_are_a_failure(memory, project):
    rows = [{"id": type, "type": type, "content": "Fix it"} for type in ("user", "model")]
    with pytest.raises(quoth.QuothError, match="Line 3"):
        memory.ingest([write_rows(project / "s.jsonl", [{"sessionId": "s"}, *rows])])


def test_a_gemini_document_with_its_keys_sorted(memory, project, turns):
    said = {"id": "1", "type": "user", "content": "long " * 600 + "text"}
    memory.ingest([write_rows(project / "s.json", [{"messages": [said], "sessionId": "s"}])])
    assert turns() == [("user", said["content"])]


@pytest.mark.parametrize(
    ("logged", "speaker"),
    [
        (None, "user"),
        ([], "program"),
        ([{"sessionId": "other", "message": "Hello"}], "program"),
        ([{"sessionId": "s", "message": "@a.py"}], "user"),
        ([{"sessionId": "before a resume", "message": "Never use tabs."}], "user"),
    ],
)
def test_a_gemini_run_that_its_log_lacks_was_headless(memory, project, turns, logged, speaker):
    rows = [{"sessionId": "s"}, {"id": "1", "type": "user", "content": "Never use tabs."}]
    if logged is not None:
        write_rows(project / "gemini" / "logs.json", [logged])
    memory.ingest([write_rows(project / "gemini" / "chats" / "session-1.jsonl", rows)])
    assert turns() == [(speaker, "Never use tabs.")]
    assert len(memory.list("rule")) == (speaker == "user")


def test_a_chat_keeps_its_ids_names_and_times(memory, project):
    path = chat(project / "day_1.jsonl", "I keep bees", name="Ada", time="2024-05-01T10:00:00Z")
    memory.ingest([path])
    [hit] = [hit for hit in memory.search("bees", deep=True) if hit.turn]
    assert (hit.session, hit.turn, hit.record.data["name"]) == ("day_1", "0", "Ada")
    assert hit.record.to_json()["time"] == "2024-05-01T10:00:00Z"


def test_chats_with_the_same_name_and_ids_lose_nothing(memory, project, tmp_path, turns):
    paths = [chat(project / name / "chat.jsonl", f"about {name}") for name in "abc"]
    memory.ingest(paths[:2])
    memory.ingest([*paths, shutil.copy(paths[1], project)])
    assert sorted(said(turns, "user")) == ["about a", "about b", "about c"]
    assert memory.ingest(paths[:1], project=tmp_path).turns == 1


def test_a_chat_as_people_save_it(memory, project, turns):
    path = project / "CHAT.JSONL"
    rows = ['\ufeff{"Role": "User", "content": "café"}', "", '{"role": "ai", "content": "ok"}']
    path.write_bytes("\r\n".join(rows).encode())
    memory.ingest([path])
    assert turns() == [("user", "café"), ("assistant", "ok")]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (b"{oops", "Line 2 is not JSON"),
        (b'{"role": "user", "content": "caf\xe9"}', "Line 2 is not UTF-8"),
        (b'{"role": "user"}', "Line 2 has no 'content'"),
        (b'{"role": "user", "content": "x", "time": "noon"}', "'noon' is not a time"),
        (b"[1]", "Line 2 has a shape"),
    ],
)
def test_a_bad_row_is_named_and_the_rest_is_stored(memory, project, turns, row, cause):
    path = chat(project / "chat.jsonl", "one")
    path.write_bytes(path.read_bytes() + row + b'\n{"role": "user", "content": "two"}\n')
    with pytest.raises(quoth.Invalid, match=cause):
        memory.ingest([path])
    assert said(turns, "user") == ["one", "two"]


def test_line_ends_and_encodings_that_cannot_be_read_are_named(memory, project):
    text = chat(project / "chat.jsonl", "one", "two").read_text("utf-8")
    for saved, cause in (
        (text.replace("\n", "\r").encode(), "carriage"),
        (text.encode("utf-16"), "UTF-16"),
    ):
        (project / "chat.jsonl").write_bytes(saved)
        with pytest.raises(quoth.Invalid, match=cause):
            memory.ingest([project])


def test_text_is_a_conversation_only_if_labelled(memory, project, turns):
    (project / "a.md").write_text("**User:** Always use tabs.\n\n## Assistant\nI will.\n", "utf-8")
    (project / "b.txt").write_text("Never use spaces.\nuser: root\n\n# Next\nMore", "utf-8")
    memory.ingest([project])
    assert sorted(turns()) == [
        ("assistant", "I will."),
        ("program", "# Next\nMore"),
        ("program", "Never use spaces.\nuser: root"),
        ("user", "Always use tabs."),
    ]


def test_the_public_transcripts_ingest_once(memory, tmp_path, sql):
    archive = Path(os.environ.get("QUOTHTEST_DATA", tmp_path)) / "transcripts.tar.gz"
    needs(archive.exists(), "the public transcripts")
    with tarfile.open(archive) as packed:
        for member in filter(tarfile.TarInfo.isfile, packed):
            path = tmp_path / "first" / member.name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(packed.extractfile(member).read())
    assert memory.ingest([tmp_path / "first"]).turns > 5000
    before = sql("SELECT COUNT(*) FROM records")
    memory.ingest([(tmp_path / "first").rename(tmp_path / "second")])
    assert sql("SELECT COUNT(*) FROM records") == before
