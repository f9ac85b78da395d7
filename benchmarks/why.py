"""How often `why COMMIT` names the right session, how fast `why` is, and what a long history costs.

    python benchmarks/why.py [--history NAME_OR_FOLDER REPOSITORY]... [--commits 100000]

A history's `sessions.jsonl` lists each session's commits, and REPOSITORY is a clone of its project.
quoth sees only the default branch, and it drops the trailers from which that list was made. The
models are off, which is not the default, so that their work is not counted as git's.
"""

import argparse
import json
import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median

from harness import Bench, Report, interleave, kept, once, texts
from harness.data import unpacked
from harness.doors import peak_mb
from harness.histories import History
from harness.stores import STOP_WORKER, check_out, git, start_repository
from harness.timing import QUICK
from hooks import require_no_failures

SETTINGS = '[recall]\nprofile = "off"\n[worker]\nenabled = {}\nidle_seconds = 5\n'
ASK_EACH = """
import json, sys, quoth
with quoth.open() as memory:
    firsts = [memory.why(commit, 1)[0] for commit in sys.stdin.read().split()]
print(json.dumps([(first.session, first.sure) for first in firsts]))
"""
LINES = 15
EVENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop")


def new_bench(folder):
    bench = Bench(Path(folder))
    bench.project = Path(folder, "project")
    git(folder, "init", "-q", "-b", "main", bench.project)
    bench.configure(SETTINGS.format("false"))
    return bench


def real_history(report, bench, history, repository):
    check_out(bench.project, repository)
    bench.run("ingest", history.folder / "sessions", "--project", bench.project)
    report.figure(f"{history.name}: read and link", once(bench.command("index"))[0], "ms")

    listed = defaultdict(set)
    for session, row in history.sessions.items():
        for commit in row["commits"]:
            listed[commit].add(session)
    asked = [
        commit for commit in git(bench.project, "rev-list", "HEAD").split() if commit in listed
    ]
    answers = dict(zip(asked, json.loads(bench.script(ASK_EACH, " ".join(asked))), strict=True))
    right = defaultdict(list)
    for commit, (session, sure) in answers.items():
        right[sure].append(session in listed[commit])
    note = ", ".join(
        f"{sure or 'no session'} {sum(right[sure])} of {len(right[sure])}"
        for sure in ("certain", "likely", "possible", None)
    )
    share = sum(map(sum, right.values())) / len(asked)
    report.figure(f"{history.name}: a listed session first", share, at_least=0.9, note=note)

    files = sorted({path for row in history.sessions.values() for path in row["files"]})
    files = [p for p in files if p.endswith((".go", ".py", ".rs")) and (bench.project / p).exists()]
    chance, commands = random.Random(0), {"index": bench.command("index")}
    for path in chance.choices(files, k=LINES):
        what = f"{path}:{chance.randint(1, (bench.project / path).read_bytes().count(10) or 1)}"
        commands[what] = bench.command("why", what)
    timings = interleave(commands, 2)
    report.process(f"{history.name}: index, with nothing new", timings.pop("index"))
    times = sorted(timing.ms for timing in timings.values())
    note = f"the slowest of {len(times)} lines {times[-1]:.0f} ms"
    report.figure(f"{history.name}: why PATH:LINE", median(times), "ms", at_most=300, note=note)


def invent_history(project, count):
    sentences, chance, stream = texts(min(count, 20_000)), random.Random(0), []
    for number in range(count):
        message = "{}\n\n{} {}".format(*chance.sample(sentences, 3))
        stream.append(
            f"commit refs/heads/main\ncommitter A <a@example.com> {10**9 + number * 5000} +0000\n"
            f"data {len(message.encode())}\n{message}\n"
            f"M 644 inline src/{number % 40}/{number % 997}.py\ndata <<END\nx = {number}\nEND\n"
        )
    start_repository(project)
    git(project, "fast-import", "--quiet", stdin="".join(stream))


def long_history(report, bench, count):
    """Hooks run one after another for as long as the worker is reading, and then again."""
    invented = kept(f"commits-{count}", partial(invent_history, count=count))
    check_out(bench.project, invented)
    bench.run("remember", "Invoices are in EUR")
    bench.configure(SETTINGS.format("true"))
    (transcript := bench.user / "session.jsonl").touch()
    fields = {"source": "startup", "prompt": "Fix invoices", "transcript_path": str(transcript)}
    fields |= {"tool_name": "Bash", "tool_input": {"command": "make test"}}
    hooks = {event: bench.hook("claude-code", event, **fields) for event in EVENTS}

    def sample(times):
        for event, hook in hooks.items():
            times[event].append(once(hook)[0])
        time.sleep(1)

    started, busy, idle = time.monotonic(), defaultdict(list), defaultdict(list)
    worker = subprocess.Popen([bench.python, "-m", "quoth.worker", bench.home], env=bench.env)
    time.sleep(1)
    linked = "SELECT COUNT(*) FROM commits WHERE stage = 'linked'"
    with closing(sqlite3.connect(bench.home / "quoth.db")) as db:
        while not busy or db.execute(linked).fetchone()[0] < count:
            if worker.poll() is not None:
                sys.exit("The worker ended before it had read every commit.")
            sample(busy)
    report.figure(f"{count:,} commits: read by the worker", time.monotonic() - started, "s")
    report.figure("the worker's peak", peak_mb(worker.pid), "MB", at_most=300)
    for _ in range(2 if QUICK else 20):
        sample(idle)
    require_no_failures(bench)
    bench.script(STOP_WORKER)
    worker.wait()
    for event in EVENTS:
        for name, times in (("meanwhile", busy[event]), ("afterwards", idle[event])):
            slow = sorted(times)[len(times) * 95 // 100]
            note = f"95th percentile {slow:.0f} ms, and at worst {max(times):.0f} of {len(times)}"
            report.figure(f"{event}, {name}", median(times), "ms", note=note)
    report.figure("the store", (bench.home / "quoth.db").stat().st_size / 1e6, "MB")
    bench.configure(SETTINGS.format("false"))
    report.figure("index, with nothing new", once(bench.command("index"))[0], "ms")
    identity = ("-c", "user.name=A", "-c", "user.email=a@example.com")
    git(bench.project, *identity, "commit", "-q", "--allow-empty", "-m", "One more")
    report.figure("index, with one new commit", once(bench.command("index"))[0], "ms")
    report.figure("why COMMIT", once(bench.command("why", "HEAD~500"))[0], "ms")
    report.figure("why PATH:LINE", once(bench.command("why", "src/0/0.py:1"))[0], "ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--history", nargs=2, action="append", default=[])
    parser.add_argument("--commits", type=int, default=100_000, help="of the invented history")
    args, report = parser.parse_args(), Report("Git as evidence")
    for history, repository in args.history:
        with tempfile.TemporaryDirectory() as folder:
            real_history(report, new_bench(folder), History(unpacked(history)), repository)
    if args.commits:
        with tempfile.TemporaryDirectory() as folder:
            long_history(report, new_bench(folder), args.commits)
    return report.finish()


if __name__ == "__main__":
    sys.exit(main())
