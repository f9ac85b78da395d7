"""Every feature through every door that offers it, in a small store and a large one.

    python benchmarks/features.py [--history NAME_OR_FOLDER [--git CLONE] [--long]] [FEATURE]...

The stores hold 1,000 and 100,000 memories. With `--history`, they hold its last 25 sessions, and
all of it ten times over, and the features are those that read sessions. With `--long`, the large
one instead holds its last 100 sessions, joined into two.

Settings are the defaults, and most vectors are synthetic. The command line is timed as a whole
process, and the other doors once they are open. A peak is that of the door's own process.
"""

import argparse
import json
import re
import shlex
import sys
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from statistics import median
from string import Template

from features_table import FEATURES, OF_GIT, OF_HISTORY, Feature
from harness import Bench, Command, Report, filled, once, texts, transcripts
from harness.data import session_rows, unpacked
from harness.doors import Mcp, Python, Rest, Web
from harness.histories import History
from harness.long_history import joined, repeated
from harness.stores import git
from harness.timing import QUICK

SMALL, LARGE, ROUNDS = 1000, 100_000, 1 if QUICK else 5
DOORS = {"cli": "command", "python": "Python", "mcp": "MCP", "rest": "REST", "web": "web page"}
DOORS |= {"hook": "hook"}
FEW_SESSIONS, TIMES, JOINED = 25, 2 if QUICK else 10, 100
# A feature grows with the store if it takes this many times as long, and this much longer.
GROWTH, NOISE_MS = 2, 5
_DEFINITION = re.compile(r"(?m)^(?:func|def|function|class) (\w+)")
_NEIGHBOUR = """
import os, quoth
os.mkdir(folder := os.path.expanduser("~/neighbour"))
with quoth.open(folder) as other, quoth.open() as own:
    other.send(own.guild.whoami()["agent"], "The staging database was reset")
    own.remember("Releases are cut on Tuesdays", shared=True)
"""


class Store:
    """A store with all its doors open. `own` has the values of each name, to be taken in turn."""

    def __init__(self, bench: Bench, stack: ExitStack, own: dict[str, list[str]]) -> None:
        bench.warm()
        self.bench, self.numbers, self.own = bench, count(), own
        self.project = json.loads(bench.run("status", "--json"))["project_id"]
        self.helper = stack.enter_context(Python.of(bench))
        doors = {"python": Python.of(bench), "mcp": Mcp(bench.command("mcp"))}
        self.doors = {name: stack.enter_context(door) for name, door in doors.items()}
        self.doors["rest"] = stack.enter_context(Rest(bench))
        self.doors["web"] = stack.enter_context(Web(bench))

    def ask(self, door: str, request: str | tuple, sentence: str) -> tuple[float, float]:
        """Milliseconds and peak megabytes."""
        template = Template(json.dumps(shlex.split(request) if door == "cli" else request))
        values = self._values(template, sentence)
        escaped = {name: json.dumps(str(value))[1:-1] for name, value in values.items()}
        request = json.loads(template.substitute(escaped))
        if door == "hook":
            return once(self.bench.hook("claude-code", request[0], **request[1]))
        if door == "cli":
            return once(self._as_person(*request))
        self.doors[door].peak_mb()
        taken = self.doors[door].call(*([request] if door == "python" else request))
        return taken, self.doors[door].peak_mb()

    def _as_person(self, *words: str) -> Command:
        return self.bench.command(*words)._replace(at_terminal=True)

    def _values(self, template: Template, sentence: str) -> dict[str, object]:
        number, words = next(self.numbers), re.findall(r"\w+", sentence)
        text, wanted = f"{' '.join(words)} in case {number}", template.get_identifiers()
        values = {"text": text, "query": " ".join(words[:8]), "other": "neighbour"}
        values |= {"project": self.project, "file": self.bench.user / f"file-{number}"}
        values |= {"number": number, **{n: all[number % len(all)] for n, all in self.own.items()}}
        if "turn" in wanted:
            latest = f"agent.search(deep=True, session={values['session']!r}, limit=1)"
            values["turn"] = self.helper.text_of(f"{latest}[0].id")
        if "transcript" in wanted:
            values["transcript"] = path = self.bench.user / f"more-{number}.jsonl"
            rows = session_rows(values["session"], [text, sentence], cwd=str(self.bench.project))
            path.write_text(rows, encoding="utf-8")
        if "id" in wanted:
            values["id"] = id = self.helper.text_of(f"agent.remember({text!r}).id")
        if "seal" in wanted:
            values["seal"] = self.helper.text_of(f"person.forget({id!r}, dry_run=True)['seal']")
        if "proposal" in wanted:
            values["proposal"] = self.helper.text_of(f"agent.remember({text!r}, shared=True).id")
        return values


def measure(report: Report, stores: list[Store], name: str, feature: Feature) -> None:
    said = iter(texts(len(DOORS) * (ROUNDS + 1), seed=len(name)))
    for door, label in DOORS.items():
        if not (request := getattr(feature, door)):
            continue
        sentences = [next(said) for _ in range(1 if feature.whole else ROUNDS + 1)]
        rounds = [[store.ask(door, request, text) for store in stores] for text in sentences]
        (small, small_mb), (large, large_mb) = (
            (median(ms for ms, _ in runs), max(mb for _, mb in runs))
            for runs in zip(*rounds[-ROUNDS:], strict=True)
        )
        limit = None if feature.grows else round(max(GROWTH * small, small + NOISE_MS), 1)
        note = f"{large_mb:.0f} MB; small: {small:.1f} ms, {small_mb:.0f} MB"
        note += f"; {feature.grows}" if feature.grows else ""
        report.figure(f"{name}, {label}", large, "ms", at_most=limit, note=note)


def with_memories(stack: ExitStack) -> list[Store]:
    stores, sessions = [], transcripts() / "claude-code/-experiments-worktrees"
    for size in (SMALL, LARGE):
        bench = stack.enter_context(filled(size, embedded=True))
        bench.run("ingest", sessions, "--project", bench.project)
        bench.script(_NEIGHBOUR)
        stores.append(Store(bench, stack, {}))
    return stores


def with_sessions(
    stack: ExitStack, history: History, repository: Path | None, long: bool
) -> list[Store]:
    """Both are asked about the work that both hold."""
    every = [id for id, row in history.sessions.items() if row["host"] == "claude-code"]
    few = [id for id in every if any(p.session == id for p in history.prompts)][-FEW_SESSIONS:]
    last = every[-JOINED:]
    halves = {"long-1": last[: len(last) // 2], "long-2": last[len(last) // 2 :]}
    stores = (
        repeated(history, few, 1, repository),
        joined(history, halves, repository)
        if long
        else repeated(history, every, TIMES, repository),
    )
    benches = list(map(stack.enter_context, stores))
    rows, project = [history.sessions[id] for id in few], benches[0].project
    own = {
        "branch": list(map(history.branch, few)),
        "prompt": [prompt.text for prompt in history.prompts if prompt.session in few],
        "output": [c.output for prompt in history.prompts for c in prompt.calls if c.failed],
        "path": [path for row in rows for path in row["files"]],
    }
    if repository:
        trunk = set(git(project, "rev-list", "HEAD").split())
        own["commit"] = [commit for row in rows for commit in row["commits"] if commit in trunk]
        own["path"] = [path for path in own["path"] if (project / path).is_file()]
        own["symbol"] = [
            f"{path}::{found[1]}"
            for path in own["path"]
            if (found := _DEFINITION.search((project / path).read_text("utf-8", "replace")))
        ]
    sessions = few, list(halves) if long else few
    return [
        Store(bench, stack, own | {"session": ids, "start": [id[:8] for id in ids]})
        for bench, ids in zip(benches, sessions, strict=True)
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", nargs="*", metavar="FEATURE")
    parser.add_argument("--history", metavar="NAME_OR_FOLDER")
    parser.add_argument("--git", type=Path, metavar="CLONE", help="a clone, for `why`")
    parser.add_argument("--long", action="store_true", help="long sessions, instead of many")
    args = parser.parse_args()
    with ExitStack() as stack:
        if args.history:
            stores = with_sessions(stack, History(unpacked(args.history)), args.git, args.long)
            table = {name: f for name, f in OF_HISTORY.items() if args.git or name not in OF_GIT}
            large = f"{JOINED} sessions as two" if args.long else f"{TIMES} times the history"
            title = f"on {large}, against its time on {FEW_SESSIONS} sessions"
        else:
            stores, table = with_memories(stack), FEATURES
            title = f"with {LARGE:,} memories, against its time with {SMALL:,}"
        report = Report(f"Every feature {title}")
        for name in args.features or table:
            measure(report, stores, name, table[name])
    return report.finish()


if __name__ == "__main__":
    sys.exit(main())
