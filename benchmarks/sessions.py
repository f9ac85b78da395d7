"""How often search finds the exchange that answers a question, and how fast `sessions` is.

    python benchmarks/sessions.py [HISTORY]...

A history is a name under `histories/` in QUOTHTEST_DATA, or an unpacked folder. Its questions and
their exchanges are model-labelled. Each history is read and embedded once, which is timed, and
kept under QUOTHTEST_CACHE.
"""

import argparse
import json
import re
import sys
import time
from bisect import bisect_right
from collections import defaultdict
from pathlib import Path
from statistics import mean

from harness import Bench, Report, cache_folder, interleave, once
from harness.data import history_names, unpacked
from harness.histories import History, rows_of, seconds
from harness.stores import STOP_WORKER, store_name

RUN = 10  # words in a row that a hit must share with an exchange
ASK_EACH = """
import json, sys, quoth
with quoth.open() as memory:
    memory.index()
    found = [memory.search(question, deep=True, limit=30) for question in json.load(sys.stdin)]
print(json.dumps([[(hit.session, hit.text) for hit in hits] for hits in found]))
"""


def runs(text):
    words = re.findall(r"[a-z0-9]+|[^\W_]", text.lower())
    return set(zip(*(words[n:] for n in range(RUN)), strict=False))


def exchange_texts(history):
    """Each prompt with the agent's replies, from the raw rows and with none of quoth's readers."""
    texts, by_session = {}, defaultdict(list)
    for prompt in history.prompts:
        texts[prompt.id] = [prompt.text]
        by_session[prompt.session].append(prompt)
    for session, prompts in by_session.items():
        times = [prompt.time for prompt in prompts]
        for row in rows_of(history.transcript(session)):
            message = row.get("message") or row.get("payload")
            is_reply = isinstance(message, dict) and message.get("role") == "assistant"
            if is_reply and not row.get("isSidechain"):
                place = bisect_right(times, seconds(row["timestamp"]))
                said = [block["text"] for block in message["content"] if "text" in block]
                if place:
                    texts[prompts[place - 1].id] += said
    return {id: "\n".join(said) for id, said in texts.items()}


def bench_in(folder):
    bench = Bench(folder)
    bench.project = folder / "project"
    bench.project.mkdir(exist_ok=True)
    bench.configure("[worker]\nenabled = false\n")
    return bench


def from_nothing(report, bench, history):
    """Time the first reading of a history, with the models already downloaded."""
    bench.run("index")
    ingest = ("ingest", history.folder / "sessions", "--project", bench.project)
    steps = {"keyword": ingest, "meaning": ("profile", "backfill", "default"), "hints": ("index",)}
    taken = 0
    for name, words in steps.items():
        taken += once(bench.command(*words))[0] / 1000
        target = 25 if name == "meaning" else None
        report.figure(f"{history.name}: from nothing to {name}", taken, "s", at_most=target)


def idle_worker(report, bench, history, questions):
    """The worker's resident memory, once it has searched, given a hint and rested. Linux only."""
    bench.configure("")
    for question in questions[:20]:
        bench.run("search", "--deep", "--", question)
        once(bench.hook("claude-code", "UserPromptSubmit", prompt=question))
    time.sleep(7)
    pid = json.loads((bench.home / "worker.json").read_bytes())["pid"]
    status = Path(f"/proc/{pid}/status").read_text(encoding="utf-8")
    bench.script(STOP_WORKER)
    whole, own = (int(re.search(rf"{n}:\s*(\d+)", status)[1]) / 1024 for n in ("VmRSS", "RssAnon"))
    note = f"{own:.0f} MB without mapped files"
    report.figure(f"{history.name}: idle worker", whole, "MB", at_most=170, note=note)


def measure(report, history):
    """Whether each question's exchange is in the top five."""
    name = store_name(f"searched-{history.name}", embedded=True)
    (folder := cache_folder() / name).mkdir(exist_ok=True)
    bench = bench_in(folder)
    if not (done := folder / "read").exists():
        from_nothing(report, bench, history)
        done.touch()
    questions = [q for q in rows_of(history.folder / "labels.jsonl") if q["type"] == "question"]
    answers = json.loads(bench.script(ASK_EACH, json.dumps([q["text"] for q in questions])))
    texts, session_of = exchange_texts(history), {p.id: p.session for p in history.prompts}
    exchanges, sessions = [], []
    for question, hits in zip(questions, answers, strict=True):
        shown = runs("\n".join(text for _, text in hits[:5]))
        first = list(dict.fromkeys(session for session, _ in hits))[:3]
        exchanges.append(any(shown & runs(texts[id]) for id in question["answers"]))
        sessions.append(any(session_of[id] in first for id in question["answers"]))
    note = f"of {len(questions)}; its session in the top 3, {mean(sessions):.3f}"
    report.figure(f"{history.name}: exchange in the top 5", mean(exchanges), note=note)
    timings = interleave({name: bench.command(name) for name in ("sessions", "resume")})
    report.process(f"{history.name}: sessions", timings["sessions"], starts=5)
    report.process(f"{history.name}: resume", timings["resume"])
    if sys.platform == "linux":
        idle_worker(report, bench, history, [question["text"] for question in questions])
    return exchanges


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("histories", nargs="*", metavar="HISTORY", help="by default, all")
    names = parser.parse_args().histories or history_names()
    report = Report("Sessions")
    found = [one for name in names for one in measure(report, History(unpacked(name)))]
    report.figure("exchange in the top 5", mean(found), at_least=0.92, note=f"of {len(found)}")
    return report.finish()


if __name__ == "__main__":
    sys.exit(main())
