"""Storing another product's items: once each, for the same readers, with no trust of theirs."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Callable
from itertools import islice
from typing import Any

from quoth.access import entities
from quoth.access.context import Context
from quoth.access.gate import AGENT
from quoth.access.off import Stretch, overlaps, stretches
from quoth.access.policy import may_change
from quoth.access.projects import known_project
from quoth.capture.store_turns import label
from quoth.errors import Invalid
from quoth.ledger.payloads import Meta
from quoth.ledger.records import PUBLIC, SPEAKERS, Event, Memory, Record, Turn, derive_id, pair
from quoth.ledger.redaction import redact
from quoth.ledger.store import reads, roster, ungated, withheld, writes
from quoth.memories.blocks import CONTEXT, check_size, normal_label
from quoth.memories.evidence import facts, project_files
from quoth.memories.write import MAX_TEXT, draft, store_memories
from quoth.sharing.importers.run import ImportReport, Options, place_all
from quoth.sharing.importers.source import Item, Key, Origin, Skip, Source

_BATCH = 500
# These know an item by a file's name or a digest of its text, which its id must not confirm.
_NAMED_BY_WORDS = ("claude-memory", "daimon", "haeres")
_YEAR_3000 = 32_503_680_000  # every system can print the times from 1970 to then

Importer = Callable[[Context, str, Options], ImportReport]


def product(name: str) -> Callable[[Callable[[str], Source]], Importer]:
    """Make a format's entry in the table from a function that reads it."""
    return lambda read: lambda ctx, path, options: _Import(ctx, name, options).run(read(path))


class _Import:
    def __init__(self, ctx: Context, format: str, options: Options) -> None:
        self.ctx = ctx.replace(session=None)
        self.format = format
        self.options = options
        self.report = ImportReport(dry_run=options.dry_run)
        self.contexts: dict[Origin | None, Context] = {None: self.ctx}
        self.off: dict[Origin | None, list[Stretch]] = {}

    def run(self, source: Source) -> ImportReport:
        self.places = place_all(self.ctx, source.origins, self.options)
        read = 0
        while batch := list(islice(source.items, _BATCH)):
            groups: dict[tuple[Origin | None, str], list[Item]] = defaultdict(list)
            for item in batch:
                if isinstance(item, Skip):
                    self.report.skipped[item.reason] += 1
                elif reason := self.obstacle(item):
                    self.report.skipped[reason] += 1
                else:
                    item.session = label(item.session) if item.session else None
                    groups[item.origin, self.scope(item)].append(item)
            for (origin, scope), items in groups.items():
                self.take(self.at(origin), origin, scope, items)
            self.options.progress(read := read + len(batch))
        return self.report

    def obstacle(self, item: Item) -> str | None:
        if not isinstance(item.text, str) or not item.text.replace("\0", "").strip():
            return "no text"
        if len(item.text) > MAX_TEXT:
            return f"longer than {MAX_TEXT:,} characters"
        if not all(0 <= time < _YEAR_3000 for time in (item.time, item.ended or 0)):
            return "dated before 1970 or after 2999"
        try:
            json.dumps([item.data, item.claims], allow_nan=False)
        except (TypeError, ValueError):
            return f"damaged {item.kind}"
        if item.scope == "board" and not self.ctx.caller.may_read([pair(self.ctx.guild.id)]):
            return "a post, and this agent does not hold the guild's key"
        if not (origin := item.origin):
            return self.was_off(item) if self.ctx.remembering else "this project is not remembered"
        if origin not in self.places:
            if origin.name not in self.report.unplaced:
                self.report.unplaced.append(origin.name)
            return f"the project {origin.name!r} is not placed"
        here = self.ctx.place
        if self.ctx.role == AGENT and not (here and here.path == self.places[origin].path):
            return "another project's, which only the user can import"
        if not self.at(origin).remembering:
            return f"{origin.name!r} is not remembered"
        return self.was_off(item)

    def was_off(self, item: Item) -> str | None:
        if item.origin not in self.off:
            ctx = self.at(item.origin)
            self.off[item.origin] = stretches(ctx.db, ctx.guild, ctx.project, ctx.place)
        was_off = overlaps(self.off[item.origin], item.time)
        return "from while its project was off" if was_off else None

    def at(self, origin: Origin | None) -> Context:
        if origin and origin not in self.contexts:
            place, here = self.places[origin], self.ctx.place
            same = here and here.path == place.path
            # Entering a place makes it a project, which a dry run must not do.
            self.contexts[origin] = self.ctx if same or self.options.dry_run else self.ctx.at(place)
        return self.contexts[origin]

    def id(self, key: Key, *more: object) -> str:
        plain = derive_id("import", self.format, self.ctx.guild.person, *key, *more)
        # What version 0.1.0 imported keeps its id, so that it is not imported a second time.
        if self.format not in _NAMED_BY_WORDS or writes.known(self.ctx.db, [plain]):
            return plain
        return withheld.keyed_digest(self.ctx.db, plain)

    def keep_apart(self, origin: Origin, items: list[Item]) -> None:
        """A key that another project has taken, such as a file's name, is made this one's own."""
        db = self.ctx.db
        project = known_project(db, self.ctx.guild, self.places[origin]) or ""
        own = roster.aliases(db, [project])
        keys = {self.id(k): k for i in items for k in (i.key, i.replaces, i.successor) if k}
        found = ungated.by_ids(db, list(keys)).values()
        taken = {keys[r.id]: (*keys[r.id], project) for r in found if r.project not in (None, *own)}
        for item in items:
            item.key = taken.get(item.key, item.key)
            item.replaces = item.replaces and taken.get(item.replaces, item.replaces)
            item.successor = item.successor and taken.get(item.successor, item.successor)

    def take(self, ctx: Context, origin: Origin | None, scope: str, items: list[Item]) -> None:
        if origin:
            self.keep_apart(origin, items)
        forgotten = set(filter(ctx.forgot, {item.session for item in items} - {None}))
        by_id = {self.id(item.key): item for item in items if item.session not in forgotten}
        known = writes.known(ctx.db, list(by_id))
        readable = ctx.readable
        # Only what the caller may read is ever changed, whatever ids a file makes up.
        standing = {r.id: r for r in reads.by_ids(ctx.db, readable, list(known))}
        new = {id: item for id, item in by_id.items() if id not in known}
        replaced = {}
        for id, record in standing.items():
            if by_id[id].mutable and (edit := self.edit(ctx, readable, record, by_id[id])):
                new[edit[0]], replaced[edit[0]] = by_id[id], edit[1]
        self.report.known += len(items) - len(new)
        self.report.added.update("turn" if i.kind in SPEAKERS else i.kind for i in new.values())
        if self.options.dry_run:
            self.report.pending += sum(self.waits(item) for item in new.values())
            return
        for item in new.values():
            check_fact(ctx, item)
        with ctx.db:
            place = self.audience(ctx, origin, scope)
            ctx = ctx.replace()  # that may have made a key, which the person now holds
            changed = {id: by_id[id] for id, r in standing.items() if _may_change(ctx, r)} | new
            writes.append(ctx.db, [e for id, i in changed.items() for e in self.events(id, i)])
            turns, drafts = [], defaultdict(list)
            for id, item in new.items():
                fields = place | {"id": id, "time": item.time, "session": item.session}
                if item.kind in SPEAKERS:
                    turns.append(self.turn(item, fields))
                else:
                    # What waits for review reaches the person's other agents only once approved.
                    kept = ":" in scope or (scope != "agent" and not self.waits(item))
                    fields["subject"] = replaced.get(id) or self.predecessor(ctx, item)
                    drafts[place["audience"][0] * kept].append(self.memory(item, fields))
            writes.append(ctx.db, turns)
            for kept_for, memories in drafts.items():
                # They get no anchors: today's code is not what they spoke of.
                stored = store_memories(
                    ctx, memories, merge=False, anchored=True, kept_for=kept_for
                )
                self.report.pending += sum(memory.status == "pending" for memory in stored)

    def edit(
        self, ctx: Context, readable: list[int], first: Record, item: Item
    ) -> tuple[str, str] | None:
        """If the source has reworded an item: the id for the new words, and for the last ones."""
        last, number = first, 1
        while found := reads.by_ids(ctx.db, readable, [self.id(item.key, number)]):
            if last.forgotten:
                return None
            last, number = found[0], number + 1
        if last.status not in ("live", "pending") or _says(last, item.text):
            return None
        return self.id(item.key, number), last.id

    def predecessor(self, ctx: Context, item: Item) -> str | None:
        if not item.replaces:
            return None
        id = self.id(item.replaces)
        hidden = writes.known(ctx.db, [id]) and not reads.by_ids(ctx.db, ctx.readable, [id])
        return None if hidden else id

    def scope(self, item: Item) -> str:
        """The scope that an item is stored with.

        Only a person's import keeps an audience wider than one agent.
        Anyone may post to the board, though, and anyone may propose a block.
        """
        wide = item.scope in ("owner", "owner-project", "guild") and item.kind != "block"
        return "agent" if wide and not self.ctx.caller.is_person else item.scope

    def waits(self, item: Item) -> bool:
        if item.kind in (*SPEAKERS, "letter"):
            return False
        proposed = self.scope(item).startswith("owner") and not self.ctx.caller.is_person
        reviewed = item.kind == "rule" or self.ctx.config["review"] == "all"
        return item.status == "pending" or proposed or reviewed

    def audience(self, ctx: Context, origin: Origin | None, scope: str) -> dict[str, Any]:
        """The `audience` and `project` of records in a scope."""
        if scope == "agent":
            return {"audience": [ctx.private], "project": ctx.project}
        type, _, id = scope.partition(":")
        key = ctx.guild.person if scope.startswith("owner") else ctx.guild.id
        if id and not roster.facts(ctx.db, key := self.id((type, id))):
            name = f"{self.format} {id[:24]}"
            entities.create(ctx.db, type, name, ctx.guild.person, key, guild=ctx.guild.id)
        project = ctx.project if origin or scope == "owner-project" else None
        return {"audience": [pair(key, project or PUBLIC)], "project": project}

    def turn(self, item: Item, fields: dict[str, Any]) -> Turn:
        # A file that an agent hands in cannot speak for the user.
        speaker = "program" if item.kind == "user" and self.ctx.role == AGENT else item.kind
        author = self.ctx.caller.id
        meta: Meta = {"host": self.format}
        return Turn(kind=speaker, text=item.text, author=author, meta=meta, **fields)

    def memory(self, item: Item, fields: dict[str, Any]) -> Memory:
        meta: Meta = {"imported": self.format}
        if isinstance(item.importance, int):
            meta["importance"] = min(max(item.importance, 1), 10)
        if item.status == "pending":
            meta["pending"] = True
        tags = item.data.get("tags") or []
        tags = sorted(set(map(str, tags if isinstance(tags, list) else [tags])))
        data = _filled(item.data | {"source": _filled(item.claims), "tags": tags})
        trust = "verified" if "fact" in data else "inferred"
        return draft(self.ctx, item.text, item.kind, trust=trust, meta=meta, data=data, **fields)

    def events(self, id: str, item: Item) -> list[Event]:
        """The events that give an imported item its state.

        They follow nothing, and have ids of their own, so that a later choice here stands.
        """
        happened: dict[str, Meta] = {"pinned": {}} if item.pinned else {}
        if item.status == "superseded" and item.successor:
            happened["superseded"] = {"by": self.id(item.successor)}
        elif item.status == "closed":
            happened["closed"] = {}
        at, author = item.ended or item.time, self.ctx.caller.id
        return [
            Event(id=derive_id(id, kind), kind=kind, time=at, author=author, subject=id, meta=meta)
            for kind, meta in happened.items()
        ]


def _says(record: Record, text: str) -> bool:
    return record.text == text.strip() or record.text == redact(text).strip()


def _may_change(ctx: Context, record: Record) -> bool:
    return isinstance(record, Memory) and may_change(ctx, record, "close")


def _filled(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value or value is False}


def block(
    owner: str, label: str, text: str, time: float, scope: str, origin: Origin | None = None
) -> Item:
    """One that is too long is kept whole, as a note. `context` is the project's, as here."""
    item = Item((owner, "block", label), "block", text, time, origin, scope, mutable=True)
    try:
        label = normal_label(re.sub(r"[^\w-]+", "-", label.strip())[-40:].lstrip("-"))
        check_size(label, text or "")
        item.data["label"] = label
    except Invalid:
        item.kind, item.data["tags"] = "note", ["block", label]
    if label == CONTEXT:
        item.scope = "agent"
    return item


def check_fact(ctx: Context, item: Item) -> None:
    """Give a true claim quoth's wording and check. Close one that its file contradicts."""
    claimed = item.claims.get("fact")
    if not claimed or item.status != "live" or not ctx.place:
        return
    root, value = ctx.place.root, claimed["value"]
    if not os.path.isfile(path := os.path.join(root, claimed["path"])):
        return
    try:
        path = project_files.resolve(ctx, path)
        if claimed["format"] == "line":
            claim = facts.establish(root, path, line=value)
        else:
            key = "".join(
                f"[{part}]" if isinstance(part, int) else f".{part}" for part in claimed["selector"]
            )
            said = value if isinstance(value, str) else json.dumps(value)
            claim = facts.establish(root, path, key=key.removeprefix("."), value=said)
    except Invalid:
        item.status = "closed"
    else:
        item.text, item.data = facts.wording(claim), {"fact": claim, "files": [claim["path"]]}
