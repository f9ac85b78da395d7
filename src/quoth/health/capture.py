"""How capture is going, and how much is stored."""

from __future__ import annotations

import os
import time

from quoth.capture.health import last_capture
from quoth.model.times import ago, to_iso
from quoth.store import counts, reads
from quoth.store.sqlite import FILE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.health.report import Report


def last(ctx: Context, report: Report) -> None:
    if not (found := last_capture(ctx)):
        return report.add("last_capture", None, "none yet (`quoth hosts` shows what is wired)")
    now = time.time()
    data = {**found, "time": to_iso(found["time"]), "age_seconds": round(now - found["time"])}
    turns = (
        f"{found['turns']} new {'turn' if found['turns'] == 1 else 'turns'} from {found['host']}"
    )
    outcome = f"ok, {turns}" if found["outcome"] == "ok" else found["outcome"]
    return report.add("last_capture", data, f"{ago(found['time'], now)}, {outcome}")


def records(ctx: Context, report: Report) -> None:
    view = ctx.view
    kinds = reads.count_memories(ctx.db, view)
    report.add("memories", sum(kinds.values()), f"{sum(kinds.values()):,} live")
    report.add("kinds", kinds, _listed(kinds))
    for name, found in counts.memories_by(ctx.db, view).items():
        report.add(name, found, _listed(found))
    speakers, sessions = counts.turns(ctx.db, view)
    report.add("sessions", sessions, f"{sessions:,}")
    report.add("turns", sum(speakers.values()), f"{sum(speakers.values()):,}")
    report.add("speakers", speakers, _listed(speakers))
    if ctx.caller.is_person and ctx.db.dialect == "sqlite":  # it is every project's
        size = os.path.getsize(os.path.join(ctx.home, FILE))
        report.add("store_bytes", size)
        report.lines.append(("store", f"{size / 1e6:,.1f} MB"))


def _listed(found: dict[str, int]) -> str:
    return ", ".join(f"{n:,} {name}" for name, n in sorted(found.items(), key=lambda i: -i[1]))
