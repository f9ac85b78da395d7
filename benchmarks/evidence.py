"""Hooks with 50 anchored memories and 100 rules, and how much of a transcript distillation sends.

python benchmarks/evidence.py [--memories 100000]
"""

import argparse
import json
import shlex
import sys
from pathlib import Path

from harness import Bench, Report, filled, interleave, transcripts
from hooks import PAUSE_SECONDS, require_no_failures

ANCHORED, RULES, EXPERIENCES = 50, 100, 100
PREPARE = f"""
import pathlib, quoth
with quoth.open(as_person=True) as memory:
    for n in range({ANCHORED}):
        pathlib.Path(f"m{{n}}.py").write_text(f"def f():\\n    return {{n}}\\n")
        memory.pin(memory.remember(f"Trap {{n}}", "gotcha", files=[f"m{{n}}.py::f"]).id)
    for n in range({RULES} // 2):
        memory.add_rule(f"Rule {{n}}", commands=[f"tool{{n}} install*"])
        memory.add_rule(f"Path {{n}}", paths=[f"gen{{n}}/**"])
"""
LEARN = f"""
import quoth
from quoth.access.context import open_context
from quoth.capture.store_turns import capture_messages
from quoth.hosts.transcripts.tool_steps import tool_step
with open_context("python") as ctx:
    for n in range({EXPERIENCES}):
        name = "tool" + "".join(chr(97 + int(digit)) for digit in str(n))
        error = name + ": command not found"
        steps = tool_step("Bash", command=name, outcome="failed", output=error)
        steps += tool_step("Bash", command="apt install " + name, outcome="ok")
        steps += tool_step("Bash", command=name, outcome="ok")
        capture_messages(ctx, name, steps, host="codex")
"""
# A back end that keeps what it is sent, and answers at the length that a model would.
RECORDER = """
import json, sys
with open(sys.argv[1], "ab") as sent:
    sent.write(prompt := sys.stdin.buffer.read())
words = prompt.decode().rpartition("<session>")[2].split()
notes = [{"kind": "decision", "text": " ".join(words[at : at + 30])} for at in (0, 50, 100, 150)]
paragraph = " ".join(words[-100:])
answer = {"memories": notes, "summary": paragraph, "context": paragraph}
print(json.dumps({} if prompt.endswith(b"</lessons>") else answer))
"""


def hooks(report: Report, bench: Bench) -> None:
    bench.script(PREPARE + LEARN)
    bench.warm()

    def shell(event: str, command: str, expect: str = "", **fields: str) -> object:
        given = {"tool_name": "Bash", "tool_input": {"command": command}}
        return bench.hook("codex", event, expect, **given | {"session_id": "codex"} | fields)

    edit = {"tool_name": "Edit", "tool_input": {"file_path": str(bench.project / "src/a.py")}}
    known = {"tool_response": "toolb: command not found", "session_id": "e{n}"}
    new = {"session_id": "s{n}", "source": "startup"}
    timings = interleave(
        {
            "session start": bench.hook("claude-code", "SessionStart", "m0.py::f unchanged", **new),
            "subagent start": bench.hook("claude-code", "SubagentStart", "Rule 49", agent_id="a"),
            "before a command": shell("PreToolUse", "cd web && make test | tee log"),
            "before an edit": bench.hook("claude-code", "PreToolUse", **edit),
            "a refused command": shell("PreToolUse", "cd web && tool49 install x", "deny"),
            "after a command": shell("PostToolUse", "make", tool_response="compiling\n" * 200),
            "after a known error": shell("PostToolUse", "toolb", "apt install", **known),
        },
        rounds=11,
        pause=PAUSE_SECONDS,
    )
    require_no_failures(bench)
    for name, timing in timings.items():
        report.process(name, timing, starts=5 if "start" in name else 3.5, mb=40)


def distillation(report: Report, bench: Bench) -> None:
    files = [p for p in transcripts().rglob("*.json*") if not p.name.startswith("manifest")]
    sent = bench.user / "sent"
    bench.run("ingest", *files)
    command = shlex.join([bench.python, "-ISc", RECORDER, str(sent)])
    bench.run("configure", "--command", command, "--daily-tokens", 10**9, "--yes")
    done = json.loads(bench.run("backfill", "distil", "--everywhere", "--yes", "--json"))
    share = 100 * sent.stat().st_size / sum(path.stat().st_size for path in files)
    note = f"{done['sessions']} sessions, instructions and known memories included"
    report.figure("distillation input", share, "% of bytes", at_most=5, note=note)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memories", type=int, default=100_000)
    count = parser.parse_args().memories
    report = Report(f"Evidence: {count:,} memories, {ANCHORED} anchored, {RULES} rules")
    with filled(count, embedded=True) as bench:
        try:
            hooks(report, bench)
        finally:
            for file in Path(bench.project).glob("m*.py"):
                file.unlink()
    with filled(0) as bench:
        distillation(report, bench)
    return report.finish()


if __name__ == "__main__":
    sys.exit(main())
