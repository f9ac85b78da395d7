"""The command-line door. It imports only the one command that was asked for."""

import gc
import os
import sys

_YOUNG_OBJECTS = 50_000  # more than a short command makes, so it never stops to collect


def main(argv: list[str] | None = None) -> int:
    gc.set_threshold(_YOUNG_OBJECTS)
    try:
        code = _run(sys.argv[1:] if argv is None else argv)
    finally:
        gc.freeze()  # or Python would search it all for cycles on the way out
    if argv is None and not {"atexit", "threading"} & sys.modules.keys():
        _leave(code)
    return code


def _leave(code: int) -> None:
    """With nothing left to run, the process need not take its modules apart one by one."""
    try:
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
    except OSError:
        return
    os._exit(code)


def _run(words: list[str]) -> int:
    if words[:1] == ["hook"] and not {"-h", "--help"} & set(words):
        from quoth.doors.cli.hook import hook

        return hook(words[1:])
    from quoth.doors.cli.dispatch import dispatch

    return dispatch(words)
