"""What a section of the briefing is made of, and what a session has been shown."""

from __future__ import annotations

import os
import time
from functools import cached_property

from quoth.access.other_projects import own_view
from quoth.delivery.briefing.lines import ROOM, memory_line
from quoth.hosts import all_hosts, host_of
from quoth.ledger.store import session_state
from quoth.memories.evidence.recheck import recheck

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable, Sequence

    from quoth.access.context import Context
    from quoth.access.projects import Place
    from quoth.delivery.briefing.sessions import SessionLines
    from quoth.ledger.records import Memory


# Lower goes in first. Up to NEEDED, an item may take the briefing past its aim, up to its cap.
URGENT, NEEDED, USEFUL, USUAL = 0, 2, 4, 6

_MOST = 400

_MAX_READ = 200_000
_PUNCTUATION = str.maketrans(dict.fromkeys("`*_\"'’“”.,;:!()#>-。、", " "))
_FILLERS = ("please ", "also ", "and ", "remember ", "that ", "from now on ")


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

    `searchable` is the gate's answer, taken once. `view` is the part of it that is this project's:
    another one's sessions, rules and blocks are not the agent's own, though it may read them.
    """

    def __init__(self, ctx: Context, host: str | None, caught_up: bool, cap: int) -> None:
        self.cap = cap
        self.ctx = ctx
        self.now = time.time()
        self.searchable = ctx.searchable
        self.view = own_view(ctx, self.searchable) if ctx.project else self.searchable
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


# What the host's own instruction files already tell the agent.


class InstructionFiles:
    """With no `host`, those of any host. With one that is not known, `AGENTS.md`."""

    def __init__(self, place: Place | None, host: str | None) -> None:
        self._folders = {place.root, place.folder} if place else set()
        self._host = host

    def say(self, text: str) -> bool:
        """Whether a sentence there starts with these words: "do not X" does not say "X"."""
        return bool(self._said) and len(text) < 1000 and _sentences(text) in self._said

    @cached_property
    def _said(self) -> str:
        hosts = [host_of(self._host)] if self._host else all_hosts().values()
        texts = {host.instructions(self._read_here).strip() for host in hosts}
        texts |= {_read("", host.user_instruction_file) for host in hosts}
        return _sentences("\n".join(texts)) if any(texts) else ""

    def _read_here(self, name: str) -> str:
        return "\n".join(filter(None, (_read(folder, name) for folder in self._folders)))


def _sentences(text: str) -> str:
    lines = text.lower().replace(". ", "\n").replace(": ", "\n").translate(_PUNCTUATION).split("\n")
    plain = []
    for line in filter(None, (" ".join(line.split()) for line in lines)):
        for filler in _FILLERS:
            line = line.removeprefix(filler)
        plain.append(line)
    return "\n" + " \n".join(plain) + " "


def _read(folder: str, name: str) -> str:
    path = os.path.join(folder, os.path.expanduser(name))
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read(_MAX_READ)
    except OSError:
        return ""
