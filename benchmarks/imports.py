"""How long another product's store of 100,000 records takes to import, and in how much memory."""

import json
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from harness import Report, filled, texts

COUNT = 100_000
_IMPORT = """
import json, sys, time, quoth
start = time.perf_counter()
with quoth.open(".") as memory:
    added = memory.import_("claude-mem", sys.stdin.read()).added.total()
peak = open("/proc/self/status").read().split("VmHWM:")[1].split()[0]
print(json.dumps([added, time.perf_counter() - start, time.process_time(), int(peak) / 1024]))
"""


def write_source(path: Path, sentences: list[str], count: int) -> None:
    """Observations as claude-mem writes them: a title, a narrative and a fact, 50 to a session."""
    columns = "id, memory_session_id, project, type, title, narrative, facts, created_at_epoch"
    rows = (
        (
            *(n, f"session-{n // 50}", "shop", "discovery", sentences[n][:60], sentences[n]),
            *(json.dumps([sentences[-n]]), 1_760_000_000_000 + n * 60_000),
        )
        for n in range(count)
    )
    with closing(sqlite3.connect(path)) as source, source:
        source.execute(f"CREATE TABLE observations ({columns})")
        source.executemany("INSERT INTO observations VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)


def main() -> int:
    report, sentences, peaks = Report("Import"), texts(COUNT), []
    for count in (COUNT // 10, COUNT):
        with filled(0) as bench:
            write_source(source := bench.user / "claude-mem.db", sentences, count)
            for name, expected in ((f"{count:,} records", count), ("the same again", 0)):
                added, seconds, cpu, peak = json.loads(bench.script(_IMPORT, str(source)))
                assert added == expected
                note = f"{cpu:.1f} s of CPU, {peak:.0f} MB"
                report.figure(name, seconds, "s", at_most=60 * count / COUNT, note=note)
                peaks += [peak] * bool(expected)
    report.figure("peak memory for ten times the records", peaks[1] / peaks[0], "x", at_most=1.25)
    return report.finish()


if __name__ == "__main__":
    sys.exit(main())
