"""Real projects' histories, with the model-written labels that say where memory would have helped.

A history is a folder with `sessions.jsonl`, `sessions/` and `labels.jsonl`. Labels name a prompt by
the end of its session's id and its number there, so prompts are counted as the labels count them,
from the raw rows and with none of quoth's readers.
"""

import json
import re
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path

STEPS = 12  # help that comes after this many tool calls is too late
_RUN = 4

_HOSTS_OWN = (
    "# AGENTS.md",
    "Base directory for",
    "Caveat:",
    "This session is being continued",
    "[Request interrupted",
    "The user wants to clarify",
)
ANSWERS = "User has answered your questions"
_OBJECTION = "the user said:"


@dataclass
class Call:
    id: str
    tool: str
    given: dict
    output: str = ""
    failed: bool = False


@dataclass
class Prompt:
    id: str
    session: str
    time: float
    text: str
    calls: list[Call] = field(default_factory=list)  # Claude Code's, until the next prompt


class History:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.name = self.folder.name
        self.sessions = {row["id"]: row for row in rows_of(self.folder / "sessions.jsonl")}
        labels = list(rows_of(self.folder / "labels.jsonl"))
        self.moments = {one["at"]: one for one in labels if one["type"] == "moment"}
        self.quiet = {one["at"] for one in labels if one["type"] == "quiet"}

    def transcript(self, session):
        return self.folder / "sessions" / f"{session}.jsonl"

    def branch(self, session):
        """The one that a session began on."""
        with self.transcript(session).open(encoding="utf-8", errors="replace") as file:
            found = re.search(r'"(?:gitBranch|branch)":\s*"([^"]+)"', file.read(200_000))
        return found[1] if found else "main"

    @cached_property
    def prompts(self):
        """In time order. One that a resumed session repeats belongs to the first."""
        found, seen = [], set()
        for session in self.sessions:
            own, waiting = [], {}
            for row in _own_rows(self.transcript(session)):
                for text in _human_texts(row):
                    if (row["timestamp"], text) not in seen:
                        seen.add((row["timestamp"], text))
                        id = f"{session[-8:]}.{len(own) + 1}"
                        own.append(Prompt(id, session, seconds(row["timestamp"]), text))
                if own and (own[-1].id in self.moments or own[-1].id in self.quiet):
                    _note_calls(row, own[-1], waiting)
            found += own
        return sorted(found, key=lambda prompt: prompt.time)


def rows_of(path):
    with open(path, encoding="utf-8", errors="replace") as file:
        for line in file:
            try:
                yield json.loads(line)
            except ValueError:
                continue


def seconds(stamp):
    return datetime.fromisoformat(stamp).timestamp()


def word_runs(text):
    words = re.findall(r"[a-z0-9]+|[^\W_]", text.lower())
    return set(zip(*(words[n:] for n in range(_RUN)), strict=False))


def holds(runs, passage):
    """Whether a text, given as its `word_runs`, has half of a passage's."""
    return bool(passage) and 2 * len(passage & runs) >= len(passage)


def _own_rows(path):
    for row in rows_of(path):
        if row.get("type") == "session_meta":
            meta = row["payload"]
            if meta.get("forked_from_id") or isinstance(meta.get("source"), dict):
                return  # a subagent or a fork, which repeats its parent under new times
        if row.get("timestamp") and not row.get("isSidechain"):
            yield row


def _blocks(content):
    blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content or []
    return [block for block in blocks if isinstance(block, dict)]


def _text(content):
    return "\n".join(block["text"] for block in _blocks(content) if "text" in block)


def _human_texts(row):
    message = row.get("message") or row.get("payload") or {}
    is_prompt = row["type"] in ("user", "response_item") and message.get("role") == "user"
    if not is_prompt or row.get("isMeta") or row.get("isCompactSummary"):
        return
    for block in _blocks(message.get("content")):
        text = block.get("text", "")
        if block.get("type") == "tool_result":
            result = _text(block.get("content"))
            if result.startswith(ANSWERS):
                text = result
            elif result.startswith("The user doesn't want to proceed"):
                text = result.partition(_OBJECTION)[2].partition("\n\nNote:")[0].strip()
        if "<command-" in text:
            text = " ".join(re.findall(r"(?s)<command-(?:name|args)>(.*?)</command-", text))
        opening = text.lstrip()
        if (
            opening
            and not opening.startswith(_HOSTS_OWN)
            and not re.match("<[a-z_-]+[ >]", opening)
        ):
            yield text


def _note_calls(row, prompt, waiting):
    for block in _blocks((row.get("message") or {}).get("content")):
        if block.get("type") == "tool_use" and len(prompt.calls) < STEPS:
            waiting[block["id"]] = Call(block["id"], block["name"], block["input"])
            prompt.calls.append(waiting[block["id"]])
        elif call := waiting.pop(block.get("tool_use_id"), None):
            call.output, call.failed = _text(block.get("content")), bool(block.get("is_error"))
