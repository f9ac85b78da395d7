"""How far search by meaning has got, for `status` and `doctor`."""

from __future__ import annotations

from quoth.health.report import NOTE, OK, Finding
from quoth.recall.state import index_state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from quoth.access.context import Context
    from quoth.health.report import Report


def status(ctx: Context, report: Report) -> None:
    state = index_state(ctx, quick=True)
    report.add("index", state, _line(state))


def check(ctx: Context) -> list[Finding]:
    state = index_state(ctx)
    return [Finding(NOTE if state["note"] else OK, "search", _line(state))]


def _line(state: dict[str, Any]) -> str:
    if state["note"] or not state["model"]:
        return str(state["note"] or "by keyword only")
    count = "all" if state["embedded"] is None else f"{state['embedded']:,}"
    return f"{count} embedded with the profile {state['profile']}"
