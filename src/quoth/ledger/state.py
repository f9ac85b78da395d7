"""State as a pure function of a subject's events, whatever their order or clocks.

Each event writes one *slot* of its subject and names the events that it follows there.
The events that nothing follows are concurrent, and the highest rank among them wins.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from quoth.ledger.records import Event, Record

# action: (slot, rank). Where a slot ends in a colon, the event's `target` completes it.
_ACTIONS = {
    "held": ("review", -1),  # it came live from a source that cannot vouch for that
    "approved": ("review", 0),
    "rejected": ("review", 1),
    "closed": ("life", 0),
    "superseded": ("life", 1),  # `by` is the successor
    "reopened": ("life", 2),
    "unpinned": ("pin", 0),
    "pinned": ("pin", 1),
    "shared": ("share:", 0),  # target: a pair
    "unshared": ("share:", 1),
    "moved": ("home", 0),  # by a split. target: its project from now on; `shares`: its audience
    "read": ("reader:", 0),  # target: the reader
    "archived": ("reader:", 1),
    "cleared": ("reader:", 2),
    "noted": ("note:", 0),  # target: what a check of the memory found out, held in `data`
    "forgotten": ("forgotten", 0),  # with a `span`, only that part of a turn
    # On a person, agent, guild, team, chat or project:
    "created": ("created", 0),  # `facts` holds its type and root; the text is its name
    "renamed": ("name", 0),
    "linked": ("link:", 0),  # target: another id of the same thing
    "unlinked": ("link:", 1),
    "granted": ("right:", 0),  # target: `key:ID` or `clearance:ID`
    "revoked": ("right:", 1),
    "transferred": ("successor", 0),  # the text is the successor's id
    "set": (":", 0),  # target: any other fact; the text is its value, empty to unset
}


def slot_of(action: str, target: str = "") -> str:
    slot = _ACTIONS.get(action, (f"unknown {action}", 0))[0]
    return (slot + target).removeprefix(":") if slot.endswith(":") else slot


def heads(events: Iterable[Event]) -> dict[str, list[Event]]:
    """For each slot, the events that nothing follows, the winner last."""
    slots: dict[str, list[Event]] = {}
    for event in sorted(events, key=_rank):
        slots.setdefault(slot_of(event.kind, event.meta.get("target", "")), []).append(event)
    return {slot: latest for slot, written in slots.items() if (latest := _unfollowed(written))}


def _rank(event: Event) -> tuple[int, bool, str]:
    is_off = event.meta.get("target") == "remember" and event.text == "off"
    return _ACTIONS.get(event.kind, ("", 0))[1], is_off, event.id


def _unfollowed(events: list[Event]) -> list[Event]:
    standing = [event for event in events if not event.forgotten]
    followed = {earlier for event in standing for earlier in event.follows}
    # A voided event has no effect, but the order that ran through it still holds.
    bridges = {event.id: event.follows for event in events if event.forgotten}
    while crossed := followed & bridges.keys():
        for voided in crossed:
            followed.update(bridges.pop(voided))
    return [event for event in standing if event.id not in followed]


def winners(events: Iterable[Event]) -> dict[str, Event]:
    return {slot: concurrent[-1] for slot, concurrent in heads(events).items()}


def apply_events(record: Record, events: Sequence[Event]) -> None:
    """Set a turn's or memory's status, trust, pin and readers from its events."""
    won = winners(events)
    actions = {slot: event.kind for slot, event in won.items()}
    review = actions.get("review")
    if record.forgotten or any(is_tombstone(event) for event in events):
        record.status = "forgotten"
    elif review == "rejected":
        record.status = "rejected"
    elif actions.get("life") in ("closed", "superseded"):
        record.status = actions["life"]
    else:
        waits = review == "held" or (record.meta.get("pending") and not review)
        record.status = "pending" if waits else "live"
    claimed = record.meta.get("trust", "")
    record.stored_trust = "approved" if review == "approved" and claimed == "inferred" else claimed
    record.pinned = actions.get("pin") == "pinned"
    if (moved := won.get("home")) and moved.meta.get("shares"):
        record.project = moved.meta.get("target")
        record.audience = tuple(sorted(set(moved.meta["shares"])))
    shares = (event.meta["target"] for event in won.values() if event.kind == "shared")
    record.readers = tuple(sorted({*record.audience, *shares}))


def is_tombstone(event: Event) -> bool:
    """Whether the event erases its whole subject."""
    return event.kind == "forgotten" and "span" not in event.meta


def blank_spans(text: str, events: Iterable[Event]) -> str:
    """Blank a turn's forgotten spans. Its length stays, so other spans keep their place."""
    for event in events:
        if event.kind == "forgotten" and "span" in event.meta:
            start, end = event.meta["span"]
            text = text[:start] + "█" * len(text[start:end]) + text[end:]
    return text


def successors(events: Iterable[Event]) -> list[str]:
    """The memories that replace this one. More than one is a conflict."""
    life = heads(events).get("life", [])
    return sorted({event.meta["by"] for event in life if event.kind == "superseded"})


def facts(events: Iterable[Event]) -> dict[str, str]:
    """What holds for a person, agent, guild, team, chat or project."""
    won = winners(events)
    found: dict[str, str] = {}
    if created := won.pop("created", None):
        found = {**created.meta.get("facts", {}), "name": created.text}
    for slot, event in won.items():
        if event.kind in ("granted", "linked"):
            found[slot] = event.author
        elif event.kind == "revoked":  # kept, so that it also binds ids that are linked later
            found[f"revoked:{event.meta['target']}"] = event.author
        else:
            found[slot] = event.text
    return {slot: value for slot, value in found.items() if value}
