"""At a session's start: tell the user, and not the model, what waits for them."""

from __future__ import annotations

from quoth.model.ids import short
from quoth.model.visible import shortened, visible
from quoth.store import reads
from quoth.system.tables import load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.hosts.moment import Moment
    from quoth.hosts.reply import Reply
    from quoth.model.records import Memory

_LISTED = 3
_WHOLE = 300  # characters; part of a longer proposal is no ground to approve it


def announce(ctx: Context, moment: Moment, reply: Reply) -> None:
    """Only this agent's own proposals: a model can run a hook and read its answer."""
    reach = ctx.reach
    newest = reads.memories(ctx.db, reach, status="pending", limit=_LISTED)
    if not newest or moment.source == "compact":
        return
    count = sum(reads.count_memories(ctx.db, reach, "pending").values())
    waits = "1 proposal waits" if count == 1 else f"{count} proposals wait"
    reply.notify(
        f"quoth: {waits} for you. Type `@quoth approve ID` or `@quoth reject ID`, "
        "or run `quoth review` in a terminal."
    )
    for memory in newest:
        reply.notify(visible(f"  {short(memory.id)}  {_described(ctx, reach, memory)}"))


def _described(ctx: Context, reach: list[int], memory: Memory) -> str:
    text = " ".join(memory.text.split())
    target = memory.meta.get("proposes", {}).get("target") or memory.subject
    replaced = (" ".join(r.text.split()) for r in reads.by_ids(ctx.db, reach, [target or ""]))
    old = "".join(f' "{shortened(words, 80)}"' for words in replaced)
    if "proposes" in memory.meta:
        return text + old
    if len(text) > _WHOLE or "check" in memory.data:
        return f"{memory.kind}; see `quoth pending` for all of it"
    pair_in_words = load("quoth.access.audit:pair_in_words")  # few starts get this far
    whom = [f", for {pair_in_words(ctx.db, pair)}" for pair in memory.meta.get("shares", ())]
    what = " ".join([memory.kind, memory.data.get("label", "")]).strip()
    return f'{what}{"".join(whom)}: "{text}"' + (f", in place of{old}" if old else "")
