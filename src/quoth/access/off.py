"""Whether memory is switched off in a folder, and during which stretches of time it was.

Switching a project off covers each folder inside it too, until it or the inner one is switched
on. What was said in that stretch is never stored, whenever and however it arrives.
"""

from __future__ import annotations

import os

from quoth.access.recognition import Place, paths_of, sightings, slot, upwards, with_any
from quoth.ledger.store import roster
from quoth.system.birth import folder_fingerprint, inode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from quoth.access.entities import Guild
    from quoth.ledger.records import Record
    from quoth.ledger.store.database import Database

Stretch = tuple[float, float]

SWITCH = "remember"  # a project's fact: `on` or `off`
FOREVER = float("inf")


def is_off(db: Database, guild: Guild, project: str, place: Place | None = None) -> bool:
    if not (off := set(roster.having(db, SWITCH, ["off"]))):
        return False
    if off & roster.aliases(db, [project]):
        return True
    if not off & roster.aliases(db, enclosing(db, guild, project, place)):
        return False
    return any(end == FOREVER for _, end in stretches(db, guild, project, place))


def stretches(
    db: Database, guild: Guild, project: str | None, place: Place | None = None
) -> list[Stretch]:
    """When a project, or one around the place, was off. The present stretch ends in FOREVER."""
    if not roster.having(db, SWITCH):
        return []
    found: list[Stretch] = []
    nearer_ons: list[float] = []
    around = enclosing(db, guild, project, place, formerly=True, same_path=not project)
    for one, left in [(project or "", FOREVER), *around.items()]:
        own, ons = _switches(db, one)
        for start, end in own:
            found.append((start, min(end, left, *(on for on in nearer_ons if on > start))))
        nearer_ons += ons
    return [(start, end) for start, end in found if start < end]


def overlaps(off: Sequence[Stretch], first: float, last: float | None = None) -> bool:
    """Whether a moment, or any of the time from `first` to `last`, lies in a stretch."""
    return any(start <= (last or first) and first < end for start, end in off)


def registered_at(db: Database, project: str | None) -> float:
    """When it was switched on, never having been off. What came before waits to be asked for."""
    off, ons = _switches(db, project or "")
    is_first = ons and not any(start < min(ons) for start, _ in off)
    return min(ons) if is_first else -FOREVER


def not_said_while_off(db: Database, records: Sequence[Record]) -> list[Record]:
    """Another copy's records, less those said while memory was off. It may have heard too late."""
    if not roster.having(db, SWITCH):
        return list(records)
    off = {id: _switches(db, id)[0] for id in {record.project for record in records} if id}
    return [
        record
        for record in records
        if record.type == "event" or not overlaps(off.get(record.project or "", ()), record.time)
    ]


def enclosing(
    db: Database,
    guild: Guild,
    project: str | None,
    place: Place | None = None,
    *,
    formerly: bool = False,
    same_path: bool = True,
) -> dict[str, float]:
    """The other projects around a place, or else around the project's folders, nearest first.

    Each comes with the time until which it was there: FOREVER, unless `formerly` finds more.
    Without `same_path`, those that only took turns with it at its own path are left out.
    """
    folders = [place.folder, place.path] if place else paths_of(db, guild, project or "")
    own = roster.aliases(db, [project or ""])
    found: dict[str, float] = {}
    for folder in dict.fromkeys(above for one in folders for above in upwards(one)):
        if not same_path and folder in ([place.path] if place else folders):
            continue
        for id, until in _at(db, guild, folder):
            if id not in own and (formerly or until == FOREVER):
                found[id] = max(until, found.get(id, 0))
    return found


def _at(db: Database, guild: Guild, folder: str) -> Iterable[tuple[str, float]]:
    """The projects that a folder is or was. One renamed or cloned a moment ago counts too."""
    present = [slot("path", guild, folder)]
    if os.path.exists(os.path.join(folder, ".git")) and (there := Place(folder)).checkout:
        present += [slot("path", guild, there.path), f"url:{there.url}"]
    others = [slot("left", guild, folder), slot("mark", guild, inode(folder))]
    for project, facts in with_any(db, guild, [*present, *others]).items():
        if any(name in facts for name in present):
            yield project, FOREVER
            continue
        for one in sightings(guild, project, facts):
            if one.folder and one.folder == folder_fingerprint(folder):
                yield project, FOREVER
            elif one.path == folder:
                yield project, one.until


def _switches(db: Database, project: str) -> tuple[list[Stretch], list[float]]:
    """The stretches of a project's own switch, and the times at which it was switched on."""
    off: list[Stretch] = []
    all_ons: list[float] = []
    for id, facts in roster.facts_of(db, roster.aliases(db, [project])).items():
        if SWITCH not in facts:
            continue
        from quoth.ledger.store.writes import events_on

        events = [event for event in events_on(db, id) if event.meta.get("target") == SWITCH]
        ons = [event.time for event in events if event.text == "on"]
        offs = [event.time for event in events if event.text == "off"]
        # The facts say how it stands now, whatever the clocks of two machines made of it.
        off += [(start, min((on for on in ons if on >= start), default=start)) for start in offs]
        if facts[SWITCH] == "off":
            last_on = max(ons, default=-FOREVER)
            off += [(start, FOREVER) for start in offs if start >= min(last_on, max(offs))]
        all_ons += ons
    return off, all_ons
