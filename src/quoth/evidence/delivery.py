"""The last look at memories before anyone is shown them: do they still hold here?"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from quoth.access.context import Context
    from quoth.model.records import Record


class Check:
    """What a recheck found. `labels` are short phrases to print beside the memory.

    A `withdrawn` memory must not be stated as true; its label gives the new value.
    A `stale` one is withdrawn, or tied to code that changed or is gone.
    """

    def __init__(self) -> None:
        self.labels: list[str] = []
        self.withdrawn = False
        self.stale = False
        self.anchors: list[dict[str, Any]] = []  # {path, symbol, state, commit}
        self.unmerged: str | None = None

    def to_json(self) -> dict[str, Any]:
        return dict(vars(self))


def recheck(ctx: Context, records: Iterable[Record]) -> dict[str, Check]:
    """A check for each record, by id. The caller has passed them through the gate."""
    checks = {}
    for record in records:
        check = checks[record.id] = Check()
        branch = record.data.get("branch") if record.type == "memory" else None
        if branch and branch not in (ctx.branch, "main", "master"):
            check.unmerged = branch
            check.labels.append(f"from branch {branch}")
    return checks
