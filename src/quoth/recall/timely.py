"""Asking the worker from a hook, which the agent waits for, so a stalled worker must cost little.

It is a circuit breaker. Once a call goes unanswered, calls of that name barely wait, until the
worker answers one. If that takes a minute, the worker has one more chance and is then replaced.
"""

from __future__ import annotations

import os
import time

from quoth.ledger.hook_faults import note_fault
from quoth.system import worker_client
from quoth.system.home import owner_only

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

_TAKE_SECONDS = 0.5  # even a worker that is loading a model takes a request sooner
_WHILE_LATE_SECONDS = 0.03
_STALLED_SECONDS = 60  # several times what the largest index takes to load


def call(home: str, name: str, arguments: Mapping[str, object], timeout: float) -> Any:
    """As `worker_client.call`."""
    mark = os.path.join(home, worker_client.LATE_FILE.format(name))
    try:
        late_for = abs(time.time() - os.path.getmtime(mark))
    except OSError:
        late_for = None
    if late_for is not None and late_for < _STALLED_SECONDS:
        timeout = _WHILE_LATE_SECONDS
    try:
        return worker_client.call(home, name, arguments, timeout, to_take=_TAKE_SECONDS)
    except worker_client.SlowWorker:
        if late_for is None:
            _set(mark)
        elif late_for >= _STALLED_SECONDS:
            _set(mark)
            mended = worker_client.restart(home)
            outcome = "It was restarted." if mended else "End its process; that loses nothing."
            message = f"It stopped answering, so some hints were not given. {outcome}"
            note_fault(home, "worker", message, passing=mended)
        raise


def _set(mark: str) -> None:
    try:
        os.close(owner_only(mark, os.O_CREAT | os.O_WRONLY))
        os.utime(mark)
    except OSError:
        pass  # a home that cannot be written is reported by the steps that write
