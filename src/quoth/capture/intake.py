"""From messages to stored turns. Every transcript, file or not, comes in through here."""

from __future__ import annotations

import time

from quoth.access.gate import PROGRAM
from quoth.capture import health
from quoth.capture.checkpoint import checkpoint_sessions
from quoth.capture.own import without_own_output
from quoth.capture.retention import horizon
from quoth.model.errors import Invalid
from quoth.model.ids import derive_id
from quoth.model.records import SPEAKERS, Turn
from quoth.model.redaction import redact, redact_all
from quoth.store import ledger, transcripts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

    from quoth.access.context import Context
    from quoth.capture.readers.base import Message

_LONGEST_LABEL = 500
_LONG_ID = 20  # anything shorter, such as `1` or `msg_7`, is reused by other sessions


def capture_messages(
    ctx: Context,
    session: str,
    messages: Iterable[Message],
    *,
    host: str = "chat",
    checkpoint: bool = True,
    automated: bool = False,
    moment: str = "end",
) -> list[Turn]:
    """Store a conversation that is not in a file, at `ctx.private`. Returns the new turns.

    A message without an id is known by its place in `messages`, so hand in the whole
    conversation each time, or give ids. The caller vouches for the speakers.
    """
    if not ctx.remembering or ctx.forgot(session):
        return []
    ctx = as_recorder(ctx)
    state = {"session": session, "automated": automated, "time": time.time()}
    turns = []
    for number, message in enumerate(messages):
        message.position = message.position or str(number)
        turns += to_turns(ctx, message, state, host)
    with ctx.db:
        added, passing = store_turns(ctx, turns)
        if checkpoint or passing:
            checkpoint_sessions(ctx, [session], moment if checkpoint else "idle", passing)
        if added:
            health.note_capture(ctx, session, host, len(added))
    return added


def as_recorder(ctx: Context) -> Context:
    """What capture writes is the agent's record of a session, whoever asked for it."""
    return ctx if ctx.role == PROGRAM or not ctx.agent else ctx.again(role=PROGRAM)


def to_turns(
    ctx: Context,
    message: Message,
    state: dict[str, Any],
    host: str,
    *,
    lasting_ids: bool = False,
    trusted: bool = True,
) -> list[Turn]:
    """A message's turn, or none if nothing is left of it. `state` is as in `Reader`."""
    if message.speaker not in SPEAKERS:
        raise Invalid(f"There is no speaker {message.speaker!r}. Speakers: {', '.join(SPEAKERS)}.")
    when = state["time"] = state["time"] if message.time is None else message.time
    text = without_own_output(message.text).strip()
    if not text:
        return []
    session, speaker, data = label(state["session"]), message.speaker, message.data
    meta: dict[str, Any] = {"host": host}
    if trusted and lasting_ids and len(str(message.id)) >= _LONG_ID:
        id = derive_id("turn", host, message.id)
    else:
        place = message.id or f"#{message.position}"
        scope = (ctx.project or ctx.estate, ctx.chat, session, state.get("subagent"), trusted)
        id = derive_id("turn", host, *scope, place, message.time)
        meta["reused"] = True
    if message.id:
        meta["turn"] = label(message.id)
    if not trusted:
        speaker = "program" if speaker == "user" else speaker
    elif message.typed:
        meta["typed"] = True
    if state.get("automated") or not trusted:
        meta["automated"] = True
    if state.get("subagent"):
        meta["subagent"] = label(state["subagent"])
    state["branch"] = data.get("branch") or state.get("branch") or None
    if state.get("branch") not in (None, "HEAD") and speaker != "tool":
        data = {**data, "branch": label(state["branch"])}
    if "files" in data:
        roots = (ctx.place and ctx.place.root, state.get("folder"))
        paths = [_relative(path, roots) for path in data["files"]]
        data = {**data, "files": paths} | ({"changed": paths} if "changed" in data else {})
    fields = {"author": ctx.estate, "audience": [ctx.private], "project": ctx.project}
    envelope: dict[str, Any] = {"id": id, "kind": speaker, "time": when, **fields}
    return [Turn(session=session, meta=meta, text=text, data=data, **envelope)]


def store_turns(ctx: Context, turns: Sequence[Turn]) -> tuple[list[Turn], list[Turn]]:
    """Returns the turns that were new, and those that `keep_turns` lets pass without storing."""
    _part_namesakes(ctx, [turn for turn in turns if turn.meta.pop("reused", False)])
    first: dict[str, Turn] = {}
    for turn in turns:
        first.setdefault(turn.id, turn)
    oldest = horizon(ctx)
    passing = [turn for turn in first.values() if turn.time < oldest]
    stored = transcripts.texts(ctx.db, [turn.id for turn in passing])
    passing = [turn for turn in passing if turn.id not in stored]
    for turn in passing:
        turn.text, turn.data = redact(turn.text), redact_all(turn.data)
    return ledger.append(ctx.db, [t for t in first.values() if t.time >= oldest]), passing


def label(value: object) -> str:
    """A transcript's name for something, as text that any store can hold."""
    return str(value)[:_LONGEST_LABEL].encode("utf-8", "replace").decode().replace("\0", "")


def _relative(path: str, roots: Iterable[object]) -> str:
    """From the project's root, or in a transcript made elsewhere, from the session's folder."""
    for root in roots:
        if root and path.startswith((f"{root}/", f"{root}\\")):
            return path[len(str(root)) + 1 :].replace("\\", "/")
    return path


def _part_namesakes(ctx: Context, turns: list[Turn]) -> None:
    """Give another id to a turn whose id is taken by one with other words.

    Two chat files can share a name and row ids, and text may not be part of an id.
    """
    taken: dict[str, str] = {}
    while turns:
        taken |= transcripts.texts(ctx.db, [turn.id for turn in turns if turn.id not in taken])
        turns = [turn for turn in turns if not _same(taken.setdefault(turn.id, turn.text), turn)]
        for turn in turns:
            turn.id = derive_id(turn.id, "again")


def _same(stored: str, turn: Turn) -> bool:
    """What was forgotten, in whole or in part, counts as the same, so that it stays forgotten."""
    return stored in (turn.text, "") or "█" in stored or redact(stored) == redact(turn.text)
