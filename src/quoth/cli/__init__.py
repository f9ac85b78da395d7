"""The command-line door. It imports only the one command that was asked for."""

from __future__ import annotations

import sys


def main(argv: list[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv
    if words[:1] == ["hook"]:
        from quoth.cli.hook import hook

        return hook(words[1:])
    from quoth.cli.dispatch import dispatch

    return dispatch(words)
