import subprocess
import sys
from contextlib import suppress

from basics import eventually

from quoth.system import worker_client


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
