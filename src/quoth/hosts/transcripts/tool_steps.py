"""A tool step as a turn: its command or path, its outcome, and the telling part of a failure."""

from __future__ import annotations

import re

from quoth.hosts.transcripts.own_output import is_own_tool
from quoth.hosts.transcripts.reader import Message
from quoth.ledger.redaction import redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from quoth.hosts.transcripts.reader import Row
    from quoth.ledger.payloads import TaskChange, TaskItem


_MAX_COMMAND = 1000
_MAX_ERROR = 600
_TOPICS = ("description", "pattern", "query", "q", "url", "skill", "subject")
# These are compiled on first use: a chat needs none of them.
_COLOUR = r"\x1b\[[0-9;?]*[A-Za-z]"
TELLING = (
    r"(?i)error|fail|fatal|panic|exception|denied|refused|not found|no such|cannot|can't|couldn't"
    r"|unable|undefined|unknown (?:flag|option)|missing|invalid|timed? ?out|conflict"
    r"|^E  |:\d+:\d+: "
)
_COMPLAINTS = ("error:", "err!", "fatal", "failed", "not found", "denied", "refused", "no such")
_TEST_COMMAND = (
    r"(?m)(?:^|[;&|(])\s*(?:\w+=\S*\s+|(?:timeout \d+s?|time|env|npx|bunx|uvx|bundle exec"
    r"|(?:uv|poetry|pipenv|pdm|hatch|mise exec --) ?(?:run)?|\S*python[\d.]* -m)\s+){0,6}(?:\S*/)?"
    r"(?:pytest|unittest|tox|nox|jest|vitest|mocha|rspec|phpunit|ctest|gotestsum|playwright test"
    r"|python[\d.]* \S*test\w*\.py|node --test|cargo nextest"
    r"|(?:go|cargo|dotnet|mix|swift|deno|bun|npm|pnpm|yarn|make|just|mise|mvn|gradlew?|rake|bazel)"
    r"(?: run)? test[\w:-]*)(?![\w./=-])"
)
_TESTS_FAILED = (
    r"(?m)^(?:\[\S+\] )?(?:--- FAIL|FAIL\b|FAILED\b|test result: FAILED)"
    r"|\b[1-9]\d* (?:failed|failing|failures?)\b|\b[1-9]\d* errors? in \d"
)
_TESTS_PASSED = (
    r"(?m)^(?:\[\S+\] )?(?:ok\s|OK\b|PASS\b|test result: ok)|\b[1-9]\d* pass(?:ed|ing)\b"
)


def tool_step(
    tool: str,
    *,
    outcome: str,
    command: str | None = None,
    path: str | None = None,
    arguments: Row | None = None,
    output: str = "",
    changed: Sequence[str] = (),
    tasks: TaskChange | None = None,
    id: str | None = None,
    time: float | None = None,
) -> list[Message]:
    """The message for a finished step, or none if it was quoth itself that ran.

    `outcome` is empty when it is not known. Of `arguments`, only a word on the topic is kept.
    """
    command = command if isinstance(command, str) else None
    if is_own_tool(tool, command):
        return []
    worked = outcome not in ("failed", "denied")
    data = {
        "tool": tool,
        "command": command and _cut(command, _MAX_COMMAND),
        "path": None if command else path and str(path),
        "outcome": outcome,
        "error": outcome == "failed" and telling_part(output),
        "complained": outcome == "ok" and command and _complained(command, output),
        "changed": worked and list(map(str, changed)),
        "files": list(map(str, changed or ([path] if path and not command else ()))),
        "commits": command and _commits(command, output),
        "branch": command and _branch(command, output),
        "tests": command and _tests(command, output, outcome),
        "tasks": worked and tasks,
    }
    given = arguments if isinstance(arguments, dict) else {}
    topic = next((_cut(str(given[name]), 200) for name in _TOPICS if given.get(name)), "")
    target = data["path"] or " ".join(map(str, changed))
    text = f"$ {data['command']}" if command else f"{tool} {target} {topic}"
    if not worked:
        text = f"{text.strip()}\n{outcome}: {data['error'] or ''}".removesuffix(": ")
    kept: Any = {name: value for name, value in data.items() if value}
    return [Message("tool", text, id=id, time=time, data=kept)]


def telling_part(output: str) -> str:
    """The few lines of a failure that say what went wrong: those that complain, else the last."""
    text = redact(re.sub(_COLOUR, "", output))
    text = re.sub(r"</?tool_use_error>|(?im:^Exit code:? -?\d+$)", "", text)
    lines = list(dict.fromkeys(filter(None, (line.strip()[:300] for line in text.splitlines()))))
    if sum(map(len, lines)) > _MAX_ERROR // 2:
        ends = lines if len(lines) <= 400 else lines[:200] + lines[-200:]
        telling = list(filter(re.compile(TELLING).search, ends)) or lines[-3:]
        lines = telling if len(telling) <= 5 else telling[:3] + telling[-2:]
    room = max(_MAX_ERROR // max(len(lines), 1), 160)
    return "\n".join(line[:room] for line in lines)


def task_list(items: Any, field: str) -> TaskChange | None:
    """A whole task list, whose items have their text in `field` and a `status`."""
    if not isinstance(items, list):
        return None
    listed = [item for item in items if isinstance(item, dict) and item.get(field)]
    return {"whole": True, "items": [_item(None, i[field], i.get("status")) for i in listed]}


def task(key: str, text: str | None, status: str | None) -> TaskChange | None:
    """One task made or changed, in a list whose items have keys."""
    return {"whole": False, "items": [_item(key, text, status)]} if text or status else None


def _item(key: str | None, text: object, status: str | None) -> TaskItem:
    done = status in ("completed", "cancelled", "deleted", "done")
    return {"key": key, "text": _cut(str(text or ""), 500), "open": not done}


def _complained(command: str, output: str) -> bool:
    if "|" not in command and ";" not in command:
        return False
    end = output[-1000:].lower()
    return any(word in end for word in _COMPLAINTS)


def _commits(command: str, output: str) -> list[str]:
    if "commit" not in command or not re.search(r"\bgit\b[^|;&\n]{0,200} commit\b", command):
        return []
    made = re.findall(r"(?m)^\[[^\]\n]{1,200} ([0-9a-f]{7,40})\] (.+)", redact(output))
    return [f"{hash} {subject[:200]}" for hash, subject in made[-10:]]


def _branch(command: str, output: str) -> str | None:
    if "git " not in command or not re.search("checkout|switch|commit", command):
        return None
    moved = r"(?m)^(?:Switched to (?:a new )?branch '(\S+)'|\[(\S+) [0-9a-f]{7,40}\] )"
    found = re.findall(moved, output[:5000])
    return (
        "".join(found[-1]) if found and "git -C" not in command and "cd " not in command else None
    )


def _tests(command: str, output: str, outcome: str) -> str | None:
    if outcome not in ("ok", "failed") or not re.search(
        "test|spec|[tn]ox|jest|mocha|unit", command
    ):
        return None
    bare = re.sub(r"""(?s)<<.*|'[^']*'|"[^"]*\"""", "", command[:_MAX_COMMAND])
    run = re.search(_TEST_COMMAND, bare)
    if not run or re.search(r"--(?:help|version|collect-only)\b", bare):
        return None
    ends = re.sub(_COLOUR, "", output if len(output) < 20_000 else output[-20_000:])
    if re.search(_TESTS_FAILED, ends):
        return "failed"
    # In a pipe or a chain, the exit code may be another command's.
    chained = re.search(r"[|;\n]" if outcome == "ok" else r"[|;\n]|&&", bare[run.end() :].strip())
    if chained:
        return "passed" if re.search(_TESTS_PASSED, ends) else None
    return "passed" if outcome == "ok" else "failed"


def _cut(text: str, limit: int) -> str:
    """Redacted before it is cut, since half a secret is no longer recognised."""
    return text if len(text) <= limit else redact(text)[:limit] + "…"


def outcome_of(exit_code: int | None) -> str:
    """A step's `outcome`, which is empty if its exit code is not known."""
    return "" if exit_code is None else "failed" if exit_code else "ok"


def patched_paths(patch: str) -> list[str]:
    """The files that an `apply_patch` text adds, changes, moves or deletes."""
    headings = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")
    lines = (line.strip() for line in patch.splitlines() if line.startswith(headings))
    return [line.partition(": ")[2] for line in lines]
