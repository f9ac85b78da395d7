"""Run every benchmark in turn, or those named, and list the targets that were missed.

QUOTHTEST_DATA is the folder of public data. QUOTHTEST_CACHE keeps the installed wheel, the models
and the filled stores between runs. A benchmark that needs another setting says so.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path

from harness import installed, kept_store, transcripts

HERE, MILLION = Path(__file__).parent, 1_000_000
# name: what `--full` passes to it
SCRIPTS = {
    "hooks": ["--full"],
    "features": [],
    "peers": [],
    "recall_speed": ["--full"],
    "capture": [],
    "forgetting": [],
    "guild": [],
    "evidence": [],
    "connections": [],
    "web": [],
    "imports": [],
    "sync": [],
    "server": ["--memories", str(MILLION)],
    "why": [],
    "anchors": [],
    "recall_quality": [],
    "sessions": [],
    "hints": [],
    "server_recall": [],
}
UNTIMED = ("anchors", "recall_quality", "hints", "server_recall")
NEEDS = {
    "peers": ("QUOTHTEST_DAIMON", "QUOTHTEST_MEMPALACE"),
    "server": ("QUOTHTEST_POSTGRES",),
    "server_recall": ("QUOTHTEST_POSTGRES",),
}


def unset(name: str) -> list[str]:
    return [setting for setting in NEEDS.get(name, ()) if not os.environ.get(setting)]


def prepare(full: bool) -> None:
    installed()
    transcripts()
    for size in (1000, 100_000, *[MILLION] * full):
        kept_store(size, embedded=True)
    for size in (100_000, *[MILLION] * full):
        kept_store(0, turns=size, embedded=True)
    if not unset("peers"):
        subprocess.run([sys.executable, HERE / "peers.py", "--prepare"], check=True)


def run(name: str, words: list[str]) -> list[str]:
    """Show a script's output as it comes. Returns the lines that tell of a miss."""
    missed, line = [], ""
    command = [sys.executable, "-u", HERE / f"{name}.py", *words]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as script:
        for line in script.stdout:
            print(line, end="", flush=True)
            if " MISSED" in line:
                missed.append(" ".join(line.replace("MISSED", "-").split()))
    finished = line.startswith(("Missed: ", "Every target"))
    return missed if finished and (missed or not script.returncode) else [*missed, "it broke off"]


def main() -> int:
    parser = argparse.ArgumentParser("python benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(SCRIPTS))
    parser.add_argument("--full", action="store_true", help="add the runs with a million records")
    parser.add_argument("--timed", action="store_true", help="only those that need a quiet machine")
    parser.add_argument("--prepare", action="store_true", help="only fill the cache")
    args = parser.parse_args()
    if unknown := set(args.names) - set(SCRIPTS):
        parser.error(f"there is no {', '.join(unknown)}; choose from {', '.join(SCRIPTS)}")
    if args.prepare:
        prepare(args.full)
        return 0
    missed, summary = [], []
    for name in args.names or [name for name in SCRIPTS if not (args.timed and name in UNTIMED)]:
        if lacking := unset(name):
            summary.append(f"{name}: not run; set {' and '.join(lacking)}")
            continue
        started = time.monotonic()
        missed += [f"{name}: {line}" for line in run(name, SCRIPTS[name] * args.full)]
        summary.append(f"{name}: {time.monotonic() - started:.0f} s")
    print("\nIn all", *summary, sep="\n  ")
    print("Missed" if missed else "Every target that was measured was met.", *missed, sep="\n  ")
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
