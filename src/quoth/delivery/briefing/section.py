"""What a section of the briefing is made of, and what a session has been shown."""

from __future__ import annotations

import time

from quoth.access.other_projects import own_view
from quoth.delivery.briefing.instruction_files import InstructionFiles
from quoth.delivery.briefing.lines import ROOM, memory_line
from quoth.ledger.store import session_state
from quoth.memories.evidence.recheck import recheck

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable, Sequence

    from quoth.access.context import Context
    from quoth.delivery.briefing.session_lines import SessionLines
    from quoth.ledger.records import Memory


# Lower goes in first. Up to NEEDED, an item may take the briefing past its aim, up to its cap.
URGENT, NEEDED, USEFUL, USUAL = 0, 2, 4, 6

_MOST = 400


class Item:
    """One line or more, already made safe. `id` is the memory that it shows, if any.

    An `extra` one has a budget of its own: it counts against the cap, and not the aim.
    """

    def __init__(
        self, text: str, id: str | None = None, priority: float = USUAL, *, extra: bool = False
    ) -> None:
        self.extra = extra
        self.text = text
        self.id = id
        self.priority = priority


class Section:
    """`more` counts what was not even offered, and `hint` is the command that shows it all.

    `on_shown` gets the ids that made it in, and only when the briefing is really delivered.
    """

    def __init__(
        self,
        title: str,
        items: Sequence[Item],
        *,
        more: int = 0,
        hint: str = "",
        on_shown: Callable[[list[str]], object] | None = None,
    ) -> None:
        self.title = title
        self.items = list(items)
        self.more = more
        self.hint = hint
        self.on_shown = on_shown


class BriefingState:
    """What the sections of one briefing share.

    `reach` is the gate's answer, taken once. `view` is the part of it that is this project's:
    another one's sessions, rules and blocks are not the agent's own, though it may read them.
    """

    def __init__(self, ctx: Context, host: str | None, caught_up: bool, cap: int) -> None:
        self.cap = cap
        self.ctx = ctx
        self.now = time.time()
        self.reach = ctx.searchable
        self.view = own_view(ctx, self.reach) if ctx.project else self.reach
        self.caught_up = caught_up
        self.offered: set[str] = set()
        self._worded: set[tuple[object, ...]] = set()
        self.sessions: list[Memory] | None = None  # see `sessions.last_sessions`
        self.told: list[SessionLines] | None = None  # the sessions that get lines
        self.left_out: dict[str, str] = {}  # id: why
        self.files: InstructionFiles | None = InstructionFiles(ctx.place, host)

    def items(
        self,
        memories: Iterable[Memory],
        priority: float | Callable[[Memory], float] = USUAL,
        labels: Callable[[Memory], list[str]] = lambda memory: [],
        room: int = ROOM,
    ) -> list[Item]:
        """Rechecked lines, without those offered before or that the host's own files state.

        Each later one yields a little, so that a long section cannot crowd out the others.
        """
        fresh = list({m.id: m for m in memories if m.id not in self.offered}.values())
        self.offered.update(memory.id for memory in fresh)
        fresh = [memory for memory in fresh if not self._repeats(memory)]
        said = [memory for memory in fresh if self.files and self.files.say(memory.text)]
        self.left_out |= {memory.id: "in an instruction file" for memory in said}
        fresh = [memory for memory in fresh if memory.id not in self.left_out]
        items: list[Item] = []
        for memory in recheck(self.ctx, fresh):
            line = memory_line(memory, self.now, labels(memory), room)
            rank = priority(memory) if callable(priority) else priority
            if rank > NEEDED:
                rank += 0.3 * len(items)
            items.append(Item(line, memory.id, rank))
        return items

    def _repeats(self, memory: Memory) -> bool:
        """Machines that were apart may each have stored the same words."""
        key = (memory.kind, memory.stored_trust, memory.colleague, str(memory.data.get("check")))
        if (worded := (*key, *memory.text.split())) in self._worded:
            self.left_out[memory.id] = "said already"
            return True
        self._worded.add(worded)
        return False


def shown(ctx: Context) -> list[str]:
    return (
        list(session_state.get(ctx.db, ctx.session, session_state.SHOWN, ())) if ctx.session else []
    )


def note_shown(
    ctx: Context, ids: Sequence[str], *, fresh: bool = False, gone: Collection[str] = ()
) -> None:
    """`fresh` is for a context that was cleared or compacted; `gone` were withdrawn from it."""
    if not ctx.session:
        return
    with ctx.db:
        before = shown(ctx)
        kept = [] if fresh else [id for id in before if id not in gone]
        if (now := list(dict.fromkeys([*kept, *ids]))[-_MOST:]) != before:
            session_state.put(ctx.db, ctx.session, session_state.SHOWN, now)
