"""Hooks and everyday commands as whole processes, against a bare Python start.

    python benchmarks/hooks.py [--full | --memories N | --history NAME_OR_FOLDER]

With the settings that users get: the default models, an embedded store and a warm worker. Most
vectors are synthetic. `--full` adds a million memories. `--history` times only the hooks, on a
real history (see `harness/histories.py`) and with its own prompts, files, commands and errors. Its
first run also reads and embeds that history. CPU time and memory are the hook's own process's,
without the standby's and the worker's.
"""

import argparse
import json
import random
import sys
from pathlib import Path

from harness import Bench, Command, Report, filled, interleave, session_rows, texts, with_history
from harness.data import unpacked
from harness.histories import Call, History
from harness.stores import STOP_WORKER
from harness.timing import Timing

COMMANDS, OTHER_HOOKS, PEAK_MB = 5, 1.5, 40
STARTS = {"session start": 2.5, "session end": 3.5, "prompt": 8, "search, by meaning": None}
SESSIONS, TURNS, ROUNDS = 5, 40, 15
ALONE = "session start, with no standby"
REAL_STARTS = {"session start": 2.5, "prompt": None, ALONE: None}  # `deja.py` has the prompt's
REAL_ROUNDS = 41
PAUSE_SECONDS = 0.05  # as a model's thinking does, it lets the worker finish what a hook left it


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
    prompt = "Let support agents refund over 500 euros without a manager's approval, case {n}"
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


def require_no_failures(bench: Bench) -> None:
    if failures := json.loads(bench.run("status", "--json"))["failures"]:
        sys.exit(f"A hook failed, so its time means nothing: {failures}")


def measure(count: int) -> int:
    with filled(count, embedded=True) as bench:
        timed_hooks = hooks(bench, past_sessions(bench))
        bench.warm()
        timings = interleave(timed_hooks | commands(bench), ROUNDS, pause=PAUSE_SECONDS)
        remember = bench.command("remember", "Previews for branch {n} use port 7410")
        search = bench.command("search", "port for previews {n}", expect="7410")
        timings |= interleave({"remember": remember, "search, by meaning": search}, ROUNDS)
        require_no_failures(bench)
        bench.configure('recall.profile = "off"\n')
        timings |= interleave({"search, by keyword": search}, ROUNDS)
    report = Report(f"Hooks and commands, {count:,} memories")
    for name, timing in timings.items():
        starts = STARTS.get(name, OTHER_HOOKS if name in timed_hooks else COMMANDS)
        report.process(name, timing, starts=starts, mb=PEAK_MB)
    return report.finish()


def real_hooks(bench: Bench, history: History) -> dict[str, Command]:
    """Each round is a new session, with another of the history's prompts and calls of each kind."""
    prompts = [prompt for prompt in history.prompts if prompt.calls]
    calls = [call for prompt in prompts for call in prompt.calls]
    shell = [call for call in calls if call.tool == "Bash"]
    transcript = bench.user / "session.jsonl"
    rows = session_rows("bench", ["Hello", "Hello."], cwd=str(bench.project))
    transcript.write_text(rows, encoding="utf-8")

    def hook(event: str, each: list[dict], expect: str = "") -> Command:
        usual = {"session_id": "s{n}", "transcript_path": str(transcript)}
        some = random.Random(0).choices(each, k=REAL_ROUNDS + 1)
        runs = [bench.hook("claude-code", event, expect, **usual, **fields) for fields in some]
        return runs[0]._replace(stdin=[run.stdin for run in runs])

    def of(call: Call, **fields: object) -> dict:
        return {"tool_name": call.tool, "tool_input": call.given, **fields}

    def before(*tools: str) -> Command:
        return hook("PreToolUse", [of(call) for call in calls if call.tool in tools])

    passed = [of(call, tool_response={"stdout": call.output}) for call in shell if not call.failed]
    failed = [of(call, error=call.output) for call in shell if call.failed]
    return {
        "session start": hook("SessionStart", [{"source": "startup"}], "quoth loaded"),
        "prompt": hook("UserPromptSubmit", [{"prompt": prompt.text} for prompt in prompts]),
        "before a read": before("Read"),
        "before an edit": before("Edit", "Write"),
        "before a search": before("Grep"),
        "before a command": before("Bash"),
        "after a command": hook("PostToolUse", passed),
        "after a failed command": hook("PostToolUseFailure", failed),
        "turn end": hook("Stop", [{}]),
    }


def require_hints(bench: Bench) -> None:
    require_no_failures(bench)
    if not json.loads(bench.run("hints", "--json")):
        sys.exit("No hint was given, so these times mean nothing.")


def report_hooks(report: Report, timings: dict[str, Timing]) -> None:
    for name, timing in timings.items():
        report.process(name, timing, starts=REAL_STARTS.get(name, OTHER_HOOKS))


def start_alone(bench: Bench, start: Command) -> dict[str, Timing]:
    """A session's start after a pause, when the worker has gone. Only Linux ever has a standby."""
    bench.configure("[worker]\nenabled = false\n")
    bench.script(STOP_WORKER)
    return interleave({ALONE: start}, ROUNDS, pause=PAUSE_SECONDS)


def measure_history(folder: Path) -> int:
    with with_history(folder) as bench:
        timed_hooks = real_hooks(bench, History(folder))
        bench.warm()
        timings = interleave(timed_hooks, REAL_ROUNDS, pause=PAUSE_SECONDS)
        require_hints(bench)
        timings |= start_alone(bench, timed_hooks["session start"])
    report_hooks(report := Report(f"Hooks on the history {folder.name}"), timings)
    return report.finish()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true")
    parser.add_argument("--history", metavar="NAME_OR_FOLDER")
    parser.add_argument("--memories", type=int, metavar="N", help="only a store of this size")
    args = parser.parse_args()
    if args.history:
        sys.exit(measure_history(unpacked(args.history)))
    if args.memories:
        sys.exit(measure(args.memories))
    sys.exit(max(map(measure, [1000, 100_000, *[1_000_000] * args.full])))
