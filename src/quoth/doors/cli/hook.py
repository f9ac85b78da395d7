"""`quoth hook HOST`. It reads its own words, since argparse is slow to import and exits 2."""

import _signal  # type: ignore[import-not-found]  # `signal` builds enums at import
import os
import sys

from quoth.errors import OutOfTime
from quoth.system import hook_relay
from quoth.system.home import find_home

_SECONDS = 8  # inside the time-out that `setup` gives the host


def hook(words: list[str]) -> int:
    host, options = "".join(words[:1]).lower(), dict(zip(words[1::2], words[2::2], strict=False))
    if sys.stdin and sys.stdin.isatty() and not _check_host(host):
        return 1
    return answer(host, options.get("--home"), options.get("--via"))


def answer(host: str, home: str | None, via: str | None) -> int:
    if hasattr(_signal, "alarm"):
        _signal.signal(_signal.SIGALRM, _out_of_time)
        _signal.alarm(_SECONDS)
    try:
        _answer(find_home(home), host, via or host)
    except OutOfTime:  # while it was noting a fault or closing the store
        pass
    except BrokenPipeError:  # the host has quit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


def _answer(home: str, host: str, route: str) -> None:
    """Through the standby if it will, and else by the same code in this process."""
    payload, trouble = b"", None
    try:
        payload = sys.stdin.buffer.read() if sys.stdin else b""
    except (OSError, OutOfTime) as error:
        trouble = error
    try:
        if not trouble and hook_relay.relay(home, host, route, payload, _show):
            return
    except hook_relay.Stalled:
        from quoth.ledger.hook_faults import note_fault

        message = "It gave no answer and was restarted. The hook did the work by itself."
        note_fault(home, "worker's standby", message, passing=True)
    from quoth.doors.hooks.run import answer_hook, as_text

    def read() -> bytes:
        if trouble:
            raise trouble
        return payload

    _check_host(host)
    answer_hook(home, host, route, read, lambda answer: _show(*as_text(answer)))


def _check_host(host: str) -> bool:
    from quoth.hosts import HOSTS, has_hooks

    if not has_hooks(host):
        known = ", ".join(filter(has_hooks, HOSTS))
        print(f"quoth: `quoth hook` takes one of: {known}.", file=sys.stderr)
    return has_hooks(host)


def _show(text: str, refuses: bool) -> None:
    if refuses:  # for a host that hears a refusal in no other way
        print(text, file=sys.stderr)
        raise SystemExit(2)
    if text:
        print(text, flush=True)


def _out_of_time(*_: object) -> None:
    raise OutOfTime
