"""Upgrading quoth, in the foreground or the background, and handing over to the new version."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from typing import Literal, NotRequired, TypedDict, cast

from quoth import __version__
from quoth.errors import Invalid, QuothError, Unavailable
from quoth.ledger.redaction import redact
from quoth.system import home as system_home
from quoth.system import worker_client
from quoth.system.home import make_home, write_private
from quoth.system.installer import upgrade_commands

_STATE = "update.json"
_LOCK = "update.lock"
_START_SECONDS = 20
_STEP_SECONDS = 1800

_Stage = Literal["none", "starting", "running", "done", "failed"]


class State(TypedDict):
    """How the latest update went. With none, there is only `state`."""

    state: _Stage
    time: NotRequired[float]
    previous: NotRequired[str]  # the version that began it
    version: NotRequired[str]  # once done
    error: NotRequired[str]  # once failed


def update(home: str) -> State:
    """Upgrade now. Hosts' settings are not touched, so none asks for approval again."""
    commands = upgrade_commands()
    # Only the new code knows its version, and what of the old it must replace.
    commands.append([sys.executable, "-P", "-m", "quoth.hosts.handover", home])
    make_home(home)
    try:
        with system_home.lock(home, _LOCK):
            _note(home, {"state": "running"})
            try:
                version = [_run(command, home) for command in commands][-1]
            except Unavailable as error:
                return _note(home, {"state": "failed", "error": str(error)})
            return _note(home, {"state": "done", "version": version.strip()})
    except TimeoutError:
        raise Unavailable("An update is running already. See `quoth update status`.") from None


def start(home: str) -> State:
    """Upgrade in a process that outlives this one."""
    if (state := status(home))["state"] in ("starting", "running"):
        return state
    upgrade_commands()  # so that what cannot work is refused here, and not later
    make_home(home)
    state = _note(home, {"state": "starting"})
    worker_client.detach([sys.executable, "-P", "-m", __spec__.name, home])
    return state


def retry(home: str) -> State:
    if status(home)["state"] != "failed":
        raise Invalid("No update has failed. `quoth update` starts one.")
    return start(home)


def status(home: str) -> State:
    state = _read(home)
    never_started = state["state"] == "starting" and time.time() - state["time"] > _START_SECONDS
    died = state["state"] == "running" and not system_home.is_held(home, _LOCK)
    if (never_started or died) and state == _read(home):
        return state | {"state": "failed", "error": "It was interrupted."}
    return state


def _run(command: list[str], folder: str) -> str:
    try:
        done = subprocess.run(
            command,
            cwd=folder,  # away from a repository's own installer settings
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_STEP_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Unavailable(redact(str(error))) from error
    if done.returncode:
        output = redact(done.stderr or done.stdout).strip()[-1500:]
        raise Unavailable(f"`{redact(' '.join(command))}` failed:\n{output}")
    return done.stdout


def _note(home: str, state: State) -> State:
    noted = state | {"time": time.time(), "previous": __version__}
    write_private(os.path.join(home, _STATE), json.dumps(noted))
    return noted


def _read(home: str) -> State:
    with suppress(OSError, ValueError), open(os.path.join(home, _STATE), encoding="utf-8") as file:
        return cast(State, json.load(file))
    return {"state": "none"}


if __name__ == "__main__":
    with suppress(QuothError):  # `status` tells
        update(sys.argv[1])
