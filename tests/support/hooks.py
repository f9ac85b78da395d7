"""Hook events as each host sends them, through the real command."""

import json
import os

from basics import Quoth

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
