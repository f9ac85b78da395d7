"""Every feature through every door that offers it, in a small store and a large one.

    python benchmarks/features.py [FEATURE]...

Settings are the defaults, and most vectors are synthetic. The command line is timed as a whole
process, and the other doors once they are open. A peak is that of the door's own process.
"""

import json
import re
import shlex
import sys
from contextlib import ExitStack
from itertools import count
from statistics import median
from string import Template

from features_table import FEATURES, Feature
from harness import Bench, Command, Report, filled, once, texts, transcripts
from harness.doors import Mcp, Python, Rest, Web

SMALL, LARGE, ROUNDS = 1000, 100_000, 5
DOORS = {"cli": "command", "python": "Python", "mcp": "MCP", "rest": "REST", "web": "web page"}
# A feature grows with the store if it takes this many times as long, and this much longer.
GROWTH, NOISE_MS = 2, 5
_NEIGHBOUR = """
import os, quoth
os.mkdir(folder := os.path.expanduser("~/neighbour"))
with quoth.open(folder) as other, quoth.open() as own:
    other.send(own.guild.whoami()["agent"], "The staging database was reset")
    own.remember("Releases are cut on Tuesdays", shared=True)
"""


class Store:
    """A store with all its doors open."""

    def __init__(self, bench: Bench, stack: ExitStack) -> None:
        sessions = transcripts() / "claude-code/-experiments-worktrees"
        bench.run("ingest", sessions, "--project", bench.project)
        bench.script(_NEIGHBOUR)
        bench.warm()
        self.bench, self.numbers = bench, count()
        self.project = json.loads(bench.run("status", "--json"))["project_id"]
        self.helper = stack.enter_context(Python.of(bench))
        doors = {"python": Python.of(bench), "mcp": Mcp(bench.command("mcp"))}
        self.doors = {name: stack.enter_context(door) for name, door in doors.items()}
        self.doors["rest"] = stack.enter_context(Rest(bench))
        self.doors["web"] = stack.enter_context(Web(bench))

    def ask(self, door: str, request: str | tuple, sentence: str) -> tuple[float, float]:
        """Milliseconds and peak megabytes."""
        template = Template(json.dumps(shlex.split(request) if door == "cli" else request))
        request = json.loads(template.substitute(self._values(template, sentence)))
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


def main() -> int:
    with ExitStack() as stack:
        benches = [stack.enter_context(filled(size, embedded=True)) for size in (SMALL, LARGE)]
        stores = [Store(bench, stack) for bench in benches]
        report = Report(f"Every feature with {LARGE:,} memories, against its time with {SMALL:,}")
        for name in sys.argv[1:] or FEATURES:
            measure(report, stores, name, FEATURES[name])
    return report.finish()


if __name__ == "__main__":
    sys.exit(main())
