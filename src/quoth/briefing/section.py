"""What a section of the briefing is made of."""

from __future__ import annotations

import time

from quoth.briefing.instructions import InstructionFiles
from quoth.briefing.lines import ROOM, memory_line
from quoth.evidence.delivery import recheck

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    from quoth.access.context import Context
    from quoth.model.records import Memory

# Lower goes in first. Up to NEEDED, an item may take the briefing past its aim, up to its cap.
URGENT, NEEDED, USEFUL, USUAL = 0, 2, 4, 6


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


class Page:
    """What the sections of one briefing share. `view` is the gate's answer, taken once."""

    def __init__(self, ctx: Context, host: str | None, caught_up: bool, cap: int) -> None:
        self.cap = cap
        self.ctx = ctx
        self.now = time.time()
        self.view = ctx.view
        self.caught_up = caught_up
        self.offered: set[str] = set()
        self._worded: set[tuple[object, ...]] = set()
        self.sessions: list[Memory] | None = None  # see `sessions.last_sessions`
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
        checks, items = recheck(self.ctx, fresh), list[Item]()
        for memory in fresh:
            check = checks[memory.id]
            line = memory_line(memory, self.now, [*labels(memory), *check.labels], room)
            rank = priority(memory) if callable(priority) else priority
            items.append(Item(line, memory.id, rank + (rank > NEEDED) * 0.3 * len(items)))
        return items

    def _repeats(self, memory: Memory) -> bool:
        """Machines that were apart may each have stored the same words."""
        key = (memory.kind, memory.trust, memory.colleague, str(memory.data.get("check")))
        if (worded := (*key, *memory.text.split())) in self._worded:
            self.left_out[memory.id] = "said already"
            return True
        self._worded.add(worded)
        return False
