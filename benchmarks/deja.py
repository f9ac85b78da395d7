"""quoth beside deja on a real history: the same events, in turn, in one run.

    QUOTHTEST_DEJA=FOLDER python benchmarks/deja.py [--history NAME_OR_FOLDER]

FOLDER holds `bin/deja`, built from github.com/vshulcz/deja-vu. Both have their default settings, so
deja runs without its optional embeddings, and quoth with its models and a warm worker. deja is
given Claude Code's sessions only, so the history should hold no others, as `cli` does.
"""

import argparse
import re
import sys
from pathlib import Path

from harness import Bench, Command, Report, interleave, once, with_history
from harness.data import unpacked
from harness.histories import History, rows_of
from harness.peer import Peer, go_offline
from harness.stores import kept_history
from hooks import PAUSE_SECONDS, REAL_ROUNDS, real_hooks, report_hooks, require_hints, start_alone

SEARCHES = 9
# The events that it has a hook for. A start may leave a process running, so the prompt is before.
ITS_HOOKS = {
    "prompt": "hook-prompt",
    "session start": "hook-context",
    "before an edit": "hook-tool",
    "before a command": "hook-tool",
}


def deja_with(bench: Bench, history: History) -> Peer:
    """With the sessions where Claude Code would keep them, had they been in the bench's project."""
    peer = Peer("QUOTHTEST_DEJA", home := bench.user / "deja", bench.project)
    folder = home / ".claude/projects" / re.sub(r"\W", "-", str(bench.project))
    folder.mkdir(parents=True)
    for id, row in history.sessions.items():
        rows = history.transcript(id).read_bytes()
        (folder / f"{id}.jsonl").write_bytes(
            rows.replace(row["cwd"].encode(), bytes(bench.project))
        )
    return peer


def searches(bench: Bench, peer: Peer, history: History) -> dict[str, Command]:
    labels = rows_of(history.folder / "labels.jsonl")
    asked = [label["text"] for label in labels if label["type"] == "question"][: SEARCHES + 1]
    words = "search", "--json", "--", "{stdin}"
    return {
        "quoth": bench.command(words[0], "--deep", *words[1:], expect="{")._replace(stdin=asked),
        "deja": peer.command("deja", *words, expect="{")._replace(stdin=asked),
    }


def compare(report: Report, name: str, ours: float, its: float, at_least: float | None) -> None:
    note = f"{ours:.1f} ms against {its:.1f}"
    report.figure(
        f"{name}, against deja", its / ours, "times as fast", at_least=at_least, note=note
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--history", default="cli", metavar="NAME_OR_FOLDER")
    parser.add_argument("--offline", action="store_true", help=argparse.SUPPRESS)
    folder: Path = unpacked(parser.parse_args().history)
    go_offline(lambda: kept_history(folder))
    history, report = History(folder), Report(f"Beside deja, on the history {folder.name}")
    with with_history(folder) as bench:
        peer, ours = deja_with(bench, history), real_hooks(bench, history)
        report.figure("deja, from nothing to search", once(peer.command("deja", "index"))[0], "ms")
        its = {
            f"deja {name}": peer.command("deja", word)._replace(stdin=ours[name].stdin)
            for name, word in ITS_HOOKS.items()
        }
        its["deja session start"] = its["deja session start"]._replace(expect="additionalContext")
        bench.warm()
        timings = interleave(its | ours, REAL_ROUNDS, pause=PAUSE_SECONDS)
        require_hints(bench)
        searched = interleave(searches(bench, peer, history), SEARCHES)
        alone = start_alone(bench, ours["session start"])
    report_hooks(report, {name: timings[name] for name in ours} | alone)
    for name in ITS_HOOKS:
        target = 2 if name == "prompt" else None
        compare(report, name, timings[name].ms, timings[f"deja {name}"].ms, target)
    compare(report, "search", searched["quoth"].ms, searched["deja"].ms, None)
    return report.finish()


if __name__ == "__main__":
    sys.exit(main())
