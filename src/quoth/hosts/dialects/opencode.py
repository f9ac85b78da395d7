"""What quoth's OpenCode plugin (`wiring/opencode.js`) sends, in the common shape."""

from __future__ import annotations

from quoth.hosts import moment as moments
from quoth.hosts.dialects.common import Dialect, patched_paths, text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from quoth.hosts.dialects.common import Payload
    from quoth.hosts.moment import Moment


class OpenCode(Dialect):
    host = "opencode"
    actions: Mapping[str, str] = {
        **dict.fromkeys(("bash", "shell"), "shell"),
        **dict.fromkeys(("edit", "multiedit", "write", "apply_patch", "patch"), "edit"),
        "read": "read",
    }
    injects = (moments.START, moments.PROMPT, moments.AFTER_TOOL, moments.SUBAGENT_START)

    def refine(self, moment: Moment, payload: Payload) -> None:
        if patch := text_at(payload.get("tool_input"), "patchText"):
            moment.paths = patched_paths(patch)
        if moment.kind == moments.AFTER_TOOL:
            moment.failed = bool(payload.get("failed"))


DIALECT = OpenCode()
