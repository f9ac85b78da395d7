"""Printing: JSON on request, tables and colour at a terminal, plain text elsewhere."""

from __future__ import annotations

import json
import os
import sys
import time

from quoth.errors import Invalid
from quoth.ledger.records import short
from quoth.ledger.times import ago

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from quoth.doors.cli.command import Args
    from quoth.ledger.records import Memory

_STYLES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}
_WORD_STYLES = {"verbatim": "green", "verified": "green", "approved": "green", "pending": "yellow"}
# Remembered text must not be able to move the cursor or retitle the window.
_CONTROLS = dict.fromkeys({*range(32), *range(127, 160)} - {9, 10})


def plain(text: str) -> str:
    return text if text.isprintable() else text.translate(_CONTROLS)  # which is slow


def styled(text: str, style: str | None) -> str:
    if not style or not sys.stdout.isatty() or os.environ.get("NO_COLOR"):
        return text
    if os.name == "nt" and not os.environ.keys() & {"WT_SESSION", "TERM_PROGRAM"}:
        return text  # the old console would print the codes
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m"


def say(args: Args, data: Any, text: str) -> None:
    """Print `data` under --json, else `text`."""
    print(json.dumps(data, ensure_ascii=False) if args.json else plain(text))


def warn(message: str) -> None:
    print(f"quoth: {plain(message)}", file=sys.stderr)


def say_table(
    args: Args, data: Any, headers: Sequence[str], rows: Sequence[Sequence[object]], empty: str
) -> None:
    """One line for each row. At a terminal the last column is cut to fit."""
    if args.json or not rows:
        return say(args, data, empty)
    cells = [[plain(" ".join(str(cell).split())) for cell in row] for row in rows]
    if not sys.stdout.isatty():
        return print("\n".join("  ".join(row) for row in cells))
    widths = [max(map(len, column)) for column in zip(headers, *cells, strict=True)][:-1]
    room = max((os.get_terminal_size().columns or 100) - sum(widths) - 2 * len(widths), 20)
    print(styled("  ".join([*map(str.ljust, headers, widths), headers[-1]]), "dim"))
    for *lead, last in cells:
        styles = ["cyan", *map(_WORD_STYLES.get, lead[1:])]
        columns = map(styled, map(str.ljust, lead, widths), styles)
        print("  ".join([*columns, last if len(last) <= room else last[: room - 1] + "…"]))
    return None


def say_memories(args: Args, memories: Sequence[Memory], empty: str) -> None:
    if args.json:
        return say(args, [memory.to_json() for memory in memories], "")
    now = time.time()
    rows = [(short(m.id), m.kind, m.trust, ago(m.time, now), _labelled(m)) for m in memories]
    return say_table(args, None, ("id", "kind", "trust", "age", "text"), rows, empty)


def _labelled(memory: Memory) -> str:
    labels = ["pinned", *memory.labels] if memory.pinned else memory.labels
    return "".join(f"({label}) " for label in labels) + memory.text


def say_outcome(args: Args, memory: Memory, done: str) -> None:
    """What became of one memory: `done`, unless review stood in the way."""
    id = short(memory.id)
    line = {
        "pending": f"Proposed {id}. It waits for the user: `quoth approve {id}`.",
        "rejected": f"Not stored: the user has rejected this before ({id}).",
    }.get(memory.status, f"{done} {id}.")
    say(args, memory.to_json(), line)


def confirm(args: Args, question: str) -> bool:
    if getattr(args, "yes", False):
        return True
    if not sys.stdin.isatty():
        raise Invalid(f"{question} There is no terminal to ask at; pass --yes.")
    print(f"{plain(question)} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def accepts(args: Args, question: str, *, usual: bool) -> bool:
    """`usual` is the answer of Enter and of --yes.

    It must be False for whatever spends tokens or switches off a host's own memory.
    """
    if args.yes or not sys.stdin.isatty():
        return usual and args.yes
    print(f"{plain(question)} [{'Y/n' if usual else 'y/N'}] ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline()
    return usual if answer.isspace() else answer.strip().lower() in ("y", "yes")
