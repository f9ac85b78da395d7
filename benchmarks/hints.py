"""How often the needed words reach the agent unasked in real histories, and what they cost.

    python benchmarks/hints.py [HISTORY]... [--git HISTORY=GIT_DIR]... [--sessions N] [--log FILE]

A history is a name under `histories/` in QUOTHTEST_DATA, or an unpacked folder. Each is played
past the hooks with default settings, which takes some minutes. Its moments, their passages and its
quiet prompts are model-labelled. `docs/benchmarks.md` defines the figures.
"""

import argparse
import json
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean

from harness import Report, installed
from harness.data import history_names, unpacked
from harness.histories import History, holds, word_runs
from harness.replay import Replay

# name: its unit, and its target for all histories together
FIGURES = {
    "helped": ("of moments", {"at_least": 0.6}),
    "silent": ("of quiet ones", {"at_least": 0.85}),
    "at a prompt": ("characters", {"at_most": 300}),
    "in a briefing": ("characters", {"at_most": 4500}),
    "from tools, when quiet": ("characters", {"at_most": 300}),
}
EACH_HISTORY = {"helped": {"at_least": 0.45}}


def scores(history, given):
    """One prompt's part in each figure that it counts for."""
    found = {"at a prompt": len(given.at_prompt)}
    if given.briefing is not None:
        found["in a briefing"] = len(given.briefing)
    if moment := history.moments.get(given.prompt.id):
        runs = word_runs(given.context)
        found["helped"] = any(holds(runs, word_runs(point)) for point in moment["points"])
    if given.prompt.id in history.quiet:
        found["silent"] = not given.at_prompt
        found["from tools, when quiet"] = sum(map(len, given.at_tools))
    return found


def measure(report, history, python, git, sessions):
    """A row for each prompt: what it was given, and its scores."""
    with tempfile.TemporaryDirectory() as folder:
        replay = Replay(history, Path(folder).resolve(), python, git)
        rows = [
            {"history": history.name, "id": given.prompt.id, "prompt": given.prompt.text}
            | {"briefing": given.briefing, "hint": given.at_prompt, "tools": given.at_tools}
            | {"scores": scores(history, given)}
            for given in replay.play(sessions)
        ]
        faults = replay.faults()
    report.figure(f"{history.name}: faults", len(faults), at_most=0, note=str(faults or ""))
    return rows


def show(report, title, rows, targets):
    values = defaultdict(list)
    for row in rows:
        for name, value in row["scores"].items():
            values[name].append(value)
    for name, (unit, _) in FIGURES.items():
        if each := values[name]:
            target = targets.get(name, {})
            report.figure(f"{title}: {name}", mean(each), unit, note=f"of {len(each)}", **target)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("histories", nargs="*", metavar="HISTORY", help="by default, all")
    add("--git", action="append", default=[], metavar="HISTORY=GIT_DIR", help="its repository")
    add("--sessions", type=int, metavar="N", help="play only the first N, and check no target")
    add("--log", type=Path, metavar="FILE", help="write what each prompt got, as JSON Lines")
    add("--python", help="one that has quoth installed; by default, this checkout's wheel")
    args = parser.parse_args()
    histories = [History(unpacked(name)) for name in args.histories or history_names()]
    repositories = dict(pair.partition("=")[::2] for pair in args.git)
    if unknown := repositories.keys() - {history.name for history in histories}:
        parser.error(f"--git names no history that is played: {', '.join(unknown)}")
    python, report, every = args.python or installed() / "python", Report("Hints"), []
    for history in histories:
        rows = measure(report, history, python, repositories.get(history.name), args.sessions)
        show(report, history.name, rows, {} if args.sessions else EACH_HISTORY)
        every += rows
    pooled = {name: target for name, (_, target) in FIGURES.items()}
    show(report, "all", every, {} if args.sessions else pooled)
    if args.log:
        args.log.write_text("".join(json.dumps(row) + "\n" for row in every), encoding="utf-8")
    return report.finish()


if __name__ == "__main__":
    sys.exit(main())
