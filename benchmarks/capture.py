"""Capture and the briefing: ingest speed and memory, the cost of a turn, and `quoth brief`."""

import sys
import tempfile
from pathlib import Path

from harness import (
    Bench,
    Command,
    Report,
    filled,
    interleave,
    megabytes,
    once,
    session_rows,
    sized,
    texts,
    transcripts,
    write_chats,
)

_TURN = """
import statistics, sys, time
from quoth.access.context import open_context
from quoth.capture.ingest import ingest
path, spent = {path!r}, []
with open_context("python") as ctx:
    ingest(ctx, [path])
    for line in sys.stdin:
        with open(path, "a", encoding="utf-8") as file:
            file.write(line)
        started = time.process_time()
        assert ingest(ctx, [path]).turns == 1
        spent.append(time.process_time() - started)
print(statistics.median(spent) * 1000)
"""


def session(path: Path, said: list[str]) -> Path:
    path.write_text(session_rows(path.stem, said), encoding="utf-8")
    return path


def into_new_store(bench: Bench, folder: Path, path: Path) -> Command:
    """`quoth ingest` as a whole process, into an empty store each round."""
    script = 'mkdir "$QUOTH_HOME" && cp "$2" "$QUOTH_HOME" && exec "$0" ingest "$1"'
    script = f'export QUOTH_HOME="$3"; {script}'
    words = [bench.quoth, path, bench.home / "config.toml", folder / f"{path.name}-store-{{n}}"]
    argv = ["sh", "-c", script, *map(str, words)]
    return Command(argv, bench.env, str(bench.project), expect="new turn")


def main() -> int:
    report, said = Report("Capture and briefing"), texts(sized(100_000), seed=2)
    with tempfile.TemporaryDirectory() as name, filled(100_000) as bench:
        folder = Path(name)
        inputs = {
            "real": transcripts(),
            "chats": write_chats(folder / "chats", said[:20_000], 10),
            "short": session(folder / "short.jsonl", said[:10_000]),
            "long": session(folder / "long.jsonl", said),
        }
        commands = {name: into_new_store(bench, folder, path) for name, path in inputs.items()}
        real = interleave({"real": commands.pop("real")}, rounds=3)["real"]
        timed = {name: once(command) for name, command in commands.items()}
        note = f"{megabytes(inputs['real']):.0f} MB, whole process, {real.peak_mb:.0f} MB peak"
        speed = megabytes(inputs["real"]) / real.ms * 1000
        report.figure("ingest, real transcripts", speed, "MB/s", at_least=20, note=note)
        report.figure("ingest, chats of 10 rows", 2000 / timed["chats"][0] * 1000, "files/s")
        report.figure("ingest, short rows only", len(said) / timed["long"][0] * 1000, "turns/s")
        peaks = [timed[name][1] for name in ("short", "long")]
        note = f"{peaks[0]:.0f} MB at 10,000 turns, {peaks[1]:.0f} MB at 100,000"
        report.figure(
            "peak memory, 10 times the input", peaks[1] / peaks[0], "times", at_most=1.3, note=note
        )

        costs = []
        for length in (100, 20_000):
            path = session(folder / f"turns-{length}.jsonl", said[:length])
            later = session_rows(path.stem, said[-60:])
            costs.append(float(bench.script(_TURN.format(path=str(path)), later)))
        note = f"{costs[0]:.1f} ms of CPU after 100 turns, {costs[1]:.1f} ms after 20,000"
        report.figure(
            "a turn and its checkpoint, long session",
            costs[1] / costs[0],
            "times",
            at_most=1.5,
            note=note,
        )

        bench.run("ingest", transcripts(), "--project", bench.project)
        brief = interleave({"brief": bench.command("brief", expect="## Last session")})["brief"]
        report.process("brief, 100,000 memories", brief, starts=5, mb=40)
    return report.finish()


if __name__ == "__main__":
    sys.exit(main())
