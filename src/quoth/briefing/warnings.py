"""What is failing in quoth itself, so that memory never goes missing in silence."""

from __future__ import annotations

from quoth.briefing.lines import safe
from quoth.briefing.section import URGENT, Item, Section
from quoth.model.times import ago
from quoth.store import jobs, local
from quoth.system.faults import hook_faults

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.briefing.section import Page

_SHOWN = 3
_ROOM = 400


def failures(ctx: Context, page: Page) -> Section:
    """A hook's fault is told once; one that lasts, until it is mended."""
    found = [
        f"The {name} failed {ago(fault['time'], page.now)}: {fault['message']}"
        for name, fault in hook_faults(ctx.home).items()
        if not fault["told"]
    ]
    lasting = local.under(ctx.db, "failure:").values()
    found += [fault["message"] for fault in lasting if ctx.concerns(fault.get("project"))]
    found += [
        f"A {job.kind} job failed: {job.error} `quoth heal{' --force' * job.given_up}` retries it."
        for job in jobs.failed(ctx.db)
        if ctx.concerns(job.arguments.get("project"))
    ]
    found = list(dict.fromkeys(found))
    items = [Item(f"- {safe(text[:_ROOM])}", priority=URGENT) for text in found[:_SHOWN]]
    title = "Failures in quoth (tell the user that `quoth doctor` has the fixes)"
    return Section(title, items, more=len(found) - len(items), hint="quoth status")
