"""From messages to stored turns, and how long they stay. Every transcript comes this way."""

from __future__ import annotations

import re
import time

from quoth.access.gate import PROGRAM
from quoth.access.off import overlaps, stretches
from quoth.capture import status
from quoth.capture.checkpoint.write import checkpoint_sessions
from quoth.capture.step_results import add_results, lacks_result
from quoth.errors import Invalid
from quoth.hosts.transcripts.own_output import without_own_output
from quoth.ledger.records import SPEAKERS, Turn, derive_id
from quoth.ledger.redaction import redact
from quoth.ledger.store import keywords, local, reads, tallies, writes
from quoth.ledger.store import turns as stored_turns
from quoth.ledger.store.screening import screen
from quoth.ledger.times import DAY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from quoth.access.context import Context
    from quoth.hosts.transcripts.reader import Message, ReaderState
    from quoth.ledger.payloads import Meta


_LONGEST_LABEL = 500
_LONG_ID = 20  # anything shorter, such as `1` or `msg_7`, is reused by other sessions

_PROGRESS = "capture:expiry"
_EVERY_SECONDS = 3600
_SLICE = 500


def capture_messages(
    ctx: Context,
    session: str,
    messages: Iterable[Message],
    *,
    host: str = "chat",
    checkpoint: bool = True,
    automated: bool = False,
    trigger: str = "end",
) -> list[Turn]:
    """Store a conversation that is not in a file, at `ctx.private`. Returns the new turns.

    A message without an id is known by its place in `messages`, so hand in the whole
    conversation each time, or give ids. The caller vouches for the speakers.
    """
    if not ctx.remembering or ctx.forgot(session):
        return []
    ctx = as_recorder(ctx)
    state: ReaderState = {"session": session, "automated": automated, "time": time.time()}
    turns, off = [], stretches(ctx.db, ctx.guild, ctx.project, ctx.place)
    for number, message in enumerate(messages):
        message.position = message.position or str(number)
        if not overlaps(off, message.time or time.time()):
            turns += to_turns(ctx, message, state, host)
    with ctx.db:
        added, passing = store_turns(ctx, turns)
        if checkpoint or passing:
            checkpoint_sessions(ctx, [session], trigger if checkpoint else "idle", passing)
        if added:
            status.note_capture(ctx, session, host, len(added))
    return added


def as_recorder(ctx: Context) -> Context:
    """What capture writes is the agent's record of a session, whoever asked for it."""
    return ctx if ctx.role == PROGRAM or not ctx.agent else ctx.replace(role=PROGRAM)


def to_turns(
    ctx: Context,
    message: Message,
    state: ReaderState,
    host: str,
    *,
    lasting_ids: bool = False,
    trusted: bool = True,
) -> list[Turn]:
    """A message's turn, or none if nothing is left of it."""
    if message.speaker not in SPEAKERS:
        raise Invalid(f"There is no speaker {message.speaker!r}. Speakers: {', '.join(SPEAKERS)}.")
    when = state["time"] = (state["time"] or 0) if message.time is None else message.time
    text = without_own_output(message.text).strip()
    if not text:
        return []
    session, speaker, data = label(state["session"]), message.speaker, message.data
    meta: Meta = {"host": host}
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
        data = {**data, "files": paths}
        if "changed" in data:
            data["changed"] = paths
    return [
        Turn(
            id=id,
            kind=speaker,
            time=when,
            author=ctx.estate,
            audience=[ctx.private],
            project=ctx.project,
            session=session,
            meta=meta,
            text=text,
            data=data,
        )
    ]


def store_turns(ctx: Context, turns: Sequence[Turn]) -> tuple[list[Turn], list[Turn]]:
    """Returns the turns that were new, and those that `keep_turns` lets pass without storing."""
    _resolve_id_clashes(ctx, [turn for turn in turns if turn.meta.pop("reused", False)])
    add_results(ctx, turns)
    first: dict[str, Turn] = {}
    for turn in turns:
        first.setdefault(turn.id, turn)
    oldest = horizon(ctx)
    passing = [turn for turn in first.values() if turn.time < oldest]
    stored = reads.texts(ctx.db, [turn.id for turn in passing])
    passing = [turn for turn in passing if turn.id not in stored]
    screen(ctx.db, passing)
    return writes.append(ctx.db, [t for t in first.values() if t.time >= oldest]), passing


def label(value: object) -> str:
    """A transcript's name for something, as text that any store can hold."""
    return str(value)[:_LONGEST_LABEL].encode("utf-8", "replace").decode().replace("\0", "")


def _relative(path: str, roots: Iterable[object]) -> str:
    """From the project's root, or in a transcript made elsewhere, from the session's folder."""
    for root in roots:
        if root and path.startswith((f"{root}/", f"{root}\\")):
            return path[len(str(root)) + 1 :].replace("\\", "/")
    return path


def _resolve_id_clashes(ctx: Context, turns: list[Turn]) -> None:
    """Give another id to a turn whose id is taken by one with other words.

    Two chat files can share a name and row ids, and text may not be part of an id.
    """
    taken: dict[str, str] = {}
    while turns:
        taken |= reads.texts(ctx.db, [turn.id for turn in turns if turn.id not in taken])
        turns = [t for t in turns if not _same(ctx, taken.setdefault(t.id, t.text), t)]
        for turn in turns:
            turn.id = derive_id(turn.id, "again")


def _same(ctx: Context, stored: str, turn: Turn) -> bool:
    """Whether it is the stored turn, as that was before any of it was redacted or forgotten."""
    if lacks_result(turn) and stored:  # a hook may have told how it ended
        stored = re.split(r"\n(?:failed|denied)\b(?::|$)", stored)[0]
    if stored == turn.text:
        return True
    from quoth.ledger.blanking import differs_only_in_blanks
    from quoth.ledger.store import withheld

    text = redact(turn.text)
    if stored:
        return redact(stored) == text or any(
            differs_only_in_blanks(stored, form) for form in (turn.text, text)
        )
    # With no digest to tell them apart, it counts as the forgotten one, which must stay out.
    keep_out = withheld.load(ctx.db, [turn.id]).get(turn.id)
    return not keep_out or keep_out(text) != text


def horizon(ctx: Context) -> float:
    """Turns from before this time are not kept."""
    keep = ctx.config["keep_turns"]
    if keep == "forever":
        return float("-inf")
    return float("inf") if keep in ("none", 0) else time.time() - keep * DAY


def tally_earlier(ctx: Context) -> bool:
    """The worker's routine: tally a slice of the turns that an earlier version stored."""
    tallies.settle_upgrade(ctx.db)  # a store has one worker at a time
    return tallies.count_earlier(ctx.db)


def expire_turns(ctx: Context) -> bool:
    """Drop a slice of the turns that are past their time. Returns whether there may be more."""
    keep, now = ctx.config["keep_turns"], time.time()
    if keep == "forever":
        return False
    done = local.get(ctx.db, _PROGRESS, {})
    after = done.get("after", 0) if done.get("keep") == keep else 0
    if not after and done.get("keep") == keep and 0 <= now - done["time"] < _EVERY_SECONDS:
        return False
    with ctx.db:
        old = stored_turns.turns_older_than(ctx.db, min(horizon(ctx), 1e18), after, _SLICE)
        writes.drop(ctx.db, old)
        if after and not old:
            keywords.scrub(ctx.db)
        local.put(
            ctx.db, _PROGRESS, {"keep": keep, "time": now, "after": old[-1].seq if old else 0}
        )
    return bool(old)
