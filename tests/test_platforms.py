"""What only Windows or another build of Python would meet, played out here."""

import io
import json
import os
import runpy
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from basics import eventually

from quoth.access.identity import identify
from quoth.system import worker_client
from quoth.system.home import write_private


def test_the_null_device_is_no_person(monkeypatch):
    class Null(io.TextIOWrapper):
        def isatty(self):
            return True

    with Null(open(os.devnull, "rb"), encoding="utf-8") as null, monkeypatch.context() as patch:
        patch.setattr(sys, "stdin", null)
        patch.setattr(sys, "platform", "win32")
        assert identify("cli") == "program"


def test_a_file_is_replaced_once_its_reader_lets_go(monkeypatch, tmp_path):
    replace, refusals = os.replace, [PermissionError(), PermissionError()]

    def held(*paths):
        if refusals:
            raise refusals.pop()
        replace(*paths)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", held)
        patch.setattr(sys, "platform", "win32")
        write_private(str(tmp_path / "state"), "new")
    assert (tmp_path / "state").read_text("utf-8") == "new"


@pytest.mark.skipif(sys.platform != "linux", reason="a full queue is silent only on Linux")
def test_a_port_that_is_slow_to_refuse_is_no_busy_worker(monkeypatch, home):
    started = []
    monkeypatch.setattr(worker_client, "detach", started.append)
    with socket.create_server(("127.0.0.1", 0), backlog=0) as silent:
        address = {"address": silent.getsockname()[1], "secret": ""}
        (home / worker_client.ADDRESS_FILE).write_text(json.dumps(address), encoding="utf-8")
        worker_client.wake(str(home))  # connects, so someone is there; and that fills the queue
        assert not started
        worker_client.wake(str(home))
    assert started


@pytest.mark.filterwarnings("error")
def test_a_python_whose_spawn_has_no_setsid_starts_the_worker(monkeypatch, home, memory):
    def spawn(*_, **__):
        raise NotImplementedError("posix_spawn: setsid unavailable on this platform")

    monkeypatch.setattr(os, "posix_spawn", spawn, raising=False)
    worker_client.wake(str(home))
    eventually((home / worker_client.ADDRESS_FILE).exists)


def test_the_install_compiles_on_past_a_module_for_another_system(tmp_path):
    script = runpy.run_path(str(Path(__file__).parents[1] / "install.py"))["COMPILE_WHAT_IS_USED"]
    modules = {"__init__": "", "elsewhere": "assert False", "later": "print('reached')"}
    (package := tmp_path / "quoth").mkdir()
    for name, source in modules.items():
        (package / f"{name}.py").write_text(source, encoding="utf-8")
    ran = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert (ran.stdout.strip(), ran.stderr) == (b"reached", b"")
