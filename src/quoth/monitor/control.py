"""Switching the monitor on and off. The settings say whether it should run; a lock, if it does."""

from __future__ import annotations

import os
import signal
import socket
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from quoth.access.context import Context
from quoth.access.gate import refuse_agent
from quoth.errors import Invalid, Unavailable
from quoth.ledger.store import failures
from quoth.monitor import traces
from quoth.system import home as system_home
from quoth.system import worker_client
from quoth.system.home import write_private
from quoth.system.settings import Config, load_config, set_config

if TYPE_CHECKING:
    from typing import TypedDict

    from filelock import BaseFileLock

    class MonitorStatus(TypedDict):
        enabled: bool
        running: bool
        url: str | None
        endpoint: str | None
        project: str | None
        traces: int
        bytes: int
        folder: str
        failure: str | None


FAILURE = "monitor"
_LOCK = "monitor.lock"
_PID = "monitor.pid"
_PORTS = range(7471, 7571)
_WAIT_SECONDS = 20


def enable(ctx: Context, endpoint: str, port: int | None = None) -> MonitorStatus:
    """Start forwarding to `endpoint`, and record into the context's project."""
    refuse_agent(ctx.role, "switch the monitor")
    endpoint = _checked(endpoint)
    if not ctx.place:
        raise Invalid("The monitor records into a project. Give its folder with --project.")
    before = ctx.config["monitor.port"]
    port = port or before or _free_port()
    if not 0 < port < 65536:
        raise Invalid("A port runs from 1 to 65535.")
    if urlsplit(endpoint).netloc.lower() in (f"127.0.0.1:{port}", f"localhost:{port}"):
        raise Invalid(f"{endpoint} is the monitor itself. Give the API's own address.")
    if port != before or not is_running(ctx.home):
        listen(port).close()
    for name, value in {"project": ctx.place.root, "port": port, "endpoint": endpoint}.items():
        set_config(ctx.home, f"monitor.{name}", value)
    if wanted(ctx.config) != (endpoint, port):
        stop(ctx.home)
    start(ctx.home)
    return status(ctx)


def disable(ctx: Context) -> None:
    """Stop it. Its traces go too, as nothing would be left to expire them; turns stay."""
    refuse_agent(ctx.role, "switch the monitor")
    set_config(ctx.home, "monitor.endpoint", None)
    stop(ctx.home)
    traces.clear(ctx.home)
    failures.clear(ctx.db, FAILURE)


def status(ctx: Context) -> MonitorStatus:
    config, sizes = load_config(ctx.home), traces.prune(ctx.home)
    endpoint, port = wanted(config)
    return {
        "enabled": bool(endpoint),
        "running": is_running(ctx.home),
        "url": address(endpoint, port) if endpoint else None,
        "endpoint": endpoint or None,
        "project": config["monitor.project"] if endpoint else None,
        "traces": len(sizes),
        "bytes": sum(sizes),
        "folder": traces.folder(ctx.home),
        "failure": failures.message_of(ctx.db, FAILURE),
    }


def revive(ctx: Context) -> bool:
    """The worker's routine: a client that points at the monitor fails while it is down."""
    if ctx.config["monitor.endpoint"]:
        start(ctx.home)
    return False


def start(home: str) -> None:
    endpoint, port = wanted(load_config(home))
    if not endpoint or is_running(home):
        return
    listen(port).close()
    _remove_pid(home)
    worker_client.detach([sys.executable, "-P", "-m", "quoth.monitor.process", home])
    _await(lambda: is_running(home), "start")


def stop(home: str) -> None:
    if is_running(home):
        with suppress(OSError), open(os.path.join(home, _PID), encoding="utf-8") as file:
            os.kill(int(file.read()), signal.SIGTERM)
        _await(lambda: not is_running(home), "stop")
    _remove_pid(home)


def is_running(home: str) -> bool:
    return os.path.exists(os.path.join(home, _PID)) and system_home.is_held(home, _LOCK)


def claimed(home: str) -> BaseFileLock:
    """The lock that the one monitor of a store holds while it lives."""
    return system_home.lock(home, _LOCK)


def announce(home: str) -> None:
    write_private(os.path.join(home, _PID), str(os.getpid()))


def wanted(config: Config) -> tuple[str, int]:
    return config["monitor.endpoint"], config["monitor.port"]


def address(endpoint: str, port: int) -> str:
    """What a client uses in place of the endpoint."""
    return f"http://127.0.0.1:{port}{urlsplit(endpoint).path}"


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise Unavailable(
            f"The monitor cannot listen on port {port}: {os.strerror(error.errno or 0)}. "
            "Choose another with `quoth monitor enable --port N`."
        ) from error


def _free_port() -> int:
    for port in _PORTS:
        with suppress(Unavailable), listen(port):
            return port
    raise Unavailable("No port is free for the monitor. Choose one with --port N.")


def _checked(endpoint: str) -> str:
    with suppress(ValueError):
        url = urlsplit(endpoint.strip())
        if "@" in url.netloc or url.query or url.fragment:
            raise Invalid("Give the endpoint without a key or query: the client sends its own.")
        if url.scheme in ("http", "https") and url.hostname and url.port != 0:
            return url.geturl().rstrip("/")
    raise Invalid("Give the API's base URL, as in `quoth monitor enable https://HOST/v1`.")


def _remove_pid(home: str) -> None:
    with suppress(FileNotFoundError):
        os.remove(os.path.join(home, _PID))


def _await(done: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + _WAIT_SECONDS
    while not done():
        if time.monotonic() > deadline:
            raise Unavailable(f"The monitor did not {what}. Try again, then run `quoth doctor`.")
        time.sleep(0.02)
