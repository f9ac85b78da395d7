"""The pi coding agent."""

from __future__ import annotations

import os

from quoth.hosts import Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable


class Pi(Host):
    readers = (("pi", "Pi"),)
    transcripts = ("PI_CODING_AGENT_DIR", "~/.pi/agent", "sessions")
    resume_command = "pi --session {}"
    instruction_files = ("AGENTS.md", "CLAUDE.md")
    user_instruction_file = "~/.pi/agent/AGENTS.md"

    def recent_folders(
        self, root: str, project_folders: Collection[str], since: float
    ) -> Iterable[tuple[str, bool]]:
        for folder in project_folders:
            slug = "".join("-" if c in "/\\:" else c for c in folder.removeprefix("/"))
            yield os.path.join(root, f"--{slug}--"), False

    def instructions(self, read: Callable[[str], str]) -> str:
        """The text of the first instruction file that is there, since pi reads no other."""
        return next(filter(None, map(read, ("AGENTS.override.md", *self.instruction_files))), "")


HOST = Pi()
