"""OpenCode: a plugin file that serves versions 1 and 2, and the MCP server in its settings."""

from pathlib import Path

from quoth.hosts.opencode.hook import DIALECT
from quoth.hosts.settings_files import Part
from quoth.hosts.wiring import Launcher, Settings, Wiring, folder_from, script_part, server_part


class OpenCode(Wiring):
    name = "opencode"
    title = "OpenCode"
    programs = ("opencode",)
    tested = True

    @property
    def folder(self) -> Path:
        return folder_from("XDG_CONFIG_HOME", "~/.config") / "opencode"

    def parts(self, launcher: Launcher) -> list[Part]:
        plugin, source = self.folder / "plugins" / "quoth.js", Path(__file__).with_suffix(".js")
        both = [self.folder / "opencode.json", self.folder / "opencode.jsonc"]
        settings = next(filter(Path.exists, both), both[0])
        return [
            script_part(plugin, "plugin", source, launcher, DIALECT),
            server_part(settings, self.server(launcher), table="mcp", comments=True),
        ]

    def server(self, launcher: Launcher) -> Settings:
        entry = launcher.server()
        command = [entry["command"], *entry["args"]]
        return {"type": "local", "command": command, "environment": entry["env"]}

    def snippet(self, launcher: Launcher) -> Settings:
        return {"mcp": {"quoth": self.server(launcher)}}


WIRING = OpenCode()
