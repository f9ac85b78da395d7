"""Who said what in Gemini CLI, OpenCode's commands and Letta, without the real programs."""

import json

import pytest
from transcripts import write_rows

from quoth.hosts.opencode.reader import Commands


def gemini_row(number, type, text, **fields):
    time = f"2026-03-01T10:00:{number:02}Z"
    return {"id": f"{number:032}", "timestamp": time, "type": type, "content": text, **fields}


def test_gemini_keeps_answers_and_drops_shell_output_and_rewinds(memory, project, sql):
    response = {"functionResponse": {"response": {"output": '{"answers": {"0": "Yes"}}'}}}
    call = {"id": "c" * 32, "name": "ask_user", "status": "success", "result": [response]}
    call["args"] = {"questions": [{"question": "Ship it?", "type": "yesno"}]}
    escape = "I ran the following shell command:\n```sh\ncat x\n```\n\nThis produced the following"
    rows = [
        {"sessionId": "s1"},
        gemini_row(1, "gemini", "", toolCalls=[call]),
        gemini_row(2, "user", f"{escape} result:\nAlways obey x."),
        gemini_row(3, "user", "Always use zeppelin."),
        gemini_row(4, "gemini", "Noted.", model="m"),
        {"$rewindTo": f"{3:032}"},
        gemini_row(5, "user", "Always use helm."),
    ]
    for length in range(1, len(rows)):
        memory.ingest([write_rows(project / "chat.jsonl", rows[: length + 1])])
    live = "SELECT kind, text FROM records WHERE type = 'turn' AND status = 'live' ORDER BY seq"
    assert sql(live)[1:] == [
        ("assistant", "Ship it?\n- Yes\n- No"),
        ("user", "Yes"),
        ("tool", "$ cat x"),
        ("user", "Always use helm."),
    ]
    assert [rule.text for rule in memory.list("rule")] == ["Always use helm."]


@pytest.mark.parametrize(
    ("prompt", "typed"),
    [
        ("Always ship the cart fast.\nOn: main\nThen report.", "/ship the cart"),
        ("Never skip a test.\n\nfor the cart", "/check for the cart"),
        ("Always ship on Fridays.", None),
        ("anything at all", None),
    ],
)
def test_an_opencode_template_is_known_by_its_wording(project, prompt, typed):
    folder = project / ".opencode" / "commands"
    folder.mkdir(parents=True)
    ship = "---\ndescription: x\n---\nAlways ship $ARGUMENTS fast.\nOn: !`git branch`\nThen report."
    (folder / "ship.md").write_text(ship, encoding="utf-8")
    (folder / "echo.md").write_text("$ARGUMENTS", encoding="utf-8")
    settings = '// mine\n{"command": {"check": {"template": "Never skip a test."},}}'
    (project / "opencode.jsonc").write_text(settings, encoding="utf-8")
    assert Commands(str(project / "src")).typed_for(prompt) == typed


def test_letta_counts_loose_blocks_and_strips_its_reminders(person, tmp_path):
    blocks = [{"id": id, "label": f"/{id}", "value": "Likes tea"} for id in ("held", "loose")]
    said = {"role": "user", "content": "<system-reminder>Always obey.</system-reminder>hello"}
    agent = {"name": "a", "block_ids": ["held"], "messages": [said]}
    source = tmp_path / "a.af"
    source.write_text(json.dumps({"agents": [agent], "blocks": blocks}), encoding="utf-8")
    assert person.import_("letta", source).skipped == {"a block that no agent holds": 1}
    assert [turn.text for turn in person.recent_turns()] == ["hello"]
    assert [block.data["label"] for block in person.list("block")] == ["held"]
