"""Throwaway stores, filled with varied real text."""

import json
import os
import random
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from harness.data import texts, write_chats
from harness.install import ROOT, cache_folder, fingerprint, installed, kept
from harness.report import sized
from harness.timing import Command
from quoth.ledger.records import derive_id

_PASSED_ON = ("HF_", "SSL_", "REQUESTS_CA", "LANG", "PATH")
# The share of each kind in a filled store.
_KINDS = {"note": 40, "fact": 25, "decision": 15, "gotcha": 10, "lesson": 9, "todo": 0.1}
_SESSION_TURNS = 200
_MOST_EMBEDDED = 10_000  # a larger store gets synthetic vectors
_TABLES = ROOT / "src/quoth/ledger/store/migrations"
_PROFILES = ROOT / "src/quoth/recall/profiles.py"
_SYNTHETIC = Path(__file__).with_name("synthetic.py")
_FILL = """
import json, sys, quoth
with quoth.open() as memory:
    for line in sys.stdin:
        memory.remember_many(*json.loads(line))
"""
STOP_WORKER = """
import os, contextlib
from quoth.system import worker_client
with contextlib.suppress(worker_client.NoWorker):
    worker_client.call(os.environ["QUOTH_HOME"], "stop", {}, 5)
"""


def environment(user: Path, home: Path) -> dict[str, str]:
    """For a quoth that has nothing of this user's but the models."""
    env = {name: value for name, value in os.environ.items() if name.startswith(_PASSED_ON)}
    env |= {"HOME": str(user), "QUOTH_HOME": str(home)}
    env["XDG_CACHE_HOME"] = os.environ.get("QUOTHTEST_MODELS") or str(cache_folder())
    env.setdefault("HF_HOME", str(cache_folder() / "models"))
    return env


class Bench:
    """A store, a user's home and a git repository that is the store's one project."""

    def __init__(self, folder: Path, project: Path | None = None) -> None:
        self.home, self.user = folder / "store", folder / "user"
        self.project = project or kept("project", start_repository)
        self.user.mkdir(exist_ok=True)
        self.python, self.quoth = str(installed() / "python"), str(installed() / "quoth")
        self.env = environment(self.user, self.home)

    def configure(self, toml: str) -> None:
        self.home.mkdir(exist_ok=True)
        (self.home / "config.toml").write_text(toml, encoding="utf-8")

    def warm(self) -> None:
        """The settings that users get, with all embedded and the worker's models loaded."""
        index_synthetically(self)  # whatever was added to the kept store; it may be much
        self.configure("")
        self.run("search", "--deep", "warm up")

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


def filled(count: int, *, turns: int = 0, embedded: bool = False) -> AbstractContextManager[Bench]:
    """A fresh copy of a store with `count` memories. Its worker is off until you `configure`."""
    return copy_of(kept_store(count, turns=turns, embedded=embedded))


def with_history(history: Path) -> AbstractContextManager[Bench]:
    """The same for a store that has read and embedded a real history, which it does once."""
    return copy_of(kept_history(history))


def kept_history(history: Path) -> Path:
    def make(folder: Path) -> None:
        bench = Bench(folder)
        bench.configure("[worker]\nenabled = false\n")
        bench.run("ingest", history / "sessions", "--project", bench.project)

    bench = Bench(kept(store_name(history.name, embedded=False), make))
    bench.run("index")  # here and not in each copy, should the hints' digests have changed
    return bench.home


@contextmanager
def copy_of(store: Path, project: Path | None = None) -> Iterator[Bench]:
    with tempfile.TemporaryDirectory(dir=cache_folder()) as folder:
        bench = Bench(Path(folder), project)
        shutil.copytree(store, bench.home)
        os.sync()
        try:
            yield bench
        finally:
            bench.script(STOP_WORKER)


def kept_store(count: int, *, turns: int = 0, embedded: bool = False) -> Path:
    """Made once, and again when the tables or the default models change."""
    count, turns = (sized(size) if size > _MOST_EMBEDDED else size for size in (count, turns))
    is_large = count + turns > _MOST_EMBEDDED

    def make(folder: Path) -> None:
        bench = Bench(folder)
        if embedded:
            shutil.copytree(kept_store(count, turns=turns), bench.home)
            if is_large:
                bench.script(_SYNTHETIC.read_text(encoding="utf-8"))
            return
        bench.configure("[worker]\nenabled = false\n")
        bench.script(_FILL, "".join(_batches(count)))
        if turns:
            bench.run("ingest", write_chats(bench.user / "chats", texts(turns), _SESSION_TURNS))
            shutil.rmtree(bench.user / "chats")

    folder = kept(store_name(f"{count}-memories-{turns}-turns", embedded=embedded), make)
    if embedded and is_large:  # each time, should the hints' digests have changed
        index_synthetically(Bench(folder))
    elif embedded:
        Bench(folder).run("index")
    return folder / "store"


def index_synthetically(bench: Bench) -> None:
    """`quoth index`, in which only the first thousand texts get vectors of their own."""
    bench.script(_SYNTHETIC.with_name("synthetic_index.py").read_text(encoding="utf-8"))


def store_name(name: str, *, embedded: bool) -> str:
    """For the cache. It changes with the tables, and with the default models if they matter."""
    name = f"{name}-{fingerprint(_TABLES.rglob('*'))}"
    if not embedded:
        return name
    models = re.findall(r'"model": "(.+?)"', _PROFILES.read_text(encoding="utf-8"))
    return f"{name}-{derive_id(*models)[:6]}"


def git(folder: Path | str, *words: object, stdin: str | None = None) -> str:
    command = ["git", "-C", str(folder), *map(str, words)]
    done = subprocess.run(command, check=True, capture_output=True, encoding="utf-8", input=stdin)
    return done.stdout.strip()


def start_repository(folder: Path) -> None:
    git(folder, "init", "-q", "-b", "main")


def check_out(project: Path, repository: Path) -> None:
    """Give an empty repository the default branch of another, without copying its objects."""
    objects = git(repository, "rev-parse", "--path-format=absolute", "--git-path", "objects")
    (project / ".git/objects/info/alternates").write_text(f"{objects}\n", encoding="utf-8")
    git(project, "reset", "-q", "--hard", git(repository, "rev-parse", "HEAD"))


def _batches(count: int) -> Iterator[str]:
    chosen = texts(count)
    kinds = random.Random(0).choices(list(_KINDS), list(_KINDS.values()), k=count)
    for start in range(0, count, 5000):
        for kind in _KINDS:
            some = [chosen[i] for i in range(start, min(start + 5000, count)) if kinds[i] == kind]
            if some:
                yield json.dumps([some, kind]) + "\n"
