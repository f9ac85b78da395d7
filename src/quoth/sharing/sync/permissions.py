"""Who sent records from elsewhere, and why one is refused. Each check gives None if it is not."""

from __future__ import annotations

from collections.abc import Iterable

from quoth.access.context import Context
from quoth.access.gate import PERSON
from quoth.access.policy import TeamRights, governs, needs_review
from quoth.access.roster.teams import is_admin
from quoth.access.scopes import NOT_FOR_TEAMS, is_for_teams
from quoth.ledger.kinds import OPEN_WORK
from quoth.ledger.records import MARKS, Event, Memory, Record, pair, unpair
from quoth.ledger.state import is_tombstone
from quoth.ledger.store import roster, ungated
from quoth.ledger.store.database import Database

NOT_YOURS = "it is in someone else's name"
NOT_CLEARED = "you are not cleared for its audience"
NEEDS_PERSON = "only a person can do that"
NO_SUBJECT = "what it is about is not here"
NOT_BACK = "the team's memory that it erases is not here"
NO_RIGHT = "the team no longer clears you for that project"
TAKEN = "its id is in use"
SOURCE_TAKEN = "someone else uses the id of what it comes from"

_LIFECYCLE = ("closed", "reopened", "superseded", "pinned", "unpinned")

# Facts that only creation, or an action of their own, may write.
_FIXED = ("created", "type", "root", "guild", "project", "successor")
_RIGHTS = ("right:", "revoked:", "link:", "admin:")
_SIGNS = ("path:", "left:", "mark:", "url:", "commit:")  # by which a project is known
_ONLY_ADMINS = "only an admin of the team can do that"


# The sender of records from elsewhere: one person, and all that they are root of.


def owned_by(db: Database, person: str) -> set[str]:
    """Every id of a person, and of all that they are root of."""
    selves = roster.aliases(db, [person])
    return roster.aliases(db, [*selves, *roster.having(db, "root", selves)])


def same_person(db: Database, author: str) -> set[str]:
    """Every id that writes for the person behind an author."""
    return owned_by(db, roster.facts(db, author).get("root", author)) | {author}


def rivals(db: Database, record: Record) -> list[Record]:
    """Other people's records that have the id of one of its sources, or name one that is absent.

    A source turn seldom leaves its machine, so its id is known to a team and used by no record.
    """
    if not record.sources or "proposes" in record.meta:
        return []
    own, stored = same_person(db, record.author), ungated.by_ids(db, record.sources)
    unheld = [id for id in record.sources if id not in stored or stored[id].author not in own]
    found = [*stored.values(), *ungated.resting_on(db, unheld)]
    return [other for other in found if other.author not in own]


class Sender:
    """`is_person` is false for a sandbox or a program, which only act for the person."""

    def __init__(self, ctx: Context) -> None:
        self.ctx = ctx.replace()
        self.db = ctx.db
        self.person = ctx.person or ctx.guild.person
        self.is_person = ctx.role == PERSON
        self.in_teams = TeamRights(ctx)
        self.rights = self.in_teams.person
        self.selves = roster.aliases(self.db, [self.person])
        self.own = owned_by(self.db, self.person)
        held = roster.facts_of(self.db, self.rights.keys)
        self.guilds = {id for id, facts in held.items() if facts["type"] == "guild"}
        self.teams = {id for id, facts in held.items() if facts["type"] == "team"}

    def vouches_for(self, record: Record) -> bool:
        """Whether the record is the person's own act, sent by the person."""
        return self.is_person and record.author in self.selves

    def teams_among(self, pairs: Iterable[str]) -> set[str]:
        return self.teams.intersection(unpair(one)[0] for one in pairs)

    def may_address(self, pairs: Iterable[str]) -> bool:
        """Whether each pair is the person's own, or a team's project that they are cleared for."""
        return all(unpair(one)[0] in self.own or self._is_cleared(one) for one in pairs)

    def others_name(self, id: str) -> bool:
        """Whether someone else's records hang on this id, so that its owner could erase them."""
        return any(author not in self.own for _, author in ungated.referrers(self.db, [id]))

    def _is_cleared(self, one: str) -> bool:
        team, project = unpair(one)
        belongs = roster.facts(self.db, project).get("root") == team
        return team in self.teams and belongs and self.rights.may_read([one])


# Why a record that a client sends is refused. Each check gives None if it is not.


def lacks_team_right(sender: Sender, event: Record, subject: Record | None) -> bool:
    """Whether an event would change a memory of a team that no longer clears the sender."""
    rights = sender.in_teams
    if not rights.revoked:
        return False
    if isinstance(event, Event) and is_tombstone(event):
        return not rights.may_erase(event.subject or "", subject)
    return bool(subject and rights.has_lapsed(subject.readers))


def judge_statement(sender: Sender, record: Record) -> str | None:
    asked = [*record.audience, *record.meta.get("shares", ())]
    if not record.audience or not sender.may_address(asked):
        return NOT_CLEARED
    if record.stored_trust == "approved" and record.author not in sender.selves:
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
        guarded = subject.stored_trust == "approved" or subject.kind == "rule"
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
    if action == "moved":
        audience = event.meta.get("shares", ())
        joins_team = sender.teams_among(set(audience) - set(subject.readers))
        is_allowed = event.meta.get("target") in sender.own and sender.may_address(audience)
        return None if is_allowed and not joins_team else NOT_CLEARED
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
    # A team would obey it, and whose memory that is cannot be told until it is here.
    if sender.in_teams.pairs_among(event.audience):
        return NOT_BACK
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


def judge_roster_event(sender: Sender, event: Record) -> str | None:
    facts = roster.facts(sender.db, event.subject or "")
    if event.kind == "created":
        return TAKEN if facts else _judge_creation(sender, event)
    if not facts:
        return NO_SUBJECT
    target = event.meta.get("target", "")
    if event.kind == "set" and (target in _FIXED or _is_our_path(sender, target)):
        return NOT_YOURS
    is_right = event.kind in ("granted", "revoked")
    about = roster.facts(sender.db, target.rpartition(":")[2]) if is_right else facts
    if not about:
        return NO_SUBJECT
    if roster.facts(sender.db, team := about.get("root", "")).get("type") == "team":
        return None if _may_run_team(sender, event, team) else _ONLY_ADMINS
    named = {event.subject, *(unpair(one)[0] for one in event.audience)}
    if is_right or event.kind in ("linked", "transferred"):
        named.add(event.text if event.kind == "transferred" else target.rpartition(":")[2])
    if not named <= sender.own or (event.kind == "set" and target.startswith(_RIGHTS)):
        return NOT_YOURS
    return None if sender.is_person or _is_routine(event, facts) else NEEDS_PERSON


def _may_run_team(sender: Sender, event: Record, team: str) -> bool:
    """Teams change through the API. Their events come by sync to a server that was restored."""
    target = event.meta.get("target", "")
    if not sender.vouches_for(event) or not {unpair(p)[0] for p in event.audience} <= {
        team,
        event.subject,
    }:
        return False
    if event.kind == "set":
        is_label = target.startswith(("member:", "admin:"))
        return is_label and event.subject == team and is_admin(sender.ctx, team)
    invited = f"member:{event.subject}" in roster.facts(sender.db, team)
    joins = invited and event.subject in sender.selves and target == f"key:{team}"
    if (event.kind, target) == ("granted", f"key:{team}"):
        return joins
    return event.kind in ("granted", "revoked") and is_admin(sender.ctx, team)


def _judge_creation(sender: Sender, event: Record) -> str | None:
    subject, facts = event.subject or "", event.meta["facts"]
    is_claimed = subject not in sender.own and roster.aliases(sender.db, [subject]) != {subject}
    if is_claimed or sender.others_name(subject):
        return TAKEN
    rights = {s for s in facts if s.startswith(_RIGHTS) or _is_our_path(sender, s)}
    if facts["type"] == "team":
        founds = (facts["root"], event.audience) == (subject, (pair(subject),))
        allowed = founds and rights == {f"admin:{event.author}"} and sender.vouches_for(event)
    elif rights or (facts["type"] in ("agent", "project") and "guild" not in facts):
        allowed = False
    elif is_admin(sender.ctx, team := facts["root"]):
        allowed = (facts["type"], facts.get("guild"), event.audience) == (
            "project",
            team,
            (pair(team),),
        )
    else:
        named = {facts[slot] for slot in ("root", "guild", "project", "successor") if slot in facts}
        allowed = named | ({unpair(one)[0] for one in event.audience} - {subject}) <= sender.own
    return None if allowed else NOT_YOURS


def _is_routine(event: Record, facts: dict[str, str]) -> bool:
    """What happens by itself when a project is first used."""
    target = event.meta.get("target", "")
    if event.kind == "granted":
        return target in (f"key:{facts.get('guild')}", f"clearance:{facts.get('project')}")
    return event.kind == "set" and target.startswith(_SIGNS)


def _is_our_path(sender: Sender, slot: str) -> bool:
    """A project placed on this machine would have its files read here."""
    return slot.startswith(tuple(f"{kind}{sender.ctx.guild.machine}:" for kind in _SIGNS))
