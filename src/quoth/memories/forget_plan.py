"""What a `forget` would erase. Nothing here changes the ledger."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from quoth.access.context import Context
from quoth.access.policy import governs, require_say
from quoth.access.registry import find_project
from quoth.memories import board_folder
from quoth.memories.read import get_record
from quoth.model.audience import unpair
from quoth.model.errors import Ambiguous, Invalid, NotFound
from quoth.model.ids import derive_id
from quoth.model.records import Event, Memory, Record
from quoth.store import erasure, ledger, roster

MIN_TEXT = 3
# A memory shorter than this ("yes", "port 80") is too likely to be elsewhere by chance.
_MIN_REPEAT = 8
# A summary may cut a sentence short, so in what derives from its turn the opening is enough.
_OPENING = 24
_VOIDED = ("closed", "superseded", "reopened", "pinned", "unpinned", "noted")
# Fields of `data` that code fills from a fixed list, so that nothing in them was said.
_NOT_SAID = ("speaker", "machine", "turn", "severity", "outcome")

Span = tuple[int, int]


@dataclass
class Plan:
    """`records` go whole, `spans` are blanked in turns and reasons, `voided` events are undone."""

    records: dict[str, Record] = field(default_factory=dict)
    spans: dict[str, set[Span]] = field(default_factory=dict)
    voided: dict[str, Record] = field(default_factory=dict)
    sessions: set[tuple[str, str]] = field(default_factory=set)  # (project, session)
    audiences: dict[str, tuple[str, ...]] = field(default_factory=dict)  # of what has spans
    patterns: list[re.Pattern[str]] = field(default_factory=list)
    in_names: bool = False  # the text is also in a name or the charter, which stay
    left: int = 0  # matches that are someone else's to forget

    @property
    def memories(self) -> list[Memory]:
        return [record for record in self.records.values() if isinstance(record, Memory)]

    @property
    def is_empty(self) -> bool:
        return not (self.records or self.spans or self.voided)

    @property
    def seal(self) -> str:
        """Changes when what would be erased does, so that a confirmation can be bound to it."""
        return derive_id(*sorted({*self.records, *self.spans, *self.voided}))

    def to_json(self) -> dict[str, Any]:
        return {
            "memories": [memory.to_json() for memory in self.memories],
            "turns": sum(record.type == "turn" for record in self.records.values()),
            "passages": len(self.spans.keys() - self.records.keys()),
            "voided": len(self.voided),
            "left": self.left,
            "seal": self.seal,
        }


def preview(
    ctx: Context,
    *,
    id: str | None = None,
    session: str | None = None,
    project: str | None = None,
    text: str | None = None,
    repeats: bool = True,
) -> Plan:
    """The plan for exactly one of a record's id, a session, a project's name or id, or a text.

    By id, whatever repeats the record's text goes too, unless `repeats` is false.
    """
    ctx.caller.require_person("forget")
    if sum(choice is not None for choice in (id, session, project, text)) != 1:
        raise Invalid("Say what to forget: one of an id, a session, a project or a text.")
    board_folder.exchange(ctx)
    planner = _Planner(ctx)
    if id is not None:
        planner.add_record(get_record(ctx, id), repeats)
    elif session is not None:
        planner.add_session(session.strip())
    elif project is not None:
        planner.add_project(find_project(ctx, project))
    elif text is not None:
        planner.add_text(text)
    return planner.finished()


class _Planner:
    def __init__(self, ctx: Context) -> None:
        self.ctx = ctx
        self.reach = ctx.reach
        self.plan = Plan()
        self.openings: list[str] = []
        self.verdicts: dict[tuple[str, ...], bool] = {}

    def add_record(self, record: Record, repeats: bool) -> None:
        require_say(self.ctx, record, "forget")
        self.plan.records[record.id] = earlier = record
        # A session's earlier checkpoints hold much the same words.
        while "checkpoint" in earlier.meta and earlier.subject:
            if not (found := erasure.by_id(self.ctx.db, earlier.subject)) or not self._add(found):
                break
            earlier = found
        quotes = record.evidence if isinstance(record, Memory) else []
        events = ledger.events_on(self.ctx.db, record.id)
        said_again = [event.meta["said"] for event in events if "said" in event.meta]
        for evidence in quotes + said_again:
            if evidence.get("turn") and evidence.get("span") and not record.colleague:
                self._blank_quote(record, evidence)
        for text in dict.fromkeys([record.text, *(evidence["quote"] for evidence in quotes)]):
            self.openings.append(text[:_OPENING])
            if repeats and len(text) >= _MIN_REPEAT and "proposes" not in record.meta:
                self._add_matches(text, whole_words=True)

    def add_text(self, text: str) -> None:
        if len(text.strip()) < MIN_TEXT and (text.isascii() or not text.strip()):
            raise Invalid(f"Give at least {MIN_TEXT} characters of the text to forget.")
        self._add_matches(text, whole_words=False)

    def add_session(self, wanted: str) -> None:
        found = erasure.sessions_like(self.ctx.db, self.reach, wanted) if wanted else []
        if not found:
            raise NotFound(f"Nothing is stored from a session {wanted!r}. `quoth show` names one.")
        if wanted not in found and found[1:]:
            raise Ambiguous(f"Several sessions match {wanted!r}: {', '.join(found)}.")
        records = list(erasure.of_session(self.ctx.db, self.reach, found[0]))
        # Chat files reuse names such as `session_1`: this project's is then the one meant.
        here = roster.aliases(self.ctx.db, [self.ctx.project or ""])
        projects = {record.project for record in records if record.type == "turn"}
        if len(projects) > 1 and not projects & here:
            raise Ambiguous("Several projects have such a session. Run this in the one you mean.")
        if len(projects) > 1:
            records = [r for r in records if here & {r.project, *(unpair(p)[1] for p in r.readers)}]
        self._add_all(records)

    def add_project(self, project: str) -> None:
        ids = roster.aliases(self.ctx.db, [project])
        records = erasure.of_project(self.ctx.db, self.reach, ids)
        # The person's own blocks were only written there.
        self._add_all(r for r in records if r.data.get("label", "context") == "context")

    def finished(self) -> Plan:
        plan, db = self.plan, self.ctx.db
        for record in erasure.derived_from(db, self.reach, list(plan.spans)):
            opens = any(opening in text for opening in self.openings for text in _texts(record))
            if opens or "checkpoint" in record.meta:
                self._add(record)
        fresh = list(plan.records)
        while fresh:
            derived = {r.id: r for r in erasure.derived_from(db, self.reach, fresh)}
            fresh = list(derived.keys() - plan.records.keys())
            plan.records.update(derived)
        return plan

    def _add_all(self, records: Iterable[Record]) -> None:
        for record in records:
            if isinstance(record, Event):
                if record.kind in _VOIDED and self._may(record):
                    self.plan.voided[record.id] = record
            elif self._add(record) and record.project and record.session:
                self.plan.sessions.add((record.project, record.session))

    def _add_matches(self, text: str, *, whole_words: bool) -> None:
        pattern = _pattern(text, whole_words)
        self.plan.patterns.append(pattern)
        word = max(re.findall(r"[A-Za-z0-9]+", text), key=len, default="")[:100]
        for record in erasure.holding(self.ctx.db, self.reach, word):
            in_data = any(map(pattern.search, _strings(record.data)))
            spans = {match.span() for match in pattern.finditer(record.text)}
            if not (in_data or spans):
                continue
            if record.type == "event" and record.audience:  # on an agent, a project or the guild
                self.plan.in_names = True
            elif in_data or isinstance(record, Memory):
                self._add(record)
            elif self._may(record):
                self._blank(record.id, record.readers, spans)

    def _blank_quote(self, memory: Record, evidence: dict[str, Any]) -> None:
        """The turn may have expired or be on another machine: its tombstone waits for it."""
        turn = erasure.by_id(self.ctx.db, evidence["turn"])
        if not turn or (self.ctx.caller.may_read(turn.readers) and self._may(turn)):
            start, end = evidence["span"]
            self._blank(evidence["turn"], (turn or memory).audience, {(start, end)})

    def _blank(self, id: str, audience: tuple[str, ...], spans: set[Span]) -> None:
        self.plan.spans.setdefault(id, set()).update(spans)
        self.plan.audiences[id] = audience

    def _add(self, record: Record) -> bool:
        if allowed := self._may(record):
            self.plan.records[record.id] = record
        return allowed

    def _may(self, record: Record) -> bool:
        key = (record.author, *record.readers)
        if key not in self.verdicts:
            self.verdicts[key] = governs(self.ctx, record)
        self.plan.left += not self.verdicts[key]
        return self.verdicts[key]


def _pattern(text: str, whole_words: bool) -> re.Pattern[str]:
    """The text in any case and spacing. Only scripts that space their words have whole ones."""
    body = r"\s+".join(map(re.escape, text.split()))
    if whole_words:
        body = rf"(?<![A-Za-z0-9]){body}" if text[0].isascii() and text[0].isalnum() else body
        body = rf"{body}(?![A-Za-z0-9])" if text[-1].isascii() and text[-1].isalnum() else body
    return re.compile(body, re.IGNORECASE)


def _texts(record: Record) -> list[str]:
    return [record.text, *_strings(record.data)]


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _strings([item for name, item in value.items() if name not in _NOT_SAID])
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item)
