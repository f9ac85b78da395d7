"""Where sync stands."""

from __future__ import annotations

import time

from quoth.health.report import NOTE
from quoth.model.times import ago
from quoth.store import local

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.health.report import Report


def status(ctx: Context, report: Report) -> None:
    if not (url := ctx.config["sync.url"]):
        return
    last, refused = local.get(ctx.db, "sync:time"), local.under(ctx.db, "sync:refused:")
    line = f"{url}, last synced {ago(last, time.time())}" if last else f"{url}, never synced"
    report.add("sync", {"url": url, "time": last, "refused": len(refused)}, line)
    if refused:
        message = f"The server refused {len(refused):,} records, which stay on this machine."
        report.problem("sync", message, "`quoth sync` says why, and tries them again.", NOTE)
