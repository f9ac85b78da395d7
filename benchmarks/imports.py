"""How long another product's store of 100,000 records takes to import, and in how much memory.

usage: python benchmarks/imports.py [FORMAT...]
"""

import json
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

from harness import Report, filled, sized, texts

COUNT = sized(100_000)
Rows = Iterator[tuple[int, str]]
_TIME = "2026-03-20T11:15:00Z"
_IMPORT = """
import json, sys, time, quoth
start = time.perf_counter()
with quoth.open(".") as memory:
    added = memory.import_(*json.load(sys.stdin)).added.total()
peak = open("/proc/self/status").read().split("VmHWM:")[1].split()[0]
print(json.dumps([added, time.perf_counter() - start, time.process_time(), int(peak) / 1024]))
"""


def claude_mem(path: Path, rows: Rows) -> None:
    columns = "id, memory_session_id, project, type, title, narrative, facts, created_at_epoch"
    made = (
        (n, f"session-{n // 50}", "shop", "discovery", text[:60], text, json.dumps([text[60:]]), ms)
        for n, text in rows
        for ms in [1_760_000_000_000 + n * 60_000]
    )
    _table(path, "observations", columns, made)


def daimon(path: Path, rows: Rows) -> None:
    path.mkdir()
    while some := list(islice(rows, 25)):
        session = f"s{some[0][0]}"
        decisions = {"recent_decisions": [{"id": f"r-{n:06x}", "text": text} for n, text in some]}
        checkpoint = {"session_id": session, "created": _TIME, "working_context": decisions}
        (path / f"{session}.json").write_text(json.dumps(checkpoint), encoding="utf-8")


def kiokuko(path: Path, rows: Rows) -> None:
    same = {"scope_type": "profile", "state": "active", "kind": "statement", "created_at": _TIME}
    entries = [{"id": n, "claim": text, "current_revision": 1, **same} for n, text in rows]
    export = {"format": "kiokuko.export.v1", "entries": entries}
    path.write_text(json.dumps(export), encoding="utf-8")


def yaucca(path: Path, rows: Rows) -> None:
    made = ((n, text, "[]", "{}", _TIME) for n, text in rows)
    _table(path, "passages", "id, text, tags, metadata, created_at", made)


def letta(path: Path, rows: Rows) -> None:
    messages = [{"role": "user", "content": text, "created_at": _TIME} for _, text in rows]
    agent = {"name": "shop", "core_memory": [], "messages": messages}
    path.write_text(json.dumps(agent), encoding="utf-8")


def notes(path: Path, rows: Rows) -> None:
    path.mkdir()
    header = f"---\nname: note\nto: all\nts: {_TIME}\n---\n"
    for n, text in rows:
        (path / f"{n}.md").write_text(header + text, encoding="utf-8")


def _table(path: Path, name: str, columns: str, rows: Iterator[tuple]) -> None:
    marks = ",".join("?" * len(columns.split(",")))
    with closing(sqlite3.connect(path)) as source, source:
        source.execute(f"CREATE TABLE {name} ({columns})")
        source.executemany(f"INSERT INTO {name} VALUES ({marks})", rows)


SOURCES = {
    "claude-mem": (claude_mem, "claude-mem.db"),
    "daimon": (daimon, "checkpoints"),
    "kiokuko": (kiokuko, "export.json"),
    "yaucca": (yaucca, "yaucca.db"),
    "letta": (letta, "agent.af"),
    "haeres": (notes, "ACTA"),
    "claude-memory": (notes, "memory"),
}


def measure(report: Report, format: str, sentences: list[str]) -> None:
    (write, file), peaks = SOURCES[format], []
    for count in (COUNT // 10, COUNT):
        with filled(0) as bench:
            write(source := bench.user / file, enumerate(sentences[:count]))
            for name, expected in ((f"{count:,} records", count), ("the same again", 0)):
                answer = bench.script(_IMPORT, json.dumps([format, str(source)]))
                added, seconds, cpu, peak = json.loads(answer)
                assert added == expected
                note = f"{cpu:.1f} s of CPU, {peak:.0f} MB"
                report.figure(
                    f"{format}, {name}", seconds, "s", at_most=60 * count / COUNT, note=note
                )
                peaks += [peak] * bool(expected)
    report.figure("peak memory for ten times the records", peaks[1] / peaks[0], "x", at_most=1.25)


def main() -> int:
    report, sentences = Report("Import"), texts(COUNT)
    for format in sys.argv[1:] or ["claude-mem"]:
        measure(report, format, sentences)
    return report.finish()


if __name__ == "__main__":
    sys.exit(main())
