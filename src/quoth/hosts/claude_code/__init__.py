"""Claude Code."""

from __future__ import annotations

import os

from quoth.hosts import Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable


class ClaudeCode(Host):
    other_names = ("claude",)
    resume_command = "claude --resume {}"
    readers = (("claude-code", "ClaudeCode"),)
    transcripts = ("CLAUDE_CONFIG_DIR", "~/.claude", "projects")
    other_files = r"(?:\.meta|sessions-index)\.json$|/(?:session-memory|workflows)/"
    scratch_folders = ("/.claude/plans/", "/.claude/projects/")
    instruction_files = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
    user_instruction_file = "~/.claude/CLAUDE.md"

    def recent_folders(
        self, root: str, project_folders: Collection[str], since: float
    ) -> Iterable[tuple[str, bool]]:
        for folder in project_folders:
            slug = "".join(c if c.isascii() and c.isalnum() else "-" for c in folder)
            yield os.path.join(root, slug), False

    def instructions(self, read: Callable[[str], str]) -> str:
        own = super().instructions(read)
        if own and "@AGENTS.md" not in own:
            return own
        return f"{own}\n{read('AGENTS.md')}"


HOST = ClaudeCode()
