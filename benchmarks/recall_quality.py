"""How often search finds the evidence, through the public API and with default settings.

    python benchmarks/recall_quality.py            a slice of each set, in about two minutes
    python benchmarks/recall_quality.py --full     everything, in about an hour of one core

Name sets to run only those. QUOTHTEST_DATA is the folder of public data.
"""

import argparse
import gzip
import json
import os
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from statistics import mean

from harness import Report, data_folder

import quoth
from quoth.access.context import open_context
from quoth.access.identity import HOST_MARKERS
from quoth.delivery.briefing.prompt import recall_for
from quoth.ledger.store import reads

# name: (its headline measure, the target, and in a slice: haystacks, sessions, questions)
SETS = {
    "locomo": ("turns at 10", 0.83, (1, None, 100)),
    "longmemeval": ("all at 5", 0.95, (2, None, None)),
    "devmembench": ("all at 5", 0.935, (1, None, None)),
    "gitbugs": ("all at 5", 0.84, (1, 300, None)),
}
# The weights were tuned on so many of a set's first questions, and on all those of the other sets.
TUNED_ON = {"longmemeval": 86}
PROMPT_TARGETS = {"evidence shown": 0.8, "silent": 0.95}


def haystacks(name: str, sliced: bool) -> Iterator[dict]:
    most, sessions, questions = SETS[name][2] if sliced else (None, None, None)
    with gzip.open(data_folder() / "recall" / f"{name}.jsonl.gz", "rt", encoding="utf-8") as file:
        for number, line in enumerate(file):
            if number == most:
                return
            haystack = json.loads(line)
            asked = haystack["questions"] = [q for q in haystack["questions"] if q["sessions"]]
            del asked[questions or len(asked) :]
            evidence = {id for question in asked for id in question["sessions"]}
            haystack["sessions"] = [
                session
                for at, session in enumerate(haystack["sessions"])
                if not sessions or at < sessions or session["id"] in evidence
            ]
            yield haystack


def write_chats(folder: Path, sessions: list[dict]) -> Path:
    folder.mkdir(parents=True)
    for session in sessions:
        rows = "".join(json.dumps(message) + "\n" for message in session["messages"])
        (folder / f"{session['id']}.jsonl").write_text(rows, encoding="utf-8")
    return folder


def measures(memory, question: dict) -> dict[str, float]:
    asked_at = datetime.fromisoformat(question["asked_at"]) if "asked_at" in question else None
    hits = memory.search(question["text"], limit=50, deep=True, as_of=asked_at)
    assert not hits.note, hits.note
    sessions = set(list(dict.fromkeys(hit.session for hit in hits))[:5])
    found = {
        "all at 5": sessions.issuperset(question["sessions"]),
        "any at 5": not sessions.isdisjoint(question["sessions"]),
    }
    if question["turns"]:
        turns = {hit.turn for hit in hits[:10]}
        found["turns at 10"] = mean(turn in turns for turn in question["turns"])
    return found


def search_quality(name: str, scratch: Path, sliced: bool) -> dict[str, list[float]]:
    """Each measure of each question. Every haystack is a project of its own."""
    results: dict[str, list[float]] = {}
    for number, haystack in enumerate(haystacks(name, sliced)):
        project = write_chats(scratch / name / str(number), haystack["sessions"])
        with quoth.open(project, home=scratch / "store") as memory:
            memory.ingest([project])
            memory.index()
            for question in haystack["questions"]:
                for measure, value in measures(memory, question).items():
                    results.setdefault(measure, []).append(value)
    return results


def typed_prompts(scratch: Path) -> list[str]:
    """What people wrote in the real transcripts, which concern other projects."""
    with tarfile.open(data_folder() / "transcripts.tar.gz") as archive:
        archive.extractall(scratch / "transcripts", filter="data")
    home = scratch / "transcripts-store"
    home.mkdir()
    (home / "config.toml").write_text("worker.enabled = false", encoding="utf-8")
    with quoth.open(scratch, home=home) as memory:
        memory.ingest([scratch / "transcripts"], project=scratch)
    with open_context("python", home=home, project=scratch) as ctx:
        records = reads.everything(ctx.db, ctx.searchable)
        return [record.text for record in records if (record.type, record.kind) == ("turn", "user")]


def prompt_quality(scratch: Path) -> dict[str, list[float]]:
    """The prompt hook's own function, with each DevMemBench message stored as a memory."""
    [haystack] = haystacks("devmembench", sliced=False)
    (project := scratch / "prompts").mkdir()
    with quoth.open(project, home=scratch / "store") as memory:
        session_of = {
            stored.id: session["id"]
            for session in haystack["sessions"]
            for stored in memory.remember_many([m["content"] for m in session["messages"]])
        }
        memory.index()
    others = typed_prompts(scratch)
    with open_context("python", home=scratch / "store", project=project) as ctx:
        shown = [
            any(
                session_of[id] in question["sessions"]
                for id in recall_for(ctx, question["text"]).ids
            )
            for question in haystack["questions"]
        ]
        return {"evidence shown": shown, "silent": [not recall_for(ctx, p).text for p in others]}


def report_set(report: Report, name: str, results: dict[str, list[float]], full: bool) -> None:
    """Questions that were tuned on are kept apart from the others, which the target is for."""
    headline, target, _ = SETS[name]
    for measure, values in results.items():
        parts = {"": values}
        # Not every question has turns, so those values cannot be told apart by their place.
        if full and name in TUNED_ON and measure != "turns at 10":
            count = TUNED_ON[name]
            parts = {", tuned on": values[:count], ", not tuned on": values[count:]}
        for part, some in parts.items():
            least = target if full and measure == headline and part != ", tuned on" else None
            note = f"of {len(some)}"
            report.figure(f"{name}, {measure}{part}", mean(some), at_least=least, note=note)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sets", nargs="*", metavar="SET", help=", ".join([*SETS, "prompts"]))
    parser.add_argument("--full", action="store_true", help="every haystack and question")
    args = parser.parse_args()
    for marker in HOST_MARKERS:  # as a program of the user's, wherever this is started
        os.environ.pop(marker, None)
    report = Report("Recall" if args.full else "Recall on a slice, to which no target applies")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        (scratch / "store").mkdir()
        # `index` does all the work here, and a worker would only outlive the folder.
        (scratch / "store/config.toml").write_text("worker.enabled = false", encoding="utf-8")
        for name in args.sets or [*SETS, "prompts"]:
            if name != "prompts":
                report_set(report, name, search_quality(name, scratch, not args.full), args.full)
                continue
            for measure, values in prompt_quality(scratch).items():
                least, note = PROMPT_TARGETS[measure], f"of {len(values)}"
                report.figure(f"{name}, {measure}", mean(values), at_least=least, note=note)
    return report.finish()


if __name__ == "__main__":
    sys.exit(main())
