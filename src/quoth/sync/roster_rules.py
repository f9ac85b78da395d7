"""Why an event on a person, agent, guild, team, chat or project is refused. None if it is not."""

from __future__ import annotations

from quoth.access.teams import is_admin
from quoth.model.audience import pair, unpair
from quoth.model.records import Record
from quoth.store import roster
from quoth.sync.sender import NEEDS_PERSON, NO_SUBJECT, NOT_YOURS, TAKEN, Sender

# Facts that only creation, or an action of their own, may write.
_FIXED = ("created", "type", "root", "guild", "project", "successor")
_RIGHTS = ("right:", "revoked:", "link:", "admin:")
_ONLY_ADMINS = "only an admin of the team can do that"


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
    return event.kind == "set" and target.startswith(("path:", "url:", "commit:"))


def _is_our_path(sender: Sender, slot: str) -> bool:
    """A project placed on this machine would have its files read here."""
    return slot.startswith(f"path:{sender.ctx.guild.machine}:")
