"""The monitor's part of `status`."""

from __future__ import annotations

from quoth.system.tables import load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.health.report import Report


def monitor(ctx: Context, report: Report) -> None:
    if ctx.config["monitor.endpoint"] and not load("quoth.monitor.control:is_running")(ctx.home):
        message = "The monitor is on but not running, so calls to it fail."
        report.problem("monitor", message, "Run `quoth monitor enable`.")
