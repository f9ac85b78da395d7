"""Capture and the briefing: ingest speed and memory, the cost of a turn, and `quoth brief`."""

import json
import sys
import tarfile
import tempfile
import uuid
from pathlib import Path

from harness import Bench, Command, Report, data_folder, filled, interleave, texts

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
    with path.open("w", encoding="utf-8") as file:
        file.writelines(rows(path.stem, said))
    return path


def rows(id: str, said: list[str]) -> list[str]:
    """Claude Code rows in which the user and the agent take turns."""
    lines = []
    for number, text in enumerate(said):
        row = {"type": ("user", "assistant")[number % 2], "sessionId": id}
        row |= {"uuid": str(uuid.uuid4()), "message": {"content": text}}
        lines.append(json.dumps(row) + "\n")
    return lines


def into_new_store(bench: Bench, folder: Path, path: Path) -> Command:
    """`quoth ingest` as a whole process, into an empty store each round."""
    script = 'mkdir "$QUOTH_HOME" && cp "$2" "$QUOTH_HOME" && exec "$0" ingest "$1"'
    script = f'export QUOTH_HOME="$3"; {script}'
    words = [bench.quoth, path, bench.home / "config.toml", folder / f"{path.name}-store-{{n}}"]
    argv = ["sh", "-c", script, *map(str, words)]
    return Command(argv, bench.env, str(bench.project), expect="new turn")


def megabytes(path: Path) -> float:
    return sum(file.stat().st_size for file in (path, *path.rglob("*")) if file.is_file()) / 1e6


def main() -> int:
    report, said = Report("Capture and briefing"), texts(100_000, seed=2)
    with tempfile.TemporaryDirectory() as name, filled(100_000) as bench:
        folder = Path(name)
        with tarfile.open(data_folder() / "transcripts.tar.gz") as archive:
            archive.extractall(folder / "real", filter="data")
        (folder / "chats").mkdir()
        for number in range(2000):
            chat = [
                json.dumps({"role": ("user", "assistant")[n % 2], "content": text, "id": n})
                for n, text in enumerate(said[10 * number : 10 * number + 10])
            ]
            (folder / "chats" / f"{number}.jsonl").write_text("\n".join(chat), encoding="utf-8")
        inputs = {
            "real": folder / "real",
            "chats": folder / "chats",
            "short": session(folder / "short.jsonl", said[:10_000]),
            "long": session(folder / "long.jsonl", said),
        }
        commands = {name: into_new_store(bench, folder, path) for name, path in inputs.items()}
        real = interleave({"real": commands.pop("real")}, rounds=5)["real"]
        timed = interleave(commands, rounds=1)
        note = f"{megabytes(inputs['real']):.0f} MB, whole process, {real.peak_mb:.0f} MB peak"
        speed = megabytes(inputs["real"]) / real.ms * 1000
        report.figure("ingest, real transcripts", speed, "MB/s", at_least=20, note=note)
        report.figure("ingest, chats of 10 rows", 2000 / timed["chats"].ms * 1000, "files/s")
        report.figure("ingest, short rows only", len(said) / timed["long"].ms * 1000, "turns/s")
        peaks = [timed[name].peak_mb for name in ("short", "long")]
        note = f"{peaks[0]:.0f} MB at 10,000 turns, {peaks[1]:.0f} MB at 100,000"
        report.figure(
            "peak memory, 10 times the input", peaks[1] / peaks[0], "times", at_most=1.3, note=note
        )

        costs = []
        for length in (100, 20_000):
            path = session(folder / f"turns-{length}.jsonl", said[:length])
            later = "".join(rows(path.stem, said[-60:]))
            costs.append(float(bench.script(_TURN.format(path=str(path)), later)))
        note = f"{costs[0]:.1f} ms of CPU after 100 turns, {costs[1]:.1f} ms after 20,000"
        report.figure(
            "a turn and its checkpoint, long session",
            costs[1] / costs[0],
            "times",
            at_most=1.5,
            note=note,
        )

        bench.run("ingest", folder / "real", "--project", bench.project)
        brief = interleave({"brief": bench.command("brief", expect="## Last session")})["brief"]
        report.process("brief, 100,000 memories", brief, starts=5, mb=40)
    return report.finish()


if __name__ == "__main__":
    sys.exit(main())
