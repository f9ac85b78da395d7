"""What quoth's extension for pi (`setup.js`) sends, in the common shape."""

from __future__ import annotations

import os

from quoth.hosts import dialect
from quoth.hosts.dialect import Dialect

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from quoth.hosts.dialect import HookEvent, Payload


class Pi(Dialect):
    host = "pi"
    actions: Mapping[str, str] = {
        **dict.fromkeys(("bash", "powershell"), "shell"),
        **dict.fromkeys(("edit", "write"), "edit"),
        "read": "read",
        "grep": "search",
    }
    injects = (dialect.START, dialect.PROMPT, dialect.AFTER_TOOL)

    def refine(self, event: HookEvent, payload: Payload) -> None:
        event.attended = bool(payload.get("attended"))
        event.process = str(payload.get("pid") or "")
        event.paths = [os.path.expanduser(path.removeprefix("@")) for path in event.paths]
        if event.kind == dialect.AFTER_TOOL:
            event.failed = bool(payload.get("failed"))

    def can_ask(self, event: HookEvent) -> bool:
        return bool(event.attended)


DIALECT = Pi()
