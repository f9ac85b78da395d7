"""A record as JSON: one line of an export, or one item of an exchange."""

from __future__ import annotations

from typing import Any

from quoth.model.errors import Invalid
from quoth.model.records import KINDS, SPEAKERS, Record, make_record
from quoth.model.times import from_iso, to_iso
from quoth.sync.shapes import DATA, ENVELOPE, META, TOGETHER, fault_in, is_word

_YEAR_2, _YEAR_9999 = -62_104_060_800, 253_370_764_800
_KINDS = {"memory": KINDS, "turn": SPEAKERS}
# An event's action, and what its `meta` must have.
_NEEDS = {
    "superseded": ("by",),
    "created": ("facts",),
    **dict.fromkeys(("shared", "unshared", "linked", "granted", "revoked", "set"), ("target",)),
}


def encode(record: Record) -> dict[str, Any]:
    """The record itself, and for readers of an export its present `status` and `trust`."""
    return {
        "id": record.id,
        "type": record.type,
        "kind": record.kind,
        "text": record.text,
        "trust": record.trust,
        "status": record.status,
        "time": to_iso(record.time),
        "author": record.author,
        "audience": record.audience,
        "project": record.project,
        "session": record.session,
        "subject": record.subject,
        "sources": record.sources,
        "meta": record.meta,
        "data": record.data,
    }


def decode(item: Any) -> Record:
    """Raises Invalid, naming the field, on anything that the rest of quoth could trip over."""
    if not isinstance(item, dict):
        raise Invalid("a record must be a JSON object")
    fields = {name: item[name] for name in ENVELOPE if item.get(name) is not None}
    if fault := fault_in(fields, ENVELOPE, ("id", "type", "kind", "time", "author")):
        raise Invalid(fault)
    fields["time"] = from_iso(fields["time"])
    if not _YEAR_2 <= fields["time"] < _YEAR_9999:
        raise Invalid("its time is out of range")
    record = make_record(**fields)
    if item.get("status") == "forgotten":
        record.status, record.text, record.data = "forgotten", "", {}
    if fault := _fault(record):
        raise Invalid(fault)
    return record


def _fault(record: Record) -> str | None:
    type, meta, data = record.type, record.meta, record.data
    if record.kind not in _KINDS.get(type, [record.kind]) or (
        type == "event" and not record.subject
    ):
        return f"it is not a whole {type}"
    if type == "event":
        return fault_in(meta, META, _NEEDS.get(record.kind, ())) or fault_in(data, DATA)
    if type != "memory":
        return fault_in(meta, META)
    # The store finds checkpoints by the text of their `meta`, which nothing else may imitate.
    if not all(is_word(name) for name in meta) or "checkpoint" in str([*meta.values()]):
        return "its meta is malformed"
    if meta.get("trust") == "verbatim" and not record.forgotten and not data.get("evidence"):
        return "it is marked verbatim but has no quote"
    needed = [other for name in TOGETHER if name in data for other in TOGETHER[name]]
    needed += ["recap"] * (meta.get("checkpoint") == "attended" and not record.forgotten)
    return fault_in(meta, META, ("trust",)) or fault_in(data, DATA, tuple(needed))
