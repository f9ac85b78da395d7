"""How commands ended, for a host that tells its hooks and leaves that out of its transcript.

A hook keeps each result in a small file, redacted, until the command's turn is stored. Storing the
turn from the hook instead would put it before the prompt that led to it.
"""

from __future__ import annotations

import json
import os
import time
from contextlib import suppress

from quoth.ledger.records import derive_id
from quoth.ledger.redaction import redact
from quoth.ledger.store import reads
from quoth.ledger.store.screening import withhold_in
from quoth.ledger.times import DAY
from quoth.system.home import make_home, write_private

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from quoth.access.context import Context
    from quoth.hosts.transcripts.reader import Message
    from quoth.ledger.records import Turn

_FOLDER = "results"  # of the home. `forget` empties it.
_KEPT = 2 * DAY


def keep_result(ctx: Context, session: str, call: str, step: Message) -> None:
    """`step` is the finished command, and `call` the host's id for it. A repeat changes nothing."""
    folder, command = os.path.join(ctx.home, _FOLDER), step.data["command"]
    make_home(folder)
    for entry in _listed(folder):
        with suppress(OSError):
            if time.time() - entry.stat().st_mtime > _KEPT:
                os.remove(entry.path)
    data = {name: value for name, value in step.data.items() if name not in ("tool", "command")}
    result = {"ending": step.text.removeprefix(f"$ {command}"), "data": data}
    if any(withhold_in(ctx.db, ctx.estate, text) != text for text in _texts(step)):
        result = {"ending": "", "data": {"outcome": step.data.get("outcome", "")}}
    name = f"{_key(session, command)}-{derive_id(call or time.time_ns())}"
    write_private(os.path.join(folder, name), json.dumps(result))


def add_results(ctx: Context, turns: Sequence[Turn]) -> None:
    """Complete the new turns of commands, in place, and drop the results that were kept for them.

    Nothing names a call in both places, so they pair up only where a command has as many of each.
    """
    bare = [turn for turn in turns if lacks_result(turn)]
    if not bare or not (kept := _listed(os.path.join(ctx.home, _FOLDER))):
        return
    stored = reads.texts(ctx.db, [turn.id for turn in bare])
    by_command: dict[str, list[Turn]] = {}
    for turn in bare:
        if turn.id not in stored:
            by_command.setdefault(_key(turn.session, turn.data["command"]), []).append(turn)
    for key, runs in by_command.items():
        with suppress(OSError, ValueError):  # `forget` may have emptied the folder
            results = _take([entry for entry in kept if entry.name.startswith(key)])
            for turn, text in zip(runs, results, strict=True) if len(runs) == len(results) else ():
                result = json.loads(text)
                turn.text, turn.data = turn.text + result["ending"], turn.data | result["data"]


def lacks_result(turn: Turn) -> bool:
    return turn.kind == "tool" and "command" in turn.data and "outcome" not in turn.data


def _take(entries: list[os.DirEntry[str]]) -> list[str]:
    """The files' texts, oldest first. The files go."""
    texts = []
    for entry in sorted(entries, key=lambda entry: entry.stat().st_mtime_ns):
        with open(entry.path, encoding="utf-8") as file:
            texts.append(file.read())
        os.remove(entry.path)
    return texts


def _texts(step: Message) -> list[str]:
    return [
        step.data.get("error", ""),
        step.data.get("branch") or "",
        *step.data.get("commits", ()),
    ]


def _key(session: str | None, command: str) -> str:
    return derive_id(session, redact(command).strip())


def _listed(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as listing:
            return [entry for entry in listing if "." not in entry.name]  # no half-written one
    except OSError:
        return []
