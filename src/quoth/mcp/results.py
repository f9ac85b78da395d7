"""Records as a model gets them: the fields it can act on, and a bounded amount of text."""

import re
from collections.abc import Sequence

from quoth.access.context import Context
from quoth.evidence.delivery import Check, recheck
from quoth.mcp.tool import Json, shape
from quoth.model.records import Memory, Record
from quoth.model.times import to_iso
from quoth.recall.hits import Hit

EXCERPT = 600

TEXT = shape(text="string")
RECORD = shape(id="string", kind="string", text="string", trust="string", status="string")
RECORDS = shape(results={"type": "array", "items": {"type": "object"}})
OUTCOME = shape(id="string", status="string")

_OUTCOMES = {
    "pending": "This waits for the user's review; they know it as {id}.",
    "rejected": "Not stored: the user has rejected this before.",
}


def listed(ctx: Context, records: Sequence[Record]) -> Json:
    checks = recheck(ctx, records)
    return {"results": [excerpt(record, checks[record.id]) for record in records]}


def found(hit: Hit) -> Json:
    """A long text is shown from where it matched."""
    words = r"\s+".join(map(re.escape, hit.snippet.strip("…").split()))
    match = re.search(words, hit.text) if len(hit.text) > EXCERPT else None
    return excerpt(hit.record, hit.check, match.start() if match and match.end() > EXCERPT else 0)


def excerpt(record: Record, check: Check, offset: int = 0, length: int = EXCERPT) -> Json:
    """A memory or turn. `offset` and `next_offset` are there when its text is not whole."""
    shown: Json = {"kind": "turn", "speaker": record.kind, "session": record.session}
    if isinstance(record, Memory):
        shown = {"kind": record.kind, "trust": record.trust, "status": record.status}
        shown |= {"speaker": record.speaker, "pinned": record.pinned, "tags": record.tags}
    if record.colleague:  # whose words and approval are not the user's
        shown |= {"trust": "colleague", "speaker": None, "from": record.colleague}
    if check.withdrawn:
        shown["trust"] = "withdrawn"
    end = offset + length
    shown |= {"labels": check.labels, "time": to_iso(int(record.time))}
    shown |= {"offset": offset, "next_offset": end if end < len(record.text) else 0}
    return {"id": record.id, "text": record.text[offset:end], **filled(shown)}


def outcome(memory: Memory) -> Json:
    """What became of a write. The model has the text already."""
    note = _OUTCOMES.get(memory.status, "").format(id=memory.id[:8])
    return filled({"id": memory.id, "status": memory.status, "note": note})


def filled(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value}
