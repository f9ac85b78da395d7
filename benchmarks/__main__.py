"""Run every benchmark in turn, or those named, and list the targets that were missed.

QUOTHTEST_DATA is the folder of public data. QUOTHTEST_CACHE keeps the installed wheel, the models
and the filled stores between runs. A benchmark that needs another setting says so.
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from harness import installed, kept_store, transcripts
from harness.data import unpacked
from harness.histories import History
from harness.long_history import repeated
from harness.report import MISSED
from harness.stores import kept_history

HERE, MILLION = Path(__file__).parent, 1_000_000


class Script(NamedTuple):
    """A command, and the words that follow it in a usual, a full and a quick run."""

    command: str
    usual: str = ""
    full: str | None = None  # None is as usual
    quick: str | None = None
    needs: tuple[str, ...] = ()
    is_timed: bool = True

    def words(self, *, full: bool, quick: bool) -> list[str]:
        more = self.quick if quick else self.full if full else None
        words = f"{self.command} {self.usual if more is None else more}".split()
        return [word.replace("{clones}", os.environ.get(_CLONES[0], "")) for word in words]


def _each(pattern: str, names: Iterable[str]) -> str:
    return " ".join(pattern.replace("NAME", name) for name in names)


_POSTGRES, _CLONES = ("QUOTHTEST_POSTGRES",), ("QUOTHTEST_REPOSITORIES",)
_SMALL = ("forge", "lock_code_manager")
_ALL = (*_SMALL, "git-sync", "cli")
_WITH_CLONE = "--history NAME {clones}/NAME"
SCRIPTS = {
    "hooks": Script("hooks", f"--memories {MILLION}", "--full", "--memories 1000"),
    "hooks-history": Script("hooks --history", "cli", quick="forge"),
    "deja": Script("deja --history", "cli", quick="forge", needs=("QUOTHTEST_DEJA",)),
    "peers": Script("peers", needs=("QUOTHTEST_DAIMON", "QUOTHTEST_MEMPALACE")),
    "recall_speed": Script("recall_speed", full="--full"),
    **{name: Script(name) for name in ("capture", "forgetting", "guild", "evidence", "imports")},
    "connections": Script("connections", quick="1000"),
    "web": Script("web"),
    "web-history": Script(
        "web", _each(_WITH_CLONE, ["cli"]), quick=_each(_WITH_CLONE, ["forge"]), needs=_CLONES
    ),
    "sync": Script("sync", quick="1000"),
    "server": Script(
        "server", f"--memories {MILLION}", None, "--memories 2000 --seconds 2", _POSTGRES
    ),
    "why": Script("why --commits", "10000", "100000", "1000"),
    "why-history": Script(
        "why --commits 0",
        _each(_WITH_CLONE, ["cli"]),
        _each(_WITH_CLONE, _ALL),
        _each(_WITH_CLONE, ["forge"]),
        _CLONES,
    ),
    "first_reading": Script("first_reading", quick="forge"),
    "install_size": Script("install_size", is_timed=False),
    "sessions": Script("sessions", quick="forge"),
    "features": Script("features"),
    "features-history": Script(
        "features",
        "--history cli --git {clones}/cli",
        quick="--history forge --git {clones}/forge",
        needs=_CLONES,
    ),
    "features-long": Script(
        "features --long",
        "--history cli --git {clones}/cli",
        quick="--history forge --git {clones}/forge",
        needs=_CLONES,
    ),
    "anchors": Script(
        "anchors {clones}/lock_code_manager --commits", "49", None, "2", _CLONES, is_timed=False
    ),
    "recall_quality": Script("recall_quality", "", "--full", "gitbugs", is_timed=False),
    "server_recall": Script("server_recall", quick="devmembench", needs=_POSTGRES, is_timed=False),
    "hints": Script(
        "hints",
        f"{_each('NAME', _SMALL)} {_each('--git NAME={clones}/NAME', _SMALL)}",
        _each("--git NAME={clones}/NAME", _ALL),
        "forge --sessions 2",
        _CLONES,
        is_timed=False,
    ),
}


def unset(name: str) -> list[str]:
    return [setting for setting in SCRIPTS[name].needs if not os.environ.get(setting)]


def prepare(full: bool) -> None:
    installed()
    transcripts()
    for size in (1000, 100_000, MILLION):
        kept_store(size, embedded=True)
    for size in (100_000, *[MILLION] * full):
        kept_store(0, turns=size, embedded=True)
    kept_store(10_000)
    kept_history(unpacked("cli"))
    if not unset("web-history"):
        history, clone = History(unpacked("cli")), Path(os.environ[_CLONES[0]], "cli")
        repeated(history, list(history.sessions), 1, clone)
        # Timing one feature makes that script's stores.
        run(*SCRIPTS["features-history"].words(full=full, quick=False), "habits")
    if not unset("server"):
        words = SCRIPTS["server"].words(full=full, quick=False)[1:]
        subprocess.run([sys.executable, HERE / "server.py", *words, "--prepare"], check=True)
    if not unset("peers"):
        subprocess.run([sys.executable, HERE / "peers.py", "--prepare"], check=True)


def run(name: str, *words: str) -> list[str]:
    """Show a script's output as it comes. Returns the lines that tell of a miss."""
    missed = []
    command = [sys.executable, "-u", HERE / f"{name}.py", *words]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as script:
        for line in script.stdout:
            print(line, end="", flush=True)
            if " MISSED" in line:
                missed.append(" ".join(line.replace("MISSED", "-").split()))
    return missed if script.returncode in (0, MISSED) else [*missed, "it broke off"]


def main() -> int:
    parser = argparse.ArgumentParser("python benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(SCRIPTS))
    parser.add_argument("--full", action="store_true", help="add the runs that take longest")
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
        words = SCRIPTS[name].words(full=args.full, quick=args.quick)
        missed += [f"{name}: {line}" for line in run(*words)]
        summary.append(f"{name}: {time.monotonic() - started:.0f} s")
    print("\nIn all", *summary, sep="\n  ")
    met = "Each ran to its end." if args.quick else "Every target that was measured was met."
    print("Missed" if missed else met, *missed, sep="\n  ")
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
