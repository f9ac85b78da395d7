"""Running a program as a model: away from any project, and unseen by quoth's own hooks."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from quoth.capture.backends.backend import Backend
from quoth.model.errors import Invalid
from quoth.system.home import SCRATCH

# What says whose account this is. All else comes from what `quoth configure` saved.
_ACCOUNT = (
    *("HOME", "USER", "LOGNAME", "PATH", "LANG", "TMPDIR", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR"),
    *("DBUS_SESSION_BUS_ADDRESS", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "SYSTEMROOT", "TEMP"),
    *("COMSPEC", "PATHEXT"),
)


def program_of(backend: Backend) -> list[str]:
    line = backend.command or backend.name
    try:
        words = shlex.split(line.replace(os.sep, "/"))
    except ValueError as error:
        raise Invalid(f"Cannot read the command {line!r}: {error}. Check its quotes.") from None
    found = shutil.which(os.path.expanduser(words[0]), path=backend.environment.get("PATH"))
    if not found:
        raise backend.failure(f"needs the program {words[0]}, which was not found")
    return [os.path.abspath(found), *words[1:]]


@contextmanager
def scratch(backend: Backend) -> Iterator[str]:
    """An empty folder to run in. Sessions that begin there are never captured."""
    parent = os.path.join(backend.home, SCRATCH)
    os.makedirs(parent, mode=0o700, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True) as folder:
        yield folder


def run(
    backend: Backend, arguments: list[str], stdin: str, folder: str
) -> subprocess.CompletedProcess[str]:
    environment = {name: os.environ[name] for name in _ACCOUNT if name in os.environ}
    environment |= backend.environment | {"QUOTH_DISABLE": "1", "QUOTH_HOME": backend.home}
    try:
        with subprocess.Popen(
            [*program_of(backend), *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=folder,
            env=environment,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        ) as process:
            try:
                out, errors = process.communicate(stdin, timeout=backend.timeout_seconds)
            except BaseException:
                _end(process)
                raise
    except subprocess.TimeoutExpired:
        raise backend.failure(f"gave no answer in {backend.timeout_seconds} seconds") from None
    except OSError as error:
        raise backend.failure("could not be started", str(error)) from None
    return subprocess.CompletedProcess(arguments, process.returncode, out, errors)


def last_words(done: subprocess.CompletedProcess[str]) -> str:
    return (done.stderr.strip() or done.stdout.strip()).rpartition("\n")[2]


def _end(process: subprocess.Popen[str]) -> None:
    """End the program and whatever it started, which could go on spending."""
    with suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
