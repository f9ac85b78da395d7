"""GitHub Copilot: its CLI, and its agent in VS Code, which runs the CLI's hooks."""

from __future__ import annotations

import os
from contextlib import suppress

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
    readers = (("copilot", "Copilot"), ("vscode-chat", "editor_chat:EditorChat"))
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

    def stubs(self, home: str, database: str | None, since: float) -> list[str]:
        """VS Code's chats, which lie among all else that it keeps for each workspace."""
        from quoth.hosts.copilot.setup import editor_folders

        found = []
        for editor in () if database else editor_folders():
            for path in editor.glob("workspaceStorage/*/chatSessions/*.json*"):
                is_replaced = path.suffix == ".json" and path.with_suffix(".jsonl").exists()
                with suppress(OSError):  # it has just deleted it
                    is_chat = path.suffix in (".json", ".jsonl") and not is_replaced
                    if is_chat and path.stat().st_mtime >= since:
                        found.append(os.path.realpath(path))
        return found

    def sent(self, payload: Payload) -> bool:
        in_editor = "github.copilot-chat" in str(payload.get("transcript_path")).lower()
        return "timestamp" in payload and (in_editor or in_cli())


HOST = Copilot()
