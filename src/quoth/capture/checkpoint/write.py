"""The checkpoint: one `summary` memory for each session, written by code, with no model.

It holds the state from which the next one goes on, so only new turns are ever read.
"""

from __future__ import annotations

import json

from quoth.capture.checkpoint.instructions import instructions_in, store_instructions
from quoth.capture.checkpoint.recap import Recap
from quoth.capture.experiences.learn import learn
from quoth.capture.queue import queue_distillation
from quoth.ledger.exchanges import in_order
from quoth.ledger.records import derive_id
from quoth.ledger.store import failures, local, reads, roster, writes
from quoth.ledger.store import memories as stored_memories
from quoth.ledger.store import turns as stored_turns
from quoth.memories.write import draft, store_memories

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence
    from typing import Any, TypedDict

    from quoth.access.context import Context
    from quoth.ledger.payloads import RecapData
    from quoth.ledger.records import Memory, Record, Turn

    class Mark(TypedDict, total=False):
        """How far a session has been checkpointed."""

        seq: int
        time: float
        id: str  # of the checkpoint
        flags: RecapData
        restarts: int


_PAGE = 2000


def checkpoint_sessions(
    ctx: Context, sessions: Iterable[str], trigger: str, passing: Sequence[Turn] = ()
) -> int:
    """Bring sessions' checkpoints up to their last turn. Returns how many memories are new.

    `passing` are turns that are not stored, so their sessions cannot wait for another time.
    """
    unstored: dict[str, list[Turn]] = {session: [] for session in sessions}
    for turn in passing:
        unstored.setdefault(turn.session or "", []).append(turn)
    if not unstored:
        return 0
    with ctx.db:
        readable, drafts, added = ctx.readable, [], 0
        for session, turns in unstored.items():
            memories, summary = _advance(ctx, readable, session, turns, trigger)
            added += memories
            drafts += [summary] if summary else []
        return added + len(store_memories(ctx, drafts, merge=False) if drafts else ())


def restart_checkpoint(ctx: Context, session: str) -> list[Memory]:
    """Have the next checkpoint start from the session's first turn, since its turns changed.

    Returns the checkpoint that no longer holds, for the caller to close. Where a person has
    closed or forgotten it, none is made anew.
    """
    name = _mark_name(ctx, session)
    mark: Mark | None = local.get(ctx.db, name)
    previous = _previous(ctx, ctx.readable, session, mark)
    if mark and (previous or "id" not in mark):
        local.put(ctx.db, name, {"seq": 0, "restarts": mark.get("restarts", 0) + 1})
    return [previous] if previous else []


def remake_checkpoint(ctx: Context, erased: Record) -> None:
    """Summarise a session again from what is left of its turns, and draw nothing else from them."""
    session, recap = erased.session or "", Recap({})
    name = _mark_name(ctx, session)
    with ctx.db:
        mark = local.get(ctx.db, name, {})
        for turns in _new_turns(ctx, ctx.readable, session, {"seq": 0}, []):
            for turn in turns:
                if turn.seq <= mark.get("seq", erased.seq):  # later ones await their checkpoint
                    recap.add(turn, [quote.text for quote in instructions_in(turn)])
        tasks = recap.tasks.open
        todos = reads.by_ids(ctx.db, ctx.readable, [task["id"] for task in tasks.values()])
        gone = {todo.id for todo in todos if todo.forgotten}
        recap.tasks.open = {key: task for key, task in tasks.items() if task["id"] not in gone}
        if recap.finish():
            summary = _summary(ctx, recap, derive_id("remade", erased.id), session, None)
            store_memories(ctx, [summary], merge=False)
            if mark:
                local.put(ctx.db, name, mark | {"id": summary.id})


def _mark_name(ctx: Context, session: str) -> str:
    return f"checkpoint:{ctx.private}:{session}"


def _advance(
    ctx: Context, readable: list[int], session: str, unstored: list[Turn], trigger: str
) -> tuple[int, Memory | None]:
    name = _mark_name(ctx, session)
    mark: Mark | None = local.get(ctx.db, name)
    previous = _previous(ctx, readable, session, mark)
    # One that was closed or forgotten passes nothing on, so that its words do not come back.
    state = json.loads(json.dumps(previous.data)) if previous and mark else {}
    mark, added, last = mark or {"seq": 0}, 0, None
    recap = Recap(state.get("recap") or mark.get("flags", {}))
    for turns in _new_turns(ctx, readable, session, mark, unstored):
        for turn in turns:
            instructions = instructions_in(turn)
            recap.add(turn, [quote.text for quote in instructions])
            added += store_instructions(ctx, instructions)
        _learn(ctx, session, turns, trigger)
        queue_distillation(ctx, session, trigger)
        last = turns[-1]
        mark["time"] = recap.data.get("ended", 0)
    if not last:
        return 0, None
    summary = None
    id = derive_id("checkpoint", ctx.project, session, last.id)
    id = derive_id(id, mark["restarts"]) if "restarts" in mark else id
    if (data := recap.finish()) and not writes.known(ctx.db, [id]):
        if data.get("attended"):
            added += recap.tasks.store(ctx, session, data["branch"])
        if not previous or data != previous.data.get("recap"):
            mark["id"] = id
            summary = _summary(ctx, recap, id, session, previous)
    local.put(ctx.db, name, mark | {"flags": recap.flags()})
    return added, summary


def _summary(ctx: Context, recap: Recap, id: str, session: str, previous: Memory | None) -> Memory:
    data = recap.data
    return draft(
        ctx,
        recap.text(),
        "summary",
        trust="inferred",
        id=id,
        time=data["ended"],
        session=session,
        subject=previous and previous.id,
        sources=recap.sources(),
        meta={"by_code": True, "checkpoint": "attended" if data.get("attended") else "run"},
        data={"recap": data, "branch": data["branch"]},
    )


def _previous(ctx: Context, readable: list[int], session: str, mark: Mark | None) -> Memory | None:
    """With no mark, any checkpoint there is came from another copy of the ledger."""
    found: Sequence[Record] = (
        reads.by_ids(ctx.db, readable, [mark.get("id", "")])
        if mark
        else stored_memories.session_memories(ctx.db, readable, session)
    )
    live: list[Any] = [
        memory
        for memory in found
        if "checkpoint" in memory.meta and memory.status == "live" and is_own(ctx, memory)
    ]
    return live[-1] if live else None


def _new_turns(
    ctx: Context, readable: list[int], session: str, mark: Mark, unstored: list[Turn]
) -> Iterator[list[Turn]]:
    """Pages of turns since the mark, which moves along with them."""
    # Nothing says whether an unstored turn was read before, but its time.
    newest = mark.get("time", float("-inf"))
    if unstored := [turn for turn in unstored if turn.time >= newest or "subagent" in turn.meta]:
        yield unstored
    while True:
        page = stored_turns.session_turns(ctx.db, readable, session, after=mark["seq"], limit=_PAGE)
        mark["seq"] = page[-1].seq if page else mark["seq"]
        if turns := [turn for turn in page if is_own(ctx, turn)]:
            yield in_order(turns)
        if len(page) < _PAGE:
            return


def is_own(ctx: Context, record: Record) -> bool:
    """Chat files reuse session ids, and a colleague's session may be within reach."""
    if ctx.private in record.audience:
        return True
    # A first sync may give the agent and its project other ids than their records bear.
    return ctx.owns(record.audience) and record.project in roster.aliases(
        ctx.db, [ctx.project or ""]
    )


def _learn(ctx: Context, session: str, turns: list[Turn], trigger: str) -> None:
    """If it raises, its writes are undone and the failure is reported, but the capture stands."""
    try:
        with ctx.db:
            learn(ctx, session, turns, trigger)
    except Exception as error:
        failed = f"Learning from a session failed with {type(error).__name__}. Run `quoth doctor`."
        failures.note(ctx.db, "experiences", failed)
