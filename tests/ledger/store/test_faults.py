"""The store under what machines really do: kills, full disks, read-only homes, moving clocks."""

import os
import random
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

import pytest
from basics import eventually, needs

from quoth.access.context import open_context
from quoth.ledger.store import jobs
from quoth.system import worker_client
from quoth.system.settings import set_config

pytestmark = [
    pytest.mark.sqlite_only,
    pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals and limits"),
]

STORM_SECONDS = float(os.environ.get("QUOTHTEST_STORM_SECONDS", 6))
WRITER = """
import os, quoth
with quoth.open() as memory:
    while True:
        stored = memory.remember(f"parcel {os.urandom(8).hex()}")
        os.write(1, f"{stored.id} live\\n".encode())
        if stored.id < "4":
            memory.close(stored.id)
            os.write(1, f"{stored.id} closed\\n".encode())
"""
READER = """
import time, quoth
with quoth.open() as memory:
    while True:
        memory.list(limit=5), memory.search("parcel"), memory.brief(), time.sleep(0.1)
"""
FILLS_THE_DISK = """
import os, resource, signal, quoth
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
with quoth.open() as memory:
    resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))
    try:
        while True:
            print(memory.remember(os.urandom(2000).hex()).id)
    except quoth.StoreError as error:
        raise SystemExit(str(error))
"""


def test_every_acknowledged_write_survives_a_storm_of_kills(memory, home, sql, tmp_path):
    set_config(str(home), "worker.enabled", True)
    chance, scripts = random.Random(0), [WRITER] * 12 + [READER] * 4
    with open(tmp_path / "acknowledged", "ab") as out, open(tmp_path / "errors", "ab") as errors:

        def start(script):
            return subprocess.Popen([sys.executable, "-c", script], stdout=out, stderr=errors)

        running, deadline = [start(script) for script in scripts], time.monotonic() + STORM_SECONDS
        try:
            while time.monotonic() < deadline or not os.path.getsize(out.name):
                time.sleep(0.4)
                victim = chance.randrange(12)
                running[victim].kill()
                running[victim].wait()
                running[victim] = start(WRITER)
                with suppress(worker_client.NoWorker, ProcessLookupError):
                    os.kill(worker_client.call(str(home), "ping", {}, timeout=0.2), signal.SIGKILL)
        finally:
            set_config(str(home), "worker.idle_seconds", 0)
            for process in running:
                process.kill()
                process.wait()
    assert (tmp_path / "errors").read_text(encoding="utf-8") == ""
    promised = dict(map(str.split, (tmp_path / "acknowledged").read_text("utf-8").splitlines()))
    stored = dict(sql("SELECT id, status FROM records WHERE type = 'memory'"))
    assert promised.keys() <= stored.keys()
    assert all(stored[id] == "closed" for id, status in promised.items() if status == "closed")
    assert sql("PRAGMA integrity_check") == [("ok",)]
    live = {id for id, status in stored.items() if status == "live"}
    assert {hit.id for hit in memory.search("parcel", limit=20)} <= live != set()


def test_a_full_disk_gives_a_clear_error_and_loses_nothing(memory, sql):
    done = subprocess.run([sys.executable, "-c", FILLS_THE_DISK], capture_output=True, text=True)
    assert "disk space" in done.stderr
    assert {m.id for m in memory.list()} == set(done.stdout.split()) != set()
    assert sql("PRAGMA integrity_check") == [("ok",)]
    assert memory.remember("there is room again").status == "live"


@pytest.fixture
def read_only(cli, home):
    """Runs quoth with the home read-only, which root gets only from a mount."""
    cli("remember", "We invoice in EUR")
    prefix = []
    if os.geteuid() == 0:
        script = 'mount --bind -o ro "$QUOTH_HOME" "$QUOTH_HOME" && exec "$@"'
        prefix = ["unshare", "--mount", "sh", "-c", script, "sh"]
        trial = subprocess.run([*prefix, "true"], capture_output=True)
        needs(trial.returncode == 0, "to be able to mount")
    for path in (*home.iterdir(), home):
        path.chmod(path.stat().st_mode & ~0o222)
    command = [*prefix, sys.executable, "-m", "quoth"]
    yield lambda *words: subprocess.run(
        [*command, *words], input="", capture_output=True, text=True
    )
    home.chmod(0o700)


def test_a_read_only_home_is_still_read_and_a_write_names_the_cause(read_only):
    for words in (["list"], ["search", "invoice"], ["brief"]):
        done = read_only(*words)
        assert "We invoice in EUR" in done.stdout, done.stderr
    done = read_only("remember", "one more")
    assert (done.returncode, "writable" in done.stderr) == (1, True)


def test_a_clock_set_back_strands_no_job_and_undoes_no_event(memory, home, monkeypatch):
    todo = memory.remember("Add refunds", kind="todo")
    with open_context("python") as ctx:
        jobs.add(ctx.db, "probe", "leased")
        jobs.claim(ctx.db, ["probe"])
        jobs.add(ctx.db, "probe", "queued")
        memory.pin(todo.id)
        earlier = time.time() - 400 * 86_400
        monkeypatch.setattr(time, "time", lambda: earlier)
        assert {jobs.claim(ctx.db, ["probe"]).key for _ in range(2)} == {"leased", "queued"}
    assert not memory.pin(todo.id, False).pinned
    assert "just now" in memory.brief()


def test_a_worker_leaves_a_store_that_a_newer_version_has_upgraded(cli, home):
    set_config(str(home), "worker.enabled", True)
    cli("remember", "before the upgrade")
    eventually(lambda: (home / worker_client.ADDRESS_FILE).exists())
    with closing(sqlite3.connect(home / "quoth.db", timeout=30)) as connection:
        connection.execute("PRAGMA user_version = 99")
    worker_client.wake(str(home))
    eventually(lambda: not (home / worker_client.ADDRESS_FILE).exists())
