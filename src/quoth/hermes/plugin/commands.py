"""`/quoth`: quoth's own commands, run as the person at Hermes's terminal."""

import os
import shlex
from collections.abc import Callable
from typing import Any

from . import process

USAGE = "pending | approve ID | reject ID | curate | monitor | update | help"
_SECONDS = 120
_HELP = """\
/quoth pending | approve ID | reject ID         review what the model proposed
/quoth curate [--pick NUMBERS]                share this workspace's memories
/quoth remember TEXT | search WORDS | list | show ID | close ID | pin ID | forget ID
/quoth monitor enable [URL] | status | disable
/quoth update [status | retry]                  upgrade quoth in the background
/quoth status | doctor"""
_OFFERED = (
    "pending", "approve", "reject", "curate", "remember", "search", "list", "show", "close",
    "pin", "forget", "monitor", "update", "status", "doctor",
)  # fmt: skip
_SHORT_FOR = {
    "review": ["pending"],
    "monitor": ["monitor", "status"],
    "update": ["update", "--background"],
}


def slash_command(ctx: Any) -> Callable[[str], str]:
    def handle(text: str) -> str:
        # A handler is not told who sent the command. Only the interactive CLI sets this.
        if getattr(getattr(ctx, "_manager", None), "_cli_ref", None) is None:
            return "/quoth works only in the `hermes` command line, on the machine that runs it."
        try:
            return _run(words) if (words := _words(text.strip())) else _HELP
        except (process.Failed, ValueError) as error:
            return f"quoth: {error}"

    return handle


def _words(text: str) -> list[str]:
    name, _, rest = text.partition(" ")
    if text in _SHORT_FOR or name not in _OFFERED:
        return _SHORT_FOR.get(text, [])
    if name in ("remember", "search") and not rest.startswith("--"):
        return [name, rest]  # prose, in which an apostrophe opens no quotation
    return [name, *shlex.split(rest), *(["--yes"] if name == "approve" else [])]


def _run(words: list[str]) -> str:
    """On a terminal of its own, where each question is answered no: Hermes has the keyboard."""
    if not hasattr(os, "openpty"):
        raise process.Failed("On this system, run the same command in a terminal of its own.")
    env = process.environment(process.profile())
    keyboard, terminal = os.openpty()
    try:
        os.write(keyboard, b"\x04" * 8)
        done = process.run(
            ["quoth", *words], _SECONDS, stdin=terminal, env=env, cwd=process.workspace()
        )
    finally:
        os.close(keyboard)
        os.close(terminal)
    output = (done.stderr + done.stdout).strip()
    if "[y/N]" in done.stderr:
        return output.partition("[y/N]")[0] + "To say yes, repeat the command with --yes."
    if "Share which?" in done.stderr:
        return output.partition("Share which?")[0] + "Choose with /quoth curate --pick NUMBERS."
    return output.replace("`quoth ", "`/quoth ")
