"""Why a turn, a memory or an event on one is refused. None means that it is not."""

from __future__ import annotations

from quoth.access.colleagues import NOT_FOR_TEAMS, is_for_teams
from quoth.access.policy import governs, needs_review
from quoth.model.audience import unpair
from quoth.model.records import MARKS, OPEN_WORK, Memory, Record
from quoth.store import roster
from quoth.sync.sender import NEEDS_PERSON, NO_SUBJECT, NOT_CLEARED, NOT_YOURS, Sender

_LIFECYCLE = ("closed", "reopened", "superseded", "pinned", "unpinned")


def judge_statement(sender: Sender, record: Record) -> str | None:
    asked = [*record.audience, *record.meta.get("shares", ())]
    if not record.audience or not sender.may_address(asked):
        return NOT_CLEARED
    if record.trust == "approved" and record.author not in sender.selves:
        return "an agent's words cannot be marked as approved"
    if not sender.teams_among(record.audience):
        return None
    return _unfit_for_teams(record) if sender.vouches_for(record) else NEEDS_PERSON


def judge_event(sender: Sender, event: Record, subject: Record) -> str | None:
    own, action = subject.author in sender.own, event.kind
    if not own and not sender.rights.may_read(subject.readers):
        return NO_SUBJECT
    if not sender.may_address(set(event.audience) - set(subject.readers)):
        return NOT_CLEARED
    if action in MARKS or action == "noted":
        return None if own or event.meta.get("target") in sender.own else NOT_YOURS
    if action in _LIFECYCLE:
        guarded = subject.trust == "approved" or subject.kind == "rule"
        routine = subject.kind in OPEN_WORK or (own and (sender.is_person or not guarded))
        return None if routine or sender.vouches_for(event) else NEEDS_PERSON
    if own and (action == "held" or (action == "forgotten" and subject.forgotten)):
        return None
    if not sender.vouches_for(event):
        return NEEDS_PERSON
    if not own and not (action in ("forgotten", "unshared") and governs(sender.ctx, subject)):
        return "only its author can do that"
    if not own and subject.type == "event" and subject.audience:
        return "a team's roster is changed with `quoth team`"
    if action != "shared":
        return None
    if not sender.may_address([event.meta["target"]]):
        return NOT_CLEARED
    return _unfit_for_teams(subject) if sender.teams_among([event.meta["target"]]) else None


def judge_lone_tombstone(sender: Sender, event: Record) -> str | None:
    """Its subject never left the machine, but other machines may hold it or read it again."""
    subject = event.subject or ""
    if not sender.vouches_for(event):
        return NO_SUBJECT
    if sender.others_name(subject) or roster.facts(sender.db, subject):
        return NOT_YOURS
    return None if sender.may_address(event.audience) else NO_SUBJECT


def must_wait(sender: Sender, memory: Memory) -> bool:
    """The review policy, for a memory that arrives live."""
    if memory.status != "live" or sender.vouches_for(memory):
        return False
    if memory.is_persons_words:
        return not sender.is_person
    widens = any(unpair(one)[0] in sender.guilds for one in memory.audience)
    return needs_review(sender.ctx, memory, [], widens=widens)


def _unfit_for_teams(record: Record) -> str | None:
    return None if is_for_teams(record) else NOT_FOR_TEAMS
