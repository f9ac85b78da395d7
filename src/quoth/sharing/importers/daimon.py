"""Daimon: a folder of checkpoints, and for each project, logs of what happened to their items."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import Any

from quoth.errors import Invalid
from quoth.sharing.importers.save import product
from quoth.sharing.importers.source import (
    FORGOTTEN,
    REJECTED,
    Item,
    Items,
    Origin,
    Row,
    Skip,
    Source,
    each,
    existing,
    parse_time,
    read_json,
    read_lines,
)

_LISTS = {
    ("working_context", "open_questions"): "question",
    ("working_context", "recent_decisions"): "decision",
    ("epistemic_snapshot", "strong_beliefs"): "fact",
    ("epistemic_snapshot", "uncertainties"): "question",
    ("epistemic_snapshot", "contradictions_flagged"): "gotcha",
}
_STILL_LIVE = ("reopen", "supersede-candidate", "resolving-candidate", "corroborat")
_LOOKALIKES = str.maketrans("аеорсухіјѕкмнтвԁһԛԝοαεικνρτυχβημ", "aeopcyxijskmhtbdhqwoaeikvptuxbnu")
_NO_PROJECT = "(no project)"


@product("daimon")
def read(source: str) -> Source:
    root = existing(source, "checkpoints")
    sessions: dict[str, tuple[str, Path, str]] = {}
    damaged = []
    for path in (
        [root] if root.is_file() else sorted([*root.glob("*.json"), *root.glob("*/*.json")])
    ):
        try:
            found = read_json(path)
            session, created = str(found["session_id"]), str(found.get("created", ""))
        except (Invalid, KeyError, TypeError) as error:
            why = " (it is not valid JSON)" if isinstance(error, Invalid) else ""
            damaged.append(Skip(f"{path.name} is not a checkpoint{why}"))
            continue
        beside = path.parent.name if path.parent.parent == root else _NO_PROJECT
        if session not in sessions or sessions[session][2] == _NO_PROJECT:
            sessions[session] = (created, path, str(found.get("project_slug") or beside))
    slugs = {slug for _, _, slug in sessions.values()}
    slugs |= {log.parent.name for log in root.glob("*/*.jsonl")}
    if not slugs:
        why = f": {damaged[0].reason}" if damaged else ""
        raise Invalid(f"{source} holds no Daimon checkpoint{why}. Try ~/.daimon/checkpoints.")
    # Given one file or one project's folder, the logs still decide what was forgotten.
    folder = root.parent if root.is_file() else root
    projects = {slug: _Project(slug, folder) for slug in sorted(slugs)}

    def items() -> Items:
        yield from damaged
        # Newest first: an item keeps its id when a later session rewords it.
        successors = []
        for _, path, slug in sorted(sessions.values(), reverse=True):
            for item in each([path], projects[slug].checkpoint, "checkpoint"):
                if isinstance(item, Item) and item.replaces:
                    successors.append(item)
                else:
                    yield item
        yield from reversed(successors)  # after what they replace, which knows when that was
        for project in projects.values():
            yield from project.notes()
            for name in ("trust", "refutations"):
                yield from (
                    Skip(f"damaged line of {name}.jsonl") for r in project.log(name) if not r
                )
            yield from each(project.grouped("refutations"), project.refutation, "refutation")

    return Source([project.origin for project in projects.values()], items())


def text_key(text: str) -> str:
    """The digest by which Daimon bans a forgotten or quarantined text."""
    text = unicodedata.normalize("NFKC", text)
    text = re.sub(
        "[\u00ad\u034f\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f\ufeff]", "", text
    )
    text = " ".join(text.split()).casefold().translate(_LOOKALIKES)[:4096]
    return sha256(text.encode("utf-8", "replace")).hexdigest()[:16]


class _Project:
    def __init__(self, slug: str, root: Path) -> None:
        self.slug = slug
        self.folder = root if root.name == slug else root / Path(slug).name
        noted = self.folder / "root"
        path = noted.read_text("utf-8-sig", "replace").strip() if noted.is_file() else None
        self.origin = Origin(path or slug.lstrip("-"), path, slug)
        self.seen: set[str] = set()
        self.latest: dict[str, Row] = {}
        for event in sorted(filter(None, self.log("events")), key=_precedence):
            self.latest[str(event.get("item_ref") or "")] = event
        self.latest.pop("", None)
        statuses = {ref: _status(event).partition(":") for ref, event in self.latest.items()}
        self.banned = {key for word, _, key in statuses.values() if word == "forgotten"}
        self.replaced = {
            new: old for old, (word, _, new) in statuses.items() if word == "superseded-by"
        }
        self.withheld = {
            rows[0].get(name)
            for rows in self.grouped("trust")
            if _holds(rows, ("confirmed",), ("released",))
            for name in ("value_key", "item_id")
        } - {None}

    def log(self, name: str) -> Iterator[Row | None]:
        return read_lines(self.folder / f"{name}.jsonl")

    def grouped(self, name: str) -> list[list[Row]]:
        groups: dict[str, list[Row]] = {}
        for row in sorted(filter(None, self.log(name)), key=lambda r: f"{r.get('order')!s:>30}"):
            id = row.get("refutation_id") or row.get("quarantine_id")
            groups.setdefault(str(id), []).append(row)
        return list(groups.values())

    def checkpoint(self, path: Path) -> Items:
        found = read_json(path)
        session = str(found["session_id"])
        time = parse_time(found.get("created"), path.stat().st_mtime)
        topic = (found.get("working_context") or {}).get("active_topic")
        entries = [("summary", "topic", topic)] if topic else []
        for (section, name), kind in _LISTS.items():
            listed = (found.get(section) or {}).get(name) or []
            entries += [(kind, f"{name}:{n}", entry) for n, entry in enumerate(listed)]

        def read_entry(entry: tuple[str, str, Any]) -> Items:
            kind, position, row = entry
            row = {"text": row} if isinstance(row, str) else row
            id = row.get("id") or f"{session}:{position}"
            if id not in self.seen:  # an item is repeated in each checkpoint that carries it
                self.seen.add(id)
                item = self.item(id, kind, row, parse_time(row.get("first_seen"), time))
                item.session = row.get("origin_session") or row.get("carried_from") or session
                item.data["branch"] = found.get("git_branch")
                yield self.screened(item, id)

        return each(entries, read_entry, "item")

    def item(self, id: str, kind: str, row: Row, time: float) -> Item:
        item = Item((self.slug, id), kind, row["text"], time, self.origin, mutable=True)
        item.importance, item.pinned = row.get("importance"), bool(row.get("pinned"))
        item.claims = {
            name: row.get(name) for name in ("trust", "quote", "quote_verified", "because")
        }
        if file := (anchor := row.get("anchored_to") or {}).get("file"):
            item.data["files"] = ["::".join(filter(None, (file, anchor.get("symbol"))))]
        if id in self.replaced:
            item.replaces = (self.slug, self.replaced[id])
        if (event := self.latest.get(id)) and not _status(event).startswith(_STILL_LIVE):
            word, _, successor = _status(event).partition(":")
            item.status, item.ended = "closed", parse_time(event.get("ts"), time)
            item.claims["resolution"] = event.get("note")
            if word == "superseded-by" and successor:
                item.status, item.successor = "superseded", (self.slug, successor)
        return item

    def screened(self, item: Item, id: str = "") -> Item | Skip:
        key = text_key(item.text) if self.banned or self.withheld else ""
        if key in self.banned or _status(self.latest.get(id, {})).startswith("forgotten"):
            return FORGOTTEN
        if self.withheld & {key, id}:
            return Skip("quarantined in the source")
        if self.banned:
            item.claims = {
                k: v for k, v in item.claims.items() if text_key(str(v)) not in self.banned
            }
        return item

    def notes(self) -> Items:
        """Notes, and handoffs, of which only the last one stands."""
        rows = list(self.log("events"))
        handoffs = [row for row in rows if row and row.get("kind") == "handoff"]
        at_once: Counter[str] = Counter()

        def read_note(row: Any) -> Items:
            if not row.get("item_ref") and row.get("note") and _status(row) != "cleared":
                at_once[row["ts"]] += 1
                key = (self.slug, row["ts"], at_once[row["ts"]])
                item = Item(key, "note", row["note"], parse_time(row["ts"], 0), self.origin)
                if row.get("kind") == "handoff":
                    item.kind, item.data["tags"] = "todo", ["handoff"]
                    item.status = "live" if row is handoffs[-1] else "closed"
                yield self.screened(item)

        return each(rows, read_note, "line of events.jsonl")

    def refutation(self, rows: list[Row]) -> Items:
        said: Row = {}
        for row in rows:
            if row["event"] in ("asserted", "ruled", "revised"):
                said |= {name: value for name, value in row.items() if value}
        kind = "rule" if rows[0]["event"] == "ruled" else "lesson"
        text = f"{said['subject']}: {said['verdict']}"
        text = text if kind == "rule" else f"Tried and rejected: {text}"
        key = (self.slug, said["refutation_id"])
        item = Item(key, kind, text, parse_time(rows[0]["ts"], 0), self.origin, mutable=True)
        item.claims = {name: said.get(name) for name in ("scope", "evidence", "authority")}
        human = [row for row in rows if row.get("authority") != "agent"]
        ratified = _holds(human, ("ratified", "activated"), ())
        item.status = "live" if ratified else "pending"
        overturned = rows[-1]["event"] == "overturned"
        if overturned:
            item.status, item.ended = "closed", parse_time(rows[-1]["ts"], 0)
        if {text_key(said["subject"]), text_key(said["verdict"])} & self.banned:
            yield FORGOTTEN
        else:
            yield REJECTED if overturned and not ratified else self.screened(item, key[1])


def _status(event: Row) -> str:
    return str(event.get("status") or "").strip().lower()


def _precedence(event: Row) -> tuple[str, int]:
    """The latest event wins. At the same time: reopening, then closing, then a candidate."""
    status = _status(event)
    rank = 2 if status.startswith("reopen") else 0 if status.startswith(_STILL_LIVE) else 1
    return str(event.get("ts")), rank


def _holds(rows: list[Row], starts: tuple[str, ...], ends: tuple[str, ...]) -> bool:
    holds = False
    for row in rows:
        if row.get("event") in ends:
            holds = False
        elif row.get("ratified") or row.get("event") in starts:
            holds = True
    return holds
