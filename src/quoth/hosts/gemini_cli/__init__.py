"""Gemini CLI."""

from __future__ import annotations

import os

from quoth.hosts import Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable


class GeminiCli(Host):
    other_names = ("gemini",)
    resume_command = "gemini --resume {}"
    subagents_are_sessions = True
    readers = (("gemini-cli", "GeminiLines"), ("gemini-cli-json", "GeminiDocument"))
    other_files = r"^(?!.*/chats/)"  # its logs and scratch files
    transcripts = ("GEMINI_CLI_HOME", "~", ".gemini/tmp")
    scratch_folders = ("/.gemini/tmp/",)
    instruction_files = ("GEMINI.md",)
    user_instruction_file = "~/.gemini/GEMINI.md"

    def recent_folders(
        self, root: str, project_folders: Collection[str], since: float
    ) -> Iterable[tuple[str, bool]]:
        names = (os.path.basename(folder).lower() for folder in project_folders)
        slugs = tuple(name.replace("_", "-").replace(".", "-") for name in names)
        for project in os.listdir(root) if os.path.isdir(root) else ():
            if project.startswith(slugs):
                yield os.path.join(root, project, "chats"), True


HOST = GeminiCli()
