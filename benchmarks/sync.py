"""Sync, export and import: `python benchmarks/sync.py [MEMORIES]`."""

import socket
import sys
import time

from harness import Bench, Report, filled, interleave
from harness.doors import Server


def seconds(bench: Bench, *words: object, stdin: str = "") -> float:
    started = time.perf_counter()
    bench.run(*words, stdin=stdin)
    return time.perf_counter() - started


def count(bench: Bench) -> int:
    return int(bench.script("import quoth; print(len(quoth.open().list()))"))


def main(size: int) -> int:
    report = Report(f"Sync, with {size:,} memories")
    with filled(size) as laptop, filled(0) as desk, filled(0) as hub, filled(0) as spare:
        for bench in (laptop, desk, hub, spare):
            bench.configure('worker.enabled = false\nrecall.profile = "off"\n')
        for bench in (desk, hub, spare):  # copies of one store would be one person already
            (bench.home / "quoth.db").unlink()
        with Server(hub, "--person", "bench") as server:
            for name, bench in (("first push", laptop), ("first pull", desk)):
                taken = seconds(bench, "connect", server.url, stdin=server.token)
                report.figure(name, taken, "s", at_most=30)
            assert count(desk) == count(laptop)
            start = laptop.hook("claude-code", "SessionStart", "While you were", source="clear")
            commands = {"idle sync": laptop.command("sync"), "session start, connected": start}
            for name, timing in interleave(commands, rounds=7).items():
                report.process(name, timing)
        with socket.create_server(("127.0.0.1", int(server.url.rpartition(":")[2]))):
            stop = laptop.hook("claude-code", "Stop")
            timings = interleave({"start": start, "stop": stop}, rounds=3)
        report.figure("session start, server silent", timings["start"].ms, "ms", at_most=1100)
        report.process("turn end, server silent", timings["stop"], starts=3.5)
        file = laptop.user / "export.jsonl"
        report.figure("export", seconds(laptop, "export", "--output", file), "s")
        report.figure("import quoth", seconds(spare, "import", "quoth", file), "s", at_most=60)
        assert count(spare) == count(laptop)
    return report.finish()


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 100_000))
