"""Codex's hooks. They give no exit code, and run a tool that they were told to ask about."""

from __future__ import annotations

from quoth.hosts.dialects.common import Dialect, text_at
from quoth.model.patches import patched_paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from quoth.hosts.dialects.common import Payload
    from quoth.hosts.moment import Moment


class Codex(Dialect):
    host = "codex"
    actions: Mapping[str, str] = {"Bash": "shell", "apply_patch": "edit"}
    cap = 9_500  # it cuts the middle out at about 10,000
    in_bytes = True

    def refine(self, moment: Moment, payload: Payload) -> None:
        if moment.action == "edit":
            moment.paths = patched_paths(text_at(payload.get("tool_input"), "command"))


DIALECT = Codex()
