"""GitHub Copilot: its CLI, and its agent in VS Code, which runs the CLI's hooks."""

from __future__ import annotations

import os

from quoth.hosts import Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable

    from quoth.hosts.dialect import Payload


def in_cli() -> bool:
    """Whether the CLI, and not VS Code, started this hook."""
    return "COPILOT_PROJECT_DIR" in os.environ


class Copilot(Host):
    other_names = ("copilot-cli", "github-copilot", "vscode", "vs-code")
    readers = (("copilot", "Copilot"),)
    other_files = r"^[^/]+/(?!events\.)"  # a session's plan, checkpoints and workspace
    transcripts = ("COPILOT_HOME", "~/.copilot", "session-state")
    scratch_folders = ("/.copilot/session-state/",)
    resume_command = "copilot --resume={}"
    instruction_files = ("AGENTS.md", ".github/copilot-instructions.md", "CLAUDE.md", "GEMINI.md")
    user_instruction_file = "~/.copilot/copilot-instructions.md"

    def recent_folders(
        self, root: str, project_folders: Collection[str], since: float
    ) -> Iterable[tuple[str, bool]]:
        """Each session has a folder, whose name says nothing of its project."""
        for session in os.listdir(root) if os.path.isdir(root) else ():
            try:
                if os.path.getmtime(os.path.join(root, session, "events.jsonl")) >= since:
                    yield os.path.join(root, session), False
            except OSError:
                continue

    def sent(self, payload: Payload) -> bool:
        in_editor = "github.copilot-chat" in str(payload.get("transcript_path")).lower()
        return "timestamp" in payload and (in_editor or in_cli())


HOST = Copilot()
