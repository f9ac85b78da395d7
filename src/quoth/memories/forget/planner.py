"""Working out what a `forget` would erase. Nothing here changes the ledger."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable

from quoth.access.context import Context
from quoth.access.policy import governs, require_say
from quoth.access.roster.projects import find_project
from quoth.errors import Ambiguous, Invalid, NotFound
from quoth.ledger.payloads import Evidence, Place
from quoth.ledger.records import Event, Memory, Record, unpair
from quoth.ledger.store import erasure, roster, writes
from quoth.memories.forget.plan import Plan, Span, Wording, is_statement, texts_of
from quoth.memories.forget.team_copies import spare_team_copies
from quoth.memories.letters import board_folder
from quoth.memories.read import get_record

MIN_TEXT = 3
# A memory shorter than this ("yes", "port 80") is too likely to be elsewhere by chance.
_MIN_REPEAT = 8
# A summary may cut a sentence short, so in what derives from its turn the opening is enough.
_OPENING = 24
_VOIDED = ("closed", "superseded", "reopened", "pinned", "unpinned", "noted")


def preview(
    ctx: Context,
    *,
    id: str | None = None,
    session: str | None = None,
    project: str | None = None,
    text: str | None = None,
) -> Plan:
    """The plan for exactly one of a record's id, a session, a project's name or id, or a text.

    By id, the copies and echoes of the record go too. By text, all that holds it goes.
    """
    ctx.caller.require_person("forget")
    if sum(choice is not None for choice in (id, session, project, text)) != 1:
        raise Invalid("Say what to forget: one of an id, a session, a project or a text.")
    board_folder.exchange(ctx)
    planner = _Planner(ctx)
    asked = None if id is None else get_record(ctx, id)
    if asked:
        planner.add_record(asked)
    elif session is not None:
        planner.add_session(session.strip())
    elif project is not None:
        planner.add_project(find_project(ctx, project))
    elif text is not None:
        planner.add_text(text)
    return spare_team_copies(ctx, planner.finished(), asked)


class _Planner:
    def __init__(self, ctx: Context) -> None:
        self.ctx = ctx
        self.reach = ctx.readable
        self.plan = Plan()
        self.openings: list[str] = []
        self.verdicts: dict[tuple[str, ...], bool] = {}

    def add_record(self, record: Record) -> None:
        require_say(self.ctx, record, "forget")
        self.plan.records[record.id] = earlier = record
        # A session's earlier checkpoints hold much the same words.
        while "checkpoint" in earlier.meta and earlier.subject:
            if not (found := erasure.by_id(self.ctx.db, earlier.subject)) or not self._add(found):
                break
            earlier = found
        quotes = record.evidence if isinstance(record, Memory) else []
        events = writes.events_on(self.ctx.db, record.id)
        said_again = [event.meta["said"] for event in events if "said" in event.meta]
        for evidence in quotes + said_again:
            if evidence.get("turn") and evidence.get("span") and not record.colleague:
                self._blank_quote(record, evidence)
        for text in dict.fromkeys([record.text, *_quotes(record)]):
            self.openings.append(text[:_OPENING])
            if len(text.strip()) >= _MIN_REPEAT and "proposes" not in record.meta:
                self._add_repeats(record, Wording(text, whole_words=True))

    def add_text(self, text: str) -> None:
        if len(text.strip()) < MIN_TEXT and (text.isascii() or not text.strip()):
            raise Invalid(f"Give at least {MIN_TEXT} characters of the text to forget.")
        wording = Wording(text, whole_words=False)
        for record in self._holding(wording):
            self._add_match(record, wording)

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
            opens = any(opening in text for opening in self.openings for text in texts_of(record))
            if record.id in plan.spared and is_statement(record):
                opens = self._loses_its_quote(record)
            if opens or "checkpoint" in record.meta:
                self._add(record)
        fresh = list(plan.records)
        while fresh:
            derived = {r.id: r for r in erasure.derived_from(db, self.reach, fresh)}
            fresh = list(derived.keys() - plan.records.keys())
            plan.records.update(derived)
        for id in (*plan.records, *plan.spans):
            plan.spared.pop(id, None)
        return plan

    def _loses_its_quote(self, memory: Record) -> bool:
        return any(
            start < evidence["span"][1] and evidence["span"][0] < end
            for evidence in memory.data.get("evidence", ())
            for start, end in self.plan.spans.get(evidence.get("turn", ""), ())
        )

    def _add_all(self, records: Iterable[Record]) -> None:
        for record in records:
            if isinstance(record, Event):
                if record.kind in _VOIDED and self._may(record):
                    self.plan.voided[record.id] = record
            elif self._add(record) and record.project and record.session:
                self.plan.sessions.add((record.project, record.session))

    def _add_repeats(self, origin: Record, wording: Wording) -> None:
        """Copies and echoes of a record's text. Statements that merely hold it are left.

        So forgetting "deploy on Fridays" keeps "Do not deploy on Fridays", and its evidence.
        """
        found = self._holding(wording)
        near = list(filter(self._nearness(origin), found))
        others = [r for r in near if is_statement(r) and not _is_copy(r, wording)]
        longer = {quote for other in others for quote in _quotes(other)}
        left = {record.id for record in others}
        for record in near:
            if record.id not in left:
                self._add_match(record, wording, longer)
        self.plan.spared |= {record.id: record for record in found}

    def _nearness(self, origin: Record) -> Callable[[Record], bool]:
        """Its own project and readers; for what was shared, every conversation too."""
        db, readers = self.ctx.db, set(origin.readers)
        projects = roster.aliases(db, [origin.project or ""])
        types = [roster.facts(db, unpair(pair)[0]).get("type") for pair in readers]
        travelled = types != ["agent"]

        def is_near(record: Record) -> bool:
            is_beside = record.project in projects or not readers.isdisjoint(record.readers)
            return is_beside or (travelled and not is_statement(record))

        return is_near

    def _holding(self, wording: Wording) -> list[Record]:
        self.plan.patterns.append(wording.pattern)
        candidates = erasure.holding(self.ctx.db, self.reach, wording.longest_word)
        found = []
        for record in filter(wording.is_in, candidates):
            if record.type == "event" and record.audience:  # on an agent, a project or the guild
                self.plan.in_names = True
            else:
                found.append(record)
        return found

    def _add_match(self, record: Record, wording: Wording, outside: Collection[str] = ()) -> None:
        if not wording.is_in(record, outside):
            return
        if isinstance(record, Memory) or wording.is_in_data(record):
            self._add(record)
        elif self._may(record):
            self._blank(record.id, record.readers, wording.spans(record.text, outside))

    def _blank_quote(self, memory: Record, evidence: Evidence | Place) -> None:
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


def _is_copy(memory: Record, wording: Wording) -> bool:
    return any(map(wording.is_all_of, [memory.text, *_quotes(memory)]))


def _quotes(record: Record) -> list[str]:
    return [evidence["quote"] for evidence in record.data.get("evidence", ())]
