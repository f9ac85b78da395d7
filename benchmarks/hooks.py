"""Hooks and everyday commands as whole processes, against a bare Python start.

python benchmarks/hooks.py [MEMORIES]...
"""

import json
import sys
import time
from pathlib import Path

from harness import Bench, Command, Report, filled, interleave, texts

START_AND_COMMANDS, OTHER_HOOKS, PEAK_MB = 5, 3.5, 40
SESSIONS, TURNS = 5, 40


def past_sessions(bench: Bench) -> Path:
    """Some Claude Code sessions, read already, so that the briefing has its usual sections."""
    said = iter(texts(SESSIONS * TURNS, seed=1))
    for session in range(SESSIONS):
        path = bench.user / f"session-{session}.jsonl"
        rows = [
            {
                "type": role,
                "uuid": f"{session:018}-{turn:018}",
                "sessionId": path.stem,
                "cwd": str(bench.project),
                "message": {"role": role, "content": next(said)},
            }
            for turn, role in enumerate(["user", "assistant"] * (TURNS // 2))
        ]
        path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
        bench.run("ingest", path)
    return path


def hooks(bench: Bench, transcript: Path) -> dict[str, Command]:
    def hook(event: str, expect: str = "", **fields: object) -> Command:
        return bench.hook("claude-code", event, expect, transcript_path=str(transcript), **fields)

    shell = {"tool_name": "Bash", "tool_input": {"command": "cd web && npm test | tail"}}
    return {
        "session start": hook("SessionStart", "Last session", session_id="s{n}", source="startup"),
        "before a tool": hook("PreToolUse", **shell),
        "after a tool": hook("PostToolUse", tool_response={"stdout": "12 passed"}, **shell),
        "after a failed tool": hook("PostToolUseFailure", error="Error: no such module", **shell),
        "turn end": hook("Stop"),
        "session end": hook("SessionEnd"),
    }


def commands(bench: Bench) -> dict[str, Command]:
    id = json.loads(bench.run("list", "-n", "1", "--json"))[0]["id"][:8]
    return {
        "brief": bench.command("brief", expect="Last session"),
        "remember": bench.command("remember", "Previews for branch {n} use port 7410"),
        "search, by keyword": bench.command("search", "port for previews", expect="7410"),
        "list": bench.command("list", expect="7410"),
        "due": bench.command("due"),
        "show": bench.command("show", id, expect=id),
        "status": bench.command("status", expect="queue"),
    }


def measure(count: int) -> int:
    with filled(count) as bench:
        # The worker runs, as it does for users, but with no model to compete for the processor.
        bench.configure('recall.profile = "off"\n')
        timed_hooks = hooks(bench, past_sessions(bench))
        time.sleep(2)
        timings = interleave(timed_hooks | commands(bench))
        if failures := json.loads(bench.run("status", "--json"))["failures"]:
            sys.exit(f"A hook failed, so its time means nothing: {failures}")
    report = Report(f"Hooks and commands, {count:,} memories")
    for name, timing in timings.items():
        is_brief = name in timed_hooks and name != "session start"
        report.process(
            name, timing, starts=OTHER_HOOKS if is_brief else START_AND_COMMANDS, mb=PEAK_MB
        )
    return report.finish()


if __name__ == "__main__":
    sys.exit(max(measure(int(count)) for count in sys.argv[1:] or [100_000]))
