"""How fast search, the prompt hook and embedding are. `--full` adds a million turns.

Text is real throughout. In the large stores the newest 1,000 records have real vectors and the
rest have synthetic ones, noisy copies of those, since embedding them all would take hours.
"""

import gzip
import json
import sys
import tarfile
import tempfile
from pathlib import Path
from statistics import median, quantiles

from harness import Bench, Report, data_folder, embed_quickly, filled, interleave, texts

# MemPalace 3.11 on two x86-64 cores: one search of 5,882 turns, and mining real transcripts.
PEER_SEARCH_MS, PEER_MB_A_SECOND, PEER_PEAK_MB = 1470, 0.15, 840
_SESSION = 200
_QUERY = "What tips did I get for planning a trip?"

_SEARCH = """
import json, sys, time, quoth
queries, taken = json.load(sys.stdin), {False: [], True: []}
with quoth.open() as memory:
    memory.search("warm up", deep=True)
    for number, query in enumerate(queries):
        started = time.perf_counter()
        assert not memory.search(query, deep=True, rerank=bool(number % 2)).note
        taken[bool(number % 2)].append((time.perf_counter() - started) * 1e3)
print(json.dumps(list(taken.values())))
"""
_COLD = """
import json, os, subprocess, sys, time
from filelock import FileLock
from quoth.system import link
home, taken = os.environ["QUOTH_HOME"], []
for _ in range(5):
    link.call(home, "stop", {}, 5)
    with FileLock(os.path.join(home, "worker.lock")):
        time.sleep(0.3)
    started = time.perf_counter()
    done = subprocess.run(json.loads(os.environ["ARGV"]), capture_output=True, check=True)
    taken.append((time.perf_counter() - started) * 1e3)
    assert done.stdout and not done.stderr, done.stderr
print(json.dumps(taken))
"""
_INGEST = """
import json, resource, sys, time
started = time.perf_counter()
import quoth
with quoth.open() as memory:
    memory.ingest([input()], project=".")
    memory.index()
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
peak >>= 20 if sys.platform == "darwin" else 10
print(json.dumps([time.perf_counter() - started, peak]))
"""


def questions() -> list[str]:
    """Sixty of each conversational set's."""
    found = []
    for name in ("locomo", "longmemeval"):
        with gzip.open(data_folder() / f"recall/{name}.jsonl.gz", "rt", encoding="utf-8") as file:
            asked = (q["text"] for line in file for q in json.loads(line)["questions"])
            found += [next(asked) for _ in range(60)]
    return found


def add_turns(bench: Bench, count: int) -> None:
    print(f"Filling a store with {count:,} turns...", file=sys.stderr)
    said = texts(count)
    with tempfile.TemporaryDirectory() as folder:
        for start in range(0, count, _SESSION):
            rows = [
                {"role": ("user", "assistant")[number % 2], "content": text}
                for number, text in enumerate(said[start : start + _SESSION])
            ]
            lines = "".join(json.dumps(row) + "\n" for row in rows)
            Path(folder, f"{start}.jsonl").write_text(lines, encoding="utf-8")
        bench.run("ingest", folder)
    embed_quickly(bench)


def whole_process(report: Report) -> None:
    with filled(0) as bench:
        add_turns(bench, 5882)
        bench.configure("")
        command = bench.command("search", "--deep", f"{_QUERY} {{n}}", expect="trip")
        warm = interleave({"search": command})["search"].ms
        bench.env["ARGV"] = json.dumps([bench.quoth, "search", "--deep", _QUERY])
        cold = median(json.loads(bench.script(_COLD)))
    for name, ms, target in (("warm", warm, 8), ("cold", cold, 2)):
        name, note = f"quoth search, 5,882 turns, {name}", f"{ms:.0f} ms"
        report.figure(name, PEER_SEARCH_MS / ms, "x MemPalace", at_least=target, note=note)


def warm_search(report: Report, asked: list[str], count: int) -> None:
    with filled(0) as bench:
        add_turns(bench, count)
        bench.configure("")
        plain, reranked = json.loads(bench.script(_SEARCH, json.dumps(asked)))
    name, note = f"search, {count:,} turns", "synthetic vectors"
    if count > 100_000:
        slow = quantiles(reranked, n=20)[-1]
        return report.figure(f"{name}, 95th percentile", slow, "ms", at_most=300, note=note)
    report.figure(f"{name}, before reranking", median(plain), "ms", at_most=20, note=note)
    return report.figure(f"{name}, with it", median(reranked), "ms", at_most=120, note=note)


def prompt_hook(report: Report) -> None:
    with filled(100_000) as bench:
        bench.run("remember", "Refunds over 500 euros need a manager's approval")
        embed_quickly(bench)
        bench.configure("")
        bench.run("search", "warm up")
        prompt = "Let support agents refund an order without asking their manager, case {n}"
        command = bench.hook(
            "claude-code", "UserPromptSubmit", "500 euros", prompt=prompt, session_id="bench-{n}"
        )
        report.process("prompt hook, 100,000 memories", interleave({"": command})[""], starts=8)


def ingest_and_embed(report: Report) -> None:
    with filled(0) as bench, tempfile.TemporaryDirectory() as folder:
        with tarfile.open(data_folder() / "transcripts.tar.gz") as archive:
            archive.extractall(folder, filter="data")
            megabytes = sum(member.size for member in archive) / 1e6
        bench.run("index")  # the download is not timed
        seconds, peak = json.loads(bench.script(_INGEST, folder))
    name = "ingest and embed real transcripts"
    report.figure(name, megabytes / seconds, "MB/s", at_least=5 * PEER_MB_A_SECOND)
    report.figure(f"{name}, peak", peak, "MB", at_most=PEER_PEAK_MB / 2)


def main() -> int:
    report, asked = Report("Recall's speed"), questions()
    whole_process(report)
    warm_search(report, asked, 100_000)
    if "--full" in sys.argv:
        warm_search(report, asked, 1_000_000)
    prompt_hook(report)
    ingest_and_embed(report)
    return report.finish()


if __name__ == "__main__":
    sys.exit(main())
