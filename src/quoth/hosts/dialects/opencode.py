"""What quoth's OpenCode plugin (`wiring/opencode.js`) sends, in the common shape."""

from __future__ import annotations

from quoth.capture import stubs
from quoth.hosts import moment as moments
from quoth.hosts.dialects.common import Dialect, text_at
from quoth.model.patches import patched_paths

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

    def find_transcript(self, home: str, moment: Moment) -> str | None:
        if moment.kind in (moments.BEFORE_TOOL, moments.AFTER_TOOL) or not moment.session:
            return None
        return stubs.touch_stub(home, stubs.usual_database(), moment.session)

    def refine(self, moment: Moment, payload: Payload) -> None:
        if patch := text_at(payload.get("tool_input"), "patchText"):
            moment.paths = patched_paths(patch)
        if moment.kind == moments.AFTER_TOOL:
            moment.failed = bool(payload.get("failed"))


DIALECT = OpenCode()
