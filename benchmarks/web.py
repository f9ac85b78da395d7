"""Each view of the web page, timed with 100,000 memories, 200 agents and real sessions.

    python benchmarks/web.py [--history FOLDER REPOSITORY]

With a project's unpacked history and a clone of it, Home, Sessions and Why are timed on that
instead, over many sessions and files, in the CPU time of the page and of the git that it runs.
"""

import argparse
import json
import os
import pty
import random
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from html import unescape
from pathlib import Path
from statistics import median

import httpx
from harness import Bench, Report, filled, once, transcripts
from harness.histories import History
from harness.stores import check_out
from why import new_bench

ROUNDS = 7
SAMPLE = 30  # sessions, files, commits or prompts of a history
_POPULATE = """
import os, sys, tempfile, quoth
with tempfile.TemporaryDirectory() as folder, quoth.open() as agent:
    real = sys.stdin.read()
    hosts = [f"{real}/{host}" for host in ("claude-code", "codex", "gemini-cli")]
    agent.ingest(hosts[1:])
    agent.ingest(hosts[:1], project=".")
    agent.remember_many([f"Release {n} needs a database backup" for n in range(200)], shared=True)
    for n in range(200):
        agent.post(f"The nightly build {n} is slow")
    memory = agent.remember("Previews use port 7400")
    for port in range(7401, 7411):
        memory = agent.supersede(memory.id, f"Previews use port {port}")
    for n in range(200):
        os.mkdir(other := f"{folder}/project-{n}")
        with quoth.open(other) as neighbour:
            neighbour.remember(f"This project has the number {n}")
    print(memory.id, memory.project)
"""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--history", nargs=2, type=Path, metavar=("FOLDER", "REPOSITORY"))
    args, report = parser.parse_args(), Report("The web page")
    if args.history:
        with tempfile.TemporaryDirectory() as folder:
            bench, history = new_bench(folder), History(args.history[0])
            replay(bench, history, args.history[1])
            measure_history(report, bench, history)
        return report.finish()
    with filled(100_000, embedded=True) as bench:
        memory, project = bench.script(_POPULATE, str(transcripts().resolve())).split()
        bench.warm()  # Review compares each proposal by meaning, in the worker
        with signed_in(bench) as (browser, _):
            measure(report, browser, memory, project)
    return report.finish()


@contextmanager
def signed_in(bench: Bench) -> Iterator[tuple[httpx.Client, int]]:
    """A client of `quoth ui`, and the id of that process."""
    keyboard, terminal = pty.openpty()
    command = [bench.quoth, "ui", "--no-open", "--json"]
    with subprocess.Popen(command, env=bench.env, stdin=terminal, stdout=subprocess.PIPE) as ui:
        try:
            link = json.loads(ui.stdout.readline())["url"]
            with httpx.Client(base_url=link.partition("/enter")[0], trust_env=False) as browser:
                browser.get(link)
                yield browser, ui.pid
        finally:
            ui.send_signal(signal.SIGINT)
            os.close(keyboard)


def replay(bench: Bench, history: History, repository: Path) -> None:
    """Store the history, and send some of its prompts through the hook, so that there are hints."""
    check_out(bench.project, repository)
    bench.run("ingest", history.folder / "sessions", "--project", bench.project)
    bench.run("index")
    for prompt in history.prompts[-SAMPLE:]:
        fields = {"prompt": prompt.text, "session_id": prompt.session}
        once(bench.hook("claude-code", "UserPromptSubmit", **fields))


def measure_history(report: Report, bench: Bench, history: History) -> None:
    """Each page is asked for once, so no cache helps. The system counts CPU time in 10 ms."""
    chance, rows = random.Random(0), history.sessions.values()
    files = sorted({p for row in rows for p in row["files"] if (bench.project / p).is_file()})
    lengths = {p: (bench.project / p).read_bytes().count(b"\n") or 1 for p in files}
    commits = sorted({commit for row in rows for commit in row["commits"]})

    def some(choices: list[str]) -> list[str]:
        return chance.sample(choices, min(SAMPLE, len(choices)))

    views = {
        "home": ["/"] * ROUNDS,
        "sessions": [f"/sessions?skip={skip}" for skip in range(0, len(rows), 20)],
        "a session": [f"/session?id={id}" for id in some(list(history.sessions))],
        "why, the files": ["/why"] * ROUNDS,
        "why, a file": [f"/why?what={p}:{chance.randint(1, lengths[p])}" for p in some(files)],
        "why, a commit": [f"/why?what={commit}" for commit in some(commits)],
    }
    with signed_in(bench) as (browser, pid):
        browser.get("/", timeout=60)
        for name, paths in views.items():
            times = []
            for path in paths:
                start = cpu_ms(pid)
                browser.get(path, timeout=60).raise_for_status()
                times.append(cpu_ms(pid) - start)
            over = sum(ms > 100 for ms in times)
            note = f"at worst {max(times):.0f} ms; {over} of {len(times)} over 100"
            report.figure(f"{history.name}: {name}", median(times), "ms", at_most=100, note=note)


def cpu_ms(pid: int) -> float:
    """That a process, and its children that have ended, have used so far. For Linux."""
    fields = Path(f"/proc/{pid}/stat").read_text("utf-8").rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) * 1000 / os.sysconf("SC_CLK_TCK")


def measure(report: Report, browser: httpx.Client, memory: str, project: str) -> None:
    timeline = browser.get(f"/sessions?project={project}", timeout=60).text
    session = unescape(re.search(r'href="(/session\?[^"]+)"', timeline)[1])
    views = {
        "briefing": f"/briefing?project={project}",
        "home": f"/?project={project}",
        "newest memories": "/search",
        "a memory": f"/memory/{memory}",
        "review": "/review",
        "sessions": f"/sessions?project={project}",
        "a session": session,
        "guild": "/guild",
        "letters and board": "/guild/letters",
        "rules": "/guild/rules",
        "health": "/status",
        "health, a year": "/status?span=year",
        "preview of an undo": session.replace("/session?id", "/forget?session"),
    }
    searches = {
        "search": "/search?q=database+backup+failed",
        "search, half a rare word": "/search?q=zqx",
        "deep search": "/search?deep=1&q=database+backup+failed",
        "preview of a forget (searches all text)": f"/forget?id={memory}",
    }
    for name, path in (views | searches).items():
        times = []
        for _ in range(ROUNDS):
            start = time.perf_counter()
            browser.get(path, timeout=60).raise_for_status()
            times.append((time.perf_counter() - start) * 1000)
        target = 100 if name in views else None
        report.figure(name, median(times), "ms", at_most=target, note=f"first {times[0]:.0f} ms")


if __name__ == "__main__":
    sys.exit(main())
