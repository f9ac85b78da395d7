"""Hooks and everyday commands as whole processes, against a bare Python start.

    python benchmarks/hooks.py [--full]

With the settings that users get: the default models, an embedded store and a warm worker. Most
vectors are synthetic. `--full` adds a million memories.
"""

import json
import sys
from pathlib import Path

from harness import Bench, Command, Report, filled, interleave, session_rows, texts

START_AND_COMMANDS, OTHER_HOOKS, PEAK_MB = 5, 3.5, 40
STARTS = {"session start": START_AND_COMMANDS, "prompt": 8, "search, by meaning": None}
SESSIONS, TURNS, ROUNDS = 5, 40, 15


def past_sessions(bench: Bench) -> Path:
    """Some Claude Code sessions, read already, so that the briefing has its usual sections."""
    said = texts(SESSIONS * TURNS, seed=1)
    for session in range(SESSIONS):
        path = bench.user / f"session-{session}.jsonl"
        rows = session_rows(path.stem, said[session::SESSIONS], cwd=str(bench.project))
        path.write_text(rows, encoding="utf-8")
        bench.run("ingest", path)
    return path


def hooks(bench: Bench, transcript: Path) -> dict[str, Command]:
    def hook(event: str, expect: str = "", **fields: object) -> Command:
        return bench.hook("claude-code", event, expect, transcript_path=str(transcript), **fields)

    bench.run("remember", "Refunds over 500 euros need a manager's approval")
    prompt = "Let support agents refund an order without asking their manager, case {n}"
    shell = {"tool_name": "Bash", "tool_input": {"command": "cd web && npm test | tail"}}
    return {
        "session start": hook("SessionStart", "Last session", session_id="s{n}", source="startup"),
        "prompt": hook("UserPromptSubmit", "500 euros", prompt=prompt, session_id="p{n}"),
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
        "list": bench.command("list", expect="500 euros"),
        "due": bench.command("due"),
        "show": bench.command("show", id, expect=id),
        "status": bench.command("status", expect="queue"),
    }


def measure(count: int) -> int:
    with filled(count, embedded=True) as bench:
        timed_hooks = hooks(bench, past_sessions(bench))
        bench.warm()
        timings = interleave(timed_hooks | commands(bench), ROUNDS)
        remember = bench.command("remember", "Previews for branch {n} use port 7410")
        search = bench.command("search", "port for previews {n}", expect="7410")
        timings |= interleave({"remember": remember, "search, by meaning": search}, ROUNDS)
        if failures := json.loads(bench.run("status", "--json"))["failures"]:
            sys.exit(f"A hook failed, so its time means nothing: {failures}")
        bench.configure('recall.profile = "off"\n')
        timings |= interleave({"search, by keyword": search}, ROUNDS)
    report = Report(f"Hooks and commands, {count:,} memories")
    for name, timing in timings.items():
        starts = STARTS.get(name, OTHER_HOOKS if name in timed_hooks else START_AND_COMMANDS)
        report.process(name, timing, starts=starts, mb=PEAK_MB)
    return report.finish()


if __name__ == "__main__":
    sys.exit(max(map(measure, [1000, 100_000, *[1_000_000] * ("--full" in sys.argv)])))
