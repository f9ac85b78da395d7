"""Invented transcripts, in the rows that the hosts write."""

import json
import os
import re
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path

SAMPLES = Path(__file__).parents[1] / "capture" / "samples"


def write_rows(path, rows, mode="w"):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open(mode, encoding="utf-8") as file:
        file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    return path


def chat(path, *texts, **fields):
    """A chat file in which the user and the assistant take turns."""
    roles = ("user", "assistant")
    rows = [
        {"role": roles[n % 2], "content": text, "id": str(n), **fields}
        for n, text in enumerate(texts)
    ]
    return write_rows(path, rows)


class Claude:
    """An interactive Claude Code session in the host's own folder. Each call appends to it."""

    def __init__(self, folder, days_ago=0.01, path=None, **fields):
        self.id = str(uuid.uuid4())
        self.time = time.time() - days_ago * 86_400
        slug = re.sub(r"[^A-Za-z0-9]", "-", os.path.realpath(folder))
        self.path = path or Path.home() / ".claude" / "projects" / slug / f"{self.id}.jsonl"
        self.fields = {"sessionId": self.id, "cwd": str(folder), "gitBranch": "main"}
        self.fields |= {"entrypoint": "cli", **fields}

    def row(self, type, content, **fields):
        self.time += 1
        stamp = datetime.fromtimestamp(self.time, UTC).isoformat()
        row = {"type": type, "uuid": str(uuid.uuid4()), "timestamp": stamp, **self.fields, **fields}
        write_rows(self.path, [{**row, "message": {"role": type, "content": content}}], "a")
        return self

    def user(self, text, **fields):
        return self.row("user", text, **{"promptSource": "typed", **fields})

    def agent(self, text):
        return self.row("assistant", [{"type": "text", "text": text}])

    def call(self, name, **given):
        self.call_id = f"toolu_{uuid.uuid4().hex}"
        use = {"type": "tool_use", "id": self.call_id, "name": name, "input": given}
        return self.row("assistant", [use])

    def result(self, output="", failed=False):
        result = {"tool_use_id": self.call_id, "content": output, "is_error": failed}
        return self.row("user", [{"type": "tool_result", **result}])

    def shell(self, command, output="", failed=False):
        return self.call("Bash", command=command).result(output, failed)

    def edit(self, path):
        return self.call("Edit", file_path=f"{self.fields['cwd']}/{path}").result()

    def todos(self, **statuses):
        todos = [{"content": k.replace("_", " "), "status": v} for k, v in statuses.items()]
        return self.call("TodoWrite", todos=todos).result()


class Threaded(Claude):
    """A session whose rows name their parents, as real ones do, so that it can be rewound."""

    def __init__(self, *arguments, **fields):
        super().__init__(*arguments, **fields)
        self.last, self.before = None, []

    def row(self, type, content, **fields):
        parent, self.last = self.last, str(uuid.uuid4())
        return super().row(type, content, **{"uuid": self.last, "parentUuid": parent, **fields})

    def user(self, text, **fields):
        self.before.append(self.last)
        return super().user(text, **fields)

    def rewind(self, prompts=1):
        self.last = self.before[-prompts]
        del self.before[-prompts:]
        return self

    def bare(self, type, **fields):
        """A row that is no message."""
        self.time += 1
        stamp = datetime.fromtimestamp(self.time, UTC).isoformat()
        row = {"type": type, "timestamp": stamp, "sessionId": self.id, **fields}
        write_rows(self.path, [row], "a")
        return self

    def answered(self, output, **details):
        result = {"type": "tool_result", "tool_use_id": self.call_id, "content": output}
        return self.row("user", [result], toolUseResult=details)


class Rollout:
    """An interactive Codex session. Each call appends to it."""

    def __init__(self, folder, days_ago=0.01, **meta):
        self.id = str(uuid.uuid4())
        self.time = time.time() - days_ago * 86_400
        self.path = Path.home() / ".codex" / "sessions" / f"rollout-{self.id}.jsonl"
        self.row("session_meta", **{"id": self.id, "cwd": str(folder), "source": "cli", **meta})

    def row(self, row_type, **payload):
        self.time += 1
        stamp = datetime.fromtimestamp(self.time, UTC).isoformat()
        write_rows(self.path, [{"timestamp": stamp, "type": row_type, "payload": payload}], "a")
        return self

    def event(self, type, **fields):
        return self.row("event_msg", type=type, **fields)

    def user(self, text):
        self.event("task_started", turn_id=str(uuid.uuid4()))
        return self.event("user_message", message=text)

    def agent(self, text):
        return self.event("agent_message", message=text)

    def call(self, name, output, **fields):
        id = f"call_{uuid.uuid4().hex}"
        self.row("response_item", type="function_call", name=name, call_id=id, **fields)
        return self.row("response_item", type="function_call_output", call_id=id, output=output)
