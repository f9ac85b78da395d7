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
from typing import NamedTuple

from harness import installed, kept_store, transcripts

HERE, MILLION = Path(__file__).parent, 1_000_000


class Script(NamedTuple):
    """Its usual command, and the words that `--full` and `--quick` add."""

    command: str
    full: str = ""
    quick: str = ""
    needs: tuple[str, ...] = ()
    is_timed: bool = True


_POSTGRES, _SMALL_HISTORY = ("QUOTHTEST_POSTGRES",), "--history forge"
SCRIPTS = {
    "hooks": Script("hooks", "--full", "--memories 1000"),
    "hooks-history": Script("hooks --history cli", quick=_SMALL_HISTORY),
    "deja": Script("deja", quick=_SMALL_HISTORY, needs=("QUOTHTEST_DEJA",)),
    "features": Script("features"),
    "features-history": Script("features --history cli", quick=_SMALL_HISTORY),
    "peers": Script("peers", needs=("QUOTHTEST_DAIMON", "QUOTHTEST_MEMPALACE")),
    "recall_speed": Script("recall_speed", "--full"),
    **{name: Script(name) for name in ("capture", "forgetting", "guild", "evidence")},
    "connections": Script("connections", quick="1000"),
    "web": Script("web"),
    "imports": Script("imports"),
    "sync": Script("sync", quick="1000"),
    "server": Script("server", f"--memories {MILLION}", "--memories 2000 --seconds 2", _POSTGRES),
    "why": Script("why", quick="--commits 1000"),
    "sessions": Script("sessions", quick="forge"),
    "anchors": Script("anchors", quick="--commits 5", is_timed=False),
    "recall_quality": Script("recall_quality", quick="gitbugs", is_timed=False),
    "hints": Script("hints", quick="forge --sessions 2", is_timed=False),
    "server_recall": Script("server_recall", quick="devmembench", needs=_POSTGRES, is_timed=False),
}


def unset(name: str) -> list[str]:
    return [setting for setting in SCRIPTS[name].needs if not os.environ.get(setting)]


def prepare(full: bool) -> None:
    installed()
    transcripts()
    for size in (1000, 100_000, *[MILLION] * full):
        kept_store(size, embedded=True)
    for size in (100_000, *[MILLION] * full):
        kept_store(0, turns=size, embedded=True)
    if not unset("peers"):
        subprocess.run([sys.executable, HERE / "peers.py", "--prepare"], check=True)


def run(name: str, *words: str) -> list[str]:
    """Show a script's output as it comes. Returns the lines that tell of a miss."""
    missed, line = [], ""
    command = [sys.executable, "-u", HERE / f"{name}.py", *words]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as script:
        for line in script.stdout:
            print(line, end="", flush=True)
            if " MISSED" in line:
                missed.append(" ".join(line.replace("MISSED", "-").split()))
    finished = line.startswith(("Missed: ", "Every target", "No target"))
    return missed if finished and (missed or not script.returncode) else [*missed, "it broke off"]


def main() -> int:
    parser = argparse.ArgumentParser("python benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(SCRIPTS))
    parser.add_argument("--full", action="store_true", help="add the runs with a million records")
    parser.add_argument("--quick", action="store_true", help="only check that each one runs")
    parser.add_argument("--timed", action="store_true", help="only those that need a quiet machine")
    parser.add_argument("--prepare", action="store_true", help="only fill the cache")
    args = parser.parse_args()
    if unknown := set(args.names) - set(SCRIPTS):
        parser.error(f"there is no {', '.join(unknown)}; choose from {', '.join(SCRIPTS)}")
    if args.prepare:
        prepare(args.full)
        return 0
    missed, summary = [], []
    if args.quick:
        os.environ["QUOTHTEST_QUICK"] = "1"
    usual = [name for name, script in SCRIPTS.items() if script.is_timed or not args.timed]
    for name in args.names or usual:
        if lacking := unset(name):
            summary.append(f"{name}: not run; set {' and '.join(lacking)}")
            continue
        started = time.monotonic()
        script = SCRIPTS[name]
        more = script.quick if args.quick else script.full if args.full else ""
        missed += [f"{name}: {line}" for line in run(*script.command.split(), *more.split())]
        summary.append(f"{name}: {time.monotonic() - started:.0f} s")
    print("\nIn all", *summary, sep="\n  ")
    print("Missed" if missed else "Every target that was measured was met.", *missed, sep="\n  ")
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
