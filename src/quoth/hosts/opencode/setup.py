"""OpenCode: a plugin file that serves versions 1 and 2, and the MCP server in its settings."""

import json
from pathlib import Path

from quoth.hosts.settings_files import Part, own_file
from quoth.hosts.wiring import Launcher, Settings, Wiring, folder_from, server_part


class OpenCode(Wiring):
    name = "opencode"
    title = "OpenCode"
    programs = ("opencode",)
    tested = True

    @property
    def folder(self) -> Path:
        return folder_from("XDG_CONFIG_HOME", "~/.config") / "opencode"

    def parts(self, launcher: Launcher) -> list[Part]:
        source = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
        plugin = source.replace("HOOK = []", f"HOOK = {json.dumps(launcher.hook_words(self.name))}")
        both = [self.folder / "opencode.json", self.folder / "opencode.jsonc"]
        settings = next(filter(Path.exists, both), both[0])
        return [
            own_file(self.folder / "plugins" / "quoth.js", "plugin", plugin, "`quoth setup`"),
            server_part(settings, self.server(launcher), table="mcp", comments=True),
        ]

    def server(self, launcher: Launcher) -> Settings:
        entry = launcher.server()
        command = [entry["command"], *entry["args"]]
        return {"type": "local", "command": command, "environment": entry["env"]}

    def snippet(self, launcher: Launcher) -> Settings:
        return {"mcp": {"quoth": self.server(launcher)}}


WIRING = OpenCode()
