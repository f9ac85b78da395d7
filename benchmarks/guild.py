"""A large guild: hooks and commands with 200 agents and 100,000 memories, and transfers.

The settings are the defaults, and the worker is running.
"""

import json
import sys

from harness import Report, filled, interleave, texts
from hooks import PAUSE_SECONDS, require_no_failures

AGENTS, MEMORIES = 200, 100_000
# Each agent gets a project, notes, a share, a post and a letter, so that the gate has work to do.
_POPULATE = """
import json, os, sys, quoth
with quoth.open(as_person=True) as person, quoth.open() as own:
    me = own.guild.whoami()["agent"]
    for number, said in enumerate(json.load(sys.stdin)):
        os.mkdir(folder := os.path.expanduser(f"~/project-{number}"))
        with quoth.open(folder) as other:
            person.share(other.remember_many(said[3:])[0].id)
            other.send(me, said[0])
            other.post(said[1], to="all" if number % 2 else f"topic-{number}")
            own.send(f"project-{number}", said[2])
        if number % 20 == 0:
            person.guild.grant(me, keys=[f"project-{number}"], clearances=[f"project-{number}"])
            own.remember(said[0], kind="rule")
    own.inbox()
    for label, lines in zip(("user", "patterns", "context"), (said[:3], said[3:], said[:6])):
        person.set_block(label, "\\n".join(lines))
    print(own.list("note", limit=1)[0].id)
"""
_TRANSFER = """
import json, statistics, time, quoth
with quoth.open(as_person=True) as person:
    guild = person.guild
    holders = {"large": guild.whoami()["agent"], "small": "project-1"}
    seconds = {size: [] for size in holders}
    for right in guild.whoami()["clearances"]:
        if right.startswith("project-"):
            guild.revoke(holders["large"], keys=[right], clearances=[right])
    for round in range(9):
        for size, holder in holders.items():
            holders[size] = guild.add_agent(f"{size}-{round}")["name"]
            started = time.perf_counter()
            guild.transfer(holder, holders[size])
            seconds[size].append(time.perf_counter() - started)
print(json.dumps({size: statistics.median(some) * 1000 for size, some in seconds.items()}))
"""
_FORGET = """
import sys, time, quoth
with quoth.open(as_person=True) as person:
    started = time.perf_counter()
    assert person.forget(sys.stdin.read())["memories"]
    print(time.perf_counter() - started)
"""


def main() -> int:
    report = Report(f"A guild of {AGENTS} agents with {MEMORIES:,} memories")
    said = texts(13 * (AGENTS - 1), seed=4)
    with filled(MEMORIES, embedded=True) as bench:
        shares = [said[start : start + 13] for start in range(0, len(said), 13)]
        id = bench.script(_POPULATE, json.dumps(shares)).strip()
        bench.warm()
        host, shell = "claude-code", {"tool_name": "Bash", "tool_input": {"command": "ls"}}
        new = {"session_id": "s{n}", "source": "startup"}
        targets = {
            "session-start hook": (5, bench.hook(host, "SessionStart", "Core blocks", **new)),
            "prompt hook, nothing to add": (8, bench.hook(host, "UserPromptSubmit", prompt="yes")),
            "tool hook": (3.5, bench.hook(host, "PreToolUse", **shell)),
            "turn-end hook": (3.5, bench.hook(host, "Stop")),
            "session-end hook": (3.5, bench.hook(host, "SessionEnd")),
            "brief": (5, bench.command("brief", expect="Core blocks")),
            "remember": (5, bench.command("remember", "Round {n}", expect="Remembered")),
            "list": (5, bench.command("list", expect="note")),
            "show": (5, bench.command("show", id, expect=id)),
            "inbox": (5, bench.command("inbox", expect="No new")),
            "send": (5, bench.command("send", "project-7", "Round {n}", expect="Sent")),
            "block get": (5, bench.command("block", "get", "user")),
            "whoami": (5, bench.command("whoami", expect="guild")),
            "agent list": (5, bench.command("agent", "list", expect="project-198")),
            "log": (5, bench.command("log", expect="read")),
        }
        commands = {name: command for name, (_, command) in targets.items()}
        timings = interleave(commands, rounds=11, pause=PAUSE_SECONDS)
        require_no_failures(bench)
        for name, timing in timings.items():
            report.process(name, timing, starts=targets[name][0], mb=40)
        report.figure("forget, with the files rewritten", float(bench.script(_FORGET, id)), "s")
        ms = json.loads(bench.script(_TRANSFER))
        note = f"{ms['large']:.1f} ms for {MEMORIES:,} memories, {ms['small']:.1f} ms for 10"
        ratio = ms["large"] / ms["small"]
        report.figure("transfer, large estate over small", ratio, "times", at_most=1.5, note=note)
    return report.finish()


if __name__ == "__main__":
    sys.exit(main())
