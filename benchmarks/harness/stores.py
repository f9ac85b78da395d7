"""Throwaway stores, filled with varied real text."""

import gzip
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from harness.install import ROOT, cache_folder, fingerprint, installed
from harness.timing import Command

_PASSED_ON = ("HF_", "SSL_", "REQUESTS_CA", "LANG", "PATH")
# The share of each kind in a filled store.
_KINDS = {"note": 40, "fact": 25, "decision": 15, "gotcha": 10, "lesson": 9, "todo": 0.1}
_FILL = """
import json, sys, quoth
with quoth.open() as memory:
    for line in sys.stdin:
        memory.remember_many(*json.loads(line))
"""
_STOP = """
import os, contextlib
from quoth.system import link
with contextlib.suppress(link.NoWorker):
    link.call(os.environ["QUOTH_HOME"], "stop", {}, 5)
"""


def data_folder() -> Path:
    folder = os.environ.get("QUOTHTEST_DATA")
    if not folder or not Path(folder, "recall").is_dir():
        sys.exit("Set QUOTHTEST_DATA to the folder that holds recall/ and transcripts.tar.gz.")
    return Path(folder)


def texts(count: int, seed: int = 0) -> list[str]:
    """Distinct sentences of the public sets, shuffled; past their number, pairs of them."""
    found: dict[str, None] = {}
    for name in ("devmembench", "gitbugs", "locomo", "longmemeval"):
        with gzip.open(data_folder() / "recall" / f"{name}.jsonl.gz", "rt", encoding="utf-8") as f:
            for line in f:
                if len(found) > 2 * count + 50_000:
                    break
                for session in json.loads(line)["sessions"]:
                    for message in session["messages"]:
                        parts = map(str.strip, re.split(r"(?<=[.!?])\s|\n", message["content"]))
                        found.update((part, None) for part in parts if 40 <= len(part) <= 400)
    pool, chance = list(found), random.Random(seed)
    while len(found) < count:
        found[" ".join(chance.sample(pool, 2))] = None
    return chance.sample(list(found), count)


class Bench:
    """A store, a user's home and a git repository that is the store's one project."""

    def __init__(self, folder: Path, project: Path) -> None:
        self.home, self.user, self.project = folder / "store", folder / "user", project
        self.user.mkdir(exist_ok=True)
        self.python, self.quoth = str(installed() / "python"), str(installed() / "quoth")
        self.env = {name: v for name, v in os.environ.items() if name.startswith(_PASSED_ON)}
        self.env |= {"HOME": str(self.user), "QUOTH_HOME": str(self.home)}
        self.env["XDG_CACHE_HOME"] = os.environ.get("QUOTHTEST_MODELS") or str(cache_folder())
        self.env.setdefault("HF_HOME", str(cache_folder() / "models"))

    def configure(self, toml: str) -> None:
        self.home.mkdir(exist_ok=True)
        (self.home / "config.toml").write_text(toml, encoding="utf-8")

    def command(self, *words: object, stdin: str = "", expect: str = "") -> Command:
        """`quoth WORDS`, to be timed. `{n}` in a word or in stdin is the round's number."""
        argv = [self.quoth, *map(str, words)]
        return Command(argv, self.env, str(self.project), stdin, expect)

    def hook(self, host: str, event: str, expect: str = "", **fields: object) -> Command:
        payload = {"hook_event_name": event, "session_id": "bench", "cwd": str(self.project)}
        return self.command("hook", host, stdin=json.dumps(payload | fields), expect=expect)

    def run(self, *words: object, stdin: str = "") -> str:
        """Run `quoth WORDS` now."""
        return self._run([self.quoth, *map(str, words)], stdin)

    def script(self, source: str, stdin: str = "") -> str:
        """Run Python with the installed quoth."""
        return self._run([self.python, "-c", source], stdin)

    def _run(self, argv: list[str], stdin: str) -> str:
        options = {"cwd": self.project, "env": self.env, "stdout": subprocess.PIPE}
        return subprocess.run(argv, input=stdin, encoding="utf-8", check=True, **options).stdout


@contextmanager
def filled(count: int) -> Iterator[Bench]:
    """A fresh copy of a store with `count` memories. Its worker is off until you `configure`."""
    schema = fingerprint((ROOT / "src/quoth/store/migrations").rglob("*"))
    kept, project = cache_folder() / f"store-{count}-{schema}", cache_folder() / "project"
    with FileLock(f"{project}.lock"):
        if not project.exists():
            subprocess.run(["git", "init", "-q", "-b", "main", project], check=True)
    with FileLock(f"{kept}.lock"):
        if not kept.exists():
            _fill(kept, project, count)
    with tempfile.TemporaryDirectory(dir=cache_folder()) as folder:
        bench = Bench(Path(folder), project)
        shutil.copytree(kept, bench.home)
        os.sync()
        try:
            yield bench
        finally:
            bench.script(_STOP)


def _fill(kept: Path, project: Path, count: int) -> None:
    print(f"Filling a store with {count:,} memories...", file=sys.stderr)
    chosen = texts(count) if count else []
    kinds = random.Random(0).choices(list(_KINDS), list(_KINDS.values()), k=count)
    batches = [
        [[chosen[i] for i in range(start, min(start + 5000, count)) if kinds[i] == kind], kind]
        for start in range(0, count, 5000)
        for kind in _KINDS
    ]
    with tempfile.TemporaryDirectory(dir=cache_folder()) as folder:
        bench = Bench(Path(folder), project)
        bench.configure("[worker]\nenabled = false\n")
        bench.script(_FILL, "".join(json.dumps(batch) + "\n" for batch in batches if batch[0]))
        bench.home.rename(kept)
