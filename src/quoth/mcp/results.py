"""Records as a model gets them: the fields it can act on, and a bounded amount of text."""

from collections.abc import Sequence

from quoth.access.context import Context
from quoth.mcp.tool import Json, shape
from quoth.model.records import Memory, Record
from quoth.model.times import to_iso

EXCERPT = 600

RECORD = shape(id="string", kind="string", text="string", trust="string", status="string")
RECORDS = shape(results={"type": "array", "items": RECORD})
OUTCOME = shape(id="string", status="string")

_OUTCOMES = {
    "pending": "This waits for the user, who can type `@quoth approve {id}`.",
    "rejected": "Not stored: the user has rejected this before.",
}


def listed(ctx: Context, records: Sequence[Record]) -> Json:
    return {"results": [excerpt(record) for record in records]}


def excerpt(record: Record, offset: int = 0, length: int = EXCERPT) -> Json:
    """A memory or turn. `next_offset` is there when its text goes on."""
    found: Json = {"id": record.id, "kind": "turn", "text": record.text[offset : offset + length]}
    if isinstance(record, Memory):
        found |= {"kind": record.kind, "trust": record.trust, "status": record.status}
        found |= {"speaker": record.speaker, "pinned": record.pinned, "tags": record.tags}
    else:
        found |= {"speaker": record.kind, "session": record.session}
    found["time"] = to_iso(int(record.time))
    if offset + length < len(record.text):
        found["next_offset"] = offset + length
    return {name: value for name, value in found.items() if value or name == "text"}


def outcome(memory: Memory) -> Json:
    """What became of a write. The model has the text already."""
    note = _OUTCOMES.get(memory.status, "").format(id=memory.id)
    return {"id": memory.id, "status": memory.status} | ({"note": note} if note else {})
