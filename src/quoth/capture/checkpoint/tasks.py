"""The agent's task list: what is unfinished becomes open work, until it is done or closed."""

from __future__ import annotations

from quoth.ledger.records import Event, derive_id
from quoth.ledger.store import memories, writes
from quoth.memories.write import draft, note_repeat, store_memories

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.ledger.payloads import OpenTask
    from quoth.ledger.records import Memory, Turn

MAX_OPEN = 30
_COMPARED = 200


class Tasks:
    """A session's unfinished tasks, by key."""

    def __init__(self, kept: dict[str, OpenTask]) -> None:
        self.open = dict(kept)
        self._before = {task["id"] for task in kept.values()}
        self._done: dict[str, Turn] = {}  # by text
        self._done_as: set[str] = set()  # those texts as they were written
        self._last: Turn | None = None

    def add(self, turn: Turn) -> None:
        change, earlier = turn.data["tasks"], self.open
        self.open, self._last = {} if change["whole"] else earlier, turn
        for number, item in enumerate(change["items"]):
            key = item["key"] or item["text"]
            known = earlier.get(key)
            text = item["text"] or (known["text"] if known else "")
            if not item["open"]:
                self.open.pop(key, None)
                self._done[_same(text)] = turn
                self._done_as.add(text)
            elif known and text == known["text"]:
                self.open[key] = known
            elif text.strip() and len(self.open) < MAX_OPEN:
                id = derive_id("task", turn.id, number)
                self.open[key] = {"text": text, "id": id, "turn": turn.id, "time": turn.time}

    def store(self, ctx: Context, session: str, branch: str | None) -> int:
        """Close what was finished or dropped, here or in an earlier session, and add the rest."""
        if not (turn := self._last):
            return 0
        reach = ctx.readable
        dropped = self._before - {task["id"] for task in self.open.values()}
        standing: dict[str, Memory] = {}
        # One that is closed already stays so on this session's word, if the other is undone.
        for text in self._done_as:
            for memory in memories.same_text(ctx.db, reach, text):
                ticked = self._done[_same(text)]
                is_task = memory.kind == "todo" and "by_code" in memory.meta
                if is_task and memory.status == "closed" and ticked.time >= memory.time:
                    _close(ctx, memory, ticked, "The agent ticked it off.")
        for memory in memories.newest_of_kind(ctx.db, reach, "todo", "by code", _COMPARED):
            done = self._done.get(_same(memory.text))
            if done and done.time >= memory.time:
                _close(ctx, memory, done, "The agent ticked it off.")
            elif memory.id in dropped:
                _close(ctx, memory, turn, "The agent took it off its task list.")
            else:
                standing[_same(memory.text)] = memory
        drafts = [
            draft(
                ctx,
                task["text"],
                "todo",
                trust="inferred",
                id=task["id"],
                time=task["time"],
                session=session,
                sources=[task["turn"]],
                meta={"by_code": True},
                data={"branch": branch} if branch else {},
            )
            for task in self.open.values()
            if task["id"] not in self._before
            and not any(
                other.kind == "todo" and other.status != "live" and other.time >= task["time"]
                for other in memories.same_text(ctx.db, reach, task["text"])
            )
        ]
        for again in drafts:
            if earlier := standing.get(_same(again.text)):
                note_repeat(ctx, earlier, again)
        drafts = [memory for memory in drafts if _same(memory.text) not in standing]
        return len(store_memories(ctx, drafts, merge=False)) if drafts else 0


def _close(ctx: Context, memory: Memory, turn: Turn, reason: str) -> None:
    """It follows no event, so it yields to a person's `reopen` and is the same on any machine."""
    id = derive_id("closed", memory.id, turn.session)
    writes.append(
        ctx.db,
        [
            Event(
                id=id,
                kind="closed",
                author=ctx.estate,
                text=reason,
                session=turn.session,
                subject=memory.id,
                time=turn.time,
            )
        ],
    )


def _same(text: str) -> str:
    return " ".join(text.casefold().split())
