"""`quoth hook HOST`. It reads its own words, since argparse is slow to import and exits 2."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # `signal` builds enums at import
import json
import os
import sys

from quoth.doors.hooks.run import OutOfTime, answer_hook
from quoth.hosts import HOSTS, has_hooks
from quoth.system.home import find_home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.hosts.dialect import Answer

_SECONDS = 8  # inside the time-out that `setup` gives the host


def hook(words: list[str]) -> int:
    host, options = "".join(words[:1]).lower(), dict(zip(words[1::2], words[2::2], strict=False))
    if not has_hooks(host):
        known = ", ".join(filter(has_hooks, HOSTS))
        print(f"quoth: `quoth hook` takes one of: {known}.", file=sys.stderr)
        if sys.stdin and sys.stdin.isatty():
            return 1
    return answer(host, options.get("--home"), options.get("--via"))


def answer(host: str, home: str | None, via: str | None) -> int:
    if hasattr(_signal, "alarm"):
        _signal.signal(_signal.SIGALRM, _out_of_time)
        _signal.alarm(_SECONDS)
    try:
        answer_hook(find_home(home), host, via or host, _read, _write)
    except OutOfTime:  # while it was noting a fault or closing the store
        pass
    except BrokenPipeError:  # the host has quit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


def _read() -> bytes:
    return sys.stdin.buffer.read() if sys.stdin else b""


def _write(answer: Answer) -> None:
    if isinstance(answer, str):  # a refusal, for a host that hears one in no other way
        print(answer, file=sys.stderr)
        raise SystemExit(2)
    for line in filter(None, answer if isinstance(answer, list) else [answer]):
        print(json.dumps(line), flush=True)


def _out_of_time(*_: object) -> None:
    raise OutOfTime
