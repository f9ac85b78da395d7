"""Distillation in `status` and `stats`."""

from __future__ import annotations

from quoth.capture.distillation.spending import spending

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.health.report import Report


def status(ctx: Context, report: Report) -> None:
    backend = ctx.config["distil.backend"]
    line = "off; `quoth configure` turns it on" if backend == "off" else f"through {backend}"
    report.add("distillation", backend, line)


def stats(ctx: Context, report: Report) -> None:
    spent = spending(ctx)
    line = f"{spent['today']:,} today, of at most {spent['cap']:,}; {spent['total']:,} in all"
    report.add("tokens_spent", spent, line)
