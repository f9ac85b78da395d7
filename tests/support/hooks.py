"""Hook events as each host sends them, through the real command."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager, nullcontext

import pytest
from basics import Quoth, eventually

from quoth.system import hook_relay

_GEMINI = {
    "UserPromptSubmit": "BeforeAgent",
    "PreToolUse": "BeforeTool",
    "PostToolUse": "AfterTool",
    "Stop": "AfterAgent",
}


def hook(event, host="claude-code", *, env=None, words=(), **fields):
    """The answer to one event, named as Claude Code names it. `{}` when there was none."""
    name = _GEMINI.get(event, event) if host == "gemini-cli" else event
    payload = {"hook_event_name": name, "session_id": "session-1", "cwd": os.getcwd(), **fields}
    answer = Quoth()("hook", host, *words, stdin=json.dumps(payload, default=str), env=env)
    return json.loads(answer) if answer else {}


def context(answer):
    """What the model is given."""
    return answer.get("hookSpecificOutput", {}).get("additionalContext", "")


@contextmanager
def standby(home):
    """A standby with no worker, so that a test's settings hold as they are."""
    if not hook_relay.AVAILABLE:
        pytest.skip("needs Linux")
    command = [sys.executable, "-m", "quoth.doors.hooks.standby", str(home)]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        try:
            eventually((home / hook_relay.SOCKET).exists)
            yield process
        finally:
            process.kill()


@pytest.fixture(autouse=True, params=["alone", "relayed"])
def hook_path(request, home):
    """Where this is imported, each test runs with and without a standby."""
    with standby(home) if request.param == "relayed" else nullcontext():
        yield request.param
