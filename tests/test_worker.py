import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from basics import eventually

from quoth.system import worker_client
from quoth.system.worker_server import listening


def worker_id(home):
    with suppress(worker_client.NoWorker):
        return worker_client.call(str(home), "ping", {}, timeout=1)


def test_one_worker_starts_on_demand_and_leaves_when_idle(cli, home):
    (home / "config.toml").write_text("worker.idle_seconds = 3\n", encoding="utf-8")
    cli("remember", "first")
    first = eventually(lambda: worker_id(home))
    cli("remember", "second")
    assert worker_id(home) == first
    eventually(lambda: not (home / worker_client.ADDRESS_FILE).exists())


def test_a_worker_of_another_version_makes_way(cli, home, monkeypatch):
    (home / "config.toml").unlink()
    cli("remember", "first")
    eventually(lambda: worker_id(home))
    monkeypatch.setattr(worker_client, "__version__", "99.0")
    assert worker_id(home) is None
    eventually(lambda: not (home / worker_client.ADDRESS_FILE).exists())


IMPATIENT_WORKER = """
import sys
from quoth import worker
worker._RETRY_SECONDS = worker._POLL_SECONDS = 0.1
worker.run(sys.argv[1])
"""


def test_a_download_that_keeps_failing_does_not_keep_the_worker_alive(cli, home):
    cli("remember", "waits for its vectors")
    (home / "config.toml").write_text("worker.idle_seconds = 3\n", encoding="utf-8")
    subprocess.run([sys.executable, "-c", IMPATIENT_WORKER, home], timeout=25, check=True)


def test_slow_calls_keep_no_other_waiting_and_leave_no_threads_behind(tmp_path):
    many, before = 12, threading.active_count()
    all_there = threading.Barrier(many, timeout=20)
    with listening(str(tmp_path), lambda request: all_there.wait()):
        with ThreadPoolExecutor(many) as pool:
            places = pool.map(lambda _: worker_client.call(str(tmp_path), "", {}, 30), range(many))
        assert sorted(places) == list(range(many))
        eventually(lambda: threading.active_count() <= before + 2)
    assert worker_id(tmp_path) is None
