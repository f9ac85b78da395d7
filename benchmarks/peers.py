"""quoth beside Daimon 0.16 and MemPalace 3.11, on the same text, in turn, in one run.

QUOTHTEST_DAIMON and QUOTHTEST_MEMPALACE name the virtual environment of each. They run with a
scratch home, no telemetry and, through Linux's `unshare`, no network. `--prepare` only fills
the cache; `daimon`, `mempalace` or `mining` runs that part alone. quoth has its default settings.
"""

import json
import shutil
import sys
from pathlib import Path
from statistics import median

from harness import (
    Bench,
    Report,
    filled,
    installed,
    interleave,
    kept,
    kept_store,
    megabytes,
    once,
    session_rows,
    texts,
    transcripts,
)
from harness.doors import Python
from harness.peer import Peer, go_offline
from huggingface_hub import hf_hub_download

ITEMS, EACH_SESSION, TURNS = 2500, 25, 5882
MINED = "claude-code/entireio-cli"
_MODEL_FILES = ("config.json", "onnx/model.onnx", "special_tokens_map.json", "vocab.txt")
_MODEL_FILES += ("tokenizer.json", "tokenizer_config.json")

_CHECKPOINTS = """
import json, os, sys
from daimon_briefing import store
for number, said in enumerate(json.load(sys.stdin)):
    items = [{"text": text, "trust": "inferred", "quote": "", "importance": 5} for text in said]
    work = {"active_topic": items[0], "open_questions": items[1:4], "recent_decisions": items[4:15]}
    beliefs = {"strong_beliefs": items[15:], "uncertainties": [], "contradictions_flagged": []}
    whole = {"session_id": f"s{number}", "working_context": work, "epistemic_snapshot": beliefs}
    store.write_checkpoint(f"s{number}", whole, os.getcwd())
"""
# One drawer a turn. With no padding the vectors are the same, and take a fifth of the time.
_DRAWERS = """
import json, sys
from chromadb.utils.embedding_functions import ONNXMiniLM_L6_V2
from mempalace.palace import get_collection
said, embed, drawers = json.load(sys.stdin), ONNXMiniLM_L6_V2(), get_collection(sys.argv[1])
embed.tokenizer.no_padding()
for start in range(0, len(said), 200):
    some = said[start : start + 200]
    drawers.upsert(
        documents=some,
        ids=[f"drawer-{start + n}" for n in range(len(some))],
        metadatas=[{"wing": "chats", "room": "general", "source_file": f"{start}"} for _ in some],
        embeddings=[embed([text])[0].tolist() for text in some],
    )
"""
_STOP = """
import os
from filelock import FileLock
from quoth.system import worker_client
worker_client.call(os.environ["QUOTH_HOME"], "stop", {}, 5)
FileLock(os.path.join(os.environ["QUOTH_HOME"], "worker.lock")).acquire()
"""


def mempalace_at(home: Path) -> Peer:
    peer = Peer("QUOTHTEST_MEMPALACE", home, home)
    (models := home / ".cache/chroma/onnx_models/all-MiniLM-L6-v2").mkdir(parents=True)
    (models / "onnx").symlink_to(kept("mempalace-model", _download))
    return peer


def _download(folder: Path) -> None:
    for name in _MODEL_FILES:
        shutil.copy(hf_hub_download("Xenova/all-MiniLM-L6-v2", name), folder / Path(name).name)


def _fill_palace(folder: Path) -> None:
    peer, said = mempalace_at(folder / "home"), json.dumps(texts(TURNS))
    once(peer.command("python", "-c", _DRAWERS, folder / "palace", stdin=said))


def compare(report: Report, name: str, ours: float, theirs: float, at_least: float = 2) -> None:
    note = f"{ours:,.1f} ms against {theirs:,.1f}"
    report.figure(name, theirs / ours, "times faster", at_least=at_least, note=note)


def side_by_side(report: Report, pairs: dict, rounds: int) -> None:
    """`pairs` is {job: (quoth's command, the peer's, the target)}."""
    commands = {}
    for job, (ours, theirs, _) in pairs.items():
        rest = ours._replace(argv=["sleep", "0.2"], stdin="", expect="")  # for what they detach
        commands |= {job: ours, f"{job}, peer": theirs, f"{job}, rest": rest}
    timings = interleave(commands, rounds)
    for job, (*_, target) in pairs.items():
        ours, theirs = timings[job], timings[f"{job}, peer"]
        note = f"{ours.ms:,.0f} ms against {theirs.ms:,.0f}"
        note += f"; {ours.peak_mb:.0f} MB against {theirs.peak_mb:.0f}"
        report.figure(job, theirs.ms / ours.ms, "times faster", at_least=target, note=note)


def daimon(bench: Bench) -> int:
    report, said = Report(f"Beside Daimon, with {ITEMS:,} memories"), texts(ITEMS)
    peer = Peer("QUOTHTEST_DAIMON", bench.user / "daimon", bench.project)
    sessions = [said[start : start + EACH_SESSION] for start in range(0, ITEMS, EACH_SESSION)]
    once(peer.command("python", "-c", _CHECKPOINTS, stdin=json.dumps(sessions)))
    (last := bench.user / "last.jsonl").write_text(session_rows("last", sessions[-1]), "utf-8")
    bench.run("ingest", last, "--project", bench.project)
    bench.warm()
    [script] = peer.root.glob("lib/*/site-packages/daimon_briefing/_hooks/*codex-session-start.py")
    start = bench.hook("codex", "SessionStart", "Last session", session_id="s{n}", source="startup")
    word = max(filter(str.isalpha, said[-1].split()), key=len)
    search = bench.command("search", word, expect=word)
    recall = peer.command("daimon", "recall", word, expect=word)
    pairs = {
        "session-start hook": (
            start,
            peer.command("python", script, stdin=start.stdin, expect="DAIMON BRIEFING"),
            2,
        ),
        "brief": (
            bench.command("brief", expect="Last session"),
            peer.command("daimon", "brief", expect=sessions[-1][0][:20]),
            2,
        ),
        "default search, against its keywords": (search, recall, None),
    }
    side_by_side(report, pairs, rounds=11)
    bench.configure('recall.profile = "off"\n')
    side_by_side(report, {"search with the models off": (search, recall, 2)}, rounds=11)
    return report.finish()


def mempalace(bench: Bench) -> int:
    report = Report(f"Beside MemPalace, with {TURNS:,} turns")
    peer, palace = mempalace_at(bench.user / "mempalace"), bench.user / "palace"
    shutil.copytree(kept("mempalace-drawers", _fill_palace) / "palace", palace)
    bench.warm()
    query = "What tips did I get for planning a trip? {n}"
    ours = bench.command("search", "--deep", query, expect="trip")
    theirs = peer.command("mempalace", "--palace", palace, "search", query, expect="Source")
    wake_up = peer.command("mempalace", "--palace", palace, "wake-up", expect="L1")
    pairs = {"search with a warm worker, against cold": (ours, theirs, 8)}
    pairs["brief, against wake-up"] = (bench.command("brief", expect="Last session"), wake_up, 2)
    side_by_side(report, pairs, rounds=3)

    cold = []
    for _ in range(3):
        bench.script(_STOP)
        cold.append((once(ours)[0], once(theirs)[0]))
    compare(report, "search, both from a cold start", *map(median, zip(*cold, strict=True)))

    inside = Python(peer.command("python"), "from mempalace.searcher import search_memories")
    with inside, Python.of(bench) as own:
        warm = []
        asked = [" ".join(text.split()[:8]) for text in texts(TURNS)[:42]]  # so each has a hit
        for words, more in zip(asked[::2], asked[1::2], strict=True):
            plain = f"agent.search({words!r}, deep=True, rerank=False)[0]"
            reranked = f"agent.search({more!r}, deep=True)[0]"
            other = f"search_memories({words!r}, {str(palace)!r}, n_results=10)['results'][0]"
            warm.append((own.call(plain), own.call(reranked), inside.call(other)))
    plain, reranked, other = map(median, zip(*warm, strict=True))
    compare(report, "warm search, quoth's reranker off", plain, other)
    compare(report, "warm search, each with its defaults", reranked, other)
    return report.finish()


def mining(bench: Bench) -> int:
    folder = transcripts() / MINED
    report = Report(
        f"Beside MemPalace, storing and embedding {megabytes(folder):.1f} MB of sessions"
    )
    peer, palace = mempalace_at(bench.user / "mempalace"), bench.user / "palace"
    steps = [bench.command("ingest", folder, "--project", bench.project, expect="new turn")]
    (ingest_ms, ingest_mb), (index_ms, index_mb) = map(once, [*steps, bench.command("index")])
    mine = ("--palace", palace, "mine", folder, "--mode", "convos")
    ms, peak = once(peer.command("mempalace", *mine, expect="Drawers filed"))
    compare(report, "ingest and index, against mine", ingest_ms + index_ms, ms, at_least=5)
    ours = max(ingest_mb, index_mb)
    note = f"{ours:.0f} MB against {peak:.0f}"
    report.figure("their peak memory", peak / ours, "times less", at_least=2, note=note)
    return report.finish()


def prepare() -> None:
    installed()
    kept("mempalace-model", _download)
    kept_store(ITEMS, embedded=True)
    kept_store(0, turns=TURNS, embedded=True)


def main() -> int:
    go_offline(prepare)
    kept("mempalace-drawers", _fill_palace)
    if "--prepare" in sys.argv:
        return 0
    stores = {
        daimon: filled(ITEMS, embedded=True),
        mempalace: filled(0, turns=TURNS, embedded=True),
        mining: filled(0),
    }
    missed = 0
    for part in [part for part in stores if part.__name__ in sys.argv] or stores:
        with stores[part] as bench:
            missed |= part(bench)
    return missed


if __name__ == "__main__":
    sys.exit(main())
