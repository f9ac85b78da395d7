"""claude-mem: its database of observations, session summaries and prompts."""

import json

from quoth.sharing.importers.save import product
from quoth.sharing.importers.source import (
    Item,
    Items,
    Origin,
    Row,
    Skip,
    Source,
    Tables,
    each,
    existing,
    parse_time,
)

_KINDS = {
    "decision": "decision",
    "bugfix": "lesson",
    "discovery": "fact",
    "security_alert": "gotcha",
    "security_note": "gotcha",
}
_SUMMARY = ("request", "investigated", "learned", "completed", "next_steps", "notes")
_ITS_OWN = Origin("observer-sessions")


@product("claude-mem")
def read(source: str) -> Source:
    tables = Tables(existing(source, "claude-mem.db"), "claude-mem", "observations")
    store = _Store(tables)

    def items() -> Items:
        yield from each(tables.all("user_prompts"), store.prompt, "prompt")
        yield from each(tables.all("observations"), store.observation, "observation")
        yield from each(tables.all("session_summaries"), store.summary, "summary")

    origins = {
        _origin(row): None
        for table in ("observations", "session_summaries")
        for row in tables.all(table)
    } | dict.fromkeys(origin for _, origin in store.sessions.values())
    origins.pop(_ITS_OWN, None)
    return Source(list(origins), items())


def _origin(row: Row) -> Origin:
    """A worktree is written `repository/worktree`, and is the same project."""
    name = row.get("merged_into_project") or row.get("project") or "(no project)"
    return Origin(str(name).partition("/")[0])


def _session_id(row: Row, side: str) -> str | None:
    older = {"memory": "sdk", "content": "claude"}[side]
    return row.get(f"{side}_session_id") or row.get(f"{older}_session_id")


class _Store:
    def __init__(self, tables: Tables) -> None:
        # The host's id for a session, and its project, by either of claude-mem's ids for it.
        self.sessions = {
            _session_id(row, side): (_session_id(row, "content"), _origin(row))
            for row in tables.all("sdk_sessions")
            for side in ("memory", "content")
            if _session_id(row, side)
        }

    def item(self, table: str, row: Row, kind: str, text: str, origin: Origin) -> Item | Skip:
        if origin == _ITS_OWN:
            return Skip("claude-mem's own observer session")
        epoch = row.get("created_at_epoch")
        created = epoch / 1000 if epoch else parse_time(row["created_at"], 0)
        id = _session_id(row, "content") or _session_id(row, "memory")
        session = self.sessions.get(id, (id, None))[0]
        # Row numbers start at 1 in every database; the time tells two machines' rows apart.
        return Item((table, row["id"], created), kind, text, created, origin, session=session)

    def prompt(self, row: Row) -> Items:
        _, origin = self.sessions[_session_id(row, "content")]
        yield self.item("prompt", row, "user", row["prompt_text"], origin)

    def observation(self, row: Row) -> Items:
        facts, concepts, changed = (
            json.loads(row.get(name) or "[]") for name in ("facts", "concepts", "files_modified")
        )
        parts = [row.get("title"), row.get("narrative") or row.get("text") or row.get("subtitle")]
        parts += [f"- {fact}" for fact in facts]
        text = "\n".join(dict.fromkeys(filter(None, parts)))
        kind = "gotcha" if "gotcha" in concepts else _KINDS.get(row.get("type", ""), "note")
        item = self.item("observation", row, kind, text, _origin(row))
        if isinstance(item, Item):
            item.data = {"tags": [*filter(None, [row.get("type")]), *concepts]}
            item.claims = {"subtitle": row.get("subtitle"), "files": changed}
        yield item

    def summary(self, row: Row) -> Items:
        lines = [f"{n.replace('_', ' ').capitalize()}: {row[n]}" for n in _SUMMARY if row.get(n)]
        yield self.item("summary", row, "summary", "\n".join(lines), _origin(row))
