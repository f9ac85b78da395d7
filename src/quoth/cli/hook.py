"""`quoth hook HOST`. It parses its own words, since argparse is slow to import and exits 2."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # `signal` builds enums at import
import json
import sys

from quoth.hosts.hook import OutOfTime, answer_hook
from quoth.hosts.table import HOSTS
from quoth.system.home import find_home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

USAGE = f"""usage: quoth hook HOST [--home DIR] [--via NAME]

Answer one hook event: the host's JSON on stdin, the answer on stdout. `quoth setup` writes
this command into a host's settings. A fault still exits 0, and shows in `quoth status`.

  HOST        {", ".join(HOSTS)}
  --home DIR  the store, in place of QUOTH_HOME
  --via NAME  where the hook is declared, if not in the host's own settings"""

_SECONDS = 8  # inside the time-out that `setup` gives the host


def hook(words: list[str]) -> int:
    if not words or "-h" in words or "--help" in words:
        print(USAGE)
        return 0
    if hasattr(_signal, "alarm"):
        _signal.signal(_signal.SIGALRM, _out_of_time)
        _signal.alarm(_SECONDS)
    host, options = words[0].lower(), dict(zip(words[1::2], words[2::2], strict=False))
    home = find_home(options.get("--home"))
    if host not in HOSTS:
        print(f"quoth: There is no host {host!r}. Hosts: {', '.join(HOSTS)}.", file=sys.stderr)
    answer_hook(home, host, options.get("--via", host), _read, _write)
    return 0


def _read() -> bytes:
    return sys.stdin.buffer.read() if sys.stdin else b""


def _write(answer: dict[str, Any] | str) -> None:
    if isinstance(answer, str):
        print(answer, file=sys.stderr)
        raise SystemExit(2)
    if answer:
        print(json.dumps(answer), flush=True)


def _out_of_time(*_: object) -> None:
    raise OutOfTime
