"""What leaves this machine, as the `sync.*` settings say."""

from __future__ import annotations

from quoth.access.context import Context
from quoth.access.gate import PERSON, load_caller
from quoth.model.audience import unpair
from quoth.model.ids import derive_id
from quoth.model.records import Record
from quoth.store import exchange, roster


class Outgoing:
    """A filter over records. When its `fingerprint` changes, the ledger is offered anew."""

    def __init__(self, ctx: Context) -> None:
        self.db = ctx.db
        self.person = load_caller(ctx.db, PERSON, ctx.guild.person)
        self.send = ctx.config["sync.send"]
        held = roster.facts_of(ctx.db, self.person.keys)
        self.groups = {id for id, facts in held.items() if facts["type"] in ("guild", "team")}
        names = {str(name).casefold() for name in ctx.config["sync.skip_projects"]}
        self.kept_home = roster.aliases(
            ctx.db,
            (
                id
                for id, facts in held.items()
                if facts["type"] == "project"
                and (facts.get("name", "").casefold() in names or facts.get("remember") == "off")
            ),
        )
        self.kept_home |= {id for id, f in held.items() if f.get("project") in self.kept_home}
        self.fingerprint = derive_id(self.send, *sorted(self.kept_home))

    def __call__(self, records: list[Record]) -> list[Record]:
        about = [r.subject for r in records if r.type == "event" and r.subject]
        subjects = exchange.by_ids(self.db, about)
        return [r for r in records if r.author in self.person.keys and self._leaves(r, subjects)]

    def _leaves(self, record: Record, subjects: dict[str, Record]) -> bool:
        if is_withdrawal(record):
            return True
        keys = {unpair(one)[0] for one in record.audience}
        if not self.kept_home.isdisjoint({record.project, record.author, *keys}):
            return False
        if record.type == "turn":
            return bool(self.send == "everything")
        if record.type != "event":
            shared = any(unpair(one)[0] in self.groups for one in record.readers)
            return shared or self.send != "shared"
        if subject := subjects.get(record.subject or ""):
            return self._leaves(subject, {})
        named = {record.subject, record.meta.get("target", "").rpartition(":")[2]}
        return bool(record.audience) and self.kept_home.isdisjoint(named)


def is_withdrawal(record: Record) -> bool:
    """It takes back something that may have left before, and holds nothing that was said."""
    if record.type != "event":
        return False
    target = record.meta.get("target", "")
    stops = (target, record.text) == ("remember", "off") or target.startswith("forgot:")
    return record.kind in ("forgotten", "unshared", "revoked") or (record.kind == "set" and stops)
