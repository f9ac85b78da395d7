"""Each view of the web page, timed with 100,000 memories, 200 agents and real sessions.

    python benchmarks/web.py [--history NAME_OR_FOLDER REPOSITORY]

With a real history and a clone of its project, the views are timed on that instead, over many
sessions, files and searches.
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
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from html import unescape
from pathlib import Path
from statistics import median
from urllib.parse import quote

import httpx
from harness import Bench, Report, filled, once, transcripts
from harness.data import unpacked
from harness.histories import History
from harness.long_history import repeated

ROUNDS = 7
SAMPLE = 30  # sessions, files, commits or prompts of a history
_PLAIN_VIEWS = {
    "home": "/",
    "why, the files": "/why",
    "briefing": "/briefing",
    "newest memories": "/search",
    "review": "/review",
    "guild": "/guild",
    "keys": "/guild/keys",
    "letters and board": "/guild/letters",
    "rules": "/guild/rules",
    "health": "/status",
}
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
    parser.add_argument("--history", nargs=2, metavar=("NAME_OR_FOLDER", "REPOSITORY"))
    args, report = parser.parse_args(), Report("The web page")
    if args.history:
        history = History(unpacked(args.history[0]))
        with repeated(history, list(history.sessions), 1, Path(args.history[1])) as bench:
            bench.warm()
            give_hints(bench, history)
            measure_history(report, bench, history)
        return report.finish()
    with filled(100_000, embedded=True) as bench:
        memory, project = bench.script(_POPULATE, str(transcripts().resolve())).split()
        bench.warm()  # Review compares each proposal by meaning, in the worker
        with signed_in(bench) as browser:
            measure(report, browser, memory, project)
    return report.finish()


@contextmanager
def signed_in(bench: Bench) -> Iterator[httpx.Client]:
    """A client of `quoth ui`."""
    keyboard, terminal = pty.openpty()
    command = [bench.quoth, "ui", "--no-open", "--json"]
    with subprocess.Popen(command, env=bench.env, stdin=terminal, stdout=subprocess.PIPE) as ui:
        try:
            link = json.loads(ui.stdout.readline())["url"]
            with httpx.Client(base_url=link.partition("/enter")[0], trust_env=False) as browser:
                browser.get(link)
                yield browser
        finally:
            ui.send_signal(signal.SIGINT)
            os.close(keyboard)


def give_hints(bench: Bench, history: History) -> None:
    for prompt in history.prompts[-SAMPLE:]:
        fields = {"prompt": prompt.text, "session_id": prompt.session}
        once(bench.hook("claude-code", "UserPromptSubmit", **fields))


def measure_history(report: Report, bench: Bench, history: History) -> None:
    """Each session, file, commit and search is asked for once, so no cache helps."""
    chance, rows = random.Random(0), history.sessions.values()
    files = sorted({p for row in rows for p in row["files"] if (bench.project / p).is_file()})
    lengths = {p: (bench.project / p).read_bytes().count(b"\n") or 1 for p in files}
    commits = sorted({commit for row in rows for commit in row["commits"]})
    said = Counter(re.findall(r"[a-z]{4,}", " ".join(p.text for p in history.prompts).lower()))
    common = [word for word, _ in said.most_common(SAMPLE)]
    phrases = [" ".join(prompt.text.split()[:6]) for prompt in history.prompts]

    def some(choices: list[str]) -> list[str]:
        return chance.sample(choices, min(SAMPLE, len(choices)))

    lines = [f"/why?what={p}:{chance.randint(1, lengths[p])}" for p in some(files)]
    views = {name: [path] * ROUNDS for name, path in _PLAIN_VIEWS.items()} | {
        "sessions": [f"/sessions?skip={skip}" for skip in range(0, len(rows), 20)],
        "a session": [f"/session?id={id}" for id in some(list(history.sessions))],
        "why, a file": lines,
        "why, a file with its sources": [f"{path}&wait=1" for path in lines],
        "why, a commit": [f"/why?what={commit}" for commit in some(commits)],
        "search, a common word": [f"/search?q={word}" for word in common],
        "deep search, a common word": [f"/search?deep=1&q={word}" for word in common],
        "deep search, its tenth page": [f"/search?deep=1&skip=270&q={word}" for word in common],
        "deep search, six words": [f"/search?deep=1&q={quote(words)}" for words in some(phrases)],
    }
    with signed_in(bench) as browser:
        time.sleep(2)  # while a browser would open
        for name, paths in views.items():
            times = [ms_of(browser, path) for path in paths]
            over = sum(ms > 100 for ms in times)
            note = f"at worst {max(times):.0f} ms; {over} of {len(times)} over 100"
            report.figure(f"{history.name}: {name}", median(times), "ms", at_most=100, note=note)


def ms_of(browser: httpx.Client, path: str) -> float:
    start = time.perf_counter()
    browser.get(path, timeout=60).raise_for_status()
    return (time.perf_counter() - start) * 1000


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
        times = [ms_of(browser, path) for _ in range(ROUNDS)]
        target = 100 if name in views else None
        report.figure(name, median(times), "ms", at_most=target, note=f"first {times[0]:.0f} ms")


if __name__ == "__main__":
    sys.exit(main())
