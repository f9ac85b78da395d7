import json
from pathlib import Path

import pytest

from quoth.doors.hooks.run import dialect_of
from quoth.hosts.dialect import Reply

SAMPLES = Path(__file__).parent / "samples"
ASKED = "The add test fails. Please fix it, and remember that we never use tabs."


def read(host, name):
    payload = json.loads((SAMPLES / host / f"{name}.json").read_text(encoding="utf-8"))
    return dialect_of(host).read(payload)


@pytest.mark.parametrize(
    ("host", "prompt", "edit", "failure", "failed"),
    [
        ("claude-code", "UserPromptSubmit", "PreToolUse-Edit", "PostToolUseFailure-Bash", True),
        ("codex", "UserPromptSubmit", "PreToolUse-apply_patch", "PostToolUse-Bash", None),
        ("gemini-cli", "BeforeAgent", "BeforeTool-replace", "AfterTool-run_shell_command", True),
    ],
)
def test_each_host_gives_the_same_moments(host, prompt, edit, failure, failed):
    assert read(host, prompt).prompt == ASKED
    editing = read(host, edit)
    assert (editing.kind, editing.action) == ("before_tool", "edit")
    assert [Path(path).as_posix() for path in editing.paths] == ["/home/dev/shop/calc.py"]
    ran = read(host, failure)
    assert (ran.kind, ran.command, ran.failed) == ("after_tool", "python3 test_calc.py", failed)
    assert ran.output.strip().endswith("AssertionError: add is wrong")


def test_a_reply_takes_text_whole_and_counts_as_the_host_does():
    told = []
    reply = Reply(12, in_bytes=True)
    assert reply.add("請求書", lambda: told.append("first"))
    assert not reply.add("丸", lambda: told.append("second"))
    assert reply.room == 1
    for delivered in reply.deliveries:
        delivered()
    assert told == ["first"]
    reply.block("no")
    assert reply.deliveries == []


@pytest.mark.parametrize(
    ("host", "event", "verdict"),
    [
        ("claude-code", "PreToolUse-Bash", "ask"),
        ("codex", "PreToolUse-Bash", "deny"),
        ("gemini-cli", "BeforeTool-run_shell_command", "deny"),
    ],
)
def test_a_host_that_cannot_ask_denies(host, event, verdict):
    hook_event = read(host, event)
    reply = dialect_of(host).reply_to(hook_event)
    reply.ask("It is Friday")
    answer = json.dumps(dialect_of(host).render(hook_event, reply))
    assert f'"{verdict}"' in answer
    assert "It is Friday" in answer
