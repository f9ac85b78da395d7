"""Working out what a `forget` would erase. Nothing here changes the ledger."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable

from quoth.access.context import Context
from quoth.access.policy import governs, require_say
from quoth.access.roster.projects import find_project
from quoth.errors import Ambiguous, Invalid, NotFound
from quoth.ledger.kinds import OPEN_WORK
from quoth.ledger.languages import word_count
from quoth.ledger.payloads import Evidence, Place
from quoth.ledger.records import Event, Memory, Record, unpair
from quoth.ledger.redaction import BLANK, MARK
from quoth.ledger.store import erasure, roster, withheld
from quoth.memories.forget.plan import (
    Plan,
    Span,
    Withheld,
    Wording,
    is_statement,
    odd_words,
    texts_of,
)
from quoth.memories.forget.survivors import add_survivors, repeats_of, spare_team_copies
from quoth.memories.letters import board_folder
from quoth.memories.read import get_record

MIN_TEXT = 3
# A memory shorter than this ("yes", "port 80") is too likely to be elsewhere by chance.
_MIN_REPEAT = 8
# Fewer words than this are said again by chance, and are no echo.
_MIN_ECHO = 4
# A summary may cut a sentence short, so in what derives from its turn the opening is enough.
_OPENING = 24
_MIN_LINE = 20
_VOIDED = ("closed", "superseded", "reopened", "pinned", "unpinned", "noted")


def preview(
    ctx: Context,
    *,
    id: str | None = None,
    session: str | None = None,
    project: str | None = None,
    text: str | None = None,
    everywhere: bool = False,
) -> Plan:
    """The plan for one of a record's id, a session, a project's name or id, or a text.

    By id, the copies and echoes of the record go too, and with `everywhere` its words wherever
    they stand. By text, all that holds it goes; with an id as well, only that record's share.
    """
    ctx.caller.require_person("forget")
    chosen = [
        choice for choice in (session, project, text if id is None else id) if choice is not None
    ]
    if len(chosen) != 1:
        raise Invalid("Say what to forget: one of an id, a session, a project or a text.")
    board_folder.exchange(ctx)
    planner = _Planner(ctx)
    asked = None if id is None else get_record(ctx, id)
    if text is not None:
        planner.add_text(text, only=None if everywhere else asked)
    elif asked:
        planner.add_record(asked, everywhere)
    elif session is not None:
        planner.add_session(session.strip())
    elif project is not None:
        planner.add_project(find_project(ctx, project))
    plan = spare_team_copies(ctx, planner.finished(), asked)
    add_survivors(ctx, plan, lambda memory: memory.id not in planner.named)
    return plan


class _Planner:
    def __init__(self, ctx: Context) -> None:
        self.ctx = ctx
        self.readable = ctx.readable
        self.plan = Plan()
        self.named: set[str] = set()  # memories that go for their words, whoever else said them
        self.blanked: dict[str, Record] = {}
        self.openings: list[str] = []
        self.verdicts: dict[tuple[str, ...], bool] = {}

    def add_record(self, record: Record, everywhere: bool) -> None:
        require_say(self.ctx, record, "forget")
        self._add_named(earlier := record)
        # A session's earlier checkpoints hold much the same words.
        while "checkpoint" in earlier.meta and earlier.subject:
            found = erasure.by_id(self.ctx.db, earlier.subject)
            if not found or not self._add_named(found):
                break
            earlier = found
        quotes = record.evidence if isinstance(record, Memory) else []
        said_again = [e.meta["said"] for e in repeats_of(self.ctx, record) if "said" in e.meta]
        for evidence in quotes + said_again:
            if evidence.get("turn") and evidence.get("span") and not record.colleague:
                self._blank_quote(record, evidence)
        own = list(dict.fromkeys([record.text, *_quotes(record)]))
        self.openings += [text[:_OPENING] for text in own]
        if "proposes" in record.meta:
            return
        whole = [Wording(text, whole_words=True) for text in own if _is_telling(text)]
        parts = [Wording(text, whole_words=True) for text in _excerpts(record) if _is_telling(text)]
        odd = [Wording(word, whole_words=False) for word in odd_words(" ".join(own))]
        holding = self._holding([*odd, *whole, *parts])
        for wording in whole:
            self.plan.wordings.append(wording)
            self._add_repeats(record, wording, holding[wording])
        if everywhere:
            for wording, records in holding.items():
                self._add_everywhere(wording, records, keep_out=wording in odd)

    def add_text(self, text: str, only: Record | None) -> None:
        wording = Wording(text, whole_words=False)
        if len(wording.folded) < MIN_TEXT and (wording.folded.isascii() or not wording.folded):
            raise Invalid(f"Give at least {MIN_TEXT} characters of the text to forget.")
        holding = self._holding([wording], thorough=True)[wording]
        if not only:
            self._add_everywhere(wording, holding, keep_out=True)
            return
        require_say(self.ctx, only, "forget")
        if not wording.is_in(only):
            raise NotFound("That record does not hold those words. `quoth show` prints it.")
        self.openings.append(text[:_OPENING])
        self._add_match(only, wording)

    def add_session(self, wanted: str) -> None:
        found = erasure.sessions_like(self.ctx.db, self.readable, wanted) if wanted else []
        if not found:
            raise NotFound(f"Nothing is stored from a session {wanted!r}. `quoth show` names one.")
        if wanted not in found and found[1:]:
            raise Ambiguous(f"Several sessions match {wanted!r}: {', '.join(found)}.")
        records = list(erasure.of_session(self.ctx.db, self.readable, found[0]))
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
        records = erasure.of_project(self.ctx.db, self.readable, ids)
        # The person's own blocks were only written there.
        self._add_all(r for r in records if r.data.get("label", "context") == "context")

    def finished(self) -> Plan:
        plan, db = self.plan, self.ctx.db
        for record in erasure.derived_from(db, self.readable, list(plan.blanked)):
            if self._shows_what_goes(record):
                self._add(record)
        fresh = list(plan.records)
        while fresh:
            derived = {r.id: r for r in erasure.derived_from(db, self.readable, fresh)}
            fresh = list(derived.keys() - plan.records.keys())
            plan.records.update(derived)
        for record in (*plan.records.values(), *self.blanked.values()):
            if (record.project, record.session) in plan.sessions:
                continue
            if "checkpoint" in record.meta and record.status == "live":
                plan.remade += [] if record.id in self.named else [record]
            elif record.type == "turn" and "turn" not in record.meta:
                plan.withheld.update(self._passages(record))
        return plan

    def _shows_what_goes(self, derived: Record) -> bool:
        """Whether a record that was made from a blanked turn holds any of the blanked words."""
        # A checkpoint cuts and joins its excerpts, so it is made anew wherever its turns are here.
        if "checkpoint" in derived.meta and not self.blanked.keys().isdisjoint(derived.sources):
            return True
        if is_statement(derived) and derived.id in self.plan.found:
            return self._loses_its_quote(derived)
        opens = any(opening in text for opening in self.openings for text in texts_of(derived))
        return opens or self._loses_its_quote(derived)

    def _passages(self, turn: Record) -> Iterable[Withheld]:
        """A turn that is known only by its place in a file would come back once the file shifts."""
        scope = withheld.of_session(turn.session)
        if turn.id not in self.plan.records:
            blanked = [turn.text[start:end] for start, end in self.plan.spans.get(turn.id, ())]
            return [Withheld(scope, text) for text in blanked if _is_telling(text)]
        lines = re.split(rf"\n|{BLANK}+|{re.escape(MARK)}", turn.text)
        # Under its own id, the digest tells this turn from another that takes its place.
        scopes = [scope] if BLANK in turn.text else [scope, turn.id]
        return [
            *(Withheld(one, turn.text, whole=True) for one in scopes),
            *(Withheld(scope, line) for line in lines if len(line.strip()) >= _MIN_LINE),
        ]

    def _loses_its_quote(self, memory: Record) -> bool:
        return any(
            start < evidence["span"][1] and evidence["span"][0] < end
            for evidence in memory.data.get("evidence", ())
            if evidence.get("span")
            for start, end in self.plan.spans.get(evidence.get("turn", ""), ())
        )

    def _add_all(self, records: Iterable[Record]) -> None:
        for record in records:
            if isinstance(record, Event):
                if record.kind in _VOIDED and self._may(record):
                    self.plan.voided[record.id] = record
            elif self._add(record) and record.project and record.session:
                self.plan.sessions.add((record.project, record.session))

    def _add_everywhere(self, wording: Wording, holding: list[Record], *, keep_out: bool) -> None:
        self.plan.wordings.append(wording)
        if keep_out:
            self.plan.keeps_out = True
            self.plan.withheld.add(Withheld(self.ctx.caller.id, wording.text))
        for record in holding:
            self._add_match(record, wording)

    def _add_repeats(self, origin: Record, wording: Wording, holding: list[Record]) -> None:
        """Copies and echoes of a record's text. Statements that merely hold it are left.

        So forgetting "deploy on Fridays" keeps "Do not deploy on Fridays", and its evidence.
        """
        near = list(filter(self._nearness(origin), holding))
        others = {r.id: r for r in near if is_statement(r) and not _is_copy(r, wording)}
        longer = {quote for other in others.values() for quote in _quotes(other)}
        for record in near:
            is_copy = is_statement(record) and record.id not in others
            if is_copy or (not is_statement(record) and _is_echo(origin, wording, record)):
                self._add_match(record, wording, longer)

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

    def _holding(
        self, wordings: list[Wording], *, thorough: bool = False
    ) -> dict[Wording, list[Record]]:
        """What holds each. A `thorough` search also finds letters such as `ﬁ` for `fi`."""
        words = [wording.longest_word for wording in wordings]
        found: dict[Wording, list[Record]] = {wording: [] for wording in wordings}
        for record in erasure.holding(self.ctx.db, self.readable, words, or_unicode=thorough):
            for wording in wordings:
                if not wording.is_in(record):
                    continue
                if record.type == "event" and record.audience:  # on an agent, project or guild
                    self.plan.in_names = True
                else:
                    found[wording].append(record)
                    self.plan.found.setdefault(record.id, (record, wording))
        return found

    def _add_match(self, record: Record, wording: Wording, outside: Collection[str] = ()) -> None:
        """A memory goes whole, unless only its branch holds the words. Anything else is blanked."""
        spans, fields = wording.spans(record.text, outside), set(wording.fields(record, outside))
        if not spans and not fields:
            return
        if "checkpoint" in record.meta:
            self._add(record)
        elif isinstance(record, Memory) and (spans or {name for name, _ in fields} != {"branch"}):
            self._add_named(record)
        elif self._may(record):
            self._blank(record.id, record.readers, spans, record)
            self.plan.fields.setdefault(record.id, set()).update(fields)

    def _blank_quote(self, memory: Record, evidence: Evidence | Place) -> None:
        """The turn may have expired or be on another machine: its tombstone waits for it."""
        turn = erasure.by_id(self.ctx.db, evidence["turn"])
        if not turn or (self.ctx.caller.may_read(turn.readers) and self._may(turn)):
            start, end = evidence["span"]
            self._blank(evidence["turn"], (turn or memory).audience, {(start, end)}, turn)

    def _blank(
        self, id: str, audience: tuple[str, ...], spans: set[Span], record: Record | None
    ) -> None:
        self.plan.spans.setdefault(id, set()).update(spans)
        self.plan.audiences[id] = audience
        if record:
            self.blanked[id] = record

    def _add_named(self, record: Record) -> bool:
        """Its repeats are undone too, so that no session's word can bring it back."""
        if allowed := self._add(record):
            self.named.add(record.id)
            self.plan.voided |= {e.id: e for e in repeats_of(self.ctx, record) if self._may(e)}
        return allowed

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


def _excerpts(record: Record) -> list[str]:
    """What a checkpoint repeats from its session's turns."""
    recap = record.data.get("recap", {})
    quoted = [*recap.get("asked", ()), recap.get("last"), recap.get("answer"), recap.get("closing")]
    parts = [part for said in quoted if said for part in said.get("text", "").split("…")]
    return [part for part in dict.fromkeys(parts) if word_count(part) >= _MIN_ECHO]


def _is_telling(text: str) -> bool:
    return len(text.replace(BLANK, "").strip()) >= _MIN_REPEAT


def _is_echo(origin: Record, wording: Wording, record: Record) -> bool:
    """Whether a record has the words from the same source, and not by chance.

    That is so in the session that said them, and where an agent repeats them afterwards.
    Open work is left out, since people and agents talk of it in its own words.
    """
    is_beside = bool(origin.session) and record.session == origin.session
    if origin.kind in OPEN_WORK:
        return is_beside and origin.stored_trust == "verbatim"
    is_long = word_count(wording.text) >= _MIN_ECHO or not wording.longest_word
    is_later = record.seq > origin.seq or record.time > origin.time
    return is_beside or (is_long and is_later and record.kind != "user")
