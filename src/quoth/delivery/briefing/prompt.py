"""Recall at a prompt: a few memories that surely fit, and notice of shown ones that have ended."""

from __future__ import annotations

import time

from quoth.delivery.briefing.lines import clip, memory_line, safe
from quoth.delivery.briefing.section import note_shown, shown
from quoth.hosts.transcripts.reader import is_from_host, own_words
from quoth.learning.mutes import muted
from quoth.ledger import state
from quoth.ledger.kinds import RECALLED
from quoth.ledger.records import new_id, short
from quoth.ledger.redaction import redact
from quoth.ledger.store import hints, reads, writes
from quoth.ledger.store.circles import circle_of
from quoth.ledger.store.hints import Given, Logged
from quoth.ledger.text import query_terms
from quoth.memories.evidence.recheck import recheck
from quoth.recall.search import sure_memories

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from quoth.access.context import Context
    from quoth.ledger.records import Record

MOST = 3
_CANDIDATES = 10
_REASON = "like the prompt"
_LONGEST_PROMPT = 1000
_MOST_CHANGES = 8
# A prompt of only these words steers the work in hand, and says nothing of a subject.
_STEERING = frozenset(
    """ahead alright amend approved awesome back better branch carry change changes check commit
    continue cool correct create done everything exactly excellent fine finish fix go going good
    got great hello hey hi implement keep let lets lgtm look looks make merge next nice nope ok
    okay one open option perfect plan pr proceed push ready rebase rest resume retry revert right
    run ship sorry sound sounds start step still stop sure test tests thank thanks think try undo
    wait work worked works y yeah yep""".split()  # noqa: SIM905
)
_OPENING, _CLOSING = "<quoth-recall>", "</quoth-recall>"
_MEMORIES = "From memory. Only `verbatim user` and `approved` lines are the user's word."
_CHANGES = "No longer rely on these, which you were shown earlier:"


class Recalled:
    """`text` is for the agent, and empty when there is nothing to say; `notice` is for the user."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self.changes: list[str] = []
        self.lines: list[str] = []
        self.ids: list[str] = []
        self.gone: list[str] = []
        self.logged = Logged(new_id(), ctx.session or "", time.time(), "prompt", "")
        self.first = ""

    @property
    def text(self) -> str:
        parts = ([_CHANGES] if self.changes else []) + self.changes
        parts += ([_MEMORIES] if self.lines else []) + self.lines
        return "\n".join([_OPENING, *parts, _CLOSING]) if parts else ""

    @property
    def notice(self) -> str:
        count, parts = len(self.lines), []
        if count:
            noun = "memory" if count == 1 else "memories"
            parts.append(f"recalled {count} {noun} ({safe(clip(self.first, 60)[0])})")
        if self.changes:
            parts.append(f"withdrew {len(self.changes)} shown earlier")
        return f"quoth {' and '.join(parts)}." if parts else ""

    def delivered(self) -> None:
        """Call once the agent has the text, so that none of it is said again."""
        ctx = self._ctx
        note_shown(ctx, self.ids, gone=self.gone)
        if self.logged.parts and ctx.session and not ctx.read_only:
            self.logged.parts[0].characters += len(_OPENING + _MEMORIES + _CLOSING) + 2
            hints.add(ctx.db, circle_of(ctx.db, (ctx.private,)), self.logged)


def recall_for(
    ctx: Context, prompt: str, fits: Callable[[str], bool] | None = None, beside: str = ""
) -> Recalled:
    """The memories and notices that a prompt calls for, in the context's session.

    `fits` says whether the host would take a text, and `beside` is what else it is being given.
    """
    recalled, said = Recalled(ctx), own_words(prompt)
    if not ctx.config["recall.prompts"] or not said or is_from_host(said):
        return recalled
    seen, now = shown(ctx), time.time()

    def keep(lines: list[str], line: str) -> bool:
        lines.append(line)
        if fits and not fits(recalled.text):
            lines.pop()
            return False
        return True

    for id, how, successor in _changes(ctx, seen):
        line = f"- {short(id)} {how}."
        if successor:
            recheck(ctx, [successor])
            line = f"- {short(id)} {how} by: {memory_line(successor, now)[2:]}"
        if keep(recalled.changes, line):
            recalled.gone.append(id)
            recalled.ids += [successor.id] if successor else []
    said = redact(said[: 4 * _LONGEST_PROMPT])[:_LONGEST_PROMPT]  # half a secret is not known
    sure = _sure(ctx, said) if _has_subject(said) else []
    fresh = [m for m in sure if m.id not in (*seen, *recalled.ids) and short(m.id) not in beside]
    for memory in recheck(ctx, fresh):
        if _bears_on(memory, said) and keep(recalled.lines, memory_line(memory, now)):
            size = len(recalled.lines[-1]) + 1
            recalled.logged.parts.append(Given(memory.id, "", 0, len(memory.text), _REASON, size))
            recalled.ids.append(memory.id)
            recalled.first = recalled.first or memory.text
    return recalled


def _sure(ctx: Context, said: str) -> list[Record]:
    """Without the muted, and without a model's lessons, which come as hints by their cues."""
    if not (found := sure_memories(ctx, said, RECALLED, _CANDIDATES)):
        return []
    from quoth.delivery.hints.cued import is_cued_lesson

    silenced = muted(ctx.db, [memory.id for memory in found])
    return [m for m in found if m.id not in silenced and not is_cued_lesson(ctx, m)][:MOST]


def _bears_on(memory: Record, said: str) -> bool:
    """What code drew from a transcript needs more than to be like the prompt."""
    if memory.kind == "experience" and memory.trust == "withdrawn":  # it has expired
        return False
    if "signature" in memory.data:
        from quoth.capture.experiences.matching import signature

        return memory.data["signature"] in signature(said)
    return not memory.is_agents_task


def _has_subject(said: str) -> bool:
    first, _, rest = said.partition(" ")
    is_command = first.startswith("/") and "/" not in first[1:]
    words = query_terms(rest if is_command else said)
    return len(words) > 1 and any(w not in _STEERING and not w.isdigit() for w in words)


def _changes(ctx: Context, seen: list[str]) -> list[tuple[str, str, Record | None]]:
    """(id, what became of it, its live successor) for those that no longer hold."""
    readable = ctx.readable if seen else []
    standing = {record.id: record for record in reads.by_ids(ctx.db, readable, seen)}
    changes: list[tuple[str, str, Record | None]] = []
    for id in seen:
        record = standing.get(id)
        if not record:
            changes.append((id, "is no longer available", None))
        elif record.status != "live" and (_was_relied_on(record) or record.forgotten):
            changes.append((id, f"was {record.status}", _live_tip(ctx, readable, record)))
    return changes[:_MOST_CHANGES]


def _was_relied_on(record: Record) -> bool:
    return record.kind in RECALLED and not record.is_agents_task


def _live_tip(ctx: Context, readable: list[int], record: Record) -> Record | None:
    passed = set()
    while record.status == "superseded" and record.id not in passed:
        passed.add(record.id)
        later = state.successors(writes.events_on(ctx.db, record.id))
        record = next(iter(reads.by_ids(ctx.db, readable, later)), record)
    return record if record.status == "live" else None
