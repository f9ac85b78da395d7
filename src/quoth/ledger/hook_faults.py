"""What went wrong in hooks. It is kept in a file, since the store may be what failed."""

from __future__ import annotations

import json
import os
import time

from quoth.errors import QuothError
from quoth.ledger.redaction import redact
from quoth.system.home import make_home, write_private

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    class Fault(TypedDict):
        time: float
        message: str
        count: int
        passing: bool  # a lock that was held, which mends itself
        told: bool

    Faults = dict[str, Fault]

FILE = "hook-faults.json"
_KEPT_SECONDS = 7 * 86_400
_MOST = 20


def hook_faults(home: str) -> Faults:
    """The past week's, by where they happened: `{time, message, count, told, passing}`."""
    try:
        with open(os.path.join(home, FILE), encoding="utf-8") as file:
            found = json.load(file).items()
        return {name: f for name, f in found if time.time() - f["time"] < _KEPT_SECONDS}
    except (OSError, ValueError, AttributeError, KeyError, TypeError):
        return {}


def note_fault(home: str, name: str, message: str, *, passing: bool = False) -> None:
    """`passing`: it needs no mending, as when another process held the lock."""
    faults = hook_faults(home)
    earlier = faults.pop(name, None)
    if passing and earlier and not (earlier["passing"] or earlier["told"]):
        return  # the one that needs mending has yet to be reported
    fault: Fault = {
        "time": time.time(),
        "message": redact(message)[:500],
        "count": earlier["count"] + 1 if earlier else 1,
        "told": False,
        "passing": passing,
    }
    _save(home, dict([*faults.items(), (name, fault)][-_MOST:]))


def mark_told(home: str, before: float) -> None:
    """A briefing has reported them, so the next one need not."""
    faults = hook_faults(home)
    if not all(fault["told"] for fault in faults.values()):
        _save(home, {name: {**f, "told": f["time"] <= before} for name, f in faults.items()})


def clear_faults(home: str) -> int:
    if faults := hook_faults(home):
        _save(home, {})
    return len(faults)


def _save(home: str, faults: Faults) -> None:
    try:
        make_home(home)
        write_private(os.path.join(home, FILE), json.dumps(faults))
    except (OSError, QuothError):
        pass  # a home that cannot be written is itself what `quoth status` reports
