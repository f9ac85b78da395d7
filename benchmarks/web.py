"""Each view of the web page, timed with 100,000 memories, 200 agents and real sessions."""

import json
import os
import pty
import re
import signal
import subprocess
import sys
import time
from html import unescape
from statistics import median

import httpx
from harness import Report, filled, transcripts

ROUNDS = 7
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
    report = Report("The web page")
    with filled(100_000, embedded=True) as bench:
        memory, project = bench.script(_POPULATE, str(transcripts().resolve())).split()
        bench.warm()  # Review compares each proposal by meaning, in the worker
        keyboard, terminal = pty.openpty()
        command = [bench.quoth, "ui", "--no-open", "--json"]
        with subprocess.Popen(command, env=bench.env, stdin=terminal, stdout=subprocess.PIPE) as ui:
            try:
                link = json.loads(ui.stdout.readline())["url"]
                with httpx.Client(base_url=link.partition("/enter")[0], trust_env=False) as browser:
                    browser.get(link)
                    measure(report, browser, memory, project)
            finally:
                ui.send_signal(signal.SIGINT)
                os.close(keyboard)
    return report.finish()


def measure(report: Report, browser: httpx.Client, memory: str, project: str) -> None:
    timeline = browser.get(f"/sessions?project={project}", timeout=60).text
    session = unescape(re.search(r'href="(/session\?[^"]+)"', timeline)[1])
    views = {
        "briefing": f"/?project={project}",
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
