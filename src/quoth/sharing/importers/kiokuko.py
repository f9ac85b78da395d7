"""Kiokuko, the memory plugin of Hermes: its database, or its JSON export."""

import json
import time
from collections.abc import Iterable, Iterator
from typing import Any

from quoth.errors import Invalid
from quoth.sharing.importers.save import product
from quoth.sharing.importers.source import (
    FORGOTTEN,
    REJECTED,
    Item,
    Items,
    Key,
    Origin,
    Row,
    Skip,
    Source,
    Tables,
    each,
    elements,
    existing,
    parse_time,
    read_chunks,
)

_OWNER = "profile-owner"
_KINDS = {
    "decision": "decision",
    "lesson": "lesson",
    "experience": "experience",
    "identity": "fact",
    "environment_fact": "fact",
    "project_fact": "fact",
}
# Entries in conflict are withheld until a person chooses, which is what review is for.
_STATES = {"active": "live", "conflicted": "pending", "superseded": "closed", "expired": "closed"}


@product("kiokuko")
def read(source: str) -> Source:
    path = existing(source, "kiokuko/kiokuko.db", "kiokuko.db")
    if path.suffix.lower() != ".json":
        return _Store(Tables(path, "Kiokuko", "memory_entries")).source()

    def rows() -> Iterator[Any]:
        return elements(read_chunks(path), "entries", path)

    if not any(isinstance(row, dict) and "claim" in row for row in rows()):
        raise Invalid(f"{path} holds no Kiokuko entries. Give kiokuko.db, or export it again.")
    store = _Store(None)
    origins = store.origins(row for row in rows() if isinstance(row, dict))
    return Source(origins, each(rows(), store.entry, "entry"))


class _Store:
    def __init__(self, tables: Tables | None) -> None:
        self.tables = tables
        self.own_chats = {row["id"] for row in self.all("conversations", "WHERE platform = 'cli'")}
        joined = (
            "JOIN turn_snapshots USING (profile_key, session_id, turn_id) GROUP BY workspace_id"
        )
        self.folders = {
            row["workspace_id"]: row["canonical_root"] for row in self.all("snapshot_roots", joined)
        }
        later = self.all("memory_entries", "WHERE supersedes_id IS NOT NULL")
        self.successors = {row["supersedes_id"]: row["id"] for row in later}

    def all(self, table: str, rest: str = "", *parameters: object) -> Iterable[Row]:
        return self.tables.all(table, rest, *parameters) if self.tables else ()

    def source(self) -> Source:
        def items() -> Items:
            yield from each(self.all("memory_entries", "ORDER BY created_at"), self.entry, "entry")
            yield from each(self.all("memory_candidates"), self.candidate, "candidate")

        origins = self.origins(self.all("memory_entries"))
        origins += self.origins(self.all("memory_candidates", "WHERE state = 'pending'"))
        return Source(origins, items())

    def origins(self, rows: Iterable[Row]) -> list[Origin]:
        return list(dict.fromkeys(filter(None, map(self.origin, rows))))

    def origin(self, row: Row) -> Origin | None:
        if "workspace" not in str(row.get("scope_type") or row.get("proposed_scope_type")):
            return None
        folder = self.folders.get(workspace := str(row.get("workspace_id")))
        return Origin(folder or workspace, folder)

    def item(self, key: Key, row: Row, kind: str, text: str, scope_type: str) -> Item:
        if scope_type in ("profile", "workspace"):
            scope = "guild"
        elif scope_type.startswith("principal"):
            scope = "owner" if row["principal_id"] == _OWNER else f"person:{row['principal_id']}"
        elif scope_type.startswith("conversation"):
            chat = row["conversation_id"]
            scope = "owner" if chat in self.own_chats else f"chat:{chat}"
        else:
            raise ValueError(scope_type)
        created = parse_time(row["created_at"], time.time())
        item = Item(key, _KINDS.get(kind, "note"), text, created, self.origin(row), scope)
        item.data["tags"] = [kind] if kind not in ("statement", item.kind) else []
        item.claims = {"trust": row.get("epistemic_status"), "subject": row.get("subject_key")}
        return item

    def entry(self, row: Row) -> Items:
        if row["state"] == "revoked":
            yield FORGOTTEN
            return
        *earlier, item = versions = self.versions(row)
        for old, new in zip(earlier, versions[1:], strict=True):
            old.status, old.ended = "superseded", new.time
            old.successor, new.replaces = new.key, old.key
        item.status, item.pinned = _STATES[row["state"]], bool(row.get("pinned"))
        item.ended = parse_time(row.get("updated_at"), item.time)
        if until := row.get("valid_until"):
            item.claims["valid_until"] = until
            if parse_time(until, 0) <= time.time():
                item.status, item.ended = "closed", parse_time(until, 0)
        if row["state"] == "superseded" and row["id"] in self.successors:
            item.status, item.successor = "superseded", (self.successors[row["id"]], 0)
        current = ("WHERE entry_id = ? AND entry_revision = ?", row["id"], row["current_revision"])
        for fact in self.all("verified_facts", "WHERE entry_id = ?", row["id"]):
            if row["epistemic_status"] == "file_verified":
                item.claims["fact"] = predicate = json.loads(fact["predicate_json"])
                item.text = _worded(predicate)
        for experience in self.all("experiences", *current):
            parts = json.loads(experience["structure_json"])
            names = ("situation", "observation", "action", "outcome", "inference")
            lines = [f"{n.title()}: {parts[n]}" for n in names if isinstance(parts.get(n), str)]
            item.text = "\n".join(lines) or item.text
        yield from versions

    def versions(self, row: Row) -> list[Item]:
        """One item for each wording that the entry has had, all within its present scope."""
        wordings: list[tuple[str, str]] = []
        for revision in self.all(
            "memory_revisions", "WHERE entry_id = ? ORDER BY revision", row["id"]
        ):
            claim = json.loads(revision["snapshot_json"])["claim"]
            if not wordings or wordings[-1][0] != claim:
                wordings.append((claim, revision["created_at"]))
        if not wordings or wordings[-1][0] != row["claim"]:
            wordings.append((row["claim"], row["updated_at" if wordings else "created_at"]))
        return [
            self.item(
                (row["id"], n), row | {"created_at": at}, row["kind"], claim, row["scope_type"]
            )
            for n, (claim, at) in enumerate(wordings)
        ]

    def candidate(self, row: Row) -> Items:
        if row["state"] in ("accepted", "merged"):  # it is an entry now
            return
        if row["state"] != "pending":
            yield REJECTED
        elif row["proposal_action"] not in ("propose", "correct"):
            yield Skip("a pending request to forget, pin or expire")
        else:
            kind, scope = row["proposed_kind"], row["proposed_scope_type"]
            item = self.item((row["id"],), row, kind, row["proposed_claim"], scope)
            item.status = "pending"
            for target in self.all("memory_entries", "WHERE id = ?", row["target_entry_id"]):
                item.replaces = self.versions(target)[-1].key
            yield item


def _worded(predicate: Row) -> str:
    path, selector, value = predicate["path"], predicate["selector"], predicate["value"]
    value = json.dumps(value, ensure_ascii=False)
    if predicate["format"] == "line":
        return f"{path} has the line {value}"
    return f"In {path}, {'.'.join(map(str, selector))} is {value}"
