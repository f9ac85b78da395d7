"""Codex."""

from __future__ import annotations

import os
import time

from quoth.hosts import Host
from quoth.ledger.times import DAY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable

    from quoth.hosts.dialect import Payload


class Codex(Host):
    resume_command = "codex resume {}"
    subagents_are_sessions = True
    readers = (("codex", "Codex"),)
    transcripts = ("CODEX_HOME", "~/.codex", "sessions")
    archive = "archived_sessions"
    scratch_folders = ("/.codex/",)
    instruction_files = ("AGENTS.md", "AGENTS.override.md")
    user_instruction_file = "~/.codex/AGENTS.md"

    def sent(self, payload: Payload) -> bool:
        """It installs Claude Code's plugins."""
        return os.path.basename(str(payload.get("transcript_path"))).startswith("rollout-")

    def recent_folders(
        self, root: str, project_folders: Collection[str], since: float
    ) -> Iterable[tuple[str, bool]]:
        now = time.time()
        for days in range(min(int((now - since) / DAY), 30) + 3):  # filed by the day they began
            day = time.strftime("%Y/%m/%d", time.gmtime(now + DAY - days * DAY))
            yield os.path.join(root, *day.split("/")), True


HOST = Codex()
