"""Copilot: one file of hooks for the CLI and VS Code, and the MCP server in each one's settings."""

import json
from pathlib import Path

from quoth.hosts.copilot.hook import DIALECT
from quoth.hosts.settings_files import Part, own_file
from quoth.hosts.wiring import (
    HOOK_SECONDS,
    Launcher,
    Settings,
    Wiring,
    application_folder,
    folder_from,
    server_part,
    settings_in,
)

_EDITORS = ("Code", "Code - Insiders")


class Copilot(Wiring):
    name = "copilot"
    title = "GitHub Copilot"
    programs = ("copilot",)
    tested = True
    advice = "Allow quoth's MCP tools when it first asks."

    @property
    def folder(self) -> Path:
        return folder_from("COPILOT_HOME", "~/.copilot")

    @property
    def installed(self) -> bool:
        return super().installed or bool(editor_folders())

    def parts(self, launcher: Launcher) -> list[Part]:
        command = launcher.hook(self.name, powershell=True)
        handler = {"type": "command", "command": command, "timeout": HOOK_SECONDS}
        hooks = {
            event: [{**handler, "matcher": matcher} if matcher else handler]
            for event, matcher in DIALECT.matchers().items()
        }
        text = json.dumps({"version": 1, "hooks": hooks}, indent=2) + "\n"
        in_editor = {"type": "stdio", **launcher.server()}
        return [
            own_file(self.folder / "hooks" / "quoth.json", "hooks", text, " hook copilot "),
            server_part(self.folder / "mcp-config.json", self.server(launcher)),
            *(
                server_part(folder / "mcp.json", in_editor, table="servers", comments=True)
                for folder in editor_folders()
            ),
        ]

    def server(self, launcher: Launcher) -> Settings:
        return {"type": "local", **launcher.server(), "tools": ["*"]}

    def obstacle(self) -> tuple[str, str] | None:
        settings = self.folder / "settings.json"
        if settings_in(settings).get("disableAllHooks"):
            return "its hooks are switched off", f"Remove disableAllHooks from {settings}."
        return None


def editor_folders() -> list[Path]:
    """The settings folder of each VS Code in which Copilot has been used."""
    folders = (application_folder(name) / "User" for name in _EDITORS)
    return [f for f in folders if (f / "globalStorage" / "github.copilot-chat").is_dir()]


WIRING = Copilot()
