"""The command-line door. It imports only the one command that was asked for."""

from __future__ import annotations

import sys


def main(argv: list[str] | None = None) -> int:
    from quoth.cli.dispatch import dispatch

    return dispatch(sys.argv[1:] if argv is None else argv)
