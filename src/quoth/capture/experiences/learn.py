"""Experiences: episodes kept as memories, renewed when their error recurs and closed when not."""

from __future__ import annotations

import os
import re
import time

from quoth.capture.experiences import matching
from quoth.capture.experiences.episodes import MAX_DISTANCE, episodes
from quoth.ledger.records import derive_id
from quoth.ledger.store import memories, writes
from quoth.ledger.store import turns as stored_turns
from quoth.ledger.store.reads import notes_on
from quoth.ledger.text import shortened
from quoth.memories.evidence import recheck
from quoth.memories.evidence.quotes import Quote
from quoth.memories.write import draft, store_memories

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from quoth.access.context import Context
    from quoth.capture.experiences.episodes import Episode
    from quoth.ledger.records import Memory, Turn

_MAX_STEP = 200


def learn(ctx: Context, session: str, turns: Sequence[Turn], trigger: str) -> None:
    """A step of each checkpoint."""
    new = [turn for turn in turns if turn.kind == "tool"]
    if not new or new[-1].time < time.time() - recheck.LIFETIME:
        return
    view = ctx.searchable
    earlier = stored_turns.turns_before(ctx.db, view, session, new[0].seq, 3 * MAX_DISTANCE)
    steps = [turn for turn in earlier if turn.kind == "tool"] + new
    if not any("error" in turn.data for turn in steps):
        return
    known = _unexpired(ctx, view, new)
    fresh = {turn.id for turn in new}
    for agent in dict.fromkeys(turn.meta.get("subagent") for turn in new):
        for episode in episodes([turn for turn in steps if turn.meta.get("subagent") == agent]):
            if episode.passed.id in fresh:
                _keep(ctx, episode, known)


def _unexpired(ctx: Context, view: list[int], turns: Sequence[Turn]) -> list[Memory]:
    """The agent's experiences, once those that these turns met again have been renewed."""
    known = memories.listed(ctx.db, view, kinds=["experience"], limit=matching.KNOWN)
    known = [memory for memory in known if ctx.owns(memory.readers)]
    events = notes_on(ctx.db, [memory.id for memory in known])
    for turn in reversed(turns):
        met = matching.matching(known, turn.data.get("command", ""), turn.data.get("error", ""))
        if met and turn.time > recheck.last_seen(met, events.setdefault(met.id, [])):
            renewal = writes.add_event(
                ctx.db, met.id, "noted", ctx.estate, at=turn.time, target=recheck.RECURRED
            )
            events[met.id].append(renewal)
    for memory in [m for m in known if recheck.has_expired(m, events.get(m.id, ()))]:
        writes.add_event(ctx.db, memory.id, "closed", ctx.estate, text="expired")
        known.remove(memory)
    return known


def _keep(ctx: Context, episode: Episode, known: list[Memory]) -> None:
    failed, passed = episode.failed, episode.passed
    signature = matching.signature(episode.error)
    steps = list(dict.fromkeys(_step(ctx, turn) for turn in episode.steps))
    cure = [*steps, _step(ctx, passed)]
    old = next((memory for memory in known if memory.data.get("signature") == signature), None)
    if old and (old.time >= passed.time or old.is_persons_words or old.data["cure"] == cure):
        return
    words = re.findall(r"[a-z]+", signature)
    clue = max((word for word in words if word in episode.error.lower()), key=len, default="")
    data = {"signature": signature, "clue": clue, "cure": cure}
    if not episode.names_its_cause:
        data["program"] = matching.actions(failed.data["command"])[-1][0]
    if (start := failed.text.find(episode.error)) >= 0:
        quote = Quote(failed, (start, start + len(episode.error)))
        data["evidence"] = [quote.evidence(ctx.guild.machine)]
    lines = [f"{_step(ctx, failed)} failed: {episode.error}"]
    lines += [f"Then: {'; '.join(steps)}"] if steps else []
    memory = draft(
        ctx,
        "\n".join([*lines, f"Then {cure[-1]} passed."]),
        "experience",
        trust="inferred",
        id=derive_id("experience", failed.id),
        time=passed.time,
        session=passed.session,
        subject=old.id if old else None,
        sources=[turn.id for turn in (failed, *episode.steps, passed)],
        meta={"by_code": True},
        data=data,
    )
    known[:] = [*store_memories(ctx, [memory]), *(other for other in known if other is not old)]


def _step(ctx: Context, turn: Turn) -> str:
    root = os.path.join(ctx.place.root, "") if ctx.place else ""
    if command := turn.data.get("command"):
        line = " ".join(command.removeprefix(f"cd {root[:-1]} && ").split())
        return f"`{shortened(line, _MAX_STEP)}`"
    return "edited " + ", ".join(path.removeprefix(root) for path in turn.data["changed"][:3])
